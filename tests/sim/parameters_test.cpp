#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "proto/schema/patch.h"
#include "sim/import/scene/scene_file.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Trial {
  /// Under scenes/behaviors.
  const char* scene;
  const char* value;
};

/// For each parameter, a scene in which this other value must change what agents do.
const std::map<std::string, Trial>& trials() {
  static const std::map<std::string, Trial> all{
      {"body.radius", {"surround", "0.3"}},
      {"body.mass", {"prediction", "9"}},
      {"body.solid", {"surround", "false"}},
      {"body.passes_tags", {"skirmish", "[]"}},
      {"movement.max_speed", {"surround", "3"}},
      {"movement.acceleration", {"surround", "5"}},
      {"movement.turn_speed_deg", {"orbit", "10"}},
      {"movement.speed_variation", {"surround", "0.3"}},
      {"approach.enabled", {"trail", "false"}},
      {"approach.weight", {"trail", "0.5"}},
      {"approach.arrival_distance", {"trail", "5"}},
      {"approach.trail_distance", {"trail", "1"}},
      {"surround.enabled", {"surround", "false"}},
      {"surround.standoff", {"surround", "1"}},
      {"surround.width", {"surround", "1"}},
      {"surround.adaptive", {"surround", "false"}},
      {"surround.near_band", {"surround", "0.5"}},
      {"surround.stickiness", {"surround", "9"}},
      {"surround.reassign_threshold", {"surround", "9"}},
      {"surround.drift_weight", {"surround", "0"}},
      {"routing.enabled", {"idle", "false"}},
      {"personal_space.enabled", {"surround", "false"}},
      {"personal_space.weight", {"surround", "3"}},
      {"personal_space.distance", {"surround", "0.1"}},
      {"out_of_sight.enabled", {"out_of_sight", "false"}},
      {"out_of_sight.sight_distance", {"out_of_sight", "25"}},
      {"out_of_sight.follow_weight", {"out_of_sight", "0.3"}},
      {"out_of_sight.keep_moving", {"out_of_sight", "2"}},
      {"out_of_sight.memory_time", {"out_of_sight", "0"}},
      {"out_of_sight.follow_radius", {"out_of_sight", "2"}},
      {"out_of_sight.neighbor_samples", {"out_of_sight", "1"}},
      {"prediction.enabled", {"prediction", "false"}},
      {"prediction.weight", {"prediction", "1"}},
      {"prediction.look_ahead_time", {"prediction", "3"}},
      {"prediction.max_look_ahead_distance", {"prediction", "2"}},
      {"prediction.distance_factor", {"prediction", "0"}},
      {"line_of_sight.enabled", {"line_of_sight", "false"}},
      {"line_of_sight.max_distance", {"line_of_sight", "9"}},
      {"line_of_sight.obstacle_tags", {"line_of_sight", R"(["water"])"}},
      {"line_of_sight.fov_deg", {"line_of_sight", "20"}},
      {"line_of_sight.memory_time", {"line_of_sight", "0"}},
      {"line_of_sight.interval", {"line_of_sight", "2"}},
      {"idle.action", {"idle", R"("stand")"}},
      {"idle.speed", {"idle", "2"}},
      {"avoid_bounds.enabled", {"avoid_bounds", "false"}},
      {"avoid_bounds.angle_deg", {"avoid_bounds", "5"}},
      {"avoid_bounds.offset", {"avoid_bounds", "0.4"}},
      {"avoid_bounds.range", {"avoid_bounds", "1"}},
      {"avoid_bounds.bounds_type", {"avoid_bounds", R"("aabb")"}},
      {"avoid_bounds.obstacle_tags", {"avoid_bounds", "[]"}},
      {"cohesion.enabled", {"cohesion", "false"}},
      {"cohesion.weight", {"cohesion", "0.2"}},
      {"cohesion.radius", {"cohesion", "9"}},
      {"orbit.enabled", {"orbit", "false"}},
      {"orbit.weight", {"orbit", "0.5"}},
      {"orbit.radius", {"orbit", "4"}},
      {"orbit.direction", {"orbit", R"("clockwise")"}},
      {"strike.enabled", {"strike", "false"}},
      {"strike.reach", {"strike", "3"}},
      {"strike.windup", {"strike", "1"}},
      {"strike.recovery", {"strike", "1"}},
      {"strike.cooldown", {"strike", "5"}},
      {"strike.max_attackers", {"strike", "1"}},
      {"strike.move_scale", {"strike", "0"}},
      {"strike.damage", {"skirmish", "60"}},
      {"strike.breaks_obstacles", {"skirmish", "false"}},
      {"targeting.team", {"skirmish", R"("green")"}},
      {"targeting.hostile_to", {"skirmish", "[]"}},
      {"targeting.range", {"skirmish", "2"}},
      {"health.max", {"skirmish", "20"}}};
  return all;
}

