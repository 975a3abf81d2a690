#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

bool is_over(const Scenario& s) { return s.population("blue") == 0 || s.population("red") == 0; }

bool is_fighting(const Body& body) {
  return body.state == AgentState::kStriking || body.state == AgentState::kRecovering;
}

/// Houses of 8 m with streets of 5 m, all the same from either side.
std::string village() {
  std::string toml;
  for (int x = -2; x <= 2; ++x) {
    for (int y = -4; y <= 4; ++y) toml += box_at({13.0 * x, 13.0 * y}, {8, 8});
  }
  return toml;
}

/// The share of agents that have an enemy between themselves and their own side's middle.
double share_behind_enemy_lines(const Bodies& bodies) {
  const auto is_behind = [&](const Body& body) {
    const double forward = body.profile == "blue" ? 1 : -1;
    return count(bodies, [&](const Body& other) {
             const Vec2 offset = other.position - body.position;
             return other.profile != body.profile && std::abs(offset.y) < 1.5 &&
                    offset.x * forward < -1;
           }) > 2;
  };
  return static_cast<double>(count(bodies, is_behind)) / static_cast<double>(bodies.size());
}

class EqualArmies : public testing::TestWithParam<bool> {};

TEST_P(EqualArmies, FormALineFillItsGapsAndEachWinSome) {
  std::set<bool> winners;
  for (int seed = 1; seed <= 10; ++seed) {
    SCOPED_TRACE(seed);
    Scenario s(fmt::format("seed = {}", seed) + two_sides() + army("blue", 1000, -50, 80) +
               army("red", 1000, 50, 80) + (GetParam() ? village() : ""));
    s.run_until(60, [&] { return s.world().crowd().size() < 1800; });
    const Bodies early = s.bodies();
    EXPECT_LT(share_behind_enemy_lines(early), 0.1);
    EXPECT_GT(count(early, is_fighting), 40);
    // By now the first ranks are dead several times over.
    s.run_until(200, [&] { return s.world().crowd().size() < 1000; });
    EXPECT_GT(count(s.bodies(), is_fighting), 30);
    EXPECT_LT(s.run_until(300, [&] { return is_over(s); }), 300);
    winners.insert(s.population("blue") > 0);
  }
  EXPECT_EQ(winners.size(), 2);
}

INSTANTIATE_TEST_SUITE_P(TenSeeds, EqualArmies, testing::Bool(),
                         [](const auto& test) { return test.param ? "InATown" : "InTheOpen"; });

TEST(Armies, ThreeHundredBeatTwoHundredWithAHundredLeft) {
  for (const int tick_hz : {10, 30, 60}) {
    Scenario s(fmt::format("tick_hz = {0}\nseed = {0}", tick_hz) + two_sides() +
               army("blue", 300, -20, 40) + army("red", 200, 20, 40));
    s.run_until(200, [&] { return is_over(s); });
    EXPECT_EQ(s.population("red"), 0) << tick_hz;
    EXPECT_GE(s.population("blue"), 100) << tick_hz;
    s.run(15);
    EXPECT_LT(mean_speed(s.bodies()), 0.01) << tick_hz;
  }
}

TEST(Armies, AnAgentMarchesRoundAWallPicksAnEnemyAndSaysSo) {
  Scenario s(two_sides() + profile("targeting.team = 'red'\nhealth.max = 40", "dummy") +
             wall_from({0, -15}, {0, 15}) + agent_at({-20, 0}, "profile = 'blue'") +
             agent_at({20, 0}, "profile = 'dummy'"));
  s.run(1);
  EXPECT_EQ(s.explain().fight(), v1::FIGHT_MARCHING);
  EXPECT_EQ(s.explain().team(), "blue");
  EXPECT_EQ(s.explain(2).fight(), v1::FIGHT_NONE);
  EXPECT_LT(s.run_until(30, [&] { return s.health(2) < 40; }), 15);
  EXPECT_EQ(s.explain().fight(), v1::FIGHT_ENEMY_IN_RANGE);
  EXPECT_EQ(s.explain().enemy(), 2);
  EXPECT_EQ(s.health(2), 20);
  s.run(3);
  EXPECT_EQ(s.population("dummy"), 0);
  EXPECT_EQ(s.explain().fight(), v1::FIGHT_NONE);
}

TEST(Armies, TwoWhoStrikeInOneTickBothLand) {
  Scenario s(two_sides(20) + agent_at({-0.5, 0}, "profile = 'blue'") +
             agent_at({0.5, 0}, "profile = 'red'"));
  s.run(2);
  EXPECT_EQ(s.world().crowd().size(), 0);
}

