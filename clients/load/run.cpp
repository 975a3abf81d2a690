#include "clients/load/run.h"

#include <fmt/format.h>

#include "clients/load/match.h"
#include "clients/load/result.h"
#include "proto/schema/call.h"
#include "proto/wire/bytes.h"

namespace hordewire {
namespace {

/// After the ramp, for the last joins to finish before anything is measured.
constexpr double kSettleSeconds = 1.5;
constexpr double kConvergeSeconds = 20;
constexpr double kReplySeconds = 60;
/// After Ctrl-C, a reply may take this long.
constexpr double kGraceSeconds = 2;

Instant in_seconds(double seconds) { return Clock::now() + from_seconds(seconds); }

void add_durations(const v1::Durations& from, Histogram& to) {
  for (size_t i = 0; i < Histogram::kBuckets && std::cmp_less(i, from.counts_size()); ++i)
    to.counts[i] += from.counts(static_cast<int>(i));
  to.sum += from.sum_seconds();
}

Client::Options in_no_room(Client::Options options) {
  options.room = kEveryRoom;
  options.watch = false;
  options.reconnect_timeout = std::chrono::seconds(5);
  return options;
}

class LoadRun {
 public:
  LoadRun(const LoadPlan& plan, const RunHooks& hooks)
      : plan_(plan),
        hooks_(hooks),
        swarm_(plan),
        lobby_(swarm_.connect(
            in_no_room(plan.connection),
            {{"sub", "load"}, {"role", "backend"}, {"room", std::string(kEveryRoom)}}, false)) {}

  Result<OrderedJson> play() {
    if (auto refusal = create_rooms()) return *refusal;
    began_ = Clock::now();
    for (const std::string& room : rooms_) matches_.emplace_back(plan_, swarm_, tally_, room);
    Reading last;
    if (auto unread = read(last)) return *unread;
    MaybeFault fault = watch("ramp", plan_.ramp() + kSettleSeconds, last);
    const Reading first = last;
    if (!fault) fault = watch("measure", plan_.seconds, last);
    // What was measured before the server was lost is worth the most.
    fault ? tally_.note_error(fault->text()) : converge();
    // Commands that a stall held past the last reading count too.
    last.tally.command_seconds = tally_.command_seconds;
    last.tally.agents_checked = tally_.agents_checked;
    last.tally.mismatches = tally_.mismatches;
    last.tally.errors = tally_.errors;
    OrderedJson result = figures_between(first, last);
    result["error_messages"] = tally_.errors;
    result["timeline"] = timeline_;
    result["each_client"] = clients_between(first, last);
    return result;
  }

  void close_rooms() {
    for (const std::string& room : rooms_) {
      if (!ask(*parse_call("close_room", to_text({{"room", room}})))) break;
    }
  }

 private:
  Result<v1::Outcome> ask(v1::Request request) {
    const auto reply = std::make_shared<std::optional<v1::Reply>>();
    swarm_.send(lobby_, std::move(request), [reply](const v1::Reply& answer) { *reply = answer; });
    const Instant grace_ends = in_seconds(kGraceSeconds);
    const auto gives_up = [&] { return hooks_.interrupted() && Clock::now() > grace_ends; };
    if (!swarm_.run_until(in_seconds(kReplySeconds),
                          [&] { return reply->has_value() || gives_up(); })) {
      return Fault{FaultCode::kUnavailable, "",
                   fmt::format("the server did not answer in {} s", kReplySeconds)};
    }
    if (!*reply)
      return Fault{FaultCode::kUnavailable, "", "interrupted while waiting for the server"};
    if ((*reply)->error().code() == v1::ERROR_CODE_UNAUTHENTICATED && plan_.key.empty()) {
      return invalid("--key-file", "is needed, since the server has a key");
    }
    if ((*reply)->has_error()) return to_fault((*reply)->error());
    return (*reply)->results(0);
  }

  MaybeFault create_rooms() {
    const std::string prefix =
        fmt::format("load-{:08x}-", read_fixed<uint32_t>(random_bytes(4).data()));
    for (size_t i = 0; i < plan_.rooms && !hooks_.interrupted(); ++i) {
      v1::Request request;
      *request.add_commands()->mutable_create_room() =
          Arena(plan_).scene(prefix + std::to_string(i));
      if (const Result<v1::Outcome> made = ask(std::move(request)); !made) return made.fault();
      rooms_.push_back(prefix + std::to_string(i));
    }
    return {};
  }

