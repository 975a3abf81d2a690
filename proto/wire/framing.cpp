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

void append_parts(std::string& stream, std::string_view piece, bool last) {
  stream.reserve(stream.size() + piece.size() + 16 * (1 + piece.size() / kMaxPartBytes));
  do {
    const std::string_view data = piece.substr(0, kMaxPartBytes);
    piece.remove_prefix(data.size());
    v1::Part flag;
    flag.set_last(last && piece.empty());
    const std::string part = flag.SerializeAsString() + as_field(v1::Part::kDataFieldNumber, data);
    append_message(stream, as_field(v1::ServerMessage::kPartFieldNumber, part));
  } while (!piece.empty());
}

SharedBlock frame_server_message(std::string_view message) {
  std::string stream;
  message.size() <= kMaxServerMessageBytes ? append_message(stream, message)
                                           : append_parts(stream, message, true);
  return to_block(std::move(stream));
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
  if (!size) return Message();
  if (rest.size() < *size) {
    // Or a long one would be copied each time that the buffer doubles.
    buffer_.reserve(buffer_.size() - rest.size() + *size + kMaxServerMessageBytes);
    return Message();
  }
  consumed_ = buffer_.size() - rest.size() + *size;
  return Message(rest.substr(0, *size));
}

SharedBlock MessageReader::release() {
  std::string rest = buffer_.substr(std::exchange(consumed_, 0));
  return to_block(std::exchange(buffer_, std::move(rest)));
}

}  // namespace hordewire
