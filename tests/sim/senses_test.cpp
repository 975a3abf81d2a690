// out_of_sight, line_of_sight and idle.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using testing::ElementsAre;

/// Agent 1 is lost at (0, 0), with the target 100 m along x. Agent 2 beside it is informed.
Scenario lost_beside_leader(const std::string& settings, const std::string& leaders_target = "p") {
  return Scenario(profile("out_of_sight.enabled = true\n" + settings) + profile("", "leader") +
                  target_at({100, 0}) + target_at({200, 0}, "other") + agent_at({}) +
                  agent_at({0, 3}, "profile = 'leader'\ntarget = '" + leaders_target + "'"));
}

TEST(OutOfSight, ALoneLostAgentStaysPutAndExactlyAtTheDistanceIsInSight) {
  Scenario s(profile("out_of_sight.enabled = true") + target_at({}) + agent_at({25.01, 0}) +
             agent_at({-25, 0}));
  const Vec2 start = s.body(1).position;
  s.run(2);
  EXPECT_EQ(s.body(1).position, start);
  EXPECT_EQ(s.body(1).state, AgentState::kIdle);
  EXPECT_EQ(s.explain(1).why_not(), v1::IGNORANCE_LOST);
  EXPECT_GT(s.body(2).position.x, -19);
}

TEST(OutOfSight, ALostAgentFollowsALeaderWhateverItsOwnApproachWeight) {
  Scenario s = lost_beside_leader("approach.weight = 0");
  s.run(2);
  EXPECT_EQ(s.body(1).state, AgentState::kFollowing);
  EXPECT_LT(length(s.body(1).velocity - s.body(2).velocity), 0.05);
  EXPECT_THAT(s.explain(1).leaders(), ElementsAre(2));
}

TEST(OutOfSight, NobodyFollowsAnotherTargetsLeaderOrWithoutSamplesOrBeyondTheRadius) {
  for (const auto& [settings, target] : {std::pair("", "other"),
                                         {"out_of_sight.neighbor_samples = 0", "p"},
                                         {"out_of_sight.follow_radius = 2.9", "p"}}) {
    Scenario s = lost_beside_leader(settings, target);
    s.run(2);
    EXPECT_EQ(s.body(1).position, Vec2()) << settings;
  }
}

TEST(OutOfSight, AgentsThatAnObstacleThrowsFarFromTheCrowdStillLookRound) {
  for (int turn = 0; turn < 8; ++turn) {
    Scenario s(profile("out_of_sight.enabled = true\ncohesion.enabled = true") +
               target_at({900, 0}) + horde_in(40, {}, 5));
    s.run_ticks(1);
    const Vec2 centre = direction_at(turn / 8.0) * 20;
    s.call("set_obstacle",
           fmt::format(R"({{"id": "o", "circle": {{"center": [{}, {}], "radius": 80}}}})", centre.x,
                       centre.y));
    s.run_ticks(16);
    for (const Body& body : s.bodies()) EXPECT_NEAR(length(body.position - centre), 82, 2) << turn;
  }
}

TEST(OutOfSight, LostAgentsRelayNothing) {
  Scenario s = lost_beside_leader("");
  s.call("spawn", R"({"positions": [[0, -5]]})");
  s.run(2);
  EXPECT_GT(s.body(1).position.x, 5);
  EXPECT_EQ(s.body(3).position, (Vec2{0, -5}));
}

TEST(OutOfSight, TheDirectionAndTheBiasFadeLinearlyWhenLeadersVanish) {
  Scenario s = lost_beside_leader("out_of_sight.follow_weight = 0.5\nout_of_sight.memory_time = 2");
  s.run(1);
  s.call("despawn", R"({"agents": {"ids": [2]}})");
  for (const double share : {1.0, 0.75, 0.5, 0.25, 0.0}) {
    EXPECT_NEAR(length(s.body().velocity), 4 * (0.5 + 0.25) * share, 0.11);
    s.run(0.5);
  }
  EXPECT_EQ(s.body().state, AgentState::kIdle);
}

TEST(OutOfSight, AWallDoesNotHideATargetInsideSightDistance) {
  Scenario s(profile("out_of_sight.enabled = true") + wall_from({5, -4}, {5, 4}) +
             target_at({10, 0}) + agent_at({}));
  EXPECT_TRUE(s.explain().informed());
  s.run(6);
  EXPECT_EQ(s.body().state, AgentState::kSurrounding);
}

