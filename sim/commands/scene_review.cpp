#include "sim/commands/scene_review.h"

#include <fmt/format.h>

#include "base/text.h"
#include "proto/schema/reflect.h"
#include "sim/behaviors/out_of_sight.h"

namespace hordewire {
namespace {

constexpr double kOrbitFovCosine = -0.17;  // This is the cosine of half of 200°.
constexpr float kLongTrailM = 2;
constexpr float kLongLookAheadSeconds = 1;
constexpr float kHighDistanceFactor = 0.5;

/// The scene's bounds, or else the obstacles'. Empty on an open plane.
Rect level_extent(const Level& level) {
  return level.ground().size().x < 2 * kMaxCoordinateM ? level.ground() : level.bounds();
}

/// Whether each agent starts too far from the target that it will choose.
std::vector<bool> find_lost(const World& world) {
  Targets targets = world.targets();
  targets.survey(world.level());
  HORDEWIRE_REQUIRE(world.tick() == 0);
  const Crowd& crowd = world.crowd();
  std::vector<bool> lost(crowd.size());
  for (size_t i = 0; i < crowd.size(); ++i) {
    const Profile& profile = world.profiles()[crowd.profile_of(i)];
    if (!profile.out_of_sight.enabled) continue;
    const Vec2 position = get(crowd.position, i);
    const Target& target = targets[targets[crowd.target_of(i)].active ? crowd.target_of(i)
                                                                      : targets.nearest(position)];
    lost[i] = target.active && is_lost(profile, target.position - position);
  }
  return lost;
}

bool has_leader(const World& world, const std::vector<bool>& lost, size_t first, size_t last) {
  const Crowd& crowd = world.crowd();
  Rect horde;
  for (size_t i = first; i < last; ++i) horde.add(get(crowd.position, i));
  const Rect near =
      horde.grown(world.profiles()[crowd.profile_of(first)].out_of_sight.follow_radius);
  for (size_t i = 0; i < crowd.size(); ++i) {
    if (!lost[i] && near.contains(get(crowd.position, i))) return true;
  }
  return false;
}

void review_links(const Level& level, const NameRegistry& registry, std::vector<Fault>& warnings) {
  constexpr double kFarM = 2;
  for (const auto& [id, entry] : registry.links) {
    for (const v1::Vec2* end : {&entry.message.from(), &entry.message.to()}) {
      const Footing ground = level.locate(to_location(*end));
      const double metres =
          length(Vec2{length(ground - to_vec2(*end)), end->has_z() ? ground.z - end->z() : 0});
      if (metres <= kFarM) continue;
      return warnings.push_back(
          invalid("links", fmt::format("{} has an end that is {:.0f} m from any floor, so it is "
                                       "moved to [{:.1f}, {:.1f}, {:.1f}]",
                                       in_quotes(id), metres, ground.x, ground.y, ground.z)));
    }
  }
}

}  // namespace

std::vector<Fault> review_profile(const World& world, const NameRegistry& registry, size_t index) {
  const Profile& profile = world.profiles()[index];
  const Rect extent = level_extent(world.level());
  std::vector<Fault> warnings;
  const auto warn = [&](const char* field, std::string message) {
    warnings.push_back(invalid(field, std::move(message)));
  };
  if (registry.profiles[index].message.out_of_sight().enabled() && !profile.approach.enabled) {
    warn("out_of_sight.enabled", "does nothing while approach is off");
  }
  if (!extent.empty() && profile.out_of_sight.sight_distance > length(extent.size())) {
    warn("out_of_sight.sight_distance",
         fmt::format(
             "is larger than the level, which is {:.0f} m across, so nobody in it is ever lost",
             length(extent.size())));
  }
  const bool trails = profile.approach.trail_distance >= kLongTrailM;
  const std::string conflict = fmt::format(
      "aims far ahead of the target, while a trail_distance of {} m "
      "holds agents behind it; lower one of them",
      profile.approach.trail_distance);
  if (trails && profile.prediction.look_ahead_time >= kLongLookAheadSeconds)
    warn("prediction.look_ahead_time", conflict);
  if (trails && profile.prediction.distance_factor >= kHighDistanceFactor)
    warn("prediction.distance_factor", conflict);
  if (profile.orbit.enabled && profile.line_of_sight.enabled &&
      profile.fov_cosine > kOrbitFovCosine) {
    warn("line_of_sight.fov_deg",
         "is under 200, so an agent that orbits keeps losing sight of its target");
  }
  if (profile.strike.enabled && profile.approach.enabled &&
      profile.surround.standoff > profile.strike.reach) {
    warn("strike.reach",
         fmt::format("is less than the standoff of {} m, so agents stop before they can strike",
                     profile.surround.standoff));
  }
  return warnings;
}

std::vector<Fault> review_scene(const World& world, const NameRegistry& registry,
                                std::span<const size_t> spawn_ends) {
  constexpr size_t kMostHordesReviewed = 64;  // Each may read the whole crowd.
  std::vector<Fault> warnings;
  for (size_t i = 0; i < registry.profiles.size(); ++i) {
    for (Fault& warning : review_profile(world, registry, i)) {
      warning.field = fmt::format("profiles.{}.{}", registry.profiles[i].name, warning.field);
      warnings.push_back(std::move(warning));
    }
  }
  review_links(world.level(), registry, warnings);
  const std::vector<bool> lost = find_lost(world);
  for (size_t spawn = 0, first = 0, reviewed = 0; spawn < spawn_ends.size();
       first = spawn_ends[spawn++]) {
    const size_t last = spawn_ends[spawn];
    bool all_lost = first < last;
    for (size_t i = first; i < last; ++i) all_lost = all_lost && lost[i];
    if (!all_lost || ++reviewed > kMostHordesReviewed || has_leader(world, lost, first, last))
      continue;
    warnings.push_back(invalid("",
                               "starts wholly out of sight, with no leader near, so it waits until "
                               "a target comes within sight_distance")
                           .within("spawns", spawn));
  }
  return warnings;
}

}  // namespace hordewire
