// Agents think only on their turns, unless they have news. None may be late for it.

#include <gtest/gtest.h>

#include "base/hash.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

/// It jumps about, and often into a pillar, where the ground that agents make for is not its own.
Vec2 move_target_at_random(Scenario& s, uint64_t tick) {
  const Vec2 to = direction_at(noise(3, tick / 3, 0)) * (12 * noise(3, tick / 3, 1));
  s.call("set_target",
         fmt::format(R"({{"id": "p", "position": [{}, {}], "teleport": true}})", to.x, to.y));
  return to;
}

TEST(Agenda, AnAgentIsLostOrFoundInTheVeryStepThatItsTargetPassesItsLimit) {
  constexpr double kLimitM = 15;
  for (const std::string sense :
       {"out_of_sight = {enabled = true, sight_distance = 15}",
        "line_of_sight = {enabled = true, max_distance = 15, fov_deg = 360, interval = 0, "
        "memory_time = 0.1}"}) {
    Scenario s(profile(sense) + target_at({}) + box_at({}, {10, 10}, "blocks_sight = false") +
               horde_in(300, {}, 30));
    size_t informed = 0;
    size_t checked = 0;
    for (uint64_t tick = 0; tick < 150; ++tick) {
      const Vec2 target = move_target_at_random(s, tick);
      const Bodies before = s.bodies();
      s.run_ticks(1);
      const Crowd& crowd = s.world().crowd();
      for (size_t i = 0; i < crowd.size(); ++i) {
        const double distance = length(before[crowd.id[i] - 1].position - target);
        if (std::abs(distance - kLimitM) < 0.001) continue;
        ASSERT_EQ(crowd.is_informed(i), distance < kLimitM)
            << sense << ": agent " << crowd.id[i] << " at tick " << tick;
        informed += distance < kLimitM ? 1 : 0;
        ++checked;
      }
    }
    EXPECT_GT(informed, checked / 10);
    EXPECT_LT(informed, checked - checked / 10);
  }
}

TEST(Agenda, ASleeperThatCanLoseItsTargetKeepsAllItsTurns) {
  for (int delay = 0; delay < 32; delay += 5) {
    Scenario s(profile("out_of_sight.enabled = true") + target_at({}) + target_at({200, 0}, "q") +
               wall_from({-3, -3}, {3, -3}) + wall_from({3, -3}, {3, 3}) +
               wall_from({3, 3}, {-3, 3}) + wall_from({-3, 3}, {-3, -3}) + agent_at({8, 0}));
    s.run_ticks(900 + delay);
    ASSERT_TRUE(traits::kAsleep.get(s.world().crowd().traits[0]));
    s.call("set_target", R"({"id": "q", "position": [25, 0], "teleport": true})");
    s.run_ticks(8);
    EXPECT_EQ(s.body().target, "q") << "after " << delay;
  }
}

// The distance to a base is always in doubt, so an agent that has lost one thinks in every step.
TEST(Agenda, AGroupPatrolsRoundAYardAsIfItThoughtInEveryStep) {
  const auto yard = [](const std::string& of_target) {
    return Scenario(
        profile("out_of_sight.enabled = true") + box_at({200, 0}, {2, 2}, "id = 'keep'") +
        target_at({200, 0}, "p", of_target) + wall_from({-12, -12}, {12, -12}) +
        wall_from({12, -12}, {12, 12}) + wall_from({12, 12}, {-12, 12}) +
        wall_from({-12, 12}, {-12, -12}) +
        horde_in(20, {}, 4,
                 "patrol = {points = [[11, 11], [-11, 11], [-11, -11], [11, -11]], loop = true, "
                 "speed = 3}"));
  };
  Scenario sparing = yard("");
  Scenario watchful = yard("obstacle = 'keep'");
  for (int second = 0; second < 40; ++second) {
    sparing.run(1);
    watchful.run(1);
    for (const Body& body : sparing.bodies()) {
      ASSERT_EQ(body.state, AgentState::kPatrolling);
      ASSERT_EQ(body.position, watchful.body(body.id).position) << "second " << second;
    }
  }
}

TEST(Agenda, EachOfManyPatrolsKeepsItsOwnSpeedAndArrivesWithoutWaitingForItsTurn) {
  constexpr int kPatrols = 40;
  const auto speed_of = [](uint32_t id) { return 1 + 0.05 * id; };
  std::string scene;
  for (uint32_t id = 1; id <= kPatrols; ++id) {
    scene += agent_at({0, 3.0 * id}, fmt::format("patrol = {{points = [[10, {}]], speed = {}}}",
                                                 3.0 * id, speed_of(id)));
  }
  Scenario s(scene);
  s.run(2);
  for (const Body& body : s.bodies()) EXPECT_NEAR(body.velocity.x, speed_of(body.id), 0.01);
  size_t arrivals = 0;
  for (int tick = 0; tick < 400; ++tick) {
    const Bodies before = s.bodies();
    const size_t due = count(before, [](const Body& body) { return body.position.x > 9.95; });
    s.run_ticks(1);
    arrivals += s.take_events(v1::Event::kArrived).size();
    ASSERT_EQ(arrivals, due) << "tick " << tick;
  }
  EXPECT_EQ(arrivals, kPatrols);
}

}  // namespace
}  // namespace hordewire