TEST(Armies, NobodyPilesOnAnEnemyThatIsMobbedWhileAnotherIsFree) {
  Scenario s(two_sides() + profile("targeting.team = 'red'\nbody.mass = 1000", "dummy") +
             agent_at({0, 0}, "profile = 'dummy'") + agent_at({5, 0}, "profile = 'dummy'") +
             horde_in(8, {-5, 0}, 2, "profile = 'blue'"));
  s.run(6);
  std::array<int, 3> mobs{};
  for (uint32_t id = 3; id <= 10; ++id) ++mobs.at(s.explain(id).enemy());
  EXPECT_GE(mobs[2], 2);
  EXPECT_LE(mobs[1], 6);
}

TEST(Armies, AnArcherKeepsItsStandoffAndATowerItsPlace) {
  Scenario s(profile("targeting.hostile_to = ['red']\nsurround.standoff = 6\n"
                     "strike = {enabled = true, reach = 8, damage = 1}",
                     "archer") +
             profile("targeting.hostile_to = ['red']\napproach.enabled = false\n"
                     "strike = {enabled = true, reach = 8, damage = 100}",
                     "tower") +
             profile("targeting.team = 'red'\nhealth.max = 1000", "dummy") +
             agent_at({-30, 0}, "profile = 'archer'") + agent_at({0, 10}, "profile = 'tower'") +
             agent_at({}, "profile = 'dummy'"));
  s.run(12);
  EXPECT_NEAR(length(s.body(1).position), 6.8, 1.5);
  EXPECT_GT(s.health(3), 990);
  EXPECT_LT(s.health(3), 1000);
  s.call("update_agents", R"({"agents": {"ids": [3]}, "position": [0, 3]})");
  s.run(3);
  EXPECT_LT(s.health(3), 900);
  EXPECT_EQ(s.body(2).position, (Vec2{0, 10}));
}

TEST(Armies, AGuardFightsOnlyWhatItSees) {
  Scenario s(profile("targeting.hostile_to = ['red']\nline_of_sight.enabled = true\n"
                     "strike = {enabled = true, damage = 100}") +
             profile("targeting.team = 'red'\nhealth.max = 100", "thief") +
             wall_from({3, -4}, {3, 4}, "id = 'screen'") + agent_at({}) +
             agent_at({6, 0}, "profile = 'thief'"));
  s.run(5);
  EXPECT_EQ(s.body().position, Vec2{});
  s.call("remove_obstacle", R"({"id": "screen"})");
  s.run(5);
  EXPECT_EQ(s.population("thief"), 0);
}

std::string hunter(std::string_view more = "") {
  return profile(fmt::format("targeting.hostile_to = ['red', 'players']\nstrike = {{enabled = "
                             "true, damage = 50}}\n{}",
                             more)) +
         profile("targeting = {team = 'red', hostile_to = []}\nhealth.max = 50", "deer");
}

TEST(Armies, BetweenATargetAndAnAgentItTakesTheNearerByRoute) {
  const std::string cell =
      "\n[[obstacles]]\nwall.points = [[5, -2], [9, -2], [9, 2], [5, 2], [5, -2]]";
  for (const std::string& walls : {cell, wall_from({5, -80}, {5, 80})}) {
    Scenario for_target(hunter() + walls + agent_at({}) + agent_at({7, 0}, "profile = 'deer'") +
                        target_at({-30, 0}));
    for_target.run(11);
    EXPECT_THAT(for_target.take_events(), Contains(HasSubstr("strike_landed 1 p")));
    Scenario for_agent(hunter() + walls + agent_at({}) + agent_at({-30, 0}, "profile = 'deer'") +
                       target_at({7, 0}));
    for_agent.run(11);
    EXPECT_EQ(for_agent.population("deer"), 0);
  }
}

TEST(Armies, AFlyerOverALakeDoesNotHoldThemOnTheShore) {
  Scenario s(
      hunter() +
      profile("targeting = {team = 'red', hostile_to = []}\nbody.passes_tags = ['lake']", "gull") +
      box_at({8, 0}, {8, 8}, "tags = ['lake']\nblocks_sight = false") + agent_at({}) +
      agent_at({8, 0}, "profile = 'gull'") + agent_at({-30, 0}, "profile = 'deer'"));
  s.run(11);
  EXPECT_EQ(s.population("deer"), 0);
}

TEST(Armies, EnemiesBehindAWallDoNotBlindATowerToOneInItsReach) {
  Scenario s(hunter("approach.enabled = false") + wall_from({4, -20}, {4, 20}) + agent_at({}) +
             agent_at({-20, 0}, "profile = 'deer'") + horde_in(30, {12, 0}, 7, "profile = 'deer'"));
  s.call("set_profile", R"({"name": "default", "profile": {"strike": {"reach": 25}}})");
  s.run(4);
  EXPECT_EQ(s.population("deer"), 30);
}

TEST(Armies, AGiantIsFoughtHoweverShortTheRange) {
  Scenario s(hunter("targeting.range = 3") +
             profile("targeting = {team = 'red', hostile_to = []}\nhealth.max = 200\nbody = "
                     "{radius = 8, mass = 999}",
                     "giant") +
             agent_at({}, "profile = 'giant'") + horde_in(4, {-25, 0}, 2));
  s.run(12);
  EXPECT_EQ(s.population("giant"), 0);
}

