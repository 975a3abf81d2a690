#include <fmt/format.h>

#include "base/program.h"
#include "clients/cli/stop.h"
#include "clients/cli/verbs.h"
#include "proto/schema/json.h"

namespace hordewire {

int events(Client::Options options, const EventsFlags& flags) {
  options.watch = false;
  v1::EventFilter& filter = options.events.emplace();
  filter.mutable_kinds()->Add(flags.kinds.begin(), flags.kinds.end());
  filter.set_epoch(flags.epoch);
  if (flags.after) filter.set_after(*flags.after);
  Client client(options);
  uint64_t printed = 0;
  client.on_events([&](const v1::Events& news) {
    if (news.gap()) fmt::print("{}\n", to_text({{"gap", true}, {"epoch", news.epoch()}}));
    for (const v1::Event& event : news.events()) {
      if (printed++ < flags.count) fmt::print("{}\n", to_json(event));
    }
    std::fflush(stdout);
  });
  const Stop stop(flags.seconds);
  while (!stop.is_due() && printed < flags.count && std::ferror(stdout) == 0) {
    if (client.poll(std::chrono::milliseconds(20))) continue;
    Fault fault = to_fault(*client.error());
    // Once it has been let in, what ends it is no fault of its input.
    if (!client.session().room.empty()) fault.code = FaultCode::kUnavailable;
    return exit_code(fault);
  }
  return 0;
}

}  // namespace hordewire
