#include "sim/motion/move.h"
#include "sim/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/motion/move_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hordewire::HWY_NAMESPACE {
namespace {

#include "sim/simd/lanes-inl.h"
#include "sim/state/block-inl.h"
#include "sim/motion/neighbors-inl.h"
#include "sim/motion/bodies-inl.h"
#include "sim/motion/move-inl.h"
// clang-format on

}  // namespace
}  // namespace hordewire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hordewire {

float move_agents(const Step& step, Range range, std::span<const Pair> pairs,
                  Words& contact_space) {
  HORDEWIRE_ASSERT(std::ranges::is_sorted(pairs, {}, &Pair::self));
  return HORDEWIRE_DISPATCH(step.simd, move_range)(step, range, pairs, contact_space);
}

size_t spend_clearance(const Step& step, Range range, uint32_t* listed) {
  return HORDEWIRE_DISPATCH(step.simd, spend_clearance_in)(step, range, listed);
}

}  // namespace hordewire
#endif