  MaybeFault read(Reading& out) {
    const Result<v1::Outcome> outcome = ask(*parse_call("list_rooms", R"({"timings": true})"));
    if (!outcome) return outcome.fault();
    out = {.seconds = to_seconds(Clock::now() - began_),
           .tally = tally_,
           .network_cpu_seconds = outcome->list_rooms().network_cpu_seconds(),
           .tester_lag_seconds = swarm_.lag,
           .tester_cpu_seconds = thread_cpu_seconds()};
    size_t found = 0;
    for (const v1::RoomSummary& room : outcome->list_rooms().rooms()) {
      if (std::ranges::count(rooms_, room.name()) == 0) continue;
      ++found;
      add_durations(room.tick_durations(), out.tick_seconds);
      add_durations(room.tick_lateness(), out.late_seconds);
      out.dropped_ticks += room.dropped_ticks();
    }
    if (found < rooms_.size())
      return Fault{FaultCode::kUnavailable, "", "the server has lost a room of this run"};
    for (const Match& match : matches_) {
      for (size_t i = 0; i < plan_.clients; ++i) {
        Reading::OfClient& client = out.clients.emplace_back(Reading::OfClient{match.room()});
        if (i >= match.players().size()) continue;
        const BotPeer& peer = match.players()[i].bot->peer;
        client.stats = peer.stats();
        if (peer.decodes) client.agents_in_view = peer.replica.entities(Layer::kAgents).size();
        out.connected += peer.connected() ? 1 : 0;
      }
    }
    return {};
  }

  /// Takes a reading each second, and leaves the newest in `last`.
  MaybeFault watch(const char* phase, double seconds, Reading& last) {
    const Instant start = Clock::now();
    const double steps = std::max(std::round(seconds), 1.0);
    for (int step = 1; step <= steps && !hooks_.interrupted(); ++step) {
      const Instant due = start + from_seconds(seconds * step / steps);
      if (due < Clock::now()) continue;  // The last reading took that long, and so covers it.
      swarm_.run_until(due, hooks_.interrupted);
      const Reading before = last;
      if (auto fault = read(last)) return fault;
      OrderedJson second{{"at", std::round(10 * last.seconds) / 10}, {"phase", phase}};
      second.update(figures_between(before, last));
      hooks_.on_progress(second);
      timeline_.push_back(std::move(second));
    }
    return {};
  }

  void converge() {
    for (Match& match : matches_) {
      for (const Match::Player& player : match.players()) {
        const Peer& peer = player.bot->peer;
        if (const auto& error = peer.error() ? peer.error() : peer.interruption()) {
          tally_.note_error("a bot's connection: " + to_fault(*error).text());
        } else if (peer.stats().frames == 0 && !hooks_.interrupted()) {
          tally_.note_error("a bot got no state");
        }
      }
      match.stop();
    }
    const auto done = [&] {
      return hooks_.interrupted() || std::ranges::all_of(matches_, &Match::has_converged);
    };
    if (swarm_.run_until(in_seconds(kConvergeSeconds), done)) return;
    for (const Match& match : matches_) {
      tally_.mismatches += match.lagging();
      if (match.lagging() > 0) tally_.note_error("a bot never caught up with its paused room");
    }
  }

  const LoadPlan& plan_;
  const RunHooks& hooks_;
  Tally tally_;
  Swarm swarm_;
  Bot& lobby_;
  std::vector<std::string> rooms_;
  std::deque<Match> matches_;
  Instant began_;
  OrderedJson timeline_ = OrderedJson::array();
};

}  // namespace

Result<OrderedJson> run_load(const LoadPlan& plan, std::span<const Threshold> thresholds,
                             const RunHooks& hooks) {
  LoadRun run(plan, hooks);
  Result<OrderedJson> figures = run.play();
  run.close_rooms();
  if (!figures) return figures;
  OrderedJson result{{"passed", !hooks.interrupted()},
                     {"interrupted", hooks.interrupted()},
                     {"tester_behind", tester_complaint(*figures)},
                     {"plan", describe(plan)},
                     {"thresholds", OrderedJson::array()}};
  for (const Threshold& threshold : thresholds) {
    result["thresholds"].push_back(threshold.judge(*figures));
    if (result["thresholds"].back()["passed"] == false) result["passed"] = false;
    if (result["tester_behind"] == "" && threshold.is_missed_by_the_tester(*figures)) {
      result["tester_behind"] =
          "the tester itself stalled, by enough to explain the commands' times";
    }
  }
  result.update(*figures);
  return result;
}

}  // namespace hordewire