const char* subject_of(const std::string& scene) {
  return scene == "prediction" ? "interceptor" : "default";
}

std::string patch_of(const std::string& scene, const Field& group, const Field& field,
                     std::string_view value) {
  return fmt::format(R"({{"name": "{}", "profile": {{"{}": {{"{}": {}}}}}}})", subject_of(scene),
                     group.name(), field.name(), value);
}

/// A digest of all that a viewer would see, after a patch to the live room.
uint64_t what_happens(const std::string& scene, const std::string& patch) {
  Scenario s(example_scene("behaviors/" + scene + ".toml"));
  s.run_ticks(1);
  // Any change wakes a profile's agents, which must not pass for the parameter's own effect.
  for (const char* mass : {"1.5", "1"}) {
    s.call("set_profile", fmt::format(R"({{"name": "{}", "profile": {{"body": {{"mass": {}}}}}}})",
                                      subject_of(scene), mass));
  }
  s.call("set_profile", patch);
  Hasher seen;
  for (; s.seconds() < 14; s.run_ticks(3)) {
    for (const Body& b : s.bodies()) {
      for (const double value : {b.position.x, b.position.y, b.facing_deg, double(b.state)})
        seen.add_number(value);
    }
  }
  return seen.digest();
}

TEST(Parameters, EachActsOnALiveRoomAndIsRefusedOutsideItsRangeByName) {
  for (const Field* group : fields_of(*v1::Profile::descriptor())) {
    for (const Field* field : fields_of(*group->message_type())) {
      const std::string name = group->name() + "." + field->name();
      ASSERT_TRUE(trials().contains(name)) << name << " needs a trial";
      const auto [scene, value] = trials().at(name);
      EXPECT_NE(what_happens(scene, patch_of(scene, *group, *field, value)),
                what_happens(scene, patch_of(scene, *group, *field, "null")))
          << name;
      const std::string wrong =
          param_of(*field).has_max()
              ? fmt::to_string(param_of(*field).max() + std::max(1.0, param_of(*field).max() / 1e6))
              : "77";
      EXPECT_THAT(
          Scenario("").attempt("set_profile", patch_of("", *group, *field, wrong)).error().field(),
          HasSubstr(name));
    }
  }
}

TEST(Parameters, StickinessDoesNothingToAgentsThatFailAGate) {
  const auto crowd = [](const std::string& gate, double stickiness) {
    Scenario s(gate + profile(fmt::format("surround.stickiness = {}", stickiness)) + target_at({}) +
               horde_in(60, {-25, 0}, 7));
    s.run(gate.empty() ? 2 : 12);
    return mean(s.bodies(), [](const Body& b) { return b.position.x; });
  };
  for (const char* gate : {"", "detail.full_agents = 0"})
    EXPECT_EQ(crowd(gate, 0), crowd(gate, 9)) << gate;
}

TEST(Explain, TheBlendIsWhatTheAgentThenDoesAndItsTermsAddUp) {
  Scenario s(profile("movement.acceleration = 1000\nprediction = {enabled = true, weight = "
                     "0.2}\napproach.weight = 0.5") +
             target_at({}, "p", "velocity = [0, 9]") + agent_at({-20, 0}));
  const std::string before = s.hash();
  const v1::ExplainResult told = s.explain();
  EXPECT_EQ(s.hash(), before);
  EXPECT_NEAR(length(to_vec2(told.steering().approach())), 0.5, 1e-4);
  EXPECT_NEAR(length(to_vec2(told.steering().prediction())), 0.2, 1e-4);
  EXPECT_LT(length(to_vec2(told.steering().approach()) + to_vec2(told.steering().prediction()) -
                   to_vec2(told.blend())),
            1e-5);
  EXPECT_NEAR(length(to_vec2(told.slot())), 2.6, 1.51);
  s.run_ticks(1);
  EXPECT_LT(length(s.body().velocity - to_vec2(told.blend()) * 4), 0.001);
  EXPECT_EQ(s.attempt("explain", R"({"id": 2})").error().code(), v1::ERROR_CODE_NOT_FOUND);
}

