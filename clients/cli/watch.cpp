#include <fmt/format.h>
#include <fmt/ostream.h>

#include <algorithm>
#include <map>

#include "base/program.h"
#include "base/text.h"
#include "clients/cli/stop.h"
#include "clients/cli/verbs.h"
#include "proto/schema/json.h"
#include "proto/wire/protocol.h"

namespace hordewire {
namespace {

/// Writes a row for each agent whose state at a snapshot's tick is known.
class Tracer {
 public:
  explicit Tracer(std::ostream& out) : out_(out) {
    out_ << "tick,id,x,y,facing_deg,state,profile,user_data,z\n";
  }

  void note(const Client& client, uint64_t tick) {
    if (tick != tick_) flush(client);
    tick_ = tick;
    for (const Client::Agent& agent : client.agents()) {
      if (agent.tick == tick) held_.insert_or_assign(agent.id, agent);
    }
  }

  void flush(const Client& client) {
    for (const auto& [id, agent] : std::exchange(held_, {})) {
      const auto profile = client.profiles().find(agent.profile);
      fmt::print(out_, "{},{},{},{},{},{},{},{},{}\n", tick_, id, double{agent.x}, double{agent.y},
                 agent.facing_deg, state_name(agent.state),
                 profile == client.profiles().end() ? "" : csv_field(profile->second.name()),
                 agent.user_data, double{agent.z});
    }
  }

 private:
  std::ostream& out_;
  uint64_t tick_ = 0;
  /// A tick's rows wait for the next tick, since a pause sends the same one again, exactly.
  std::map<uint32_t, Client::Agent> held_;
};

/// The figures between two moments.
struct Interval {
  Client::Stats from;
  Client::Stats to;
  double seconds = 0;

  std::string transport() const {
    return to.frames == 0 ? "none" : to.transport == v1::TRANSPORT_UDP ? "udp" : "tcp";
  }
  double kbit_per_s() const {
    return 8e-3 * static_cast<double>(to.bytes_received - from.bytes_received) / seconds;
  }
  double loss_percent() const {
    const auto lost =
        static_cast<double>(std::max(to.frames_lost, from.frames_lost) - from.frames_lost);
    return lost == 0 ? 0 : 100 * lost / (lost + static_cast<double>(to.frames - from.frames));
  }
};

void print_line(const Client& client, uint64_t tick, const Interval& interval) {
  fmt::print("{}  tick {}  {} agents  {} targets  {:.0f} kbit/s  {:.1f}% loss  {}\n",
             printable(client.session().room), tick, client.agents().size(),
             client.targets().size(), interval.kbit_per_s(), interval.loss_percent(),
             interval.transport());
  std::fflush(stdout);
}

void print_json(const Client& client, uint64_t tick, const Interval& run) {
  const OrderedJson summary{{"room", client.session().room},
                            {"transport", run.transport()},
                            {"tick", tick},
                            {"agents", client.agents().size()},
                            {"targets", client.targets().size()},
                            {"snapshots", run.to.snapshots},
                            {"seconds", run.seconds},
                            {"kbit_per_s", run.kbit_per_s()},
                            {"loss_percent", run.loss_percent()}};
  fmt::print("{}\n", summary.dump());
}

/// A view that follows nobody is empty, and would pass for an empty room.
void warn_if_unfollowed(const Client& client, const v1::View& view) {
  // A player sees round its own target, and may follow another only while that is inactive.
  const bool is_player = client.session().role == v1::ROLE_PLAYER;
  if (!(is_player || view.has_follow()) || !client.targets().empty()) return;
  fmt::print(stderr, "the room has no target {}, so nothing is in view\n",
             in_quotes(is_player ? client.session().target : view.follow()));
}

}  // namespace

int watch(const Client::Options& options, const WatchFlags& flags) {
  if (options.room == kEveryRoom)
    return exit_code(invalid("--room", "must name one room to watch"));
  Client client(options);
  while (!client.connected()) {
    if (!client.poll(std::chrono::milliseconds(100))) return exit_code(to_fault(*client.error()));
  }
  OutputFile trace;
  if (const MaybeFault fault = trace.open(flags.trace)) return exit_code(fault);
  std::optional<Tracer> tracer;
  if (trace) tracer.emplace(trace.stream());
  uint64_t tick = 0;
  bool has_been_whole = false;
  client.on_snapshot([&](const Client::Snapshot& snapshot) {
    if (snapshot.whole && !std::exchange(has_been_whole, true))
      warn_if_unfollowed(client, options.view);
    tick = snapshot.tick;
    if (tracer) tracer->note(client, tick);
  });

  const Stop stop(flags.seconds);
  double elapsed = 0;
  double printed_at = 0;
  bool was_interrupted = false;
  Client::Stats printed;
  while (!stop.is_due() && !trace.check()) {
    const bool open = client.poll(std::chrono::milliseconds(20));
    elapsed = stop.elapsed();
    if (!open) break;
    if (!std::exchange(was_interrupted, client.interruption() != nullptr) && was_interrupted) {
      fmt::print(stderr, "{}; trying again\n", printable(client.interruption()->message()));
    }
    if (flags.json || elapsed - printed_at < 1) continue;
    const double span = elapsed - std::exchange(printed_at, elapsed);
    print_line(client, tick, {std::exchange(printed, client.stats()), client.stats(), span});
  }
  const Interval run{{}, client.stats(), elapsed};
  if (flags.json) print_json(client, tick, run);
  if (!flags.json && (printed_at == 0 || elapsed - printed_at > 0.5))
    print_line(client, tick, {printed, client.stats(), elapsed - printed_at});
  if (tracer) tracer->flush(client);
  if (const MaybeFault fault = trace.close()) return exit_code(fault);
  if (const v1::Error* error = client.error() ? client.error() : client.interruption()) {
    return exit_code(Fault{FaultCode::kUnavailable, "", error->message()});
  }
  if (run.to.snapshots > 0 || Stop::interrupted()) return 0;
  return exit_code(Fault{FaultCode::kUnavailable, "", "no snapshot arrived"});
}

}  // namespace hordewire
