// Hordes on the maps of real games pool round the players as water would.

#include "tests/support/real_maps.h"

#include <gtest/gtest.h>

#include "tests/support/fill.h"

namespace hordewire {
namespace {

class RealMaps : public testing::TestWithParam<Twin> {
 protected:
  void SetUp() override {
    if (RealMap::city().file().empty() || RealMap::dungeon().file().empty())
      GTEST_SKIP() << "Set HORDEWIRE_DATA to a folder with the Moving AI maps.";
  }
  TempDir folder_;
};
INSTANTIATE_TEST_SUITE_P(Twins, RealMaps, testing::ValuesIn(kTwins),
                         testing::PrintToStringParamName());

void expect_full_rest(Scenario& s, double by_seconds) {
  const auto moves = [](const Body& b) { return length(b.velocity) > 0.01; };
  while (s.seconds() < by_seconds && count(s.bodies(), moves) > 0) s.run(5);
  EXPECT_EQ(count(s.bodies(), moves), 0);
  EXPECT_LT(overlap(s.bodies(), 1), 0.1);
}

TEST_P(RealMaps, ACityFillsRoundItsPlayersAndComesToAFullRest) {
  Scenario s(RealMap::city().scene(GetParam(), folder_));
  s.run(120);
  EXPECT_GE(fill_of(s.world(), GetParam().size), 0.92);
  // The last queues take minutes to drain, which is too slow to repeat for every twin.
  if (GetParam().turns == 0) expect_full_rest(s, 300);
}

TEST_P(RealMaps, ADungeonFillsRoundItsPlayersAndComesToAFullRest) {
  Scenario s(RealMap::dungeon().scene(GetParam(), folder_));
  s.run(120);
  EXPECT_GE(fill_of(s.world(), GetParam().size), 0.90);
  expect_full_rest(s, 600);
}

}  // namespace
}  // namespace hordewire
