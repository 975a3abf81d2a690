#include "sim/motion/collisions.h"

#include <algorithm>

#include "sim/motion/move.h"
#include "sim/state/agent.h"

namespace hordewire {
namespace {

// For one large body. They bound the cost of a pile.
constexpr size_t kMaxLargeContacts = 400;
constexpr size_t kMaxLargeCandidatesInRow = 128;

/// An agent that a wall moves further is shown as put there.
constexpr double kLongestShoveM = 1;

/// Of two large bodies, the wider one finds the other.
void pair_with_smaller(const Step& step, uint32_t large, std::vector<Pair>& pairs) {
  if (step.crowd.is_crossing(large)) return;
  const Vec2 centre = get(step.crowd.position, large);
  const float radius = step.profile_of(large).body.radius;
  const float sense = step.profiles.widest_sense();
  const size_t most = pairs.size() + 2 * kMaxLargeContacts;
  const auto offer = [&](uint32_t other) {
    const Profile::Body& body = step.profile_of(other).body;
    if (!body.solid || std::pair(body.radius, other) >= std::pair(radius, large)) return;
    if (step.crowd.is_crossing(other) || !step.crowd.is_level_with(other, step.crowd.z_of(large)))
      return;
    const float radii = radius + body.radius;
    if (length_sq(get(step.crowd.position, other) - centre) > (radii + sense) * (radii + sense)) {
      return;
    }
    pairs.push_back({large, other, radii});
    pairs.push_back({other, large, radii});
  };
  step.rows.for_each_run(Rect::around(centre, 2 * radius + sense), [&](size_t first, size_t last) {
    const size_t stride = 1 + (last - first) / kMaxLargeCandidatesInRow;
    for (size_t i = first + large % stride; i < last && pairs.size() < most; i += stride) {
      offer(static_cast<uint32_t>(i));
    }
  });
}

}  // namespace

void find_large_pairs(const Step& step, std::vector<Pair>& pairs) {
  pairs.clear();
  if (step.profiles.largest_radius() <= step.profiles.ordinary_radius()) return;
  std::array<bool, kMaxProfiles> wanted{};
  for (const size_t profile : step.profiles.in_use()) {
    wanted[profile] = step.profiles.is_large(profile) && step.profiles[profile].body.solid;
  }
  const std::span words(step.crowd.traits.data(), step.crowd.size());
  const auto is_wanted = [&](int32_t word) { return wanted[traits::kProfile.get(word)]; };
  for (auto at = words.begin(); (at = std::find_if(at, words.end(), is_wanted)) != words.end();
       ++at) {
    pair_with_smaller(step, static_cast<uint32_t>(at - words.begin()), pairs);
  }
  std::ranges::sort(pairs, {}, [](Pair pair) { return uint64_t{pair.self} << 32 | pair.other; });
}

void eject_from_solids(const Step& step, std::span<const Rect> changes) {
  for (const Rect& change : changes) {
    const Rect covered = change.grown(step.profiles.largest_radius());
    step.rows.for_each_in(covered.grown(step.level.walls().max_clearance()), [&](size_t agent) {
      if (step.crowd.wall_clearance.allocated()) step.crowd.wall_clearance[agent] = 0;
      const Vec2 position = get(step.crowd.position, agent);
      const double radius = step.profile_of(agent).body.radius;
      const Level& level = Agent(step, agent).level;
      if (!covered.contains(position) || step.crowd.is_crossing(agent) ||
          level.fits(position, radius - Level::kRayRadiusM))
        return;
      // It is set clear of the walls at once, or its neighbours could press it into a slit.
      Vec2 free = level.put_down(position, radius);
      if (level.is_trapped(free, radius) || !level.passable(position, free, 0))
        free = level.out_from_under(position, radius, change).value_or(free);
      step.crowd.stand(agent,
                       level.footing_at(level.slide(free, free, radius), step.crowd.z_of(agent)));
      if (length(free - position) > kLongestShoveM) step.crowd.note_jump(agent);
      if (free != position) traits::kReplan.set(step.crowd.traits[agent], true);
    });
  }
}

double collide_with_targets(const Step& step) {
  double furthest = 0;
  for (const uint16_t index : step.targets.active()) {
    const Target& target = step.targets[index];
    if (target.outline) continue;
    const double reach = target.radius + step.profiles.largest_radius() + step.longest_stride();
    step.rows.for_each_in(Rect::around(target.position, reach), [&](size_t agent) {
      const Vec2 away = get(step.scratch.next_position, agent) - target.position;
      const double least = target.radius + step.profile_of(agent).body.radius;
      if (length_sq(away) >= least * least || !step.crowd.is_level_with(agent, target.anchor.z))
        return;
      const Vec2 out = unit(away) == Vec2{} ? slot::direction(step.crowd.slot[agent]) : away;
      const Vec2 to = target.position + unit(out) * least;
      furthest = std::max(furthest, length(to - get(step.crowd.position, agent)));
      step.deflect(agent, to);
      if (step.crowd.passage.allocated() && step.crowd.target_of(agent) != index &&
          step.targets.is_still(index)) {
        passage::kBumped.set(step.crowd.passage[agent], true);
      }
    });
  }
  return furthest;
}

void follow_ground(const Step& step) {
  Crowd& crowd = step.crowd;
  const Floors* floors = step.level.floors();
  if (!floors) return;
  const Columns2<int32_t>& next = step.scratch.next_position;
  step.workers.for_ranges(crowd.size(), [&](Range range) {
    for (size_t i = range.begin; i < range.end; ++i) {
      if (crowd.is_crossing(i)) continue;
      const std::optional<Floors::Ground> ground = floors->on(crowd.floor[i], get(next, i), true);
      if (!ground) {
        step.redirect(i, get(crowd.position, i));
        continue;
      }
      crowd.z[i] = static_cast<float>(ground->z);
      // Another floor has other walls.
      if (std::exchange(crowd.floor[i], ground->owner) != ground->owner)
        crowd.wall_clearance[i] = 0;
    }
  });
}

void keep_out_of_hazards(const Step& step) {
  constexpr double kOutsideByM = 0.02;
  const Crowd& crowd = step.crowd;
  for (const auto& [bounds, handle] : step.level.zones()) {
    const Obstacle& of = step.level.obstacle(handle);
    if (!of.zone->is_a_hazard()) continue;
    step.rows.for_each_in(bounds.grown(step.longest_stride()), [&](size_t agent) {
      const Vec2 from = get(crowd.position, agent);
      const Vec2 to = get(step.scratch.next_position, agent);
      if (!of.zone->profiles[crowd.profile_of(agent)] || !of.shape.contains(to) ||
          of.shape.contains(from) || !of.heights.holds_floor(crowd.z_of(agent)))
        return;
      const Vec2 edge = of.shape.nearest(from);
      const Vec2 outwards = unit(from - edge);
      const bool means_to = dot(unit(get(step.scratch.desired_velocity, agent)), outwards) < -0.5;
      if (means_to || (crowd[kKnockback].allocated() && get(crowd[kKnockback], agent) != Vec2{}))
        return;
      const Vec2 along = to + outwards * (kOutsideByM - dot(to - edge, outwards));
      step.redirect(agent, of.shape.contains(along) || length(along - from) > length(to - from)
                               ? from
                               : along);
    });
  }
}

}  // namespace hordewire
