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
