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

TEST_P(RealMaps, ACityFillsRoundItsPlayers) {
  Scenario s(RealMap::city().scene(GetParam(), folder_));
  s.run(120);
  EXPECT_GE(fill_of(s.world(), GetParam().size), 0.92);
}

TEST_P(RealMaps, ADungeonFillsRoundItsPlayersAndComesToAFullRest) {
  Scenario s(RealMap::dungeon().scene(GetParam(), folder_));
  s.run(120);
  EXPECT_GE(fill_of(s.world(), GetParam().size), 0.90);
  const auto moves = [](const Body& b) { return length(b.velocity) > 0.01; };
  while (s.seconds() < 600 && count(s.bodies(), moves) > 0) s.run(5);
  EXPECT_EQ(count(s.bodies(), moves), 0);
  // The last few may be wedged in a niche, where no push has a way out.
  EXPECT_LT(overlap(s.bodies(), 0.999), 0.1);
  EXPECT_LT(overlap(s.bodies(), 1), 0.3);
}

}  // namespace
}  // namespace hordewire
