#include "sim/nav/recent_keys.h"

#include <gtest/gtest.h>

#include "base/hash.h"

namespace hordewire {
namespace {

TEST(RecentKeys, NeverGiveTheValueOfAnotherKey) {
  RecentKeys<int> recent;
  int kept = 0;
  for (uint64_t round = 0; round < 10'000; ++round) {
    const auto number = static_cast<int>(100 * noise(1, round, 0));
    // Keys that differ only in their toll compete for one entry.
    const FlowFieldKey key{.size = 8,
                           .goal = {number % 5 - 2, number / 5 % 10 - 5},
                           .toll = static_cast<uint16_t>(number / 50)};
    int& value = recent[key];
    ASSERT_TRUE(value == 0 || value == number + 1) << "round " << round;
    kept += value != 0 ? 1 : 0;
    value = number + 1;
    ASSERT_EQ(recent[key], number + 1) << "round " << round;
  }
  EXPECT_GT(kept, 2000);
}

}  // namespace
}  // namespace hordewire
