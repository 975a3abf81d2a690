#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/import/scene/scene_file.h"
#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

v1::DamageResult deal(Scenario& s, std::string_view json) {
  return s.call("damage", json).damage();
}

TEST(Damage, ItKillsAtZeroWithOneEventAndSparesThoseWithNoHealth) {
  Scenario s(profile("health.max = 100") + profile("", "ghost") + agent_at({}) +
             agent_at({2, 0}, "health = 30") + agent_at({4, 0}, "profile = 'ghost'"));
  s.simulation().take_changes();
  const v1::DamageResult result = deal(s, R"({"amount": 30, "agents": {"all": true}})");
  EXPECT_THAT(result.hit(), ElementsAre(1, 2, 3));
  EXPECT_THAT(result.killed(), ElementsAre(2));
  EXPECT_EQ(s.health(1), 70);
  EXPECT_EQ(s.health(3), 0);
  const auto events = s.simulation().take_changes().events;
  ASSERT_EQ(events.size(), 1);
  EXPECT_THAT(events[0].despawned().ids(), ElementsAre(2));
  EXPECT_TRUE(events[0].despawned().killed());
  EXPECT_THAT(deal(s, R"({"amount": 30, "agents": {"ids": []}})").hit(), IsEmpty());
}

TEST(Damage, ShotsThatAddUpToItsHealthKillAnAgent) {
  for (const int shots : {3, 7, 10, 30, 100}) {
    Scenario s(profile("health.max = 1") + agent_at({}));
    for (int shot = 1; shot <= shots; ++shot) {
      const std::string json =
          fmt::format(R"({{"amount": {}, "agents": {{"ids": [1]}}}})", 1.0 / shots);
      ASSERT_EQ(deal(s, json).killed_count(), shot == shots ? 1 : 0) << shot << " of " << shots;
    }
  }
}

TEST(Damage, HealthKeepsItsShareAcrossProfilesAndASavedScene) {
  Scenario s(profile("health.max = 100") + profile("health.max = 10", "imp") + agent_at({}));
  deal(s, R"({"amount": 75, "agents": {"ids": [1]}})");
  EXPECT_EQ(s.saved_and_loaded().health(), 25);
  s.call("update_agents", R"({"agents": {"ids": [1]}, "profile": "imp"})");
  EXPECT_FLOAT_EQ(s.health(), 2.5);
  s.call("set_profile", R"({"name": "imp", "profile": {"health": {"max": 40}}})");
  EXPECT_FLOAT_EQ(s.health(), 10);
  s.call("update_agents", R"({"each": [{"id": 1, "health": 99}]})");
  EXPECT_EQ(s.health(), 40);
}

TEST(Damage, ARayStopsAtAWallAndTakesAFilter) {
  Scenario s(two_sides() + agent_at({30, 0}, "profile = 'blue'") +
             agent_at({20, 0}, "profile = 'red'") + agent_at({10, 0}, "profile = 'blue'") +
             agent_at({50, 0}, "profile = 'red'") + wall_from({40, -5}, {40, 5}));
  const std::string ray =
      R"({"amount": 1, "ray": {"origin": [0, 0], "direction": [1, 0], "max_hits": 9)";
  EXPECT_THAT(deal(s, ray + "}}").hit(), ElementsAre(3, 2, 1));
  EXPECT_THAT(deal(s, ray + R"(, "filter": {"teams": ["red"]}}})").hit(), ElementsAre(2));
}

TEST(Damage, BadInputIsRefusedByItsFieldAndChangesNothing) {
  Scenario s(profile("health.max = 100") + agent_at({}) + target_at({9, 0}));
  const std::string before = s.hash();
  for (const auto& [command, json, field] : std::vector<std::array<std::string, 3>>{
           {"damage", R"({"amount": -1, "agents": {"all": true}})", "amount"},
           {"damage", R"({"agents": {"all": true}})", "amount"},
           {"damage", R"({"amount": 1})", "agents"},
           {"damage", R"({"amount": 1, "agents": {"profiles": ["nobody"]}})", "agents.profiles"},
           {"damage", R"({"amount": 1, "ray": {"origin": [0, 0], "direction": [0, 0]}})",
            "ray.direction"},
           {"set_obstacle", R"({"id": "o", "circle": {"radius": 1}, "health": -5})", "health"},
           {"set_target", R"({"id": "p", "obstacle": "nothing"})", "obstacle"},
           {"set_target", R"({"id": "p", "team": ""})", "team"},
           {"set_profile", R"({"name": "default", "profile": {"targeting": {"team": ""}}})",
            "targeting.team"},
           {"update_agents", R"({"agents": {"all": true}, "health": 0})", "health"}}) {
    const v1::Error error = s.attempt(command, json).error();
    EXPECT_THAT(error.field() + " " + error.message(), HasSubstr(field)) << json;
  }
  EXPECT_EQ(s.hash(), before);
}

