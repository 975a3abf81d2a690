// prediction, avoid_bounds, cohesion and orbit.

#include <gtest/gtest.h>

#include "tests/support/scenario.h"

namespace hordewire {
namespace {

const char* const kCrossing = "path = {points = [[0, 900]], speed = 3}";

TEST(Prediction, APredictingAgentMeetsACrossingTargetSooner) {
  const auto time_to_meet = [](const char* settings) {
    Scenario s(profile(settings) + target_at({}, "p", kCrossing) + agent_at({-30, 0}));
    return s.run_until(60, [&] { return length(s.body().position - s.target()) < 5; });
  };
  const double plain = time_to_meet("");
  const double predicting = time_to_meet("prediction.enabled = true");
  EXPECT_LT(predicting, plain);
  EXPECT_LT(time_to_meet("prediction = {enabled = true, weight = 3, distance_factor = 1, "
                         "max_look_ahead_distance = 0}"),
            0.9 * predicting);
}

TEST(Prediction, ThePointFollowsItsFormulaAndIsCappedLast) {
  const auto leads = [](std::string_view settings) {
    Scenario s(profile(fmt::format("prediction = {{enabled = true, {}}}", settings)) +
               target_at({}, "p", "velocity = [0, 2]") + agent_at({10, 0}) + agent_at({-40, 0}));
    return std::pair(s.explain(1).predicted_point().y(), s.explain(2).predicted_point().y());
  };
  EXPECT_EQ(leads("distance_factor = 0"), std::pair(1.0, 1.0));
  EXPECT_EQ(leads("distance_factor = 0.5"), std::pair(6.0, 8.0));
  EXPECT_EQ(leads("distance_factor = 0.5, max_look_ahead_distance = 0"), std::pair(6.0, 21.0));
}

TEST(Prediction, ItWorksWithoutApproachAndAtWeightZeroStillMakesTheAgentLook) {
  for (const int weight : {1, 0}) {
    Scenario s(profile(fmt::format("approach.enabled = false\nprediction = {{enabled = true, "
                                   "weight = {}, look_ahead_time = 4}}",
                                   weight)) +
               target_at({}, "p", "velocity = [0, 2]") + agent_at({8, 0}));
    s.run(1);
    EXPECT_NEAR(length(s.body().velocity), 4 * weight, 0.01);
    EXPECT_NEAR(s.body().facing_deg, 135, 0.2);
  }
}

TEST(Prediction, ItLeavesTheRingAloneAndIsSkippedOnARoute) {
  Scenario ring(profile("prediction = {enabled = true, weight = 5}\nsurround.standoff = 2") +
                target_at({}) + horde_in(15, {-15, 0}, 4));
  ring.run(15);
  EXPECT_EQ(count(ring.bodies(), [](const Body& b) { return length(b.position) < 2.8; }), 0);
  Scenario routed(profile("prediction.enabled = true") + wall_from({-9, -9}, {-9, 9}) +
                  target_at({}) + agent_at({-20, 0}));
  routed.run(0.5);
  EXPECT_FALSE(routed.explain().has_predicted_point());
  EXPECT_TRUE(routed.explain().has_route_point());
}

/// The angle in degrees between each tick's velocity and a wall along x = 10; positive is towards
/// it.
std::vector<double> angles_to_wall(int hz, double offset) {
  Scenario s(
      fmt::format("tick_hz = {}", hz) +
      profile(fmt::format("routing.enabled = false\navoid_bounds = {{enabled = true, offset = {}}}",
                          offset)) +
      wall_from({10, -900}, {10, 900}, "id = 'wall'") + target_at({3000, 0}) + agent_at({}));
  std::vector<double> angles;
  for (s.run(1); s.seconds() < 3; s.run_ticks(1)) {
    angles.push_back(std::asin(unit(s.body().velocity).x) * 360 / kTau);
    EXPECT_LT(s.body().position.x, 9.5) << hz << " Hz";
  }
  EXPECT_TRUE(offset > 0 || s.explain().avoided_obstacle() == "wall");
  return angles;
}

TEST(AvoidBounds, AnAgentEndsParallelToAWallWithoutTouchingOrSwingingPast) {
  for (const int hz : {10, 30, 120}) {
    const std::vector<double> angles = angles_to_wall(hz, 0);
    EXPECT_NEAR(angles.back(), 0, 2) << hz << " Hz";
    EXPECT_GT(std::ranges::min(angles), -0.05) << hz << " Hz";
  }
}

TEST(AvoidBounds, TheOffsetIsTheSineOfTheAngleThatItEndsAt) {
  EXPECT_NEAR(std::ranges::min(angles_to_wall(30, 0.2)), -11.5, 0.5);
  EXPECT_NEAR(angles_to_wall(30, -0.2).back(), 11.5, 0.5);
}

TEST(AvoidBounds, AnAlignedBoxAndAVisualBoxKeepAgentsFurtherOff) {
  const auto distance_kept = [](std::string_view type, std::string_view more) {
    Scenario s(profile(fmt::format(
                   "routing.enabled = false\navoid_bounds = {{enabled = true, bounds_type = '{}'}}",
                   type)) +
               fmt::format("[[obstacles]]\nbox = {{size = [6, 6], angle_deg = 45}}\n{}", more) +
               target_at({30, 0}) + agent_at({-20, 0.5}));
    Bodies passing;
    for (; s.seconds() < 25; s.run_ticks(1)) {
      if (std::abs(s.body().position.x) < 5) passing.push_back(s.body());
    }
    EXPECT_EQ(s.body().state, AgentState::kSurrounding) << type;
    return mean(passing,
                [&](const Body& b) { return s.world().level().clearance(b.position, 20); });
  };
  const double shape = distance_kept("shape", "");
  EXPECT_GT(distance_kept("aabb", ""), shape + 0.3);
  EXPECT_EQ(distance_kept("visual", ""), shape);
  EXPECT_GT(distance_kept("visual", "visual_box = {size = [10, 10], angle_deg = 45}"), shape + 1);
}

TEST(AvoidBounds, AgentsShunAFireThatTheyCouldWalkThrough) {
  Scenario s(example_scene("behaviors/avoid_bounds.toml"));
  for (; s.seconds() < 15; s.run_ticks(1)) {
    ASSERT_EQ(
        count(s.bodies(),
              [](const Body& b) { return std::abs(b.position.x) + std::abs(b.position.y) < 4.3; }),
        0);
  }
  EXPECT_EQ(count(s.bodies(), [](const Body& b) { return b.state == AgentState::kSurrounding; }),
            14);
}

TEST(AvoidBounds, ItDoesNotKeepAnAgentFromADoorOrFromATargetByAWall) {
  for (const double y : {0, 3, 9}) {
    Scenario s(profile("avoid_bounds.enabled = true") + wall_from({0, 1}, {0, 40}) +
               wall_from({0, -1}, {0, -40}) + wall_from({10.6, -40}, {10.6, 40}) +
               target_at({10, 6}) + agent_at({-10, y}));
    EXPECT_LT(s.run_until(40, [&] { return length(s.body().position - s.target()) < 1.5; }), 12)
        << y;
  }
}

TEST(AvoidBounds, ASiegeBesideAWallStillComesToRest) {
  Scenario s(profile("avoid_bounds.enabled = true") + wall_from({0.6, -15}, {0.6, 15}) +
             target_at({}) + horde_in(100, {-20, 5}, 7));
  s.run(30);
  EXPECT_LT(mean_speed(s.bodies()), 0.05);
  EXPECT_EQ(count(s.bodies(), [](const Body& b) { return length(b.position) > 12; }), 0);
}

TEST(AvoidBounds, FewOfThoseWhoAreJostledAtACornerRunALoop) {
  size_t loops = 0;
  for (int seed = 1; seed <= 20; ++seed) {
    Scenario s(fmt::format("seed = {}\n", seed) + example_scene("behaviors/avoid_bounds.toml"));
    std::map<uint32_t, double> unwound;
    for (; s.seconds() < 12; s.run_ticks(1)) {
      for (const Body& b : s.bodies()) {
        if (b.position.x > 5 || length(b.velocity) < 1) continue;
        unwound[b.id] += wrap_turns(turns_of(b.velocity) - unwound[b.id]);
      }
    }
    loops +=
        std::ranges::count_if(unwound, [](auto agent) { return std::abs(agent.second) > 0.5; });
  }
  EXPECT_LT(loops, 14);
}

TEST(Orbit, AnOrbiterGetsPastAPillarAndTurnsBackAtAWall) {
  for (const int hz : {10, 30, 120}) {
    for (const std::string& obstacle : {box_at({0, 6}, {3, 3}), wall_from({-40, 1}, {40, 1})}) {
      Scenario s(fmt::format("tick_hz = {}", hz) + profile("orbit.enabled = true") + obstacle +
                 target_at({}) + agent_at({0, -6}));
      double turns = 0;
      for (Vec2 before = s.body().position; s.seconds() < 30; s.run(1)) {
        turns += std::abs(wrap_turns(turns_of(s.body().position) - turns_of(before)));
        before = s.body().position;
      }
      EXPECT_GT(turns, 2) << hz << " Hz" << obstacle;
    }
  }
}

TEST(Cohesion, AgentsGatherWithThoseOfTheirOwnTargetOnly) {
  for (const char* second : {"p", "other"}) {
    Scenario s(profile("approach.enabled = false\ncohesion.enabled = true") + target_at({90, 0}) +
               target_at({-90, 0}, "other") + agent_at({0, 2}, "target = 'p'") +
               agent_at({0, -2}, fmt::format("target = '{}'", second)));
    s.run(5);
    EXPECT_NEAR(length(s.body(1).position - s.body(2).position),
                second == std::string("p") ? 0.9 : 4, 0.15);
  }
}

TEST(Orbit, AgentsCircleAtTheRadiusInTheDirectionGiven) {
  for (const auto& [direction, least, most] :
       {std::tuple("counterclockwise", 14, 14), {"clockwise", 0, 0}, {"either", 3, 11}}) {
    Scenario s(example_scene("behaviors/orbit.toml"));
    s.call("set_profile",
           fmt::format(R"({{"name": "default", "profile": {{"orbit": {{"direction": "{}"}}}}}})",
                       direction));
    s.run(25);
    const size_t forwards =
        count(s.bodies(), [](const Body& b) { return cross(b.position, b.velocity) > 0; });
    EXPECT_GE(forwards, least) << direction;
    EXPECT_LE(forwards, most) << direction;
    EXPECT_NEAR(mean(s.bodies(), [](const Body& b) { return length(b.position); }), 7, 0.4)
        << direction;
    EXPECT_GT(mean_speed(s.bodies()), 3) << direction;
  }
}

}  // namespace
}  // namespace hordewire
