#include "clients/load/match.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/portable_math.h"
#include "clients/cpp/src/pictures.h"
#include "clients/load/audit.h"
#include "proto/schema/call.h"

namespace hordewire {
namespace {

constexpr double kMoveSeconds = 0.05;
constexpr double kShotSeconds = 1;
constexpr double kRespawnSeconds = 0.5;
constexpr double kDoorSeconds = 1;
constexpr double kProfileSeconds = 3;
constexpr double kAgeSampleSeconds = 0.37;
constexpr double kCheckSeconds = 0.25;
constexpr double kShotRangeM = 40;

Client::Options in_room(Client::Options options, const std::string& room, bool watch) {
  options.room = room;
  options.watch = watch;
  return options;
}

}  // namespace

Match::Match(const LoadPlan& plan, Swarm& swarm, Tally& tally, std::string room)
    : plan_(plan),
      swarm_(swarm),
      tally_(tally),
      room_(std::move(room)),
      arena_(plan),
      backend_(swarm.connect(in_room(plan.connection, room_, false),
                             {{"sub", "load"}, {"role", "backend"}, {"room", room_}}, true)) {
  players_.reserve(plan.clients);
  for (size_t i = 0; i < plan.clients; ++i) {
    const double share =
        (static_cast<double>(i) + swarm.chance()) / static_cast<double>(plan.clients);
    swarm.at(began_ + from_seconds(share * plan.ramp()), [this, i](Instant) { join(i); });
  }
  every(kRespawnSeconds, [this](Instant planned) { replace_the_dead(planned); });
  every(kProfileSeconds, [this](Instant planned) {
    const std::string patch =
        fmt::format(R"({{"name": "default", "profile": {{"movement": {{"max_speed": {}}}}}}})",
                    3.9 + 0.2 * swarm_.chance());
    command(planned, *parse_call("set_profile", patch));
  });
  every(kDoorSeconds, [this](Instant planned) {
    if (plan_.doors == 0) return;
    const std::string patch =
        fmt::format(R"({{"id": "{}", "blocks_movement": {}}})",
                    Arena::door_id(edits_ % plan_.doors), edits_ / plan_.doors % 2 == 1);
    ++edits_;
    command(planned, *parse_call("set_obstacle", patch));
  });
  every(kCheckSeconds, [this, next = size_t{0}](Instant) mutable {
    for (size_t tried = 0; tried < players_.size(); ++tried) {
      if (const Player& player = players_[next++ % players_.size()]; player.bot->peer.decodes)
        return check(player, false);
    }
  });
}

void Match::every(double seconds, std::function<void(Instant)> task) {
  swarm_.every(seconds, [this, work = std::move(task)](Instant planned) {
    if (!stopped_) work(planned);
  });
}

void Match::join(size_t number) {
  if (stopped_) return;
  const bool plays = number < plan_.player_count();
  const size_t target = number % arena_.targets();
  Client::Options options = in_room(plan_.connection, room_, true);
  options.view.set_follow(Arena::target_id(target));
  options.view.set_radius(plan_.view_radius);
  Bot& bot = swarm_.connect(options,
                            {{"sub", fmt::format("bot{}", number)},
                             {"role", plays ? "player" : "spectator"},
                             {"room", room_},
                             {"target", Arena::target_id(target)}},
                            true);
  const auto decoders_among = [&](size_t count) {
    return std::ceil(static_cast<double>(count) * plan_.decode_percent / 100);
  };
  bot.peer.decodes = decoders_among(number + 1) > decoders_among(number);
  const Player& player = players_.emplace_back(Player{&bot, target});
  // One that does not decode cannot see which chunks a budget holds back.
  if (bot.peer.decodes) every(kAgeSampleSeconds, [this, &player](Instant) { sample_age(player); });
  if (!plays) return;
  every(kMoveSeconds, [this, &player](Instant planned) { move(player, planned); });
  every(kShotSeconds, [this, &player](Instant planned) { shoot(player, planned); });
}

void Match::move(const Player& player, Instant planned) {
  if (!player.bot->peer.connected()) return;
  v1::MoveTarget move;
  move.set_id(Arena::target_id(player.target));
  assign(*move.mutable_position(), position(player, planned));
  player.bot->peer.report_move(move);
  swarm_.touch(*player.bot);
}

// A bot that decodes aims at an agent as it would be drawn. Any other shoots blind.
void Match::shoot(const Player& player, Instant planned) {
  Peer& peer = player.bot->peer;
  const Vec2 origin = position(player, planned);
  v1::Request request;
  v1::Raycast& ray = *request.add_commands()->mutable_raycast();
  Vec2 way = direction_at(swarm_.chance());
  if (const auto agents = peer.replica.entities(Layer::kAgents); !agents.empty()) {
    const ShownTime time = peer.shown_time(Clock::now());
    const Trail::Pose aim = peer.replica.pose_at(
        agents[static_cast<size_t>(swarm_.chance() * static_cast<double>(agents.size()))], time);
    way = way * 1e-3 + Vec2{aim.x, aim.y} * (1.0 / kWireUnitsPerMeter) - origin;
    ray.set_at_tick(time.tick);
  }
  assign(*ray.mutable_origin(), origin);
  assign(*ray.mutable_direction(), unit(way));
  ray.set_max_distance(kShotRangeM);
  ray.set_max_hits(1);
  ++tally_.shots;
  command(planned, std::move(request), [this](const v1::Reply& reply) {
    for (const v1::Hit& hit : reply.results(0).raycast().hits()) {
      ++tally_.hits;
      if (hit.alive_now() && std::ranges::count(dead_, hit.id()) == 0) dead_.push_back(hit.id());
    }
  });
}

void Match::replace_the_dead(Instant planned) {
  if (dead_.empty()) return;
  const std::string despawn = fmt::format(R"({{"agents": {{"ids": [{}]}}, "reason": 1}})",
                                          fmt::join(std::exchange(dead_, {}), ","));
  command(planned, *parse_call("despawn", despawn), [this](const v1::Reply& reply) {
    if (stopped_) return;
    const std::string near = Arena::target_id(
        static_cast<size_t>(swarm_.chance() * static_cast<double>(arena_.targets())));
    command(
        Clock::now(),
        *parse_call(
            "spawn",
            fmt::format(
                R"({{"count": {}, "area": {{"ring": {{"around_target": "{}", "inner_radius": 25, "outer_radius": 40}}}}}})",
                reply.results(0).despawn().removed_size(), near)));
  });
}

void Match::sample_age(const Player& player) {
  const BotPeer& peer = player.bot->peer;
  const std::optional<double> snapshot_age = peer.age_of_newest_snapshot(Clock::now());
  if (!snapshot_age || quickest_reply_seconds_ == Rect::kInfinity) return;
  double age = quickest_reply_seconds_ / 2 + *snapshot_age;
  if (const auto agents = peer.replica.entities(Layer::kAgents); !agents.empty()) {
    const uint64_t tick =
        agents[static_cast<size_t>(swarm_.chance() * static_cast<double>(agents.size()))].tick;
    age += static_cast<double>(peer.replica.newest().tick - tick) / peer.welcome()->tick_hz();
  }
  tally_.state_age_seconds.add(age);
}

void Match::command(Instant planned, v1::Request request,
                    std::function<void(const v1::Reply&)> then) {
  swarm_.send(backend_, std::move(request),
              [this, planned, next = std::move(then)](const v1::Reply& reply) {
                if (reply.has_error()) return tally_.note_error(to_fault(reply.error()).text());
                const double seconds = to_seconds(Clock::now() - planned);
                tally_.command_seconds.add(seconds);
                quickest_reply_seconds_ = std::min(quickest_reply_seconds_, seconds);
                if (next) next(reply);
              });
}

// While the room runs, a wrong value is a fault at once. When it has stopped, a bot is asked again
// until it holds exactly what the server does.
void Match::check(const Player& player, bool last) {
  const auto again = [this, &player] {
    swarm_.at(Clock::now() + from_seconds(kCheckSeconds),
              [this, &player](Instant) { check(player, true); });
  };
  const std::optional<Audit> audit =
      Audit::of(player.bot->peer, Arena::target_id(player.target), plan_.view_radius, Clock::now());
  if (!audit || (last && audit->tick() != last_tick_)) return last ? again() : void();
  swarm_.send(backend_, audit->question(), [this, audit, last, again](const v1::Reply& reply) {
    if (reply.has_error()) return tally_.note_error(to_fault(reply.error()).text());
    const Audit::Verdict verdict = audit->judge(reply.results(0).overlap(), last);
    tally_.agents_checked += verdict.checked;
    if (!stopped_) audit->measure_drawing(reply.results(1).overlap(), tally_.drawn_error_m);
    if (!last) {
      tally_.mismatches +=
          stopped_ ? 0 : verdict.wrong;  // Edits in a pause change a tick's snapshot.
    } else {
      verdict.wrong > 0 ? again() : void(--lagging_);
    }
  });
}

void Match::stop() {
  stopped_ = true;
  lagging_ = std::ranges::count_if(players_,
                                   [](const Player& player) { return player.bot->peer.decodes; });
  swarm_.send(backend_, *parse_call("pause", ""), [this](const v1::Reply& reply) {
    if (reply.has_error()) return tally_.note_error(to_fault(reply.error()).text());
    last_tick_ = reply.tick();
    for (const Player& player : players_) {
      if (player.bot->peer.decodes) check(player, true);
    }
  });
}

}  // namespace hordewire
