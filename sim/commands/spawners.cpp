#include "sim/commands/spawners.h"

#include <bitset>

#include "proto/schema/patch.h"
#include "sim/commands/convert.h"
#include "sim/commands/describe.h"

namespace hordewire {
namespace {

using Spawner = store::v1::Spawner;

// Work is counted in flooded cells.
/// No further spawner has its turn in a tick once this much has been done.
constexpr int64_t kTickBudget = 100'000;
/// A spawner whose search was dear waits for as many ticks as it took of this, and then spawns more
/// at once.
constexpr int64_t kFairWorkInATick = 3000;
constexpr size_t kMostAtOnce = 10'000;
/// This is the most agents of one hidden spawn, times the targets.
constexpr size_t kMostSightPairs = 4000;

class SpawnerTurn {
 public:
  SpawnerTurn(World& world, NameRegistry& registry, Spawner& spawner, int64_t& work)
      : world_(world),
        registry_(registry),
        spawner_(spawner),
        settings_(spawner.settings()),
        work_(work) {}

  void spawn() {
    constexpr double kRounding = 1e-6;
    const uint64_t left =
        settings_.total() == 0
            ? UINT64_MAX
            : settings_.total() - std::min<uint64_t>(spawner_.spawned(), settings_.total());
    const size_t vacant =
        population_of(settings_) - std::min<size_t>(spawner_.alive(), population_of(settings_));
    const auto due = static_cast<size_t>(spawner_.credit() + kRounding);
    const size_t count =
        std::min({due, vacant, kMaxAgents - world_.crowd().size(), static_cast<size_t>(left)});
    if (count == 0 || world_.tick() < spawner_.rests_until()) return;

    const int64_t before = work_;
    const std::vector<Footing> points = find_ground(count);
    const bool is_blocked = points.empty();
    const uint64_t rest = std::max<uint64_t>((work_ - before) / kFairWorkInATick,
                                             is_blocked ? world_.settings().tick_hz / 2 : 0);
    spawner_.set_rests_until(world_.tick() + std::min<uint64_t>(rest, world_.settings().tick_hz));
    if (is_blocked && !spawner_.blocked())
      registry_.add_event(world_.tick()).mutable_spawner_blocked()->set_id(settings_.id());
    spawner_.set_blocked(is_blocked);
    if (is_blocked) return;
    spawner_.set_credit(spawner_.credit() - static_cast<double>(points.size()));
    spawner_.set_spawned(spawner_.spawned() + points.size());
    spawner_.set_alive(spawner_.alive() + static_cast<uint32_t>(points.size()));
    world_.spawn_at(request_, points);
    collect_events(world_, registry_);
  }

  /// `agents` are the indices of those of its own that are far from every target.
  void recycle(std::vector<uint32_t> agents) {
    const int64_t until = work_ + kTickBudget / 2;
    std::erase_if(agents,
                  [&](uint32_t agent) { return work_ > until || !world_.is_unseen(agent, work_); });
    if (agents.empty()) return;
    std::vector<Footing> points = find_ground(agents.size());
    // From ground that is as far off, they would be sent back again before they got anywhere.
    std::erase_if(points,
                  [&](Vec2 point) { return is_far(world_, point, settings_.recycle_beyond()); });
    for (size_t i = 0; i < points.size(); ++i)
      world_.update_agents(std::span(agents).subspan(i, 1),
                           {.position = Location{points[i], points[i].z}});
    collect_events(world_, registry_);
  }

  static bool is_far(const World& world, Vec2 point, double metres) {
    const Targets& targets = world.targets();
    return !targets.active().empty() &&
           targets.nearest_if(point, metres, [](uint16_t) { return true; }) == Targets::kNone;
  }

 private:
  std::vector<Footing> find_ground(size_t count) {
    const v1::Spawn& spawn = settings_.spawn();
    const Targets& targets = world_.targets();
    const auto is_missing = [&](const std::string& id) {
      return !id.empty() && targets.find(id) == Targets::kNone;
    };
    const v1::Ring& ring = spawn.area().ring();
    if (is_missing(spawn.target()) || is_missing(spawn.order().follow()) ||
        (ring.has_around_target() && !targets[targets.find(ring.around_target())].active))
      return {};
    request_ = to_spawn_request(world_, registry_, spawn);
    request_.spawner = spawner_.number();
    request_.scatters = true;
    request_.first_position = spawner_.spawned();
    request_.count =
        std::min(count, spawn.hidden() ? 1 + kMostSightPairs / targets.span() : kMostAtOnce);
    work_ += spawn.positions_size() + spawn.patrol().points_size();
    return world_.find_ground(request_, work_);
  }

