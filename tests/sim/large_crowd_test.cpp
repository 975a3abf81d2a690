// A large crowd among walls plans strip by strip, and its distant agents plan half as often.

#include <gtest/gtest.h>

#include "sim/behaviors/plan_turns.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

constexpr size_t kJustLarge = PlanTurns::kLargeCrowd;

/// Idle agents far away, which decide only whether the room's crowd is large.
std::string bystanders(size_t count) {
  return profile("approach.enabled = false\nsurround.enabled = false", "idle") +
         horde_in(count, {-2000, 0}, 100, "profile = 'idle'");
}

/// Two walls with staggered doors lie between 400 agents and their target.
std::string slalom(bool is_large) {
  return target_at({40, 0}) + wall_from({-10, -60}, {-10, 8}) + wall_from({-10, 11}, {-10, 60}) +
         wall_from({10, -60}, {10, -11}) + wall_from({10, -8}, {10, 8}) +
         wall_from({10, 8}, {10, 11}, "id = 'gate'") + wall_from({10, 11}, {10, 60}) +
         horde_in(400, {-35, 0}, 18) + bystanders(kJustLarge - (is_large ? 400 : 401));
}

size_t count_beyond(const Scenario& s, double x) {
  const Crowd& crowd = s.world().crowd();
  return std::count_if(crowd.position.x.data(), crowd.position.x.data() + crowd.size(),
                       [&](int32_t units) { return units > to_units(x); });
}

TEST(LargeCrowd, OnlyOneAmongWallsHasPhasesOfItsOwn) {
  for (const auto& [scene, expected] :
       std::vector<std::pair<std::string, bool>>{{slalom(true), true},
                                                 {slalom(false), false},
                                                 {target_at({}) + bystanders(kJustLarge), false}}) {
    Scenario s(scene);
    s.run_ticks(2);
    EXPECT_EQ(s.world().crowd()[kPlanPhase].allocated(), expected);
  }
}

TEST(LargeCrowd, ItFlowsThroughDoorsAsFastAsASmallOneOverALongRun) {
  std::string level = target_at({50, 0}) + wall_from({-20, -15}, {-20, 15});
  for (const double y : {-78, -36, 4, 44}) level += wall_from({0, y}, {0, y + 33});
  std::array<double, 2> through{};
  for (const bool is_large : {false, true}) {
    for (const int seed : {1, 2}) {
      Scenario s(fmt::format("seed = {}", seed) + level +
                 horde_in(kJustLarge - (is_large ? 0 : 1), {-55, 0}, 48));
      s.run(20);
      through[is_large] += static_cast<double>(count_beyond(s, 0));
    }
  }
  EXPECT_GT(through[0], 1000);
  EXPECT_GT(through[1], 0.97 * through[0]);
}

TEST(LargeCrowd, ItSpillsOverToAFarDoorAsASmallOneDoesOverALongRun) {
  const std::string level = target_at({40, 0}) + wall_from({0, -90}, {0, -1}) +
                            wall_from({0, 1}, {0, 24}) + wall_from({0, 30}, {0, 90});
  std::array<double, 2> through{};
  for (const bool is_large : {false, true}) {
    for (const int seed : {1, 2}) {
      Scenario s(fmt::format("seed = {}", seed) + level + horde_in(800, {-22, 0}, 18) +
                 bystanders(kJustLarge - (is_large ? 800 : 801)));
      s.run(25);
      through[is_large] += static_cast<double>(count_beyond(s, 0));
    }
  }
  // The near door alone lets about 380 through.
  EXPECT_GT(through[0], 900);
  EXPECT_GT(through[1], 0.95 * through[0]);
}

TEST(LargeCrowd, ItsDistantAgentsTurnToAGateThatOpensOverALongRun) {
  Scenario s(slalom(true));
  s.run_until(30, [&] { return count_beyond(s, -5) > 5; });
  s.call("remove_obstacle", R"({"id": "gate"})");
  s.run(6);
  const auto is_past = [](const Body& body) { return body.position.x > 10; };
  EXPECT_GT(count(s.bodies(), is_past), 10);
  EXPECT_EQ(
      count(s.bodies(), [&](const Body& body) { return is_past(body) && body.position.y < 0; }), 0);
}

TEST(LargeCrowd, ItsDistantAgentsTurnToATargetThatIsPutDownAmongThem) {
  Scenario s(slalom(true) + target_at({60, 0}, "q"));
  s.run(1.5);
  s.call("set_target", R"({"id": "q", "position": [-35, 0], "teleport": true})");
  s.run(2.5);
  const auto is_near = [](const Body& body) { return length(body.position - Vec2{-35, 0}) < 12; };
  EXPECT_GT(count(s.bodies(), is_near), 100);
  EXPECT_EQ(
      count(s.bodies(), [&](const Body& body) { return is_near(body) && body.target != "q"; }), 0);
}

}  // namespace
}  // namespace hordewire
