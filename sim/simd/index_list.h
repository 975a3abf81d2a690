#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace hordewire {

/// Writes `first` plus the number of each set bit, without a branch, and returns how many there
/// are. It may write as many as `kBits`, rounded up to a multiple of four.
template <size_t kBits>
[[gnu::always_inline]] inline size_t list_bits(uint32_t bits, uint32_t first, uint32_t* out) {
  using Four = uint32_t __attribute__((vector_size(4 * sizeof(uint32_t))));
  struct Nibble {
    std::array<uint32_t, 4> numbers;
    uint32_t count;
  };
  static constexpr auto kNibbles = [] {
    std::array<Nibble, 16> all{};
    for (uint32_t i = 0; i < all.size() * 4; ++i) {
      Nibble& nibble = all[i / 4];
      if ((i / 4 >> i % 4 & 1) != 0) nibble.numbers[nibble.count++] = i % 4;
    }
    return all;
  }();
  size_t count = 0;
#pragma GCC unroll 4
  for (uint32_t done = 0; done < kBits; done += 4) {
    const Nibble& nibble = kNibbles[bits >> done & 15];
    const Four indices = std::bit_cast<Four>(nibble.numbers) + (first + done);
    std::memcpy(out + count, &indices, sizeof(indices));
    count += nibble.count;
  }
  return count;
}

}  // namespace hordewire
