#include <gtest/gtest.h>

#include <set>

#include "proto/schema/reflect.h"
#include "tests/support/scenario.h"
#include "tests/support/storeys.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

/// Large enough that every pass is really shared between threads.
std::string busy_scene() {
  std::string toml =
      "tick_hz = 15" + chase(26'000) + horde_in(300, {30, 30}, 0) + horde_in(37, {9000, -9000}, 4);
  for (int i = 0; i < 40; ++i) {
    const Vec2 at{200 * noise(3, i, 0) - 100, 200 * noise(3, i, 1) - 100};
    toml += target_at(at, fmt::format("t{}", i), "path = {points = [[0, 0]], speed = 3}");
    toml += box_at({at.y, at.x}, {9, 1}, fmt::format("id = 'b{}'", i));
  }
  for (int i = 0; i < 18; ++i) {
    toml +=
        profile(fmt::format(
                    "body = {{radius = {}, mass = {}, solid = {}}}\nmovement = {{max_speed = {}, "
                    "speed_variation = 0.3}}\nsurround.adaptive = {}\napproach.trail_distance = {}",
                    i == 0 ? 2.5 : 0.2 + 0.02 * i, 1 + i, i != 5, 2 + i % 5, i % 2 == 0, i % 3),
                fmt::format("k{}", i)) +
        horde_in(i == 0 ? 9 : 70, {}, 60, fmt::format("profile = 'k{0}'\ntarget = 't{0}'", i));
  }
  return toml + R"(
    [[script]]
    tick = 4
    impulse = {agents.all = true, origin = [5, 5], strength = 9}
    [[script]]
    tick = 7
    despawn.agents.area.circle = {center = [-20, 0], radius = 9}
    [[script]]
    tick = 9
    set_obstacle = {id = "b1", circle.radius = 6}
    [[script]]
    tick = 11
    remove_target.id = "t2"
  )";
}

void expect_one_hash_everywhere(const std::string& toml, uint64_t ticks) {
  std::set<std::string> hashes;
  std::string report;
  for (const InstructionSet* simd : supported_instruction_sets()) {
    for (const size_t threads : {1, 2, 4}) {
      // Races do not depend on the vector width, and the narrow ones are slow to watch.
      if (std::string_view(HORDEWIRE_BIN).ends_with("tsan/bin") &&
          simd != supported_instruction_sets().front())
        continue;
      Scenario s(toml, {threads, simd});
      s.run_ticks(ticks);
      hashes.insert(s.hash());
      report += fmt::format("{} on {} threads: {}\n", simd->name, threads, s.hash());
    }
  }
  EXPECT_EQ(hashes.size(), 1) << report;
}

TEST(Determinism, ABusyRoomHasOneHashAtEveryVectorWidthAndThreadCount) {
  expect_one_hash_everywhere(busy_scene(), 15);
}

/// Whole vectors of equal headings bring their packed sum to its limits. An overflow there may wrap
/// to the right value, and then only `./dev sanitize` with AVX-512 shows it.
TEST(Determinism, ACrowdThatAllHeadsAlongOneAxisHasOneHash) {
  for (const Vec2 from : {Vec2{0, -900}, Vec2{0, 900}, Vec2{-900, 0}, Vec2{900, 0}})
    expect_one_hash_everywhere(target_at({}) + horde_in(64, from, 3), 20);
}

TEST(Determinism, EveryBehaviourTogetherHasOneHash) {
  expect_one_hash_everywhere(every_behavior(15'000) + target_at({30, 0}, "q") + R"(
    [[script]]
    tick = 5
    update_agents = {agents.profiles = ["runner"], speed_scale = 1.5, stun_seconds = 0.2}
    [[script]]
    tick = 9
    set_profile = {name = "circler", profile = {orbit.direction = "either", routing.enabled = true}}
  )",
                             40);
}

TEST(Determinism, ACrowdThatSleepsAndIsStirredHasOneHashOverALongRun) {
  expect_one_hash_everywhere(stirred_sleepers(9000), 150);
}

TEST(Determinism, SmallJamsHaveOneHashOverALongRun) { expect_one_hash_everywhere(jams(200), 900); }

TEST(Determinism, JamsThatThreadsShareHaveOneHash) { expect_one_hash_everywhere(jams(6500), 100); }

