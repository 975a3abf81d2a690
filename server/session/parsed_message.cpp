#include "server/session/parsed_message.h"

#include <google/protobuf/io/coded_stream.h>

#include "proto/schema/validate.h"
#include "proto/wire/bytes.h"
#include "server/hub/host.h"

namespace hordewire {
namespace {

/// Returns the number of the request at the start of a `ClientMessage`, or 0, without reading the
/// rest.
uint64_t request_number_in(std::string_view bytes) {
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                                            static_cast<int>(bytes.size()));
  uint32_t length = 0;
  uint64_t number = 0;
  const bool found =
      in.ReadTag() >> 3 == v1::ClientMessage::kRequestFieldNumber && in.ReadVarint32(&length) &&
      in.ReadTag() == v1::Request::kNumberFieldNumber << 3 && in.ReadVarint64(&number);
  return found ? number : 0;
}

}  // namespace

ParsedMessage ParsedMessage::parse(std::string_view bytes) {
  ParsedMessage parsed{.bytes = bytes.size()};
  if (!parse_message(bytes, parsed.message)) {
    parsed.fault =
        invalid("", "not a ClientMessage: malformed protobuf, or text that is not UTF-8");
  } else if (parsed.message.has_request()) {
    parsed.fault = validate_request(parsed.message.request());
  }
  return parsed;
}

Result<ParsedMessage> ParsedMessage::parse_large(std::string_view bytes,
                                                 const MemoryBudget& memory) {
  // An empty point takes two bytes on the wire, and 48 as a message.
  constexpr size_t kParsedTimesWire = 24;
  const Result<MemoryBudget::Hold> hold =
      memory.reserve(bytes.size() > kUnchargedBytes ? kParsedTimesWire * bytes.size() : 0);
  ParsedMessage parsed = hold ? parse(bytes) : ParsedMessage{.fault = hold.fault()};
  if (hold) parsed.hold = *hold;
  if (!hold) parsed.message.mutable_request()->set_number(request_number_in(bytes));
  return parsed;
}

}  // namespace hordewire
