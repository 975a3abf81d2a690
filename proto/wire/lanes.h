#pragma once

// Four numbers at a time, in the vectors that every 64-bit processor has. Clients link this, so it
// needs no library.

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace hordewire {

using Four = uint32_t __attribute__((vector_size(16)));
using SignedFour = int32_t __attribute__((vector_size(16)));
using TwoWords = uint64_t __attribute__((vector_size(16)));

#if defined(__x86_64__) && defined(NDEBUG)
[[gnu::target("avx2,bmi,bmi2"), gnu::flatten]] auto run_with_avx2(auto work) { return work(); }

/// Runs a copy of `work` that was compiled for AVX2 and BMI2, if this processor has them. Builds
/// with assertions do not, so that the tests run both.
auto run_at_best(auto work) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? run_with_avx2(work)
                                                                          : work();
}
#else
auto run_at_best(auto work) { return work(); }
#endif

inline Four load_four(const void* from) {
  Four four;
  std::memcpy(&four, from, sizeof four);
  return four;
}
inline void store_four(void* to, Four four) { std::memcpy(to, &four, sizeof four); }

inline Four shift_signed(Four four, int bits) {
  return std::bit_cast<Four>(std::bit_cast<SignedFour>(four) >> bits);
}
inline Four zigzag(Four four) { return four << 1 ^ shift_signed(four, 31); }
inline Four unzigzag(Four four) { return four >> 1 ^ -(four & 1); }

inline uint32_t sum_of(Four four) { return four[0] + four[1] + four[2] + four[3]; }
inline bool any_of(Four four) {
  const auto words = std::bit_cast<TwoWords>(four);
  return (words[0] | words[1]) != 0;
}

/// Turns four rows into four columns.
inline std::array<Four, 4> transpose(Four a, Four b, Four c, Four d) {
  const Four ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
  const Four cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
  const Four ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  const Four cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  return {__builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5),
          __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7),
          __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5),
          __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7)};
}

}  // namespace hordewire
