#include <algorithm>
#include <numeric>

#include "proto/schema/reflect.h"
#include "sim/behaviors/strike.h"
#include "sim/commands/convert.h"
#include "sim/commands/describe.h"
#include "sim/commands/edits.h"
#include "sim/commands/selector.h"

namespace hordewire {
namespace {

/// A ring round a target uses only the ground that has a route to it.
std::vector<Vec2> points_in_area(World& world, const v1::Spawn& spawn, double radius,
                                 uint64_t seed) {
  const Area area = to_area(spawn.area(), world.targets);
  const auto fits = [&](Vec2 point) { return world.level.fits(point, radius); };
  if (!spawn.area().ring().has_around_target() || !world.level.blocks_anything())
    return fill_area(area, spawn.count(), seed, fits);
  const auto fill_for = [&](double walker_radius) {
    Reachability ground = world.reachability(walker_radius, area.center);
    return fill_area(area, spawn.count(), seed,
                     [&](Vec2 point) { return fits(point) && ground.has_route_from(point); });
  };
  // A boss still comes for a player who is behind a door that only its minions fit through.
  constexpr double kOrdinaryRadiusM = 0.4;
  std::vector<Vec2> points = fill_for(radius);
  return points.empty() && FlowFieldKey::size_of(radius) > FlowFieldKey::size_of(kOrdinaryRadiusM)
             ? fill_for(kOrdinaryRadiusM)
             : points;
}

std::vector<Vec2> spawn_points(World& world, const NameRegistry& registry, const v1::Spawn& spawn,
                               double radius) {
  if (spawn.has_area())
    return points_in_area(world, spawn, radius,
                          scramble(world.settings().seed) + registry.ids_used);
  std::vector<Vec2> points;
  for (const v1::Vec2& position : spawn.positions()) {
    points.push_back(world.level.put_down(to_vec2(position), radius));
  }
  return points;
}

/// Ids rise from 1. After 2³² they come round again, skipping those still alive.
std::vector<uint32_t> take_ids(const Crowd& crowd, NameRegistry& registry, size_t count) {
  std::vector<uint32_t> taken{0};
  if (registry.ids_used + count > UINT32_MAX) {
    taken.insert(taken.end(), crowd.id.data(), crowd.id.data() + crowd.size());
    std::ranges::sort(taken);
  }
  std::vector<uint32_t> ids;
  while (ids.size() < count) {
    const auto id = static_cast<uint32_t>(++registry.ids_used);
    if (!std::ranges::binary_search(taken, id)) ids.push_back(id);
  }
  return ids;
}

}  // namespace

void spawn(World& world, NameRegistry& registry, const v1::Spawn& spawn, v1::SpawnResult& result) {
  const size_t profile = registry.find_profile(spawn.profile()).value();
  const uint16_t target = world.targets.find(spawn.target());
  const auto points = spawn_points(world, registry, spawn, world.profiles[profile].body.radius);
  if (spawn.has_area()) result.set_shortfall(spawn.count() - static_cast<uint32_t>(points.size()));
  if (points.empty()) return;

  Crowd& crowd = world.crowd;
  const std::vector<uint32_t> ids = take_ids(crowd, registry, points.size());
  const size_t first = crowd.grow(points.size());
  if (target != Targets::kNone) crowd.enable(crowd.assigned_target);
  if (spawn.user_data() != 0) crowd.enable(crowd.user_data);
  const uint32_t patrol = world.patrols.add(to_path(spawn.patrol()), crowd);
  for (size_t n = 0, i = first; n < points.size(); ++n, ++i) {
    crowd.id[i] = ids[n];
    set(crowd.position, i, points[n]);
    crowd.facing[i] = static_cast<float>(to_turns(spawn.facing_deg()));
    crowd.slot[i] = slot::fallback(ids[n]);
    traits::kProfile.set(crowd.traits[i], profile);
    traits::kTarget.set(crowd.traits[i], target);
    if (target != Targets::kNone) crowd.assigned_target[i] = target;
    if (spawn.user_data() != 0) crowd.user_data[i] = spawn.user_data();
    world.replan(i);
  }
  if (patrol != Patrols::kNone) {
    std::vector<uint32_t> group(points.size());
    std::iota(group.begin(), group.end(), first);
    start_patrol(crowd, world.profiles, group, patrol);
  }
  world.profiles.count_agents(profile, std::ssize(points));
  result.mutable_ids()->Add(ids.begin(), ids.end());
  *registry.add_event(world.tick()).mutable_spawned()->mutable_ids() = result.ids();
  registry.changes.places[registry.event_seq] = points;
}

std::vector<uint32_t> despawn(World& world, NameRegistry& registry, const v1::Despawn& despawn,
                              ReplyAllowance& allowance, v1::DespawnResult& result) {
  const std::vector<uint32_t> doomed = select(world, registry, despawn.agents());
  if (doomed.empty()) return {};
  std::vector<uint32_t> by_id = doomed;
  order_by_id(world.crowd, by_id);
  const size_t listed = allowance.take_removed(doomed.size());
  std::vector<uint32_t> ids;
  std::vector<Vec2> places;
  for (const uint32_t index : by_id) {
    if (ids.size() < listed)
      describe_agent(world, registry, AgentSample::of(world.crowd, index), *result.add_removed());
    ids.push_back(world.crowd.id[index]);
    places.push_back(get(world.crowd.position, index));
    cancel_strike(world.crowd, index, world.events);
    world.profiles.count_agents(world.crowd.profile_of(index), -1);
  }
  result.set_count(static_cast<uint32_t>(ids.size()));
  collect_events(world, registry);
  v1::Despawned& event = *registry.add_event(world.tick()).mutable_despawned();
  event.set_reason(despawn.reason());
  event.mutable_ids()->Add(ids.begin(), ids.end());
  registry.changes.places[registry.event_seq] = std::move(places);
  world.crowd.erase(doomed);
  return ids;
}

void impulse(World& world, const NameRegistry& registry, const v1::Impulse& impulse) {
  Crowd& crowd = world.crowd;
  for (const uint32_t i : select(world, registry, impulse.agents())) {
    crowd.enable(crowd.knockback);
    const Vec2 away = get(crowd.position, i) - to_vec2(impulse.origin());
    const Vec2 outwards = unit(away == Vec2{} ? slot::direction(crowd.slot[i]) : away);
    const Vec2 push =
        impulse.has_origin() ? outwards * impulse.strength() : to_vec2(impulse.velocity());
    const Vec2 sum =
        get(crowd.knockback, i) + push * (1 / world.profiles[crowd.profile_of(i)].body.mass);
    set(crowd.knockback, i, clamp_length(sum, kMaxKnockbackSpeed));
  }
}

}  // namespace hordewire
