#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/import/scene/scene_file.h"
#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string spawner(std::string_view settings) {
  return fmt::format("\n[[spawners]]\nid = 's'\n{}\n", settings);
}

size_t count_seen(Scenario& s) {
  return count(s.bodies(), [&](const Body& body) {
    return std::ranges::any_of(s.world().targets().by_id(), [&](const auto& target) {
      const Vec2 eye = s.target(target.first);
      return s
          .call("line_of_sight", fmt::format(R"({{"from": [{}, {}], "to": [{}, {}]}})", eye.x,
                                             eye.y, body.position.x, body.position.y))
          .line_of_sight()
          .visible();
    });
  });
}

TEST(HiddenSpawns, NoneOfAWaveIsInAnyPlayersSightOnItsFirstTick) {
  for (int seed = 1; seed <= 5; ++seed) {
    Scenario s(fmt::format("seed = {}\n", seed) + example_scene("rules/ambush.toml"));
    for (const int ticks : {10, 1}) {
      s.run_ticks(ticks);
      EXPECT_EQ(s.world().crowd().size(), 200);
      EXPECT_EQ(count_seen(s), 0) << seed;
    }
  }
}

TEST(HiddenSpawns, WhatFindsNoGroundIsTheShortfall) {
  Scenario s(target_at({}));
  const std::string wave = R"({"count": 9, "hidden": true, "area": {"circle": {"radius": 40}}})";
  EXPECT_EQ(s.call("spawn", wave).spawn().shortfall(), 9);
  s.call("set_target", R"({"id": "p", "sight_distance": 25})");
  EXPECT_EQ(s.call("spawn", wave).spawn().shortfall(), 0);
  EXPECT_EQ(count(s.bodies(), [](const Body& b) { return length(b.position) < 25; }), 0);
  EXPECT_EQ(
      s.call("spawn", R"({"hidden": true, "positions": [[5, 0], [50, 0]]})").spawn().shortfall(),
      1);
}

TEST(ReachableSpawns, TheyLeaveOutSealedGroundButNotWhatCanBeBrokenInto) {
  const auto room = [](double x) {
    return fmt::format(
        "\n[[obstacles]]\nwall.points = [[{0}, 2], [{0}, 8], [{1}, 8], [{1}, -8], [{0}, -8], [{0}, "
        "-2]]",
        x, x + 16);
  };
  Scenario s(profile("strike = {enabled = true, damage = 1}", "brute") + room(0) +
             box_at({}, {1, 4}, "health = 9") + room(20) + box_at({20, 0}, {1, 4}) + room(40) +
             box_at({40, 0}, {1, 4}) + target_at({8, 0}, "a") + target_at({48, 0}, "b"));
  const auto shortfall = [&](const char* profile, double x) {
    return s
        .call(
            "spawn",
            fmt::format(
                R"({{"profile": "{}", "count": 5, "reachable": true, "area": {{"circle": {{"center": [{}, 0], "radius": 3}}}}}})",
                profile, x))
        .spawn()
        .shortfall();
  };
  EXPECT_EQ(shortfall("default", 8), 0);
  EXPECT_EQ(shortfall("default", 48), 0);
  EXPECT_EQ(shortfall("default", -20), 5);
  EXPECT_EQ(shortfall("brute", -20), 0);
  EXPECT_EQ(shortfall("brute", 28), 5);
}

