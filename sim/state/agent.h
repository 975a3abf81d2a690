#pragma once

#include <numeric>
#include <span>

#include "sim/simd/index_list.h"
#include "sim/state/orders.h"
#include "sim/state/step.h"

namespace hordewire {

/// An order takes the place of an assignment. Returns nobody while the target is inactive.
inline uint16_t assigned_target_of(const Crowd& crowd, const Targets& targets, size_t agent) {
  const Column<int32_t>& column = crowd.assigned_target;
  const uint16_t assigned = order_word(crowd, agent) != 0 ? followed_target(crowd, agent)
                            : column.allocated()          ? static_cast<uint16_t>(column[agent])
                                                          : 0;
  return targets[assigned].active ? assigned : Targets::kNone;
}

/// One agent during a step, for the scalar half of a behaviour.
struct Agent {
  Agent(const Step& of, size_t at)
      : step(of),
        crowd(of.crowd),
        index(at),
        traits(of.crowd.traits[at]),
        profile(of.profile_of(at)),
        level(of.level.view(profile.view).on_floor(of.crowd.floor_of(at))),
        position(of.crowd.spot_of(at)) {}

  uint16_t target_index() const { return crowd.target_of(index); }
  const Target& target() const { return step.targets[target_index()]; }
  void chase(uint16_t chosen) const {
    if (chosen == target_index()) return;
    traits::kTarget.set(traits, chosen);
    slot::kHeld.set(crowd.slot[index], false);
  }
  /// Returns the distance from the target's centre to the first ring of the agent's band.
  double band_inner_edge() const {
    return target().radius + profile.body.radius + profile.surround.standoff;
  }
  bool is_hostile_to(uint16_t target) const {
    return profile.is_hostile_to(step.targets[target].team) &&
           (target == Targets::kNone || followed_target(crowd, index) != target);
  }
  /// A place counts as still.
  bool is_goal_still() const { return !target().active || step.targets.is_still(target_index()); }
  bool has_order() const { return order_word(crowd, index) != 0; }
  /// Whether it may turn on an enemy, as far as any order goes.
  bool is_free_to_fight() const {
    return !has_order() || order::kFights.get(crowd[kOrder][index]) != 0;
  }
  bool is_hostile_to_every_target() const {
    return step.targets.are_all_of(profile.targeting.hostile_to);
  }
  int32_t quarry() const { return crowd.quarry_of(index); }
  /// Returns where it is heading now: its target or its quarry, or its next waypoint.
  Vec2 goal() const {
    return crowd.course_of(index) == Course::kDirect && quarry() == quarry::kNone
               ? Vec2(target().anchor)
               : get(crowd.waypoint, index);
  }
  /// Returns a target's position, or for a base, a point just outside its outline.
  Spot nearest_point_of(const Target& other) const {
    if (!other.outline) return other.spot();
    const Obstacle& base = level.obstacle(*other.outline);
    const Spot beside = ground_at(Level::short_of(base.shape.nearest(position), position));
    return base.heights.holds_floor(beside.z) ? beside : Spot{beside, other.anchor.z};
  }
  /// Returns the ground that its own floor has at `point`.
  Spot ground_at(Vec2 point) const { return level.footing_at(point, position.z); }
  Cell cell() const { return level.own_cell_at(position); }
  bool is_level_with(size_t other) const { return crowd.is_level_with(other, position.z); }
  /// No wall that blocks movement is nearer than this to the agent's centre.
  double known_clearance() const {
    return crowd.wall_clearance.allocated() ? crowd.wall_clearance[index] : 0;
  }
  uint16_t assigned_target() const { return assigned_target_of(crowd, step.targets, index); }

  const Step& step;
  Crowd& crowd;
  size_t index;
  int32_t& traits;
  const Profile& profile;
  /// The level as this body finds it, on its floor.
  const Level& level;

