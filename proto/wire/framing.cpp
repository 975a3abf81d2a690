#include "proto/wire/framing.h"

#include <fmt/format.h>

#include "hordewire/v1/stream.pb.h"
#include "proto/wire/bytes.h"
#include "proto/wire/protocol.h"

namespace hordewire {

void append_message(std::string& stream, std::string_view message) {
  append_varint(stream, message.size());
  stream.append(message);
}

void append_server_message(std::string& stream, std::string_view message) {
  if (message.size() <= kMaxServerMessageBytes) return append_message(stream, message);
  constexpr size_t kPartBytes = kMaxServerMessageBytes - 16;
  v1::ServerMessage wrapper;
  for (size_t at = 0; at < message.size(); at += kPartBytes) {
    wrapper.mutable_part()->set_data(std::string(message.substr(at, kPartBytes)));
    wrapper.mutable_part()->set_last(at + kPartBytes >= message.size());
    append_message(stream, wrapper.SerializeAsString());
  }
}

void MessageReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(consumed_, 0));
  if (buffer_.empty() && buffer_.capacity() > kMiB) buffer_.shrink_to_fit();
  buffer_.append(bytes);
}

Result<bool> MessageReader::take_prefix(std::string_view prefix) {
  const std::string_view start = std::string_view(buffer_).substr(consumed_, prefix.size());
  if (!prefix.starts_with(start)) return invalid("", "this is not the hordewire protocol");
  if (start == prefix) consumed_ += prefix.size();
  return start == prefix;
}

Result<std::optional<std::string_view>> MessageReader::next(size_t limit) {
  using Message = std::optional<std::string_view>;
  std::string_view rest = std::string_view(buffer_).substr(consumed_);
  const std::optional<uint64_t> size = take_varint(rest);
  if (size ? *size > limit : rest.size() >= 5) {
    return Fault{FaultCode::kLimit, "",
                 fmt::format("a message is over the limit of {} bytes", limit)};
  }
  if (!size || rest.size() < *size) return Message();
  consumed_ = buffer_.size() - rest.size() + *size;
  return Message(rest.substr(0, *size));
}

}  // namespace hordewire
