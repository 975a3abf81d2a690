// The one place that lists the behaviours: their vector halves in `blend_behaviors`, and their
// scalar halves in `behaviors`.

#include "sim/behaviors/avoid_bounds.h"
#include "sim/behaviors/cohesion.h"
#include "sim/behaviors/fighting.h"
#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/out_of_sight.h"
#include "sim/behaviors/slots.h"
#include "sim/behaviors/steering.h"
#include "sim/behaviors/strike.h"
#include "sim/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/behaviors/registry_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hordewire::HWY_NAMESPACE {
namespace {

#include "sim/simd/lanes-inl.h"
#include "sim/state/block-inl.h"
#include "sim/behaviors/blend-inl.h"
#include "sim/behaviors/approach-inl.h"
#include "sim/behaviors/intent-inl.h"
#include "sim/behaviors/prediction-inl.h"
#include "sim/behaviors/orbit-inl.h"
#include "sim/behaviors/out_of_sight-inl.h"
#include "sim/behaviors/cohesion-inl.h"
#include "sim/behaviors/group_pace-inl.h"
#include "sim/behaviors/idle-inl.h"
#include "sim/behaviors/avoid_bounds-inl.h"
// clang-format on

/// Nothing that this calls may write to the crowd, since `explain` runs the very same code. Floats
/// round differently when added in another order, so a new behaviour goes last before the clamp.
HWY_INLINE void blend_behaviors(const Block& self, Intent& intent, Blend& blend) {
  const Vec circling = hand_over_to_orbit(self, intent);
  add_approach(self, intent, blend);
  add_prediction(self, intent, blend);
  blend.add("orbit", circling);
  add_following(self, intent, blend);
  add_cohesion(self, intent, blend);
  add_idling(self, intent, blend);
  blend.clamp(self.max_speed);
  avoid_bounds(self, intent, blend);
}

#include "sim/behaviors/facing-inl.h"
#include "sim/behaviors/steer-inl.h"

}  // namespace
}  // namespace hordewire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hordewire {

std::span<const Behavior* const> behaviors() {
  static constexpr std::array kAll{&kSurround, &kStrike,      &kLineOfSight, &kOutOfSight,
                                   &kCohesion, &kAvoidBounds, &kFighting};
  return kAll;
}

void steer(const Step& step, Range range, HeadingSum* sums) {
  HORDEWIRE_DISPATCH(step.simd, steer_range)(step, range, sums);
}

void explain_steering(const Step& step, size_t agent, Explanation& explanation) {
  HORDEWIRE_DISPATCH(step.simd, record_steering)(step, agent, explanation);
}

}  // namespace hordewire
#endif
