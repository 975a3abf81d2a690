#include <gtest/gtest.h>

#include <random>
#include <set>

#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

/// Makes a target a bare point that agents walk right up to.
constexpr std::string_view kToThePoint = "surround.enabled = false\n";
constexpr std::string_view kNoBody = "radius = 0";

size_t sectors_filled(const Bodies& bodies, double within) {
  std::set<int> sectors;
  for (const Body& body : bodies) {
    if (length(body.position) < within)
      sectors.insert(floor_to_int(8 * turns_of(body.position)) & 7);
  }
  return sectors.size();
}

std::vector<int32_t> slots_of(const Bodies& bodies) {
  std::vector<int32_t> slots;
  for (const Body& body : bodies) slots.push_back(body.slot);
  return slots;
}

class CrowdAtRate : public testing::TestWithParam<int> {
 protected:
  static Scenario scene(const std::string& toml) {
    return Scenario(fmt::format("tick_hz = {}\n{}", GetParam(), toml));
  }
};
INSTANTIATE_TEST_SUITE_P(Hz, CrowdAtRate, testing::Values(10, 30, 60),
                         testing::PrintToStringParamName());

TEST_P(CrowdAtRate, NoCentreCrossesTheWallsOfAWedgeUnderPressureAndKnockback) {
  constexpr double kSlope = 0.268;  // Half of 30°.
  std::string toml = profile("routing.enabled = false") + target_at({6, 0}) +
                     wall_from({}, {-100, 100 * kSlope}) + wall_from({}, {-100, -100 * kSlope});
  for (int column = 0, placed = 0; placed < 500; ++column) {
    const double x = -5 - 0.9 * column;
    for (int row = 0; 0.9 * row < -2 * kSlope * x - 1.2 && placed < 500; ++row, ++placed) {
      toml += agent_at({x, kSlope * x + 0.6 + 0.9 * row});
    }
  }
  Scenario s = scene(toml);
  std::mt19937 random(1);
  while (s.seconds() < 60) {
    for (int shove = 0; shove < 120 / GetParam(); ++shove) {
      const Vec2 push = direction_at(static_cast<double>(random() % 360) / 360) * 30;
      s.call("impulse", fmt::format(R"({{"agents": {{"ids": [{}]}}, "velocity": [{}, {}]}})",
                                    1 + random() % 500, push.x, push.y));
    }
    s.run_ticks(1);
    const auto escaped = [](const Body& b) {
      return std::abs(b.position.y) > -kSlope * b.position.x;
    };
    ASSERT_EQ(count(s.bodies(), escaped), 0) << "at " << s.seconds() << " s";
  }
}

TEST_P(CrowdAtRate, ASprinterStopsWithAtMostOneReversalAndStaysStill) {
  for (const std::string_view band : {kToThePoint, std::string_view()}) {
    Scenario s = scene(profile("movement.max_speed = 20\n" + std::string(band)) + target_at({}) +
                       agent_at({-30, 0}));
    int reversals = 0;
    for (double sign = 1; s.seconds() < 6; s.run_ticks(1)) {
      if (s.body().velocity.x * sign > -1e-4) continue;
      sign = -sign;
      ++reversals;
    }
    const Vec2 rest = s.body().position;
    s.run(4);
    EXPECT_LE(reversals, 1);
    EXPECT_NEAR(length(rest), band.empty() ? 1.1 : 0.9, 0.01);
    EXPECT_LT(length(s.body().position - rest), 0.001);
  }
}

TEST_P(CrowdAtRate, AHordeFromOneSideComesToRestAndKeepsItsSlots) {
  Scenario s = scene(target_at({}) + horde_in(200, {-18, 0}, 10));
  s.run(15);
  const std::vector<int32_t> slots = slots_of(s.bodies());
  EXPECT_GT(200 - std::ranges::count(slots, 0), 40);
  for (; s.seconds() < 30; s.run_ticks(1)) {
    ASSERT_LT(mean_speed(s.bodies()), 0.05) << "at " << s.seconds() << " s";
    ASSERT_EQ(slots_of(s.bodies()), slots) << "at " << s.seconds() << " s";
  }
  EXPECT_LT(overlap(s.bodies(), 0.99), 0.1);
}

TEST_P(CrowdAtRate, TwoAgentsSwapPlacesHeadOn) {
  Scenario s = scene(profile(kToThePoint) + target_at({5.4, 0}, "east", kNoBody) +
                     target_at({-5.4, 0}, "west", kNoBody) + agent_at({-5, 0}, "target = 'east'") +
                     agent_at({5, 0}, "target = 'west'"));
  const auto swapped = [&] {
    return length(s.body(1).position - Vec2{5, 0}) < 0.2 &&
           length(s.body(2).position - Vec2{-5, 0}) < 0.2;
  };
  EXPECT_LT(s.run_until(20, swapped), 10);
}

