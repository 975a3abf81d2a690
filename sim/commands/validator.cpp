#include "sim/commands/validator.h"

#include "sim/commands/damage.h"
#include "sim/commands/edits.h"
#include "sim/commands/field_checks.h"

namespace hordewire {

Validator::Validator(const World& world, const NameRegistry& registry)
    : world_(world),
      registry_(registry),
      names_(world, registry),
      level_(world, registry, names_),
      agents_(world.crowd().size()),
      spawners_(registry.spawners.size()),
      projectiles_(world.projectiles().size()) {}

void Validator::next_batch() {
  agents_ = projectiles_ = 0;
  work_ = {};
}

MaybeFault Validator::check(const v1::Command& command) {
  const MaybeFault fault = dispatch(command);
  return fault ? fault->within(field_of(command)->name()) : fault;
}

// Agents that attack an obstacle have to be found when it changes.
MaybeFault Validator::check_obstacle(const auto& edit) {
  if (world_.crowd().quarry.allocated() && level_.may_be_attacked(edit.id())) {
    if (auto fault = visit_crowd()) return fault;
  }
  return level_.check(edit);
}

MaybeFault Validator::dispatch(const v1::Command& command) {
  using v1::Command;
  switch (command.command_case()) {
    case Command::kSetTarget: return check(command.set_target());
    case Command::kMoveTarget: return names_.need_target(command.move_target().id(), "id");
    case Command::kRemoveTarget: return check(command.remove_target());
    case Command::kSetObstacle: return check_obstacle(command.set_obstacle());
    case Command::kRemoveObstacle: return check_obstacle(command.remove_obstacle());
    case Command::kSetLink: return level_.check(command.set_link());
    case Command::kRemoveLink: return level_.check(command.remove_link());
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
  const MaybeFault fault = level_.check_base(target.obstacle());
  return fault ? fault : names_.add_target(target.id());
}

MaybeFault Validator::check(const v1::RemoveTarget& removal) {
  const MaybeFault fault = names_.remove_target(removal.id());
  return fault ? fault : visit_crowd();
}

MaybeFault Validator::check(const v1::SetProfile& patch) {
  if (auto fault = check_clear(patch.clear(), v1::Profile(), {})) return fault;
  if (!patch.base().empty()) {
    if (!patch.create()) return invalid("base", "needs create");
    if (auto fault = names_.need_profile(patch.base(), "base")) return fault;
  }
  const NameRegistry::ProfileEntry* known = names_.find_profile(patch.name());
  if (!known && !patch.create()) {
    Fault missing = names_.need_profile(patch.name(), "name").value();
    missing.message += " (set create to make a new one)";
    return missing;
  }
  if (const uint32_t version = known ? known->version : 0;
      patch.has_if_version() && patch.if_version() != version) {
    return Fault{FaultCode::kConflict, "if_version",
                 fmt::format("the profile is at version {}", version)};
  }
  NameRegistry::ProfileEntry entry = known ? *known : NameRegistry::ProfileEntry{patch.name()};
  if (!known && !patch.base().empty()) entry.message = names_.find_profile(patch.base())->message;
  patch_profile(entry, patch);
  if (entry.message.targeting().team().empty())
    return invalid("profile.targeting.team", "needs a name");
  if (auto fault = names_.set_profile(patch.name(), std::move(entry))) return fault;
  return known ? visit_crowd() : MaybeFault();
}

MaybeFault Validator::check_spawn_but_count(const v1::Spawn& spawn) const {
  if (!spawn.profile().empty()) {
    if (auto fault = names_.need_profile(spawn.profile(), "profile")) return fault;
  }
  if (!spawn.target().empty()) {
    if (auto fault = names_.need_target(spawn.target(), "target")) return fault;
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
  if (spawn.hidden() &&
      (work_.hidden_pairs += count * names_.target_count()) > kMaxHiddenSpawnPairs)
    return over_limit("hidden", "too many hidden agents, times the targets, in one request",
                      kMaxHiddenSpawnPairs);
  agents_ += count;
  work_.spawned += count;
  if (std::max(agents_, work_.spawned) <= kMaxAgents) return {};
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
  return order.has_follow() ? names_.need_target(order.follow(), "order.follow") : MaybeFault();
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
  if ((work_.rewound_hits += most_rewound_hits(damage, agents_)) > kMaxRewoundHits)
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
      update.has_profile() ? names_.need_profile(update.profile(), "profile") : MaybeFault();
  return fault || update.target().empty() ? fault : names_.need_target(update.target(), "target");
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
  if (!fault && !selector.target().empty()) fault = names_.need_target(selector.target(), "target");
  for (int i = 0; i < selector.profiles_size() && !fault; ++i) {
    fault = names_.need_profile(selector.profiles(i), fmt::format("profiles[{}]", i));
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
  return names_.need_target(ring.around_target(), "area.ring.around_target");
}

std::optional<bool> Validator::find_spawner(const std::string& id) const {
  if (const auto changed = changed_spawners_.find(id); changed != changed_spawners_.end())
    return changed->second;
  const auto found = registry_.spawners.find(id);
  return found == registry_.spawners.end()
             ? std::nullopt
             : std::optional(found->second.settings().has_population());
}

MaybeFault Validator::visit_crowd() {
  if ((work_.visits += agents_) <= kMaxAgentVisits) return {};
  return over_limit("", "too many agents visited by one request", kMaxAgentVisits);
}

}  // namespace hordewire