TEST(LineOfSight, AgentsAndTheQueryAgreeOnWhatIsVisible) {
  const std::string level = box_at({0, 5}, {2, 1}, "tags = ['wall']") +
                            box_at({0, -5}, {2, 1}, "tags = ['water']") +
                            box_at({-5, 0}, {1, 2}, "blocks_sight = false");
  struct Case {
    Vec2 target;
    const char* tags;
    v1::Ignorance expected;
  };
  for (const auto& [target, tags, expected] :
       std::vector<Case>{{{14.99, 0}, "[]", v1::IGNORANCE_NONE},
                         {{15, 0}, "[]", v1::IGNORANCE_TOO_FAR},
                         {{0, 10}, R"(["wall"])", v1::IGNORANCE_BLOCKED},
                         {{0, -10}, R"(["wall"])", v1::IGNORANCE_NONE},
                         {{0, -10}, "[]", v1::IGNORANCE_BLOCKED},
                         {{-10, 0}, "[]", v1::IGNORANCE_NONE}}) {
    Scenario s(
        profile(fmt::format("line_of_sight = {{enabled = true, obstacle_tags = {}}}", tags)) +
        level + target_at(target) + agent_at({}) + agent_at(target * 0.3));
    const std::string query = fmt::format(
        R"({{"from": [0, 0], "to": [{}, {}], "max_distance": 15, "obstacle_tags": {}}})", target.x,
        target.y, tags);
    const bool visible = expected == v1::IGNORANCE_NONE;
    EXPECT_EQ(s.explain().why_not(), expected) << query;
    EXPECT_EQ(s.call("line_of_sight", query).line_of_sight().visible(), visible) << query;
    s.run_ticks(1);
    EXPECT_EQ(s.body().state, visible ? AgentState::kApproaching : AgentState::kIdle) << query;
  }
}

TEST(LineOfSight, AMissingTargetOneBehindAndOneInTheSameThicketAreHidden) {
  const std::string eyes = profile("line_of_sight = {enabled = true, fov_deg = 90}") + agent_at({});
  EXPECT_EQ(Scenario(eyes).explain().why_not(), v1::IGNORANCE_NO_TARGET);
  EXPECT_EQ(Scenario(eyes + target_at({5, 0}, "p", "active = false")).explain().why_not(),
            v1::IGNORANCE_NO_TARGET);
  EXPECT_EQ(Scenario(eyes + target_at({5, 4.9})).explain().why_not(), v1::IGNORANCE_NONE);
  EXPECT_EQ(Scenario(eyes + target_at({5, 5.1})).explain().why_not(), v1::IGNORANCE_OUTSIDE_FOV);
  EXPECT_EQ(Scenario(eyes + target_at({5, 0}) + box_at({}, {20, 20}, "blocks_movement = false"))
                .explain()
                .why_not(),
            v1::IGNORANCE_BLOCKED);
}

TEST(LineOfSight, AnAgentSearchesWhereItLastSawItsTargetAndThenGivesUp) {
  Scenario s(profile("line_of_sight = {enabled = true, memory_time = 6}") +
             box_at({5, 0}, {1, 8}, "blocks_sight = false") + target_at({10, 0}) + agent_at({}));
  s.run_ticks(1);
  s.call("set_target", R"({"id": "p", "position": [90, 0], "teleport": true})");
  s.run(5.5);
  EXPECT_EQ(s.body().state, AgentState::kSearching);
  EXPECT_LT(length(s.body().position - Vec2{10, 0}), 0.05);
  s.run(1);
  EXPECT_EQ(s.body().state, AgentState::kIdle);
  EXPECT_THAT(s.take_events(), ElementsAre("0 spawned", "1 target_seen 1 p", "2 target_lost 1 p"));
}

