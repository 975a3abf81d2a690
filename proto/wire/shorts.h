#pragma once

// Arithmetic on eight 16-bit numbers at once, in the vectors that every x86-64 and arm64 processor
// has. A comparison gives -1 in the lanes where it holds, and 0 elsewhere.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace hordewire {

inline constexpr size_t kShortLanes = 8;
using Shorts = int16_t __attribute__((vector_size(16)));
/// Sums and products of these wrap round.
using UnsignedShorts = uint16_t __attribute__((vector_size(16)));

namespace shorts {

inline constexpr Shorts kLaneNumbers{0, 1, 2, 3, 4, 5, 6, 7};

inline UnsignedShorts wrapping(Shorts values) { return std::bit_cast<UnsignedShorts>(values); }
inline Shorts with_sign(UnsignedShorts values) { return std::bit_cast<Shorts>(values); }
inline Shorts min(Shorts a, Shorts b) { return a < b ? a : b; }
inline Shorts max(Shorts a, Shorts b) { return a > b ? a : b; }
inline Shorts difference(Shorts a, Shorts b) { return with_sign(wrapping(a) - wrapping(b)); }
inline Shorts abs(Shorts values) { return max(values, difference(Shorts{}, values)); }

/// Returns the sums, held to within ±INT16_MAX. No lane of `b` may be INT16_MIN.
inline Shorts limited_sum(Shorts a, Shorts b) {
#ifdef __SSE2__
  return max(
      std::bit_cast<Shorts>(_mm_adds_epi16(std::bit_cast<__m128i>(a), std::bit_cast<__m128i>(b))),
      Shorts{} - INT16_MAX);
#else
  return min(max(a, -INT16_MAX - min(b, Shorts{})), INT16_MAX - max(b, Shorts{})) + b;
#endif
}

inline Shorts load(const void* first) {
  Shorts values;
  std::memcpy(&values, first, sizeof values);
  return values;
}
/// Returns the low halves of eight words, and their high halves.
inline std::array<Shorts, 2> load_pairs(const uint32_t* first) {
  const Shorts a = load(first);
  const Shorts b = load(first + kShortLanes / 2);
  return {__builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14),
          __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15)};
}

/// Returns a bit for each lane in which a comparison holds.
inline unsigned bits_of(Shorts holds) {
#ifdef __SSE2__
  using Bytes = char __attribute__((vector_size(16)));
  const Bytes narrow = __builtin_ia32_packsswb128(holds, Shorts{});
  return static_cast<unsigned>(__builtin_ia32_pmovmskb128(narrow));
#else
  const auto [low, high] = std::bit_cast<std::array<uint64_t, 2> >(holds);
  const uint64_t spread = (low & 0x0008'0004'0002'0001) | (high & 0x0080'0040'0020'0010);
  return static_cast<unsigned>(spread * 0x0001'0001'0001'0001 >> 48);
#endif
}

inline bool all_of(Shorts holds) {
#ifdef __SSE2__
  using Bytes = char __attribute__((vector_size(16)));
  return __builtin_ia32_pmovmskb128(std::bit_cast<Bytes>(holds)) == 0xffff;
#else
  const auto [low, high] = std::bit_cast<std::array<uint64_t, 2> >(holds);
  return (low & high) == UINT64_MAX;
#endif
}

/// Does the reverse of `bits_of`.
inline Shorts lanes_of(unsigned bits) {
  return (Shorts{1, 2, 4, 8, 16, 32, 64, 128} & static_cast<int16_t>(bits)) != 0;
}

}  // namespace shorts
}  // namespace hordewire
