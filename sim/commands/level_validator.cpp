#include "sim/commands/level_validator.h"

#include "sim/commands/edits.h"
#include "sim/commands/field_checks.h"

namespace hordewire {

LevelValidator::LevelValidator(const World& world, const NameRegistry& registry,
                               const PendingNames& names)
    : world_(world),
      registry_(registry),
      names_(names),
      obstacle_load_(registry.obstacle_load),
      link_lanes_(registry.link_lanes) {}

MaybeFault LevelValidator::check(const v1::Obstacle& obstacle) {
  if (obstacle.id().empty()) return invalid("id", "is required");
  if (auto fault = check_clear(obstacle.clear(), v1::Obstacle(),
                               {"id", "box", "circle", "polygon", "wall", "clear"})) {
    return fault;
  }
  const std::optional<ObstacleLoad> before = load_of(obstacle.id());
  const bool has_shape = obstacle.shape_case() != v1::Obstacle::SHAPE_NOT_SET;
  if (!has_shape && !before)
    return invalid(
        "",
        fmt::format(
            "a new obstacle needs one of box, circle, polygon, wall, and there is no {} to change",
            in_quotes(obstacle.id())));
  const auto keeps = [&](std::string_view field) {
    return before && std::ranges::none_of(obstacle.clear(), [&](const std::string& path) {
             return lower_case(path) == field;
           });
  };
  ObstacleLoad after = has_shape ? ObstacleLoad::of(to_shape(obstacle)) : *before;
  after.has_health =
      obstacle.has_health() ? obstacle.health() > 0 : keeps("health") && before->has_health;
  after.zones = obstacle.has_zone() || (keeps("zone") && before->zones > 0) ? 1 : 0;
  const HeightRange given = heights_of(obstacle);
  after.heights.min = obstacle.has_min_z() || !keeps("min_z") ? given.min : before->heights.min;
  after.heights.max = obstacle.has_max_z() || !keeps("max_z") ? given.max : before->heights.max;
  if (after.heights.min > after.heights.max) return invalid("max_z", "must be at least min_z");
  for (int i = 0; i < obstacle.zone().profiles_size(); ++i) {
    if (auto fault =
            names_.need_profile(obstacle.zone().profiles(i), fmt::format("zone.profiles[{}]", i)))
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

MaybeFault LevelValidator::check(const v1::RemoveObstacle& removal) {
  const std::optional<ObstacleLoad> load = load_of(removal.id());
  if (!load) return Fault{FaultCode::kNotFound, "id", "no obstacle " + in_quotes(removal.id())};
  obstacle_load_.add(*load, -1);
  obstacle_loads_[removal.id()].reset();
  return {};
}

MaybeFault LevelValidator::check(const v1::Link& patch) {
  if (patch.id().empty()) return invalid("id", "is required");
  if (auto fault = check_clear(patch.clear(), v1::Link(), {"id", "from", "to", "clear"}))
    return fault;
  for (int i = 0; i < patch.profiles_size(); ++i) {
    if (auto fault = names_.need_profile(patch.profiles(i), fmt::format("profiles[{}]", i)))
      return fault;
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

MaybeFault LevelValidator::check(const v1::RemoveLink& removal) {
  const v1::Link* link = find_link(removal.id());
  if (!link) return Fault{FaultCode::kNotFound, "id", "no link " + in_quotes(removal.id())};
  link_lanes_ -= lanes_of(*link);
  changed_links_[removal.id()].reset();
  return {};
}

MaybeFault LevelValidator::check_base(const std::string& obstacle_id) {
  if (obstacle_id.empty()) return {};
  const std::optional<ObstacleLoad> load = load_of(obstacle_id);
  if (!load)
    return Fault{FaultCode::kNotFound, "obstacle", "no obstacle " + in_quotes(obstacle_id)};
  if (std::cmp_greater(load->edges, kMaxBaseEdges))
    return over_limit("obstacle", "too many edges for a base", kMaxBaseEdges);
  bases_.insert(obstacle_id);
  return {};
}

const v1::Link* LevelValidator::find_link(const std::string& id) const {
  if (const auto changed = changed_links_.find(id); changed != changed_links_.end())
    return changed->second ? &*changed->second : nullptr;
  const auto found = registry_.links.find(id);
  return found == registry_.links.end() ? nullptr : &found->second.message;
}

std::optional<ObstacleLoad> LevelValidator::load_of(const std::string& obstacle_id) const {
  if (const auto changed = obstacle_loads_.find(obstacle_id); changed != obstacle_loads_.end()) {
    return changed->second;
  }
  const auto found = registry_.obstacles.find(obstacle_id);
  if (found == registry_.obstacles.end()) return {};
  return found->second.load;
}

bool LevelValidator::is_a_base(const std::string& obstacle_id) const {
  return bases_.contains(obstacle_id) || !world_.targets().naming(obstacle_id).empty();
}

bool LevelValidator::may_be_attacked(const std::string& obstacle_id) const {
  return load_of(obstacle_id).value_or(ObstacleLoad()).has_health || is_a_base(obstacle_id);
}

}  // namespace hordewire