TEST(LineOfSight, TheNearestVisibleTargetIsChosenAndElseTheRememberedOne) {
  Scenario s(profile("movement.max_speed = 0\nline_of_sight = {enabled = true, memory_time = 2}") +
             wall_from({2, -9}, {2, 9}) + target_at({3, 0}, "hidden") + target_at({-9, 0}, "open") +
             agent_at({}));
  s.run(1);
  EXPECT_EQ(s.body().target, "open");
  s.call("set_target", R"({"id": "open", "position": [-50, 0]})");
  s.run(1.5);
  EXPECT_EQ(s.body().target, "open");
  s.call("remove_obstacle", R"({"id": "#0"})");
  s.run(0.3);
  EXPECT_EQ(s.body().target, "hidden");
  s.call("remove_target", R"({"id": "hidden"})");
  EXPECT_EQ(s.take_events().back(), "84 target_lost 1 hidden");
}

TEST(LineOfSight, AnIntervalDelaysNoticingByNoMoreThanItself) {
  Scenario s(profile("line_of_sight = {enabled = true, interval = 1}") + target_at({90, 0}) +
             horde_in(60, {}, 8));
  s.run(1);
  s.call("set_target", R"({"id": "p", "position": [0, 0], "teleport": true})");
  const auto idle = [](const Body& b) { return b.state == AgentState::kIdle; };
  s.run(0.5);
  EXPECT_EQ(count(s.bodies(), idle), 30);
  s.run(0.5);
  EXPECT_EQ(count(s.bodies(), idle), 0);
}

TEST(Idle, AWandererKeepsItsSpeedAndTurnsEveryOneToThreeSeconds) {
  Scenario s(profile("movement.acceleration = 1000\nidle = {action = 'wander', speed = 1.5}") +
             agent_at({}));
  std::vector<double> turns_at;
  s.run_ticks(1);
  for (Vec2 velocity = s.body().velocity; s.seconds() < 120; s.run_ticks(1)) {
    ASSERT_NEAR(length(s.body().velocity), 1.5, 0.01);
    if (length(std::exchange(velocity, s.body().velocity) - s.body().velocity) > 0.001)
      turns_at.push_back(s.seconds());
  }
  EXPECT_EQ(s.body().state, AgentState::kWandering);
  ASSERT_GT(turns_at.size(), 50);
  for (size_t i = 1; i < turns_at.size(); ++i) EXPECT_NEAR(turns_at[i] - turns_at[i - 1], 2, 1.04);
}

TEST(Idle, APatrolGoesRoundWallsAndStopsOnlyWhereItIsToldTo) {
  Scenario s(box_at({5, 0}, {1, 6}) +
             agent_at({},
                      "patrol = {points = [[10, 0], {x = 10, y = 10, wait_seconds = 2, facing_deg "
                      "= 45}, [0, 10]], speed = 3}"));
  double stopped = 0;
  for (s.run(0.2); s.body().state == AgentState::kPatrolling && s.seconds() < 30; s.run_ticks(1)) {
    ASSERT_LT(length(s.body().velocity), 3.1);
    if (length(s.body().velocity) > 0.01) continue;
    ASSERT_LT(length(s.body().position - Vec2{10, 10}), 0.1);
    stopped += 1.0 / 30;
    ASSERT_TRUE(stopped < 0.5 || std::abs(s.body().facing_deg - 45) < 0.1);
  }
  EXPECT_NEAR(stopped, 2, 0.1);
  EXPECT_LT(s.seconds(), 15);
  EXPECT_LT(length(s.body().position - Vec2{0, 10}), 0.1);
}

TEST(Idle, APatrolResumesAtItsNearestPointAfterAChase) {
  Scenario s(profile("line_of_sight.enabled = true") + target_at({0, 14}) +
             agent_at({}, "patrol = {points = [[30, 0], [30, 20], [0, 20]], loop = true}"));
  s.run(5);
  ASSERT_EQ(s.body().state, AgentState::kSurrounding);
  s.call("set_target", R"({"id": "p", "position": [900, 0], "teleport": true})");
  s.run(1);
  EXPECT_EQ(s.body().state, AgentState::kPatrolling);
  EXPECT_EQ(to_vec2(s.explain().route_point()), (Vec2{0, 20}));
}

TEST(LineOfSight, SearchersComeToRestAndAnotherTargetInheritsNoMemory) {
  for (const size_t searchers : {2, 20}) {
    Scenario s(profile("line_of_sight = {enabled = true, memory_time = 60}") + target_at({10, 0}) +
               target_at({-88, 0}, "q") + horde_in(searchers, {}, 3));
    s.run_ticks(1);
    s.call("set_target", R"({"id": "p", "position": [90, 0], "teleport": true})");
    s.run(15);
    EXPECT_LT(mean_speed(s.bodies()), 0.01);
    EXPECT_EQ(s.body().state, AgentState::kSearching);
    s.call("update_agents", R"({"agents": {"all": true}, "target": "q"})");
    s.run_ticks(1);
    EXPECT_EQ(s.body().state, AgentState::kIdle);
  }
}

TEST(Idle, ASlowOrStunnedPatrolSkipsNoPointAndWandersWhenDone) {
  Scenario s(profile("idle.action = 'wander'") +
             agent_at({}, "patrol = {points = [[4, 0], [4, 4]], speed = 0.15}"));
  s.run(3);
  s.call("update_agents", R"({"agents": {"all": true}, "stun_seconds": 4})");
  EXPECT_LT(s.run_until(60, [&] { return length(s.body().position - Vec2{4, 0}) < 0.31; }), 32);
  s.run(30);
  EXPECT_EQ(s.body().state, AgentState::kWandering);
}

TEST(Idle, ACrowdSharesAPatrolWithoutJamming) {
  Scenario s(horde_in(
      30, {}, 5,
      "patrol = {points = [{x = 20, wait_seconds = 1}, [20, 20], [0, 20], [0, 0]], speed = 3}"));
  s.run(70);
  EXPECT_EQ(
      count(s.bodies(),
            [](const Body& b) { return b.state == AgentState::kIdle && length(b.position) < 7; }),
      30);
}

}  // namespace
}  // namespace hordewire
