#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "tests/support/twin.h"

namespace hordewire {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// One of these needs about a minute for the barricade, in which it could walk 240 m.
Kind breaker() { return {.reach = 0.5}; }

class Barricades : public testing::TestWithParam<Twin> {
 protected:
  /// A wall with a barricaded door, which adds `way_round` to the walk of those who go round it.
  Scenario make(std::optional<double> way_round, std::string_view patch = "") const {
    const Twin& twin = GetParam();
    const double end = way_round ? std::sqrt(std::pow(*way_round / 2 + 10, 2) - 100) : 20;
    std::vector<Vec2> north{{0, 2}, {0, end}};
    if (!way_round) north.insert(north.end(), {{20, end}, {20, -end}, {0, -end}});
    Scenario s(twin.start({breaker()}) + twin.target({10, 0}) + twin.wall(north, 0.5) +
               twin.wall({{0, -2}, {0, -end}}, 0.5) +
               twin.box({}, {1, 4}, "id = 'barricade'\nhealth = 400") +
               twin.horde(20, {-10, 0}, 3));
    s.call("set_profile",
           fmt::format(R"({{"name": "default", "profile": {{"strike": {{"damage": 10{}}}}}}})",
                       patch));
    return s;
  }
  static bool is_whole(Scenario& s) {
    const v1::Scene scene = s.call("get_scene").get_scene().scene();
    return std::ranges::any_of(scene.obstacles(),
                               [](const v1::Obstacle& one) { return one.health() == 400; });
  }
  void expect_all_arrive(Scenario& s, double seconds) const {
    const auto all_there = [&] {
      return count(GetParam().bodies(s),
                   [](const Body& b) { return length(b.position - Vec2{10, 0}) > 6; }) == 0;
    };
    EXPECT_LT(s.run_until(seconds, all_there), seconds);
  }
};

TEST_P(Barricades, OneInTheOnlyDoorIsBroken) {
  Scenario s = make({});
  s.run(4);
  size_t breakers = 0;
  for (uint32_t id = 1; id <= 20; ++id)
    breakers += s.explain(id).fight() == v1::FIGHT_BREAKING_THROUGH &&
                        s.explain(id).obstacle() == "barricade"
                    ? 1
                    : 0;
  EXPECT_GE(breakers, 3);
  expect_all_arrive(s, 40);
  std::map<std::string, int> events;
  for (const v1::Event& event : s.simulation().take_changes().events) {
    if (event.has_obstacle_broken()) ++events["broken " + event.obstacle_broken().id()];
    if (event.strike_landed().target().empty())
      ++events["struck " + event.strike_landed().obstacle()];
  }
  EXPECT_EQ(events["broken barricade"], 1);
  EXPECT_NEAR(events["struck barricade"], 42, 2);
}

TEST_P(Barricades, OneWithAWayRoundOfTenMetresIsWalkedRound) {
  Scenario s = make(10);
  expect_all_arrive(s, 25);
  EXPECT_TRUE(is_whole(s));
}

TEST_P(Barricades, OneWithAWayRoundOfFourHundredMetresIsBroken) {
  Scenario s = make(400);
  expect_all_arrive(s, 40);
  EXPECT_THAT(s.take_events(), Contains(HasSubstr("obstacle_broken")));
}

TEST_P(Barricades, ThoseWhoMayNotBreakItHaveNoRoute) {
  Scenario s = make({}, R"(, "breaks_obstacles": false)");
  s.run(10);
  EXPECT_TRUE(is_whole(s));
  EXPECT_EQ(s.body().state, AgentState::kUnreachable);
}

TEST_P(Barricades, ABaseIsBesiegedOnAllItsSidesUntilItFalls) {
  const Twin& twin = GetParam();
  Scenario s(twin.start({breaker()}) + twin.box({}, {12, 12}, "id = 'keep'\nhealth = 100") +
             target_at({}, "base", "obstacle = 'keep'") + twin.horde(150, {-30, 0}, 8));
  s.run(40);
  std::map<std::pair<int, int>, int> sides;
  for (const Body& body : twin.bodies(s)) {
    const Vec2 at = body.position;
    if (std::max(std::abs(at.x), std::abs(at.y)) < 7)
      ++sides[std::abs(at.x) > std::abs(at.y) ? std::pair(at.x > 0 ? 1 : -1, 0)
                                              : std::pair(0, at.y > 0 ? 1 : -1)];
  }
  EXPECT_EQ(sides.size(), 4);
  for (const auto& [side, besiegers] : sides)
    EXPECT_GE(besiegers, 6) << side.first << ", " << side.second;
  EXPECT_LT(mean_speed(twin.bodies(s)), 0.1);
  EXPECT_THAT(s.take_events(), Contains(testing::ContainsRegex("strike_landed [0-9]+ base")));
  s.call("set_profile", R"({"name": "default", "profile": {"strike": {"damage": 10}}})");
  s.run(5);
  EXPECT_THAT(s.take_events(), Contains(HasSubstr("obstacle_broken")));
  EXPECT_FALSE(s.call("list_targets").list_targets().targets(0).active());
}

INSTANTIATE_TEST_SUITE_P(, Barricades, testing::ValuesIn(kTwins),
                         testing::PrintToStringParamName());

TEST(Flyers, TheyCrossWhatTheyPassAndRouteRoundTheRest) {
  Scenario s(profile("body.passes_tags = ['water']", "bat") + target_at({20, 0}) +
             box_at({0, 0}, {6, 60}, "tags = ['water']") +
             wall_from({10, -5}, {10, 5}, "tags = ['rock']") +
             agent_at({-10, 0}, "profile = 'bat'") + agent_at({-10, 2}));
  double widest = 0;
  const double seconds = s.run_until(30, [&] {
    widest = std::max(widest, std::abs(s.body(1).position.y));
    EXPECT_FALSE(std::abs(s.body(2).position.x) < 3 && std::abs(s.body(2).position.y) < 30);
    return length(s.body(1).position - s.target()) < 4;
  });
  EXPECT_LT(seconds, 9);
  EXPECT_NEAR(widest, 6, 1);
}

TEST(Flyers, TheySpawnOverWhatTheyPassAndLeaveItWhenGrounded) {
  Scenario s(profile("body.passes_tags = ['water']") + box_at({}, {10, 10}, "tags = ['water']") +
             horde_in(10, {}, 4));
  const auto wet = [](const Body& b) {
    return std::abs(b.position.x) < 5 && std::abs(b.position.y) < 5;
  };
  s.run(1);
  EXPECT_EQ(count(s.bodies(), wet), 10);
  s.call("set_profile", R"({"name": "default", "clear": ["body.passes_tags"]})");
  s.run(2);
  EXPECT_EQ(count(s.bodies(), wet), 0);
}

TEST(Flyers, TheyStrikeAndAreShotOverWhatTheyPass) {
  for (const char* standoff : {"0.2", "4"}) {
    Scenario s(profile(fmt::format("body.passes_tags = ['wall']\nsurround.standoff = {0}\nstrike = "
                                   "{{enabled = true, reach = {0}}}\nhealth.max = 9",
                                   standoff)) +
               wall_from({0, -20}, {0, 20}, "tags = ['wall']", 2) + target_at({1.5, 0}) +
               agent_at({-9, 0}));
    s.run(8);
    EXPECT_THAT(s.take_events(), Contains(HasSubstr("strike_landed"))) << standoff;
    s.call("update_agents", R"({"agents": {"all": true}, "position": [0, 0]})");
    EXPECT_EQ(s.call("damage", R"({"amount": 9, "ray": {"origin": [5, 0], "direction": [-1, 0]}})")
                  .damage()
                  .killed_count(),
              1);
  }
}

TEST(Breaking, NobodyBreaksAFriendsBaseAndAPetBreaksNothing) {
  const std::string pen =
      "[[obstacles]]\nwall.points = [[0, 2], [0, 9], [9, 9], [9, -9], [0, -9], [0, -2]]" +
      box_at({}, {1, 4}, "id = 'gate'\nhealth = 20") + target_at({5, 0});
  const std::string striker = "strike = {enabled = true, damage = 20}\n";
  for (const std::string& rest :
       {profile(striker) + target_at({}, "nest", "team = 'horde'\nobstacle = 'gate'") +
            agent_at({-5, 0}),
        profile(striker + "targeting.hostile_to = []") + agent_at({-5, 0}, "target = 'p'")}) {
    Scenario s(pen + rest);
    s.run(10);
    EXPECT_THAT(s.take_events(), testing::Not(Contains(HasSubstr("strike"))));
  }
}

TEST(Breaking, ARepairedBaseStaysActiveAndAVeryLongObstacleCannotHaveHealth) {
  Scenario s(box_at({}, {4, 4}, "id = 'keep'\nhealth = 5") +
             target_at({}, "p", "obstacle = 'keep'") +
             wall_from({-2000, 9}, {2000, 9}, "id = 'dyke'"));
  s.call("set_obstacle", R"({"id": "keep", "health": 50})");
  EXPECT_TRUE(s.call("list_targets").list_targets().targets(0).active());
  EXPECT_EQ(s.attempt("set_obstacle", R"({"id": "dyke", "health": 5})").error().code(),
            v1::ERROR_CODE_LIMIT_EXCEEDED);
}

TEST(Flyers, TooManyDifferentListsOfTagsAreRefused) {
  Scenario s("");
  for (size_t i = 0; i <= kMaxPassingSets; ++i) {
    const v1::Reply reply = s.attempt(
        "set_profile",
        fmt::format(
            R"({{"name": "k{0}", "create": true, "profile": {{"body": {{"passes_tags": ["t{0}"]}}}}}})",
            i));
    EXPECT_EQ(reply.error().code() == v1::ERROR_CODE_LIMIT_EXCEEDED, i == kMaxPassingSets) << i;
  }
}

}  // namespace

}  // namespace hordewire
