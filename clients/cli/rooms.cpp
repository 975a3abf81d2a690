#include <fmt/format.h>

#include "base/program.h"
#include "base/text.h"
#include "clients/cli/verbs.h"
#include "proto/schema/call.h"
#include "proto/wire/protocol.h"

namespace hordewire {

int rooms(Client::Options options, bool json) {
  if (json) return call(std::move(options), {.command = "list_rooms"});
  options.room = kEveryRoom;
  options.watch = false;
  const v1::Reply reply = Client(options).call(*parse_call("list_rooms", ""));
  if (reply.has_error()) return exit_code(to_fault(reply.error()));
  constexpr std::string_view kRow = "{:<24} {:>10} {:>8} {:>8} {:>4}  {}\n";
  fmt::print(kRow, "room", "tick", "agents", "clients", "Hz", "state");
  for (const v1::RoomSummary& room : reply.results(0).list_rooms().rooms()) {
    fmt::print(kRow, printable(room.name()), room.tick(), room.agents(), room.clients(),
               room.tick_hz(), room.paused() ? "paused" : "running");
  }
  return 0;
}

}  // namespace hordewire