TEST(Spawners, OneKeepsItsPaceAndPopulationAndSaysWhenItsTotalIsGone) {
  Scenario s(
      spawner("per_second = 20\npopulation = 50\ntotal = 80\nspawn.area.box.size = [60, 60]"));
  s.run(2);
  EXPECT_EQ(s.world().crowd().size(), 40);
  EXPECT_EQ(s.take_events(v1::Event::kSpawned).at(0).spawned().spawner(), "s");
  EXPECT_GT(count(s.bodies(), [](const Body& b) { return b.position.x > 10; }), 5);
  s.run(9);
  EXPECT_EQ(s.world().crowd().size(), 50);
  EXPECT_EQ(s.explain().spawner(), "s");
  EXPECT_EQ(s.call("get_scene").get_scene().scene().spawners(0).total(), 30);
  Scenario copy = s.saved_and_loaded();
  copy.run(3);
  EXPECT_EQ(copy.world().crowd().size(), 50);
  EXPECT_EQ(copy.call("get_scene").get_scene().scene().spawners(0).total(), 30);
  for (const size_t left : {30, 0}) {
    EXPECT_TRUE(s.take_events(v1::Event::kSpawnerCleared).empty());
    s.call("despawn", R"({"agents": {"all": true}})");
    s.run(9);
    EXPECT_EQ(s.world().crowd().size(), left);
  }
  EXPECT_EQ(s.take_events(v1::Event::kSpawnerCleared).size(), 1);
  s.call("set_spawner", R"({"id": "s", "total": 85})");
  s.run(1);
  EXPECT_EQ(s.world().crowd().size(), 5);
  s.call("remove_spawner", R"({"id": "s"})");
  s.call(
      "set_spawner",
      R"({"id": "other", "population": 2, "per_second": 9, "spawn": {"positions": [[90, 0], [-90, 0]]}})");
  s.run(1);
  EXPECT_EQ(s.body(86).position.x + s.body(87).position.x, 0);
}

TEST(Spawners, OneThatFindsNoGroundSaysSoOnceAndGoesOnWhenThereIsSome) {
  Scenario s(manual_block("orders.md", "A wave from out of sight", "toml"));
  s.call("set_target", R"({"id": "p", "sight_distance": 0})");
  s.run(5);
  EXPECT_EQ(s.take_events(v1::Event::kSpawnerBlocked).size(), 1);
  s.call("set_target", R"({"id": "p", "sight_distance": 20})");
  s.run(12);
  EXPECT_EQ(s.world().crowd().size(), 200);
  s.call("despawn", R"({"agents": {"all": true}})");
  s.call("remove_target", R"({"id": "p"})");
  s.run(2);
  EXPECT_EQ(s.take_events(v1::Event::kSpawnerBlocked).size(), 1);
}

TEST(Spawners, StragglersAreRecycledOnlyWhenUnseen) {
  Scenario s(manual_block("orders.md", "A wave from out of sight", "toml"));
  s.run(12);
  s.call("set_target",
         R"({"id": "p", "position": [300, 0], "teleport": true, "sight_distance": 0})");
  s.run(2);
  const auto is_near = [&](const Body& b) { return length(b.position - s.target()) < 31; };
  EXPECT_EQ(count(s.bodies(), is_near), 0);
  s.call("set_target", R"({"id": "p", "sight_distance": 20})");
  s.run(1);
  EXPECT_EQ(count(s.bodies(), is_near), 200);
  EXPECT_EQ(s.world().ids_used(), 200);
}

TEST(Spawners, BadOnesAreRefusedByTheirFieldAndOneThatCannotHideIsWarnedOf) {
  Scenario s("");
  for (const auto& [json, field] : std::vector<std::pair<std::string, std::string>>{
           {R"("total": 5)", "spawn"},
           {R"("spawn": {"positions": [[0, 0]]})", "population"},
           {R"("total": 5, "spawn": {})", "spawn.area"},
           {R"("total": 5, "spawn": {"count": 1, "positions": [[0, 0]]})", "spawn.count"},
           {R"("total": 5, "spawn": {"profile": "x", "positions": [[0, 0]]})", "spawn.profile"}}) {
    EXPECT_THAT(s.attempt("set_spawner", R"({"id": "s", )" + json + "}").error().field(),
                testing::EndsWith(field));
  }
  EXPECT_EQ(s.attempt("remove_spawner", R"({"id": "s"})").error().code(), v1::ERROR_CODE_NOT_FOUND);
  for (size_t i = 0; i <= kMaxSpawners; ++i) {
    const v1::Reply reply = s.attempt(
        "set_spawner",
        fmt::format(R"({{"id": "s{}", "total": 1, "spawn": {{"positions": [[0, 0]]}}}})", i));
    ASSERT_EQ(reply.has_error(), i == kMaxSpawners);
  }
  std::string all_seeing = manual_block("orders.md", "A wave from out of sight", "toml");
  all_seeing.insert(all_seeing.find("sight_distance"), "# ");
  EXPECT_THAT(load_scene_text(all_seeing, "s.toml", {})->warnings,
              ElementsAre(HasSubstr("sight_distance")));
}

}  // namespace

}  // namespace hordewire