TEST(Explain, ItGivesTheSlotAndTheTier) {
  Scenario s("detail = {full_agents = 1, reduced_agents = 1}" + target_at({}) + agent_at({3, 0}) +
             agent_at({30, 0}) + agent_at({60, 0}));
  s.run(3);
  EXPECT_TRUE(s.explain(1).holds_slot());
  EXPECT_LT(length(to_vec2(s.explain(1).slot()) - s.body(1).position), 0.02);
  EXPECT_EQ(s.explain(1).state(), v1::AGENT_STATE_SURROUNDING);
  EXPECT_EQ(s.explain(1).tier(), v1::TIER_FULL);
  EXPECT_EQ(s.explain(2).tier(), v1::TIER_REDUCED);
  EXPECT_EQ(s.explain(3).tier(), v1::TIER_CHEAP);
}

TEST(Explain, ItChangesNothingInARoomWithEveryKindOfEnemy) {
  Scenario watched(example_scene("square.toml"));
  Scenario control(example_scene("square.toml"));
  for (uint32_t id = 1; id < 1650; id += 11, watched.run_ticks(1), control.run_ticks(1))
    watched.explain(id);
  EXPECT_EQ(watched.hash(), control.hash());
}

TEST(Warnings, SettingsThatCannotWorkAreNamed) {
  const std::string far_horde = target_at({}) + horde_in(5, {60, 0}, 3);
  for (const auto& [toml, words] : std::vector<std::pair<std::string, std::string>>{
           {profile("out_of_sight.enabled = true") + far_horde,
            "spawns[0]: starts wholly out of sight"},
           {profile("out_of_sight.enabled = true") + box_at({}, {9, 9}),
            "out_of_sight.sight_distance: is larger than the level"},
           {profile("out_of_sight.enabled = true\napproach.enabled = false"),
            "s.toml:3:14: profiles.default.out_of_sight.enabled: does nothing"},
           {profile(
                "approach.trail_distance = 5\nprediction = {enabled = true, look_ahead_time = 2}"),
            "look_ahead_time: aims far ahead"},
           {profile(
                "approach.trail_distance = 5\nprediction = {enabled = true, distance_factor = 1}"),
            "distance_factor: aims far ahead"},
           {profile("orbit.enabled = true\nline_of_sight = {enabled = true, fov_deg = 140}"),
            "fov_deg: is under 200"},
           {profile("surround.standoff = 1\nstrike.enabled = true"),
            "strike.reach: is less than the standoff"}}) {
    EXPECT_THAT(load_scene_text(toml, "s.toml", {})->warnings, ElementsAre(HasSubstr(words)));
  }
  const std::string led = profile("out_of_sight.enabled = true") + profile("", "scout") +
                          far_horde + agent_at({55, 0}, "profile = 'scout'");
  EXPECT_THAT(load_scene_text(led, "s.toml", {})->warnings, ElementsAre());
}

TEST(ReadyProfiles, ASceneTakesThemAndPatchesOnlyWhatItNames) {
  Scenario s("profiles_from = 'profiles.toml'" + profile("movement.max_speed = 9", "runner"));
  const NameRegistry& registry = s.simulation().registry();
  const Profile& runner = s.world().profiles()[registry.find_profile("runner").value()];
  EXPECT_EQ(runner.movement.max_speed, 9);
  EXPECT_EQ(runner.movement.speed_variation, 0.15F);
  for (const char* name : {"shambler", "runner", "interceptor", "guard", "boss"}) {
    Scenario alone("profiles_from = 'profiles.toml'" + target_at({}) +
                   agent_at({-12, 0}, fmt::format("profile = '{}'", name)));
    alone.run(15);
    EXPECT_THAT(alone.take_events(), testing::Contains(HasSubstr("strike_landed"))) << name;
  }
}

}  // namespace
}  // namespace hordewire