  Spot position;
};

/// Whether any other solid agent at its height that passes `test` has its centre within `range` of
/// `point`.
bool any_near(const Agent& self, Vec2 point, double range, auto test) {
  constexpr size_t kMostLookedAtInRow = 64;  // A pile is only sampled.
  bool found = false;
  self.step.rows.for_each_run(Rect::around(point, range), [&](size_t first, size_t last) {
    const size_t stride = 1 + (last - first) / kMostLookedAtInRow;
    for (size_t i = first; i < last && !found; i += stride) {
      found = i != self.index && length_sq(get(self.crowd.position, i) - point) < range * range &&
              self.step.profile_of(i).body.solid && self.is_level_with(i) && test(i);
    }
  });
  return found;
}

/// A stable sort of at most one range of agents.
inline void group_by_profile(const Crowd& crowd, std::span<uint32_t> agents) {
  std::array<uint32_t, Workers::kRangeSize> unsorted;
  std::array<uint32_t, kMaxProfiles> next{};
  std::ranges::copy(agents, unsorted.begin());
  for (const uint32_t agent : agents) ++next[crowd.profile_of(agent)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  for (const uint32_t agent : std::span(unsorted).first(agents.size())) {
    agents[next[crowd.profile_of(agent)]++] = agent;
  }
}

/// A 0 or a 1 for each of a cache line's worth of agents.
using LineFlags = std::array<int32_t, Words::kInLine>;

/// Makes a `due` for `for_each_agent` where most lines have nobody. `is_due(index)` is asked only
/// in a line where some `may_be_due(index)`, which reads fewer columns, is not 0.
auto seldom(auto may_be_due, auto is_due) {
  return [=](size_t first, LineFlags& flags) {
    int32_t any = 0;
    for (size_t i = 0; i < flags.size(); ++i) any |= may_be_due(first + i);
    LineFlags due{};
    if (any != 0) {
      for (size_t i = 0; i < due.size(); ++i) due[i] = is_due(first + i);
    }
    flags = due;
  };
}

/// Calls `visit(agent)`, in parallel, for the agents whose profile passes `test` and whose index
/// passes `due`. Who is who cannot be predicted, so they are listed first, without a branch, and
/// then each range is visited a profile at a time. `due` is asked about a cache line's worth at
/// once, and so also about the padding after the last agent. `reads` are the columns that `visit`
/// would otherwise wait for in a large crowd; they are fetched while the list is made.
/// In place of `due(index)` there may be `due(first, flags)`, which answers for a whole line.
/// `prefetch(index)` may fetch anything else, a few turns before that agent's.
template <class Prefetch = std::identity>
void for_each_agent(const Step& step, auto test, auto due, auto visit,
                    std::vector<const Words*> reads = {}, Prefetch prefetch = {}) {
  constexpr size_t kTurnsAhead = 6;
  std::array<bool, kMaxProfiles> wanted{};
  size_t kinds = 0;
  for (const size_t profile : step.profiles.in_use())
    kinds += wanted[profile] = test(step.profiles[profile]);
  std::erase_if(reads, [](const Words* column) { return !column->allocated(); });
  step.workers.for_ranges(step.crowd.size(), [&](Range range) {
    std::array<uint32_t, Workers::kRangeSize> listed;
    size_t count = 0;
    for (size_t line = range.begin; line < range.end; line += Words::kInLine) {
      LineFlags is_due;
      if constexpr (std::is_invocable_v<decltype(due), size_t>) {
        for (size_t i = 0; i < Words::kInLine; ++i) is_due[i] = due(line + i);
      } else {
        due(line, is_due);
      }
      static constexpr auto kBitOf = [] {
        LineFlags bits;
        for (size_t i = 0; i < bits.size(); ++i) bits[i] = 1 << i;
        return bits;
      }();
      int32_t bits = 0;
      for (size_t i = 0; i < Words::kInLine; ++i) bits |= -is_due[i] & kBitOf[i];
      bits &= (1 << std::min(Words::kInLine, range.end - line)) - 1;
      if (bits == 0) continue;
      for (const Words* column : reads) __builtin_prefetch(column->words() + line, 0, 2);
      count += list_bits<Words::kInLine>(bits, static_cast<uint32_t>(line), &listed[count]);
    }
    if (kinds < step.profiles.in_use().size()) {
      for (const uint32_t agent : std::span(listed).first(std::exchange(count, 0))) {
        listed[count] = agent;
        count += wanted[step.crowd.profile_of(agent)] ? 1 : 0;
      }
    }
    if (kinds > 1) group_by_profile(step.crowd, std::span(listed).first(count));
    for (size_t i = 0; i < count; ++i) {
      (void)prefetch(listed[std::min(i + kTurnsAhead, count - 1)]);
      visit(Agent(step, listed[i]));
    }
  });
}

}  // namespace hordewire
