#include "sim/simd/instruction_set.h"

// clang-format off
#include "sim/simd/dispatch.h"
#include <hwy/highway.h>
// clang-format on

namespace hordewire {

const std::vector<const InstructionSet*>& supported_instruction_sets() {
  static constexpr std::array<InstructionSet, 5> kAll{
      {{"avx512", 0}, {"avx2", 1}, {"sse4", 2}, {"neon", 3}, {"scalar", 4}}};
  static const std::vector<const InstructionSet*> supported = [] {
    constexpr std::array<int64_t, kAll.size() - 1> kTargets{HWY_AVX3, HWY_AVX2, HWY_SSE4, HWY_NEON};
    std::vector<const InstructionSet*> found;
    for (size_t i = 0; i < kTargets.size(); ++i) {
      if ((hwy::SupportedTargets() & HWY_TARGETS & kTargets[i]) != 0) found.push_back(&kAll[i]);
    }
    found.push_back(&kAll.back());
    return found;
  }();
  return supported;
}

}  // namespace hordewire
