#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Runs until all have passed the middle of the block, and returns how many did so in the muddy
/// lane.
size_t count_in_short_lane(Scenario& s) {
  std::map<uint32_t, bool> took_it;
  s.run_until(60, [&] {
    for (const Body& b : s.bodies()) {
      if (b.position.x > 0) took_it.emplace(b.id, b.position.y < 9);
    }
    return took_it.size() == 100;
  });
  EXPECT_EQ(took_it.size(), 100);
  return std::ranges::count_if(took_it, [](const auto& item) { return item.second; });
}

TEST(Zones, NineInTenTakeTheLaneWithoutMudAndTurnBackWhenItIsGone) {
  Scenario muddy(example_scene("rules/mud.toml"));
  EXPECT_LE(count_in_short_lane(muddy), 10);
  Scenario dried(example_scene("rules/mud.toml"));
  dried.run(2);
  EXPECT_GT(mean(dried.bodies(), [](const Body& b) { return b.position.y; }), 4);
  dried.call("remove_obstacle", R"({"id": "mud"})");
  EXPECT_GE(count_in_short_lane(dried), 80);
}

TEST(Zones, OneIsGoneRoundOnlyWhenThatIsQuickerAndOnlyByItsProfiles) {
  const auto strays = [](std::string_view zone, std::string_view goal) {
    Scenario s(profile("", "imp") + box_at({}, {8, 16}, fmt::format("zone = {{{}}}", zone)) +
               target_at({20, 0}) + agent_at({-20, 0}, goal));
    double widest = 0;
    EXPECT_LT(s.run_until(30,
                          [&] {
                            return widest = std::max(widest, std::abs(s.body().position.y)),
                                   s.body().position.x > 15;
                          }),
              30);
    return widest > 7.5;
  };
  for (const char* goal :
       {"", "order.move_to = [20, 0]", "patrol = {points = [[20, 0]], speed = 4}"}) {
    EXPECT_TRUE(strays("speed_scale = 0.3", goal)) << goal;
    EXPECT_TRUE(strays("route_cost = 9", goal)) << goal;
    EXPECT_FALSE(strays("speed_scale = 0.9", goal)) << goal;
    EXPECT_FALSE(strays("speed_scale = 0.3, route_cost = 1", goal)) << goal;
    EXPECT_FALSE(strays("route_cost = 9, profiles = ['imp']", goal)) << goal;
  }
}

TEST(Zones, APlayerInTheMudIsStillSurroundedAndTheCrowdRests) {
  Scenario s(box_at({}, {24, 24}, "zone.speed_scale = 0.5") + target_at({}) +
             horde_in(200, {-30, 0}, 9));
  s.run(90);
  EXPECT_GT(count(s.bodies(), [](const Body& b) { return b.position.x > 0; }), 40);
  EXPECT_LT(mean_speed(s.bodies()), 0.01);
}

TEST(Zones, ACrowdIsNotJostledIntoAFireAndDoesNotStopInOne) {
  const std::string fire =
      profile("health.max = 10") +
      "[[obstacles]]\ncircle.radius = 5\nzone = {route_cost = 16, damage_per_second = 20}";
  for (const char* goal : {"", "order.move_to = [30, 0]", "order.move_to = [-8, 0]"}) {
    Scenario s(fire + target_at({30, 0}) + horde_in(200, {-30, 0}, 9, goal));
    s.run(40);
    EXPECT_GE(s.world().crowd().size(), 196) << goal;
  }
  Scenario thrown(fire + agent_at({-6, 0}));
  thrown.call("impulse", R"({"agents": {"all": true}, "velocity": [20, 0]})");
  thrown.run(2);
  EXPECT_EQ(thrown.world().crowd().size(), 0);
}