TEST(Determinism, BattlesThatThreadsShareHaveOneHash) {
  const std::string wall = box_at({0, 0}, {2, 30}, "health = 50");
  expect_one_hash_everywhere(battle(13'000) + wall + horde_in(400, {20, 0}, 15, "profile = 'blue'"),
                             90);
}

TEST(Determinism, TheSiegeHasOneHashOverALongRun) {
  expect_one_hash_everywhere(example_scene("siege.toml"), 900);
}

TEST(Determinism, OrdersZonesAndProjectilesThatThreadsShareHaveOneHash) {
  expect_one_hash_everywhere(
      profile("health.max = 50") + siege(13'000) + box_at({20, 0}, {2, 30}) +
          box_at({-20, 0}, {30, 30},
                 "zone = {speed_scale = 0.5, damage_per_second = 30, events = true}") +
          R"(
    [[script]]
    tick = 1
    update_agents = {agents.area.box = {center = [0, 40], size = [200, 80]}, order.move_to = [3, 38]}
    [[script]]
    tick = 5
    update_agents = {agents.area.circle.radius = 25, order = {flee = [0, 0], seconds = 1}, speed_scale = 2, speed_seconds = 0.5}
    [[script]]
    tick = 9
    fire = {origin = [-90, 3], velocity = [90, 1], radius = 2, damage = 50, pierce = 200}
    [[spawners]]
    id = "s"
    spawn = {hidden = true, area.ring = {around_target = "p", inner_radius = 20, outer_radius = 60}}
    per_second = 100
    total = 500
  )",
      90);
}

TEST(Determinism, TheKeepHasOneHashOverALongRun) {
  expect_one_hash_everywhere(example_scene("keep.toml"), 700);
}

TEST(Determinism, StackedCrowdsThatThreadsShareHaveOneHash) {
  expect_one_hash_everywhere(two_storeys(13'000), 60);
}

TEST(Determinism, ACrowdTooLargeForTheCacheHasOneHashAndLosesNobody) {
  constexpr size_t kAgents = 61'003;
  expect_one_hash_everywhere(siege(kAgents), 2);
  Scenario s(siege(kAgents), {2});
  const Bodies before = s.bodies();
  s.run_ticks(2);
  const Bodies after = s.bodies();
  ASSERT_EQ(after.size(), kAgents);
  for (size_t i = 0; i < kAgents; ++i) {
    ASSERT_EQ(after[i].id, before[i].id);
    ASSERT_LT(length(after[i].position - before[i].position), 1);
  }
}

TEST(Determinism, TheDemoHasOneHashOverALongRun) {
  expect_one_hash_everywhere(example_scene("square.toml"), 400);
}

TEST(Determinism, CrowdsThatDoNotFillAVectorHaveOneHash) {
  for (const size_t agents : {1, 2, 7, 9, 15, 17, 33}) expect_one_hash_everywhere(pile(agents), 40);
}

TEST(Determinism, TheBehavioursOfADefaultProfileThatNobodyHasDoNothing) {
  std::string switches;
  for (const Field* group : fields_of(*v1::Profile::descriptor())) {
    if (group->message_type()->FindFieldByName("enabled"))
      switches += fmt::format("{}.enabled = true\n", name_of(*group));
  }
  ASSERT_NE(switches.find("avoid_bounds"), std::string::npos);
  expect_one_hash_everywhere(profile(switches) + profile("", "plain") + target_at({9, 0}) +
                                 wall_from({4, -1}, {4, 1}) +
                                 horde_in(3, {}, 2, "profile = 'plain'"),
                             20);
}

// Stored rooms replay exactly within a version, on any machine.
TEST(Determinism, TheHashesAreThoseOfThisSimulationVersion) {
  std::string hashes = fmt::format("version {}:", kSimulationVersion);
  // A large crowd among walls plans in ways of its own.
  const std::string large = target_at({30, 0}) + wall_from({0, -60}, {0, -1}) +
                            wall_from({0, 1}, {0, 20}) + horde_in(4200, {-42, 0}, 40);
  for (const std::string& toml : {every_behavior(500), example_scene("demo.toml"),
                                  siege_with_bosses(300), jams(200), large}) {
    Scenario s(toml);
    s.run_ticks(150);
    hashes += " " + s.hash();
  }
  EXPECT_EQ(hashes,
            "version 11: d132ce990e5a07ff 3506ed8f140a2261 2c33d278a4ca1cfc 7ecd6606dff9269c "
            "c30fb6fa82162d58")
      << "If the tick has changed, raise kSimulationVersion.";
}

TEST(Determinism, TheHashTellsStatesApart) {
  std::set<std::string> hashes;
  const std::vector<std::string> scenes{siege(50), "seed = 2" + siege(50), siege(51),
                                        siege(50) + box_at({90, 0}, {1, 1}),
                                        siege(50) + profile("body.mass = 2", "unused")};
  for (const std::string& toml : scenes) {
    Scenario s(toml);
    for (int tick = 0; tick < 3; ++tick, s.run_ticks(1)) hashes.insert(s.hash());
  }
  EXPECT_EQ(hashes.size(), 3 * scenes.size());
}

TEST(Determinism, QueriesChangeNothing) {
  Scenario watched(example_scene("yard.toml"));
  Scenario control(example_scene("yard.toml"));
  for (; watched.seconds() < 4; watched.run_ticks(1), control.run_ticks(1)) {
    watched.call("batch",
                 R"({"commands": [{"status": {}}, {"list_agents": {}}, {"list_targets": {}}]})");
  }
  EXPECT_EQ(watched.hash(), control.hash());
}

}  // namespace
}  // namespace hordewire
