#pragma once

#include <cstdint>

namespace hordewire {

/// A run of bits in a word.
struct Bits {
  int shift;
  int count;
  constexpr int32_t mask() const { return static_cast<int32_t>(((1U << count) - 1) << shift); }
  constexpr int32_t most() const { return (1 << count) - 1; }
  constexpr int32_t get(int32_t word) const { return word >> shift & ((1 << count) - 1); }
  constexpr void set(int32_t& word, auto value) const {
    word = (word & ~mask()) | (static_cast<int32_t>(value) << shift & mask());
  }
};

}  // namespace hordewire
