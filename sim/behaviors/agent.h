#pragma once

#include "sim/step.h"

namespace hordewire {

/// One agent during a step, for the scalar half of a behaviour.
struct Agent {
  Agent(const Step& of, size_t at)
      : step(of),
        crowd(of.crowd),
        index(at),
        traits(of.crowd.traits[at]),
        profile(of.profile_of(at)),
        position(get(of.crowd.position, at)) {}

  uint16_t target_index() const { return crowd.target_of(index); }
  const Target& target() const { return step.targets[target_index()]; }
  void chase(uint16_t chosen) const {
    if (chosen == target_index()) return;
    traits::kTarget.set(traits, chosen);
    place::kHeld.set(crowd.place[index], false);
  }
  /// Nobody while that target is inactive.
  uint16_t assigned_target() const {
    const Column<int32_t>& column = crowd.assigned_target;
    const auto assigned = static_cast<uint16_t>(column.allocated() ? column[index] : 0);
    return step.targets[assigned].active ? assigned : Targets::kNone;
  }

  const Step& step;
  Crowd& crowd;
  size_t index;
  int32_t& traits;
  const Profile& profile;
  Vec2 position;
};

/// Calls `visit(agent)`, in parallel, for the agents whose profile passes `test` and whose index
/// passes `due`. They are listed first, without a branch: who is who cannot be predicted. Each
/// range has its own copy of `visit`.
void for_each_agent(const Step& step, auto test, auto due, auto visit) {
  std::array<bool, kMaxProfiles> wanted{};
  for (const size_t profile : step.profiles.in_use())
    wanted[profile] = test(step.profiles[profile]);
  step.workers.for_ranges(step.crowd.size(), [&](Range range) {
    std::array<uint32_t, Workers::kRangeSize> listed;
    size_t count = 0;
    for (size_t i = range.begin; i < range.end; ++i) {
      listed[count] = static_cast<uint32_t>(i);
      count += static_cast<size_t>(wanted[step.crowd.profile_of(i)]) & static_cast<size_t>(due(i));
    }
    auto own = visit;
    for (size_t i = 0; i < count; ++i) own(Agent(step, listed[i]));
  });
}

}  // namespace hordewire
