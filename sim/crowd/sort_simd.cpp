#include "sim/crowd/sort.h"
#include "sim/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/crowd/sort_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/cache_control.h>

HWY_BEFORE_NAMESPACE();
namespace hordewire::HWY_NAMESPACE {
namespace {

#include "sim/simd/lanes-inl.h"
#include "sim/crowd/keys-inl.h"
// clang-format on

}  // namespace
}  // namespace hordewire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hordewire {

SortPasses sort_passes(const InstructionSet& simd) {
  return {HORDEWIRE_DISPATCH(simd, measure), HORDEWIRE_DISPATCH(simd, make_keys),
          HORDEWIRE_DISPATCH(simd, reorder)};
}

}  // namespace hordewire
#endif
