#include "server/store/records.h"

#include <fmt/format.h>
#include <zlib.h>

#include "base/assert.h"
#include "base/file.h"
#include "proto/wire/bytes.h"

namespace hordewire {
namespace {

/// A transfer as text would change it.
constexpr std::string_view kFileMark = "\x89HWS\r\n\x1a\n";

uint32_t checksum_of(std::string_view bytes) {
  return static_cast<uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

std::string start_of_file(uint64_t position) {
  stored::Header header;
  header.set_format_version(kFormatVersion);
  header.set_simulation_version(kSimulationVersion);
  header.set_position(position);
  std::string file(kFileMark);
  append_record(file, header);
  return file;
}

void append_record(std::string& file, const google::protobuf::MessageLite& message) {
  const size_t start = file.size();
  file.resize(start + kRecordHeadBytes);
  message.AppendToString(&file);
  const std::string_view content = std::string_view(file).substr(start + kRecordHeadBytes);
  HORDEWIRE_REQUIRE(content.size() <= INT32_MAX);
  std::string head;
  append_fixed(head, static_cast<uint32_t>(content.size()));
  append_fixed(head, checksum_of(head));
  append_fixed(head, checksum_of(content));
  file.replace(start, head.size(), head);
}

Result<RecordReader> RecordReader::open(FilePath path, std::string bytes, uint64_t position) {
  RecordReader reader(std::move(path), std::move(bytes));
  if (!kFileMark.starts_with(std::string_view(reader.bytes_).substr(0, kFileMark.size()))) {
    return reader.fault_here("it does not start as a stored file does");
  }
  if (reader.bytes_.size() < kFileMark.size()) return reader;
  reader.offset_ = kFileMark.size();
  const Result<bool> has_header = reader.next(reader.header_);
  if (!has_header) return has_header.fault();
  if (reader.header_.format_version() > kFormatVersion) {
    return invalid(
        printable_path(reader.path_),
        fmt::format("has format version {}, and this release reads up to {}; use a newer one",
                    reader.header_.format_version(), kFormatVersion));
  }
  if (*has_header && reader.header_.position() != position) {
    return invalid(printable_path(reader.path_),
                   fmt::format("has been renamed: its number was {}", reader.header_.position()));
  }
  return reader;
}

std::optional<size_t> RecordReader::length_at(size_t offset) const {
  if (bytes_.size() - offset < kRecordHeadBytes) return {};
  const char* head = &bytes_[offset];
  if (checksum_of({head, 4}) != read_fixed<uint32_t>(head + 4)) return {};
  const uint32_t length = read_fixed<uint32_t>(head);
  // Four bytes of 0xff are their own checksum, and erased flash reads so.
  return length <= INT32_MAX ? std::optional<size_t>(length) : std::nullopt;
}

Result<bool> RecordReader::next(google::protobuf::MessageLite& message) {
  const std::optional<size_t> length = length_at(offset_);
  const size_t end = length ? offset_ + kRecordHeadBytes + *length : offset_ + 1;
  if (end > bytes_.size()) return false;
  if (length) {
    const std::string_view content(bytes_.data() + offset_ + kRecordHeadBytes, *length);
    if (checksum_of(content) == read_fixed<uint32_t>(&bytes_[offset_ + 8])) {
      if (!message.ParseFromArray(content.data(), static_cast<int>(content.size())))
        return fault_here("a record cannot be read");
      offset_ = end;
      return true;
    }
  }
  for (size_t later = end; later < bytes_.size(); ++later) {
    if (length_at(later)) return fault_here("a record fails its checksum, and others follow it");
  }
  return false;
}

Fault RecordReader::fault_here(const std::string& problem) const {
  return {FaultCode::kUnavailable, printable_path(path_),
          fmt::format("is damaged at offset {}: {}", offset_, problem)};
}

}  // namespace hordewire