TEST(Zones, TheSlowestCountsAndDamageAddsUpAtAnyTickRate) {
  for (const int tick_hz : {10, 60}) {
    Scenario s(
        fmt::format("tick_hz = {}", tick_hz) + profile("health.max = 100") + target_at({900, 0}) +
        agent_at({}) +
        box_at({}, {99, 9}, "zone = {speed_scale = 0.5, route_cost = 1, damage_per_second = 10}") +
        box_at({}, {99, 9}, "zone = {speed_scale = 0.25, route_cost = 1, damage_per_second = 15}") +
        box_at({}, {99, 9}, "zone.speed_scale = 2"));
    s.run(2);
    EXPECT_NEAR(length(s.body().velocity), 1, 0.01);
    EXPECT_NEAR(s.health(), 50, 0.01);
    s.run(2);
    EXPECT_TRUE(s.take_events(v1::Event::kDespawned).at(0).despawned().killed());
  }
}

TEST(Zones, EachWhoEntersLeavesOnceWhetherItWalksDiesOrTheZoneGoes) {
  Scenario s(manual_block("orders.md", "A slow field", "toml") + target_at({40, 0}) +
             horde_in(60, {-12, 0}, 5));
  std::set<uint32_t> inside;
  size_t entries = 0;
  for (int tick = 0; tick < 400; ++tick) {
    if (tick == 150)
      s.call("despawn", R"({"agents": {"area": {"circle": {"center": [-4, 0], "radius": 1}}}})");
    if (tick == 160)
      s.call("set_obstacle", R"({"id": "frost", "circle": {"center": [1, 1], "radius": 6}})");
    if (tick == 250) s.call("remove_obstacle", R"({"id": "frost"})");
    s.run_ticks(1);
    for (const v1::Event& event : s.simulation().take_changes().events) {
      for (const uint32_t id : event.zone_left().ids()) ASSERT_EQ(inside.erase(id), 1);
      for (const uint32_t id : event.zone_entered().ids()) ASSERT_TRUE(inside.insert(id).second);
      entries += event.zone_entered().ids_size();
    }
    const Vec2 centre = tick < 160 ? Vec2{} : Vec2{1, 1};
    ASSERT_EQ(inside.size(),
              count(s.bodies(),
                    [&](const Body& b) { return tick < 250 && length(b.position - centre) < 6; }))
        << tick;
  }
  EXPECT_GE(entries, 30);
}

