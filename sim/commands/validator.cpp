#include "sim/commands/validator.h"

#include <fmt/format.h>

#include "base/text.h"
#include "proto/schema/patch.h"
#include "sim/commands/convert.h"
#include "sim/commands/damage.h"
#include "sim/commands/edits.h"

namespace hordewire {
namespace {

Fault over_limit(std::string field, std::string_view what, auto limit) {
  return {FaultCode::kLimit, std::move(field), fmt::format("{}: the limit is {}", what, limit)};
}

MaybeFault need_length(const v1::Vec2& direction, const char* field) {
  if (unit(to_vec2(direction)) != Vec2{}) return {};
  return invalid(field, "has no length, so it points nowhere");
}

MaybeFault check_heights(const auto& message) {
  if (!message.has_min_z() || !message.has_max_z() || message.min_z() <= message.max_z()) return {};
  return invalid("max_z", "must be at least min_z");
}

/// Tries `clear` on a blank message. `kept` are fields that cannot be done without.
MaybeFault check_clear(const google::protobuf::RepeatedPtrField<std::string>& paths,
                       Message&& blank, std::initializer_list<std::string_view> kept) {
  for (int i = 0; i < paths.size(); ++i) {
    MaybeFault fault = clear_field(blank, paths[i]);
    if (std::ranges::find(kept, lower_case(paths[i])) != kept.end()) {
      fault = invalid("", paths[i] + " cannot be cleared");
    }
    if (fault) return fault->within("clear", i);
  }
  return {};
}

}  // namespace

Validator::Validator(const World& world, const NameRegistry& registry)
    : world_(world),
      registry_(registry),
      targets_(world.targets().by_id().size()),
      obstacle_load_(registry.obstacle_load),
      profiles_(registry.profiles.size()),
      agents_(world.crowd().size()),
      spawners_(registry.spawners.size()),
      projectiles_(world.projectiles().size()),
      link_lanes_(registry.link_lanes) {}

void Validator::next_batch() { agents_ = visits_ = spawned_ = projectiles_ = hidden_pairs_ = 0; }

MaybeFault Validator::check(const v1::Command& command) {
  const MaybeFault fault = dispatch(command);
  return fault ? fault->within(field_of(command)->name()) : fault;
}

MaybeFault Validator::dispatch(const v1::Command& command) {
  using v1::Command;
  switch (command.command_case()) {
    case Command::kSetTarget: return check(command.set_target());
    case Command::kMoveTarget: return need_target(command.move_target().id(), "id");
    case Command::kRemoveTarget: return check(command.remove_target());
    case Command::kSetObstacle: return check(command.set_obstacle());
    case Command::kRemoveObstacle: return check(command.remove_obstacle());
    case Command::kSetLink: return check(command.set_link());
    case Command::kRemoveLink: return check(command.remove_link());
    case Command::kSetProfile: return check(command.set_profile());
    case Command::kSpawn: return check(command.spawn());
    case Command::kDespawn: return check(command.despawn());
    case Command::kImpulse: return check(command.impulse());
    case Command::kDamage: return check(command.damage());
    case Command::kUpdateAgents: return check(command.update_agents());
    case Command::kExplain: return check(command.explain());
    case Command::kListAgents: return check_selector(command.list_agents().agents());
    case Command::kFire: return check(command.fire());
    case Command::kSetSpawner: return check(command.set_spawner());
    case Command::kRemoveSpawner: return check(command.remove_spawner());
    case Command::kListOrders:
    case Command::kStatus: return visit_crowd();
    case Command::kRaycast: return check(command.raycast());
    case Command::kOverlap: return check(command.overlap());
    // A search may find the whole crowd in one place, so it counts as going through all of it.
    case Command::kNearest: return check_selector(command.nearest().filter(), "filter");
    case Command::kListTargets:
    case Command::kGetScene:
    case Command::kLineOfSight:
    case Command::kKick:
    case Command::kCreateRoom:
    case Command::kCloseRoom:
    case Command::kListRooms:
    case Command::kPause:
    case Command::kResume:
    case Command::kStep:
    case Command::COMMAND_NOT_SET: break;
  }
  return {};
}

MaybeFault Validator::check(const v1::Target& target) {
  if (auto fault =
          check_clear(target.clear(), v1::Target(), {"id", "position", "teleport", "clear"}))
    return fault;
  if (target.has_team() && target.team().empty()) return invalid("team", "needs a name");
  if (auto fault = check_base(target.obstacle())) return fault;
  if (has_target(target.id())) return {};
  target_exists_[target.id()] = true;
  if (++targets_ > kMaxTargets) return over_limit("id", "too many targets", kMaxTargets);
  return {};
}

MaybeFault Validator::check(const v1::RemoveTarget& removal) {
  if (auto fault = need_target(removal.id(), "id")) return fault;
  target_exists_[removal.id()] = false;
  --targets_;
  return visit_crowd();
}

MaybeFault Validator::check(const v1::Obstacle& obstacle) {
  if (obstacle.id().empty()) return invalid("id", "is required");
  if (auto fault = check_clear(obstacle.clear(), v1::Obstacle(),
                               {"id", "box", "circle", "polygon", "wall", "clear"})) {
    return fault;
  }
  if (auto fault = check_heights(obstacle)) return fault;
  if (auto fault = visit_attackers(obstacle.id())) return fault;
  const std::optional<ObstacleLoad> before = load_of(obstacle.id());
  const bool has_shape = obstacle.shape_case() != v1::Obstacle::SHAPE_NOT_SET;
  if (!has_shape && !before)
    return invalid("", "a new obstacle needs one of box, circle, polygon, wall");
  const auto keeps = [&](std::string_view field) {
    return before && std::ranges::none_of(obstacle.clear(), [&](const std::string& path) {
             return lower_case(path) == field;
           });
  };
  ObstacleLoad after = has_shape ? ObstacleLoad::of(to_shape(obstacle)) : *before;
  after.has_health =
      obstacle.has_health() ? obstacle.health() > 0 : keeps("health") && before->has_health;
  after.zones = obstacle.has_zone() || (keeps("zone") && before->zones > 0) ? 1 : 0;
  for (int i = 0; i < obstacle.zone().profiles_size(); ++i) {
    if (auto fault = need_profile(obstacle.zone().profiles(i), fmt::format("zone.profiles[{}]", i)))
      return fault;
  }
  if (after.has_health && after.outline_m > kMaxBreakableOutlineM)
    return over_limit("", "too many metres of outline for an obstacle with health",
                      kMaxBreakableOutlineM);
  if (std::cmp_greater(after.edges, kMaxBaseEdges) && is_a_base(obstacle.id()))
    return over_limit("", "too many edges for a base", kMaxBaseEdges);
  obstacle_loads_[obstacle.id()] = after;
  obstacle_load_.add(before.value_or(ObstacleLoad()), -1);
  obstacle_load_.add(after, 1);
  if (std::cmp_greater(obstacle_load_.count, kMaxObstacles)) {
    return over_limit("", "too many obstacles", kMaxObstacles);
  }
  if (std::cmp_greater(obstacle_load_.zones, kMaxZones))
    return over_limit("zone", "too many zones", kMaxZones);
  if (std::cmp_greater(obstacle_load_.edges, kMaxObstacleEdges)) {
    return over_limit("", "too many edges in the room's obstacles", kMaxObstacleEdges);
  }
  if (static_cast<double>(obstacle_load_.outline_m) > kMaxOutlineM) {
    return over_limit("", "too many metres of outline in the room's obstacles", kMaxOutlineM);
  }
  return {};
}

MaybeFault Validator::check(const v1::RemoveObstacle& removal) {
  const std::optional<ObstacleLoad> load = load_of(removal.id());
  if (!load) return Fault{FaultCode::kNotFound, "id", "no obstacle " + in_quotes(removal.id())};
  if (auto fault = visit_attackers(removal.id())) return fault;
  obstacle_load_.add(*load, -1);
  obstacle_loads_[removal.id()].reset();
  return {};
}

MaybeFault Validator::check(const v1::Link& patch) {
  if (patch.id().empty()) return invalid("id", "is required");
  if (auto fault = check_clear(patch.clear(), v1::Link(), {"id", "from", "to", "clear"}))
    return fault;
  for (int i = 0; i < patch.profiles_size(); ++i) {
    if (auto fault = need_profile(patch.profiles(i), fmt::format("profiles[{}]", i))) return fault;
  }
  const v1::Link* before = find_link(patch.id());
  v1::Link link = patched_link(before ? *before : v1::Link(), patch);
  if (!link.has_from() || !link.has_to())
    return invalid(link.has_from() ? "to" : "from", "is required for a new link");
  link_lanes_ += lanes_of(link) - (before ? lanes_of(*before) : 0);
  changed_links_[patch.id()] = std::move(link);
  if (link_lanes_ <= kMaxLinkLanes) return {};
  return over_limit("", "too many metres of width in the room's links, each way counted",
                    kMaxLinkLanes);
}

MaybeFault Validator::check(const v1::RemoveLink& removal) {
  const v1::Link* link = find_link(removal.id());
  if (!link) return Fault{FaultCode::kNotFound, "id", "no link " + in_quotes(removal.id())};
  link_lanes_ -= lanes_of(*link);
  changed_links_[removal.id()].reset();
  return {};
}

MaybeFault Validator::check(const v1::SetProfile& patch) {
  if (auto fault = check_clear(patch.clear(), v1::Profile(), {})) return fault;
  if (!patch.base().empty()) {
    if (!patch.create()) return invalid("base", "needs create");
    if (auto fault = need_profile(patch.base(), "base")) return fault;
  }
  const NameRegistry::ProfileEntry* known = find_profile(patch.name());
  if (!known && !patch.create()) {
    Fault missing = need_profile(patch.name(), "name").value();
    missing.message += " (set create to make a new one)";
    return missing;
  }
  if (const uint32_t version = known ? known->version : 0;
      patch.has_if_version() && patch.if_version() != version) {
    return Fault{FaultCode::kConflict, "if_version",
                 fmt::format("the profile is at version {}", version)};
  }
  NameRegistry::ProfileEntry entry = known ? *known : NameRegistry::ProfileEntry{patch.name()};
  if (!known && !patch.base().empty()) entry.message = find_profile(patch.base())->message;
  patch_profile(entry, patch);
  if (entry.message.targeting().team().empty())
    return invalid("profile.targeting.team", "needs a name");
  const bool passes = !entry.message.body().passes_tags().empty();
  patched_profiles_[patch.name()] = std::move(entry);
  if (auto fault = passes ? check_passing_sets() : MaybeFault()) return fault;
  if (known) return visit_crowd();
  if (++profiles_ <= kMaxProfiles) return {};
  return over_limit("name", "too many profiles", kMaxProfiles);
}

MaybeFault Validator::check_spawn_but_count(const v1::Spawn& spawn) const {
  if (!spawn.profile().empty()) {
    if (auto fault = need_profile(spawn.profile(), "profile")) return fault;
  }
  if (!spawn.target().empty()) {
    if (auto fault = need_target(spawn.target(), "target")) return fault;
  }
  const bool listed = !spawn.positions().empty();
  if (listed && spawn.has_area()) return invalid("area", "cannot be given together with positions");
  if (!listed && !spawn.has_area()) return invalid("area", "is required, or else positions");
  const MaybeFault fault = check_order(spawn.order());
  return fault ? fault : check_area(spawn.area());
}

MaybeFault Validator::check(const v1::Spawn& spawn) {
  if (auto fault = check_spawn_but_count(spawn)) return fault;
  const bool listed = !spawn.positions().empty();
  if (listed && spawn.has_count() && std::cmp_not_equal(spawn.count(), spawn.positions_size())) {
    return invalid("count", fmt::format("differs from the {} positions", spawn.positions_size()));
  }
  if (!spawn.spawner().empty() && !find_spawner(spawn.spawner()))
    return Fault{FaultCode::kNotFound, "spawner", "no spawner " + in_quotes(spawn.spawner())};
  if (!listed && !spawn.has_count()) return invalid("count", "is required with an area");
  const size_t count = listed ? spawn.positions_size() : spawn.count();
  if (spawn.hidden() && (hidden_pairs_ += count * targets_) > kMaxHiddenSpawnPairs)
    return over_limit("hidden", "too many hidden agents, times the targets, in one request",
                      kMaxHiddenSpawnPairs);
  agents_ += count;
  spawned_ += count;
  if (std::max(agents_, spawned_) <= kMaxAgents) return {};
  return over_limit(listed ? "positions" : "count", "too many agents in the room", kMaxAgents);
}

MaybeFault Validator::check(const v1::Spawner& patch) {
  const std::optional<bool> known = find_spawner(patch.id());
  if (!known && !patch.has_spawn()) return invalid("spawn", "is required for a new spawner");
  if (patch.has_spawn()) {
    if (patch.spawn().has_count())
      return invalid("spawn.count", "is not for a spawner, which has population and total");
    if (!patch.spawn().spawner().empty()) return invalid("spawn.spawner", "is not for a spawner");
    if (auto fault = check_spawn_but_count(patch.spawn())) return fault->within("spawn");
  }
  const bool has_population = patch.has_population() || known.value_or(false);
  if (!has_population && (patch.has_total() || !known) &&
      (patch.total() == 0 || patch.total() > kMaxAgents))
    return invalid("population",
                   fmt::format("is required, unless there is a total of at most {}", kMaxAgents));
  changed_spawners_[patch.id()] = has_population;
  if (known || ++spawners_ <= kMaxSpawners) return {};
  return over_limit("id", "too many spawners", kMaxSpawners);
}

MaybeFault Validator::check(const v1::RemoveSpawner& removal) {
  if (!find_spawner(removal.id()))
    return Fault{FaultCode::kNotFound, "id", "no spawner " + in_quotes(removal.id())};
  changed_spawners_[removal.id()].reset();
  --spawners_;
  return visit_crowd();
}

MaybeFault Validator::check(const v1::Fire& /*shot*/) {
  if (++projectiles_ <= kMaxProjectiles) return {};
  return over_limit("", "too many projectiles in flight", kMaxProjectiles);
}

MaybeFault Validator::check_order(const v1::Order& order) const {
  if (order.goal_case() == v1::Order::GOAL_NOT_SET && (order.has_seconds() || order.fight()))
    return invalid("order", "needs one of move_to, follow, flee, investigate");
  return order.has_follow() ? need_target(order.follow(), "order.follow") : MaybeFault();
}

MaybeFault Validator::check(const v1::Despawn& despawn) {
  MaybeFault fault = check_selector(despawn.agents());
  v1::Selector everybody;
  everybody.set_all(true);
  if (despawn.agents().SerializeAsString() == everybody.SerializeAsString()) agents_ = 0;
  return fault;
}

MaybeFault Validator::check(const v1::Impulse& impulse) {
  if (impulse.has_origin() != impulse.has_strength()) {
    return invalid("strength", "goes with origin, and only with it");
  }
  return check_selector(impulse.agents());
}

MaybeFault Validator::check(const v1::Damage& damage) {
  if (damage.has_at_tick() && damage.ray().has_at_tick())
    return invalid("at_tick", "cannot be given together with ray.at_tick");
  if ((rewound_hits_ += most_rewound_hits(damage, agents_)) > kMaxRewoundHits)
    return over_limit("at_tick", "too many agents could be hit in the past by one request",
                      kMaxRewoundHits);
  if (!damage.has_ray()) return check_selector(damage.agents());
  const MaybeFault fault = check(damage.ray());
  return fault ? fault->within("ray") : fault;
}

MaybeFault Validator::check_changes(const auto& update) const {
  if (update.has_speed_seconds() && !update.has_speed_scale())
    return invalid("speed_seconds", "needs speed_scale");
  if (auto fault = check_order(update.order())) return fault;
  MaybeFault fault =
      update.has_profile() ? need_profile(update.profile(), "profile") : MaybeFault();
  return fault || update.target().empty() ? fault : need_target(update.target(), "target");
}

MaybeFault Validator::check(const v1::UpdateAgents& update) {
  if (update.each().empty()) {
    if (!update.has_agents() && update.ByteSizeLong() > 0)
      return invalid("agents", "is required, or else each");
    const MaybeFault fault = check_changes(update);
    return fault ? fault : check_selector(update.agents());
  }
  std::vector<const Field*> given;
  v1::UpdateAgents::GetReflection()->ListFields(update, &given);
  if (given.size() > 1) return invalid(name_of(*given[0]), "cannot be given together with each");
  for (int i = 0; i < update.each_size(); ++i) {
    if (const MaybeFault fault = check_changes(update.each(i))) return fault->within("each", i);
  }
  return visit_crowd();
}

MaybeFault Validator::check(const v1::Explain& explain) {
  if (world_.has_agent(explain.id())) return visit_crowd();
  return Fault{FaultCode::kNotFound, "id", fmt::format("no agent {}", explain.id())};
}

MaybeFault Validator::check(const v1::Raycast& ray) {
  if (auto fault =
          ray.direction().z() == 0 ? need_length(ray.direction(), "direction") : MaybeFault())
    return fault;
  return check_selector(ray.filter(), "filter");
}

MaybeFault Validator::check(const v1::Overlap& overlap) {
  if (auto fault = check_area(overlap.area())) return fault;
  return check_selector(overlap.filter(), "filter");
}

MaybeFault Validator::check_selector(const v1::Selector& selector, const char* field) {
  MaybeFault fault = check_area(selector.area());
  if (!fault && !selector.target().empty()) fault = need_target(selector.target(), "target");
  for (int i = 0; i < selector.profiles_size() && !fault; ++i) {
    fault = need_profile(selector.profiles(i), fmt::format("profiles[{}]", i));
  }
  return fault ? fault->within(field) : visit_crowd();
}

MaybeFault Validator::check_area(const v1::Area& area) const {
  if (auto fault = check_heights(area)) return fault->within("area");
  if (area.has_cone()) return need_length(area.cone().direction(), "area.cone.direction");
  const v1::Ring& ring = area.ring();
  if (ring.inner_radius() > ring.outer_radius()) {
    return invalid("area.ring.outer_radius", "must be at least inner_radius");
  }
  if (!ring.has_around_target()) return {};
  return need_target(ring.around_target(), "area.ring.around_target");
}

bool Validator::has_target(const std::string& id) const {
  const auto changed = target_exists_.find(id);
  return changed != target_exists_.end() ? changed->second
                                         : world_.targets().find(id) != Targets::kNone;
}

MaybeFault Validator::need_target(const std::string& id, const char* field) const {
  if (has_target(id)) return {};
  return Fault{FaultCode::kNotFound, field, "no target " + in_quotes(id)};
}

const NameRegistry::ProfileEntry* Validator::find_profile(const std::string& name) const {
  if (const auto patched = patched_profiles_.find(name); patched != patched_profiles_.end())
    return &patched->second;
  const std::optional<size_t> index = registry_.find_profile(name);
  return index ? &registry_.profiles[*index] : nullptr;
}

MaybeFault Validator::need_profile(const std::string& name, std::string field) const {
  if (find_profile(name)) return {};
  std::vector<std::string> names;
  for (const auto& [made, entry] : patched_profiles_) {
    if (!registry_.find_profile(made)) names.push_back(made);
  }
  for (const auto& entry : registry_.profiles) names.push_back(entry.name);
  return Fault{FaultCode::kNotFound, std::move(field),
               "no profile " + in_quotes(name) + suggestion(name, names)};
}

std::optional<bool> Validator::find_spawner(const std::string& id) const {
  if (const auto changed = changed_spawners_.find(id); changed != changed_spawners_.end())
    return changed->second;
  const auto found = registry_.spawners.find(id);
  return found == registry_.spawners.end()
             ? std::nullopt
             : std::optional(found->second.settings().has_population());
}

const v1::Link* Validator::find_link(const std::string& id) const {
  if (const auto changed = changed_links_.find(id); changed != changed_links_.end())
    return changed->second ? &*changed->second : nullptr;
  const auto found = registry_.links.find(id);
  return found == registry_.links.end() ? nullptr : &found->second.message;
}

std::optional<ObstacleLoad> Validator::load_of(const std::string& obstacle_id) const {
  if (const auto changed = obstacle_loads_.find(obstacle_id); changed != obstacle_loads_.end()) {
    return changed->second;
  }
  const auto found = registry_.obstacles.find(obstacle_id);
  if (found == registry_.obstacles.end()) return {};
  return found->second.load;
}

MaybeFault Validator::check_base(const std::string& obstacle_id) {
  if (obstacle_id.empty()) return {};
  const std::optional<ObstacleLoad> load = load_of(obstacle_id);
  if (!load)
    return Fault{FaultCode::kNotFound, "obstacle", "no obstacle " + in_quotes(obstacle_id)};
  if (std::cmp_greater(load->edges, kMaxBaseEdges))
    return over_limit("obstacle", "too many edges for a base", kMaxBaseEdges);
  bases_.insert(obstacle_id);
  return {};
}

bool Validator::is_a_base(const std::string& obstacle_id) const {
  return bases_.contains(obstacle_id) || !world_.targets().naming(obstacle_id).empty();
}

MaybeFault Validator::visit_attackers(const std::string& obstacle_id) {
  if (!world_.crowd().quarry.allocated()) return {};
  const bool has_health = load_of(obstacle_id).value_or(ObstacleLoad()).has_health;
  return has_health || is_a_base(obstacle_id) ? visit_crowd() : MaybeFault();
}

MaybeFault Validator::check_passing_sets() const {
  std::set<std::set<std::string>> sets{{}};
  const auto add = [&](const NameRegistry::ProfileEntry& entry) {
    const auto& tags = entry.message.body().passes_tags();
    sets.emplace(tags.begin(), tags.end());
  };
  for (const auto& entry : registry_.profiles) add(*find_profile(entry.name));
  for (const auto& [name, entry] : patched_profiles_) add(entry);
  if (sets.size() - 1 <= kMaxPassingSets) return {};
  return over_limit("profile.body.passes_tags", "too many different lists in the room",
                    kMaxPassingSets);
}

MaybeFault Validator::visit_crowd() {
  if ((visits_ += agents_) <= kMaxAgentVisits) return {};
  return over_limit("", "too many agents visited by one request", kMaxAgentVisits);
}

}  // namespace hordewire