  World& world_;
  NameRegistry& registry_;
  Spawner& spawner_;
  const v1::Spawner& settings_;
  int64_t& work_;
  SpawnRequest request_;
};

/// What one look through the crowd finds for a spawner.
struct Census {
  /// Its agents are listed as strays beyond this, unless it is 0.
  double recycles_beyond = 0;
  size_t alive = 0;
  std::vector<uint32_t> strays;
};

std::vector<Census> take_census(const World& world, const NameRegistry& registry) {
  std::vector<Census> all(kMaxSpawners + 1);
  for (const auto& [id, spawner] : registry.spawners) {
    if ((world.tick() + spawner.number()) % world.settings().tick_hz == 0)
      all[spawner.number()].recycles_beyond = spawner.settings().recycle_beyond();
  }
  const Crowd& crowd = world.crowd();
  for (uint32_t i = 0; crowd[kSpawner].allocated() && i < crowd.size(); ++i) {
    Census& census = all[crowd[kSpawner][i]];
    ++census.alive;
    if (census.recycles_beyond > 0 && census.strays.size() < kMostAtOnce &&
        order_kind(crowd, i) != Order::kMoveTo &&
        SpawnerTurn::is_far(world, get(crowd.position, i), census.recycles_beyond))
      census.strays.push_back(i);
  }
  return all;
}

}  // namespace

void set_spawner(NameRegistry& registry, const v1::Spawner& patch) {
  const auto [entry, is_new] = registry.spawners.try_emplace(patch.id());
  Spawner& spawner = entry->second;
  if (is_new) {
    std::bitset<kMaxSpawners + 1> taken;
    for (const auto& [id, other] : registry.spawners) taken.set(other.number());
    while (taken[spawner.number()]) spawner.set_number(spawner.number() + 1);
  }
  v1::Spawner& settings = *spawner.mutable_settings();
  apply_patch(settings, patch);
  fill_defaults(settings);
  if (settings.total() == 0 || settings.total() > spawner.spawned()) spawner.set_cleared(false);
  if (patch.has_spawn()) spawner.set_rests_until(0);
}

void remove_spawner(World& world, NameRegistry& registry, const std::string& id) {
  world.disown_agents(registry.spawners.extract(id).mapped().number());
}

void run_spawners(World& world, NameRegistry& registry) {
  if (registry.spawners.empty()) return;
  std::vector<Census> census = take_census(world, registry);
  std::vector<Spawner*> turns;
  for (auto& [id, spawner] : registry.spawners) {
    const v1::Spawner& settings = spawner.settings();
    const double earned = double{settings.per_second()} / world.settings().tick_hz;
    // One that has had to wait makes up for at most a second.
    spawner.set_credit(earned == 0
                           ? 0
                           : std::min<double>(spawner.credit() + earned,
                                              std::max<double>(settings.per_second(), 1) + earned));
    spawner.set_alive(static_cast<uint32_t>(census[spawner.number()].alive));
    turns.push_back(&spawner);
    if (spawner.cleared() || settings.total() == 0 || spawner.spawned() < settings.total() ||
        spawner.alive() > 0)
      continue;
    spawner.set_cleared(true);
    registry.add_event(world.tick()).mutable_spawner_cleared()->set_id(id);
  }
  std::ranges::rotate(
      turns, turns.begin() + static_cast<ptrdiff_t>(scramble(world.tick()) % turns.size()));
  int64_t work = 0;
  for (size_t i = 0; i < turns.size() && work < kTickBudget; ++i) {
    Census& own = census[turns[i]->number()];
    SpawnerTurn turn(world, registry, *turns[i], work);
    turn.recycle(std::move(own.strays));
    turn.spawn();
  }
}

}  // namespace hordewire