TEST(Damage, CheckWarnsOfUnknownTeamsAndOfNoHealthToTake) {
  for (const auto& [toml, words] : std::vector<std::pair<std::string, std::string>>{
           {two_sides() + profile("targeting.hostile_to = ['redd']"),
            "hostile_to[0]: no profile or target is of the team \"redd\""},
           {profile("strike = {enabled = true, damage = 5}"),
            "strike.damage: has no health to take"},
           {two_sides() + profile("strike.damage = 5"), "strike.damage: does nothing"},
           {profile("body.passes_tags = ['watr']") + box_at({}, {1, 1}, "tags = ['water']"),
            "no obstacle has the tag"},
           {two_sides() + "[[script]]\ntick = 1\ndespawn.agents.teams = ['bleu']",
            "selects the team"},
           {"[[script]]\ntick = 1\ndamage = {amount = 1, agents.all = true}",
            "damage: has no health"}}) {
    EXPECT_THAT(load_scene_text(toml, "s.toml", {})->warnings, ElementsAre(HasSubstr(words)));
  }
  for (const char* name : {"battle.toml", "siege.toml"})
    EXPECT_THAT(load_scene_text(example_scene(name), name, {})->warnings, IsEmpty());
}

TEST(Damage, ABattleRaisesOneEventATickUnlessTheSceneAsksForItsStrikes) {
  Scenario quiet(battle(2000));
  Scenario loud("agent_strike_events = true" + battle(2000));
  quiet.simulation().take_changes();
  size_t deaths = 0;
  for (; quiet.seconds() < 12; quiet.run_ticks(1)) {
    const auto events = quiet.simulation().take_changes().events;
    ASSERT_LE(events.size(), 1);
    for (const v1::Event& event : events) deaths += event.despawned().ids_size();
  }
  EXPECT_GT(deaths, 50);
  loud.run(4);
  const auto events = loud.simulation().take_changes().events;
  EXPECT_GT(std::ranges::count_if(
                events, [](const v1::Event& event) { return event.strike_landed().victim() != 0; }),
            50);
}

TEST(Damage, AMassacreHasABoundedReply) {
  Scenario s(profile("health.max = 1") + siege(kMaxRemovedListed + 5000));
  const v1::DamageResult result = deal(s, R"({"amount": 1, "agents": {"all": true}})");
  EXPECT_EQ(result.killed_count(), kMaxRemovedListed + 5000);
  EXPECT_EQ(result.killed_size() + result.hit_size(), kMaxRemovedListed);
  EXPECT_EQ(s.world().crowd().size(), 0);
}

std::string recipe(const std::string& heading) {
  return manual_block("fighting.md", heading, "toml");
}
std::string command_of(const std::string& heading) {
  return manual_command("fighting.md", heading);
}

TEST(Recipes, AShotAndAnAura) {
  Scenario s(recipe("A shot"));
  EXPECT_THAT(deal(s, command_of("A shot")).hit(), ElementsAre(1, 2));
  EXPECT_THAT(deal(s, command_of("An aura")).hit(), ElementsAre(1, 2));
  EXPECT_EQ(s.health(2), 15);
  EXPECT_THAT(deal(s, command_of("A shot")).killed(), ElementsAre(1, 2));
  EXPECT_EQ(s.health(3), 100);
}

TEST(Recipes, TwoArmies) {
  Scenario s(recipe("Two armies"));
  s.run(90);
  EXPECT_EQ(s.population("raider"), 0);
  EXPECT_GT(s.population("knight"), 30);
}

TEST(Recipes, APet) {
  Scenario s(recipe("A pet"));
  s.run(25);
  EXPECT_EQ(s.population("zombie"), 0);
  EXPECT_LT(length(s.body().position), 4.5);
  EXPECT_THAT(s.take_events(), Not(Contains(HasSubstr(" 1 ranger"))));
}

TEST(Recipes, ABarricade) {
  Scenario s(recipe("A barricade"));
  s.run(35);
  EXPECT_THAT(s.take_events(),
              AllOf(Contains(HasSubstr("obstacle_broken")), Contains(HasSubstr("survivor"))));
}

TEST(Recipes, NoneHasAWarning) {
  for (const char* heading : {"A shot", "Two armies", "A pet", "A barricade"})
    EXPECT_THAT(load_scene_text(recipe(heading), "s.toml", {})->warnings, IsEmpty()) << heading;
}

}  // namespace

}  // namespace hordewire
