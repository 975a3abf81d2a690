#include "sim/simd/column_memory.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <span>
#include <thread>

#include "base/hash.h"

namespace hordewire {
namespace {

/// Takes and frees blocks of a few sizes. Each must come as zeros, and keep what is put in it.
void churn(uint64_t seed) {
  constexpr std::array<size_t, 4> kSizes{5000, 140'000, 3'000'001, 17'000'000};
  struct Held {
    ColumnMemory memory;
    std::span<uint8_t> bytes;
    uint8_t mark = 0;
  };
  const auto is_all = [](std::span<const uint8_t> bytes, uint8_t value) {
    for (size_t i = 0; i < bytes.size(); i += 1021) {
      if (bytes[i] != value) return false;
    }
    return bytes.empty() || bytes.back() == value;
  };
  std::array<Held, 16> held;
  for (uint64_t round = 0; round < 120; ++round) {
    Held& one = held[static_cast<size_t>(noise(seed, round, 0) * held.size())];
    ASSERT_TRUE(is_all(one.bytes, one.mark)) << "round " << round;
    const size_t size = round % 40 == 0 ? kSizes.back() : kSizes[round % 3];
    one.memory = allocate_dense(size);
    one.bytes = {static_cast<uint8_t*>(one.memory.get()), size};
    ASSERT_TRUE(is_all(one.bytes, 0)) << "round " << round;
    one.mark = static_cast<uint8_t>(1 + 2 * round + seed);
    std::ranges::fill(one.bytes, one.mark);
  }
}

TEST(ColumnMemory, BlocksComeAsZerosAndNeverOverlapWhicheverThreadsTakeThem) {
  const std::jthread other(churn, 1);
  churn(0);
}

}  // namespace
}  // namespace hordewire