TEST_P(CrowdAtRate, TwentyPassTwentyInACorridor) {
  std::string toml = target_at({50, 0}, "east") + target_at({-50, 0}, "west") +
                     wall_from({-60, 1.55}, {60, 1.55}) + wall_from({-60, -1.55}, {60, -1.55});
  for (int i = 0; i < 20; ++i) {
    const int rank = i / 3;
    toml += agent_at({-5.0 - rank, i % 3 * 0.95 - 1 + noise(1, i, 0) / 10}, "target = 'east'");
    toml += agent_at({5.0 + rank, i % 3 * 0.95 - 1 + noise(1, i, 1) / 10}, "target = 'west'");
  }
  Scenario s = scene(toml);
  const auto through = [](const Body& b) {
    return b.position.x * (b.target == "east" ? 1 : -1) > 12;
  };
  EXPECT_LT(s.run_until(90, [&] { return count(s.bodies(), through) == 40; }), 60);
}

TEST_P(CrowdAtRate, AHundredOnOnePointPartWithinFiveSeconds) {
  for (const std::string& target : {std::string(), target_at({})}) {
    Scenario s = scene(target + horde_in(100, {}, 0));
    s.run(5);
    EXPECT_LE(overlap(s.bodies(), 1), 0.1) << target;
    EXPECT_EQ(count(s.bodies(), [](const Body& b) { return length(b.position) < 30; }), 100);
  }
}

TEST_P(CrowdAtRate, SixtyFromOneSideFillEverySectorRoundTheTarget) {
  Scenario s = scene(target_at({}) + horde_in(60, {-19, 0}, 5.5));
  s.run(10);
  EXPECT_EQ(sectors_filled(s.bodies(), 2.5), 8);
}

TEST_P(CrowdAtRate, ABossIsHardlySlowedByIdleAgents) {
  const auto crossing = [](size_t idlers) {
    Scenario s = scene(profile("approach.enabled = false") +
                       profile("body = {radius = 2, mass = 50}", "boss") + target_at({18, 0}) +
                       agent_at({-15, 0}, "profile = 'boss'") + horde_in(idlers, {}, 7));
    return s.run_until(40, [&] { return s.body().position.x > 14; });
  };
  EXPECT_LE(crossing(200), 1.3 * crossing(0));
}

