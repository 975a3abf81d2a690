#include "clients/c/src/saved_room.h"

#include <fmt/format.h>

#include <climits>

#include "base/hash.h"

namespace hordewire::capi {
namespace {

/// Its line ends show a file that has been read or written as text.
constexpr std::string_view kSaveMark = "\x89HWS\r\n\x1a\n";

struct SaveHeader {
  uint64_t length;
  uint64_t digest;
};
constexpr size_t kSaveHeadBytes = kSaveMark.size() + sizeof(SaveHeader);

SaveHeader header_for(std::string_view body) {
  Hasher hasher;
  hasher.add_text(body);
  return {body.size(), hasher.digest()};
}

}  // namespace

MaybeFault write_saved_room(const store::v1::Checkpoint& checkpoint, std::string& out) {
  if (checkpoint.ByteSizeLong() > INT_MAX)
    return Fault{FaultCode::kLimit, "room", "is too large to save: the limit is 2 GiB"};
  out = kSaveMark;
  out.resize(kSaveHeadBytes);
  checkpoint.AppendToString(&out);
  const SaveHeader header = header_for(std::string_view(out).substr(kSaveHeadBytes));
  std::memcpy(&out[kSaveMark.size()], &header, sizeof header);
  return {};
}

Result<store::v1::Checkpoint> read_saved_room(std::string_view bytes) {
  if (bytes.size() < kSaveHeadBytes || !bytes.starts_with(kSaveMark))
    return invalid("", "does not start as one that hw_save has written");
  SaveHeader stated{};
  std::memcpy(&stated, &bytes[kSaveMark.size()], sizeof stated);
  const std::string_view body = bytes.substr(kSaveHeadBytes);
  if (stated.length != body.size()) {
    return invalid("", fmt::format("has {} bytes after its header, which says {}", body.size(),
                                   stated.length));
  }
  if (stated.digest != header_for(body).digest)
    return invalid("", "is damaged: its checksum does not match");
  store::v1::Checkpoint checkpoint;
  if (body.size() > INT_MAX ||
      !checkpoint.ParseFromArray(body.data(), static_cast<int>(body.size())))
    return invalid("", "cannot be read");
  return checkpoint;
}

}  // namespace hordewire::capi
