// Highway compiles this file once for each instruction set. The -inl.h files are its chapters:
// they have no guards or includes of their own, and each may use those before it.

#include "sim/motion/kernels.h"

#include <algorithm>
#include <array>
#include <numbers>

// Sizeless vectors cannot be members of a struct, and SSSE3 has no users to speak of.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/motion/kernels.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/cache_control.h>

HWY_BEFORE_NAMESPACE();
namespace hordewire::HWY_NAMESPACE {
namespace {

#include "sim/simd/lanes-inl.h"
#include "sim/state/block-inl.h"
#include "sim/crowd/keys-inl.h"
#include "sim/behaviors/approach-inl.h"
#include "sim/behaviors/prediction-inl.h"
#include "sim/behaviors/orbit-inl.h"
#include "sim/behaviors/out_of_sight-inl.h"
#include "sim/behaviors/cohesion-inl.h"
#include "sim/behaviors/idle-inl.h"
#include "sim/behaviors/avoid_bounds-inl.h"
#include "sim/behaviors/blend-inl.h"
#include "sim/behaviors/facing-inl.h"
#include "sim/behaviors/steer-inl.h"
#include "sim/motion/neighbors-inl.h"
#include "sim/motion/bodies-inl.h"
#include "sim/motion/move-inl.h"
// clang-format on

}  // namespace

Kernels kernels() { return {"", measure, make_keys, reorder, steer, explain_steering, move}; }

}  // namespace hordewire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hordewire {

const std::vector<const Kernels*>& supported_kernels() {
  static std::array<Kernels, 5> storage;
  static const std::vector<const Kernels*> supported = [] {
    std::vector<const Kernels*> found;
    const auto offer = [&](std::string_view name, bool runs_here, Kernels (*make)()) {
      if (!runs_here || !make) return;
      Kernels& kernels = storage[found.size()] = make();
      kernels.name = name;
      found.push_back(&kernels);
    };
    const auto has = [](int64_t target) { return (hwy::SupportedTargets() & target) != 0; };
    offer("avx512", has(HWY_AVX3), HWY_CHOOSE_AVX3(kernels));
    offer("avx2", has(HWY_AVX2), HWY_CHOOSE_AVX2(kernels));
    offer("sse4", has(HWY_SSE4), HWY_CHOOSE_SSE4(kernels));
    offer("neon", has(HWY_NEON), HWY_CHOOSE_NEON(kernels));
    offer("scalar", true, HWY_CHOOSE_FALLBACK(kernels));
    return found;
  }();
  return supported;
}

}  // namespace hordewire
#endif