TEST(Crowd, TwentyThousandOnOnePointStayFiniteAndSpread) {
  Scenario s(pile(20'000));
  s.run(2);
  const Bodies bodies = s.bodies();
  EXPECT_EQ(count(bodies,
                  [](const Body& b) { return length(b.position) < 25 && length(b.velocity) < 60; }),
            20'000);
  EXPECT_GT(mean(bodies, [](const Body& b) { return length(b.position); }), 1.5);
}

TEST(Crowd, ASiegeNeitherCollapsesNorMovesItsTarget) {
  Scenario s(siege(10'000));
  s.run(30);
  const Bodies bodies = s.bodies();
  const auto inner =
      static_cast<double>(count(bodies, [](const Body& b) { return length(b.position) < 10; }));
  EXPECT_LT(overlap(bodies, 0.99), 0.1);
  EXPECT_NEAR(inner / (kTau / 2 * 100), 1.6, 0.4);
  EXPECT_LT(mean_speed(bodies), 0.05);
  EXPECT_EQ(count(bodies, [](const Body& b) { return length(b.position) < 0.899; }), 0);
  EXPECT_EQ(s.target(), Vec2());
}

TEST(Crowd, AScenePlaysTheSameTenKilometresAway) {
  const auto walk = [](Vec2 origin) {
    Scenario s(target_at(origin + Vec2{20, 3}) + box_at(origin + Vec2{8, 0}, {2, 9}) +
               wall_from(origin + Vec2{14, -8}, origin + Vec2{15, 8}) + agent_at(origin));
    std::vector<Vec2> path;
    for (; s.seconds() < 12; s.run_ticks(1)) path.push_back(s.body().position - origin);
    return path;
  };
  const std::vector<Vec2> here = walk({});
  ASSERT_LT(length(here.back() - Vec2{20, 3}), 1.2);
  for (const Vec2 origin : {Vec2{10'000, 0}, Vec2{-10'000, 10'000}}) {
    const std::vector<Vec2> there = walk(origin);
    for (size_t i = 0; i < here.size(); ++i)
      ASSERT_LT(length(here[i] - there[i]), 0.05) << "tick " << i;
  }
}

TEST(Crowd, NobodyTurnsWhileAtRest) {
  Scenario s(target_at({}) + horde_in(200, {-18, 0}, 10));
  s.run(20);
  const Bodies before = s.bodies();
  for (; s.seconds() < 30; s.run_ticks(1)) {
    const auto turned = [&](const Body& b) {
      return std::abs(360 * wrap_turns((b.facing_deg - before[b.id - 1].facing_deg) / 360)) > 2;
    };
    ASSERT_EQ(count(s.bodies(), turned), 0);
  }
  for (const Body& b : before)
    EXPECT_GT(dot(direction_at(b.facing_deg / 360), unit(b.position * -1)), 0.99);
}

TEST(Crowd, RunnersInAPackLookWhereTheyGoWithoutShakingTheirHeads) {
  Scenario s(target_at({150, 0}) + horde_in(600, {}, 12) +
             profile("movement.speed_variation = 0.3", "default"));
  s.run(5);
  std::vector<double> last_turns(600);
  Bodies before = s.bodies();
  size_t shakes = 0;
  for (int snapshot = 0; snapshot < 75; ++snapshot) {
    s.run_ticks(2);
    const Bodies now = s.bodies();
    for (size_t i = 0; i < now.size(); ++i) {
      const double turn = 360 * wrap_turns((now[i].facing_deg - before[i].facing_deg) / 360);
      const double last = std::exchange(last_turns[i], turn);
      shakes += turn * last < 0 && std::min(std::abs(turn), std::abs(last)) > 4 ? 1 : 0;
    }
    before = now;
  }
  EXPECT_LT(shakes, 40);
  const auto looks_aside = [](const Body& b) {
    return dot(direction_at(b.facing_deg / 360), unit(b.velocity)) < std::cos(kTau / 8);
  };
  EXPECT_LT(count(before, looks_aside), 6);
}

TEST(Crowd, ARestingHordeWakesWhenItsTargetTeleports) {
  Scenario s(siege(1000));
  s.run(35);
  ASSERT_LT(mean_speed(s.bodies()), 0.05);
  s.call("set_target", R"({"id": "p", "position": [-92, 40], "teleport": true})");
  s.run(2);
  EXPECT_GT(mean_speed(s.bodies()), 2.5);
}

TEST(Crowd, FiveHundredGetThroughATwoMetreDoor) {
  Scenario s(target_at({30, 0}) + wall_from({0, 1.05}, {0, 200}) +
             wall_from({0, -1.05}, {0, -200}) + horde_in(500, {-17, 0}, 15));
  const auto behind = [](const Body& b) { return b.position.x < 0; };
  EXPECT_LT(s.run_until(150, [&] { return count(s.bodies(), behind) == 0; }), 90);
}

TEST(Crowd, AKitedHordeKeepsRunningAndKeepsItsSpacing) {
  Scenario s(target_at({25, 0}, "p", "path = {points = [[900, 0]], speed = 4}") +
             horde_in(300, {}, 14));
  for (s.run(3); s.seconds() < 20; s.run(0.5)) {
    ASSERT_EQ(count(s.bodies(), [](const Body& b) { return b.state != AgentState::kApproaching; }),
              0);
    ASSERT_LT(overlap(s.bodies(), 0.99), 0.1);
  }
}

TEST(Crowd, TheFastOvertakeTheSlow) {
  std::string toml = target_at({}) + profile("body.radius = 0.6\nmovement.max_speed = 2", "slow") +
                     profile("body.radius = 0.25\nmovement.max_speed = 6", "fast");
  for (int i = 0; i < 300; ++i) {
    const int rank = i / 15;
    toml += agent_at({-150 - rank * 1.25, (i % 15 - 7) * 1.25 + noise(1, i, 0) / 20},
                     fmt::format("profile = '{}'", std::array{"slow", "default", "fast"}[i / 100]));
  }
  Scenario s(toml);
  s.run(20);
  double front = -1000;
  for (const Body& b : s.bodies())
    front = b.profile == "slow" ? std::max(front, b.position.x) : front;
  EXPECT_GE(
      count(s.bodies(), [&](const Body& b) { return b.profile == "fast" && b.position.x > front; }),
      90);
}

TEST(Crowd, BodiesOfAnyMixOfSizesPart) {
  for (uint64_t seed = 1; seed <= 12; ++seed) {
    std::string toml = fmt::format("seed = {}", seed);
    double ground = 0;
    for (int kind = 0; kind < 3; ++kind) {
      const double radius = 0.1 + 3 * std::pow(noise(seed, kind, 0), 3);
      const auto agents = static_cast<size_t>(1 + 150 * std::pow(noise(seed, kind, 1), 2));
      ground += static_cast<double>(agents) * radius * radius;
      toml += profile(fmt::format("body.radius = {}", radius), fmt::format("k{}", kind)) +
              horde_in(agents, {}, 1.5 * std::sqrt(ground), fmt::format("profile = 'k{}'", kind));
    }
    Scenario s(toml);
    s.run(15);
    EXPECT_LT(overlap(s.bodies(), 1), 0.05) << toml;
  }
}

TEST(Crowd, NobodyLeavesTheWorldAtItsCorners) {
  Scenario s(target_at({16384, 16384}) + horde_in(50, {16380, 16380}, 3) +
             horde_in(50, {-16384, -16384}, 0));
  s.call("impulse", R"({"agents": {"all": true}, "origin": [0, 0], "strength": 100})");
  s.run(2);
  const auto in_its_corner = [](const Body& b) {
    return length(b.position - Vec2{16384, 16384} * (b.id <= 50 ? 1 : -1)) < 30;
  };
  EXPECT_EQ(count(s.bodies(), in_its_corner), 100);
}

}  // namespace
}  // namespace hordewire
