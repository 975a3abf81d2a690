#pragma once

#include <string_view>

#include "hordewire/v1/stream.pb.h"
#include "server/room/memory_budget.h"

namespace hordewire {

/// A client's message, read and validated. That needs no session, so any thread may do it.
struct ParsedMessage {
  static ParsedMessage parse(std::string_view bytes);
  /// Sets memory aside first. With none to be had, the message has only its request's number.
  static Result<ParsedMessage> parse_large(std::string_view bytes, const MemoryBudget& memory);

  v1::ClientMessage message;
  size_t bytes = 0;
  MaybeFault fault;
  MemoryBudget::Hold hold;
};

}  // namespace hordewire