TEST(Zones, TooManyAndUnknownProfilesAreRefused) {
  std::string toml;
  for (size_t i = 0; i < kMaxZones; ++i)
    toml += box_at({3.0 * (i % 128), 3.0 * (i >> 7)}, {1, 1}, "zone = {}");
  Scenario s(toml + box_at({-9, 0}, {1, 1}, "id = 'rock'"));
  EXPECT_EQ(s.attempt("set_obstacle", R"({"id": "rock", "zone": {}})").error().code(),
            v1::ERROR_CODE_LIMIT_EXCEEDED);
  EXPECT_THAT(
      s.attempt("set_obstacle", R"({"id": "#1", "zone": {"profiles": ["x"]}})").error().field(),
      HasSubstr("zone.profiles[0]"));
  s.call("set_obstacle", R"({"id": "#1", "clear": ["zone"]})");
  s.call("set_obstacle", R"({"id": "rock", "zone": {}})");
}

TEST(Projectiles, AFastOneHitsTheFirstThreeOnceEachAndNobodyBehindAWall) {
  Scenario s(example_scene("rules/volley.toml"));
  s.run(1);
  for (uint32_t id = 1; id <= 13; ++id)
    EXPECT_EQ(s.health(id), id <= 3 || id == 11 ? 70 : 100) << id;
  const std::vector<v1::Event> ends = s.take_events(v1::Event::kProjectileEnded);
  ASSERT_EQ(ends.size(), 2);
  EXPECT_THAT(ends[0].projectile_ended().hit(), ElementsAre(1, 2, 3));
  EXPECT_EQ(ends[0].projectile_ended().cause(), v1::PROJECTILE_END_SPENT);
  EXPECT_NEAR(ends[0].projectile_ended().position().x(), 13.6, 0.01);
  EXPECT_EQ(ends[1].projectile_ended().obstacle(), "wall");
}

TEST(Projectiles, AWideOneDoesNotReachThroughAScreenThatIsPutBesideAStandingAgent) {
  for (const bool screened : {false, true}) {
    Scenario s(profile("health.max = 100") + box_at({-50, 50}, {1, 1}) + agent_at({10, 1.2}));
    s.run(1);
    if (screened)
      s.call(
          "set_obstacle",
          R"({"id": "smoke", "wall": {"points": [[-5, 0.5], [30, 0.5]]}, "blocks_movement": false})");
    s.call("fire", R"({"origin": [0, 0], "velocity": [20, 0], "damage": 10, "radius": 1})");
    s.run(1);
    EXPECT_EQ(s.health(), screened ? 100 : 90);
  }
}

TEST(Projectiles, AtAnySpeedAndRateOneHitsWhomARayWould) {
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    Scenario s(fmt::format("seed = {}\ntick_hz = {}", seed, 10 + seed * 2) +
               profile("health.max = 9") + horde_in(150, {}, 20) + box_at({9, 9}, {9, 3}));
    s.run(1);
    const Vec2 way = direction_at(noise(seed, 0, 0));
    const double speed = 20 + 980 * noise(seed, 0, 1) * noise(seed, 0, 2);
    const std::string both =
        fmt::format(R"({{"origin": [{}, {}], "radius": 0.3, )", -25 * way.x, -25 * way.y);
    std::vector<uint32_t> expected;
    const v1::RaycastResult ray =
        s.call("raycast",
               both + fmt::format(R"("direction": [{}, {}], "max_hits": 4}})", way.x, way.y))
            .raycast();
    for (const v1::Hit& hit : ray.hits()) expected.push_back(hit.id());
    s.call("fire", both + fmt::format(R"("velocity": [{}, {}], "pierce": 4, "damage": 9}})",
                                      speed * way.x, speed * way.y));
    s.run(3);
    const v1::ProjectileEnded end =
        s.take_events(v1::Event::kProjectileEnded).at(0).projectile_ended();
    EXPECT_THAT(end.hit(), testing::ElementsAreArray(expected)) << seed;
    EXPECT_THAT(end.killed(), testing::ElementsAreArray(expected)) << seed;
  }
}

TEST(Projectiles, OneSparesItsTeamStopsAtAnotherTeamsTargetAndExpires) {
  Scenario s(profile("health.max = 50\napproach.enabled = false") + agent_at({5, 0}) +
             target_at({9, 0}));
  s.call(
      "fire",
      R"({"origin": [0, 0], "velocity": [40, 0], "damage": 30, "team": "horde", "user_data": 7})");
  s.run(1);
  const v1::ProjectileEnded struck =
      s.take_events(v1::Event::kProjectileEnded).at(0).projectile_ended();
  EXPECT_EQ(struck.target(), "p");
  EXPECT_EQ(struck.user_data(), 7);
  EXPECT_EQ(s.call("fire", manual_command("orders.md", "Projectiles")).fire().id(), 2);
  s.run(4);
  const v1::Event expired = s.take_events(v1::Event::kProjectileEnded).at(0);
  EXPECT_EQ(expired.tick(), 120);
  EXPECT_NEAR(expired.projectile_ended().position().x(), 120, 0.001);
  EXPECT_EQ(s.health(), 20);
}

TEST(Projectiles, TheDeadStopNoneAndTooManyAreRefused) {
  Scenario s(profile("health.max = 1") + agent_at({2, 0}) + agent_at({4, 0}));
  const std::string shot = R"({"origin": [0, 0], "velocity": [900, 0], "damage": 1})";
  for (size_t i = 0; i < kMaxProjectiles; ++i) s.call("fire", shot);
  EXPECT_EQ(s.attempt("fire", shot).error().code(), v1::ERROR_CODE_LIMIT_EXCEEDED);
  s.run_ticks(1);
  EXPECT_EQ(s.world().crowd().size(), 0);
  EXPECT_EQ(s.world().projectiles().size(), kMaxProjectiles - 2);
}

}  // namespace

}  // namespace hordewire