TEST(Armies, PredictionCutsOffAnEnemyThatRuns) {
  const auto seconds_to_catch = [](bool predicts) {
    Scenario s(profile(fmt::format(
                   "targeting = {{hostile_to = ['red'], range = 40}}\nmovement.max_speed = 4.5\n"
                   "prediction = {{enabled = {}, weight = 1, look_ahead_time = 2}}",
                   predicts)) +
               profile("targeting = {team = 'red', hostile_to = []}\nidle.speed = 3.5", "deer") +
               agent_at({5, -20}) +
               agent_at({0, 0}, "profile = 'deer'\npatrol.points = [[300, 0]]"));
    return s.run_until(60, [&] { return length(s.body(1).position - s.body(2).position) < 2; });
  };
  EXPECT_LT(seconds_to_catch(true), seconds_to_catch(false) - 0.2);
}

TEST(Teams, AnAgentChasesAndStrikesOnlyTargetsThatItIsHostileTo) {
  Scenario s(profile("targeting.hostile_to = ['raiders']\nstrike.enabled = true") +
             target_at({3, 0}, "friend") + target_at({-15, 0}, "foe", "team = 'raiders'") +
             agent_at({}));
  s.run(8);
  EXPECT_THAT(s.take_events(), AllOf(Contains(HasSubstr("strike_landed 1 foe")),
                                     Not(Contains(HasSubstr("friend")))));
  s.call("set_target", R"({"id": "foe", "team": "players"})");
  s.run(3);
  EXPECT_THAT(s.take_events(), Not(Contains(HasSubstr("strike_landed"))));
  EXPECT_EQ(s.body().target, "");
}

TEST(Teams, AnEmptyListOfEnemiesIsNobodyAndClearingItIsThePlayers) {
  Scenario s(profile("targeting.hostile_to = []") + target_at({10, 0}) + agent_at({}));
  s.run(1);
  EXPECT_EQ(s.body().position, Vec2{});
  Scenario saved = s.saved_and_loaded();
  saved.run(1);
  EXPECT_EQ(saved.body().position, Vec2{});
  s.call("set_profile", R"({"name": "default", "clear": ["targeting.hostile_to"]})");
  s.run(1);
  EXPECT_GT(s.body().position.x, 2);
}

TEST(Pets, OneFollowsItsOwnerAmongEnemiesAndNeverStrikesIt) {
  Scenario s(
      profile(
          "targeting = {team = 'pets', hostile_to = ['horde'], range = 5}\nmovement.max_speed = 7\n"
          "strike = {enabled = true, damage = 50}",
          "pet") +
      profile("health.max = 50\nmovement.max_speed = 1.5") +
      target_at({}, "p", "path = {points = [[60, 0]], speed = 1.5}") +
      agent_at({-2, 0}, "profile = 'pet'\ntarget = 'p'") + horde_in(12, {30, 0}, 25));
  while (s.seconds() < 60) {
    s.run_ticks(5);
    ASSERT_LT(length(s.body().position - s.target()), 9);
    for (const Body& body : s.bodies()) ASSERT_TRUE(body.id == 1 || body.target == "p");
  }
  EXPECT_THAT(s.take_events(), Not(Contains(HasSubstr("strike"))));
  EXPECT_EQ(s.population("default"), 0);
  EXPECT_LT(length(s.body().position - s.target()), 4.5);
}

std::string blocked_player() { return target_at({-20, 0}, "p", "blocked_by_agents = true"); }

void run_east(Scenario& s, double seconds) {
  for (const double end = s.seconds() + seconds; s.seconds() < end; s.run_ticks(1)) {
    s.call("move_target", fmt::format(R"({{"id": "p", "position": [{}, 0]}})", s.target().x + 0.2));
  }
}

TEST(BlockedPlayers, OneIsHeldBySixHundredWhereAnotherRunsThrough) {
  for (const bool blocked : {true, false}) {
    Scenario s((blocked ? blocked_player() : target_at({-20, 0})) + horde_in(600, {}, 12));
    run_east(s, 10);
    EXPECT_TRUE(blocked ? s.target().x < -10 : s.target().x > 35) << s.target().x;
  }
}

TEST(BlockedPlayers, OneDoesNotMoveABossAndShovesAnImp) {
  for (const double mass : {50.0, 0.5}) {
    Scenario s(
        profile(fmt::format("body = {{radius = 1.5, mass = {}}}\napproach.enabled = false", mass)) +
        blocked_player() + agent_at({-15, 0}));
    run_east(s, 3);
    if (mass > 1) {
      EXPECT_LT(length(s.body().position - Vec2{-15, 0}), 0.05);
      EXPECT_NEAR(s.target().x, -17, 0.15);
    } else {
      EXPECT_GT(s.target().x, -5);
    }
  }
}

}  // namespace

}  // namespace hordewire
