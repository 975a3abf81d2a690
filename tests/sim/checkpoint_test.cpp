#include <gtest/gtest.h>

#include "base/serializer.h"
#include "proto/schema/call.h"
#include "tests/support/random_commands.h"
#include "tests/support/scenario.h"
#include "tests/support/storeys.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

std::unique_ptr<Simulation> through_bytes(const Simulation& simulation,
                                          ExecutorOptions executor_options = {}) {
  stored::Simulation saved;
  simulation.save(saved);
  EXPECT_TRUE(saved.ParseFromString(saved.SerializeAsString()));
  return std::move(*Simulation::restore(saved, executor_options));
}

std::string take_events(Simulation& simulation) {
  std::string all;
  for (const v1::Event& event : simulation.take_changes().events) all += event.SerializeAsString();
  return all;
}

/// One run is never broken. Another is saved and restored before every tick, and a third before
/// every 17th. Returns in how many ticks a route was half built.
size_t expect_no_trace_of_restoring(const std::string& scene, int ticks,
                                    std::optional<uint32_t> seed = {}) {
  std::array<std::unique_ptr<Simulation>, 3> runs;
  for (auto& run : runs) run = Scenario(scene).release();
  RandomCommands commands(seed.value_or(0));
  size_t half_built = 0;
  for (int tick = 0; tick < ticks && !testing::Test::HasFailure(); ++tick) {
    commands.with_heights = runs[0]->world().level().floors() != nullptr;
    const v1::Request request = seed && tick % 2 == 0 ? commands.next() : v1::Request();
    std::array<v1::Reply, 3> replies;
    for (size_t i = 0; i < runs.size(); ++i) runs[i]->execute(request.commands(), replies[i]);
    half_built += runs[0]->world().pipeline().flow_fields().is_in_a_pass() ? 1 : 0;
    runs[1] = through_bytes(
        *runs[1], {1, supported_instruction_sets()[tick % supported_instruction_sets().size()]});
    if (tick % 17 == 0) runs[2] = through_bytes(*runs[2], {2});
    for (const auto& run : runs) run->step();
    const std::string events = take_events(*runs[0]);
    for (const size_t i : {1, 2}) {
      EXPECT_EQ(runs[i]->state_hash(), runs[0]->state_hash())
          << "tick " << tick << ", seed " << seed.value_or(0);
      EXPECT_EQ(take_events(*runs[i]), events) << "tick " << tick;
      // A map's entries may be serialised in any order.
      if (replies[i].SerializeAsString() == replies[0].SerializeAsString()) continue;
      EXPECT_EQ(to_json(replies[i]), to_json(replies[0])) << "tick " << tick;
    }
  }
  return half_built;
}

TEST(Checkpoint, LeavesNoTraceInACrowdThatSleepsAndIsStirred) {
  expect_no_trace_of_restoring(stirred_sleepers(700), 130);
}

TEST(Checkpoint, AMapIsWrittenWithoutThePaddingOfItsItems) {
  std::string bytes;
  Serializer{bytes}(std::map<uint64_t, uint8_t>{{1, 2}});
  EXPECT_EQ(bytes.size(), 8 + 8 + 1);
}

TEST(Checkpoint, AFlagThatIsNeitherSetNorClearIsRefused) {
  const auto reads = [](auto value, char flag, size_t bytes_after) {
    const std::string bytes = flag + std::string(bytes_after, 0);
    Deserializer archive(bytes);
    archive(value);
    return archive.succeeded();
  };
  for (const char flag : {0, 1, 2, 62}) {
    EXPECT_EQ(reads(false, flag, 0), flag <= 1);
    EXPECT_EQ(reads(std::optional<uint32_t>(), flag, flag == 0 ? 0 : 4), flag <= 1);
  }
}

TEST(Checkpoint, RandomEditsGoOnAsIfUnbrokenFromEveryTick) {
  for (uint32_t seed = 1; seed <= 3; ++seed)
    expect_no_trace_of_restoring(playground(150), 300, seed);
}

TEST(Checkpoint, RandomEditsAmongFloorsGoOnAsIfUnbroken) {
  // Each restore cuts the surface into floors again, which takes most of the time.
  expect_no_trace_of_restoring(playground(150) + decks_over_the_playground(), 70, 1);
}

TEST(Checkpoint, RandomEditsAmongFloorsLeaveEverybodyOnAFloorOrALink) {
  for (uint32_t seed = 1; seed <= 3; ++seed) {
    Scenario s(playground(150) + decks_over_the_playground());
    RandomCommands commands(seed);
    commands.with_heights = true;
    for (int tick = 0; tick < 400; ++tick, s.run_ticks(1)) {
      v1::Reply reply;
      s.simulation().execute(commands.next().commands(), reply);
      for (const Body& body : tick % 10 == 0 ? s.bodies() : Bodies()) {
        const Footing ground = s.world().level().locate(Spot{body.position, body.z});
        if (body.state == AgentState::kCrossing) continue;
        ASSERT_LT(length(ground - body.position) + std::abs(ground.z - body.z), 0.1)
            << "seed " << seed << ", tick " << tick << ", agent " << body.id;
      }
    }
    EXPECT_EQ(through_bytes(s.simulation())->state_hash(), s.hash());
  }
}

TEST(Checkpoint, ACrowdThatPlansInStripsGoesOnAsIfUnbrokenOverALongRun) {
  expect_no_trace_of_restoring(
      target_at({60, 0}) + wall_from({50, -30}, {50, 30}) + horde_in(4200, {}, 48), 70);
}

TEST(Checkpoint, HalfBuiltRoutesGoOnAsIfUnbroken) {
  for (const bool assigned : {false, true}) {
    EXPECT_GT(expect_no_trace_of_restoring(
                  Town{.agents = 600, .assigned = assigned, .targets = 5, .ticks = 20}.scene(), 20),
              8);
  }
}

TEST(Checkpoint, JamsGoOnAsIfUnbroken) { expect_no_trace_of_restoring(jams(150), 450); }

TEST(Checkpoint, AHalfDoneSurveyOfAJamGoesOnAsIfUnbroken) {
  Scenario unbroken(jams(2000));
  std::unique_ptr<Simulation> broken = Scenario(jams(2000)).release();
  int half_done = 0;
  for (int tick = 0; tick < 150; ++tick) {
    if (broken->world().pipeline().traffic().is_surveying()) {
      broken = through_bytes(*broken);
      ++half_done;
    }
    unbroken.run_ticks(1);
    broken->step();
    ASSERT_EQ(broken->state_hash(), unbroken.hash()) << tick;
  }
  EXPECT_GT(half_done, 8);
}

TEST(Checkpoint, EveryBehaviourGoesOnAsIfUnbroken) {
  expect_no_trace_of_restoring(every_behavior(500), 200);
}

TEST(Checkpoint, AFightForAGateAndABaseGoesOnAsIfUnbroken) {
  expect_no_trace_of_restoring("agent_strike_events = true\n" +
                                   example_scene("behaviors/skirmish.toml") +
                                   box_at({4, 5}, {2, 2}, "id = 'keep'\nhealth = 200") +
                                   target_at({}, "keep", "team = 'blue'\nobstacle = 'keep'"),
                               600);
}

TEST(Checkpoint, OrdersZonesProjectilesAndSpawnersGoOnAsIfUnbroken) {
  for (const auto& [name, ticks] : kRuleScenes) {
    SCOPED_TRACE(name);
    expect_no_trace_of_restoring(example_scene(fmt::format("rules/{}.toml", name)), ticks);
  }
}

TEST(Checkpoint, AnEmptyRoomAndOneThatHasBeenEmptiedGoOn) {
  expect_no_trace_of_restoring("tick_hz = 10", 3);
  expect_no_trace_of_restoring(siege(20) + R"(
    [[script]]
    tick = 2
    impulse = {agents.all = true, velocity = [1, 0]}
    [[script]]
    tick = 3
    despawn.agents.all = true
    [[script]]
    tick = 6
    spawn.positions = [[5, 5]])",
                               12);
}

TEST(Checkpoint, AScriptOfOtherThanEditsAndATargetThatIsNotThereAreRefused) {
  Scenario room(target_at({10, 0}) + horde_in(3, {-5, 0}, 4));
  stored::Simulation sound;
  room.simulation().save(sound);
  ASSERT_TRUE(Simulation::restore(sound));

  stored::Simulation damaged = sound;
  v1::Command& command = *damaged.add_script()->mutable_command();
  EXPECT_FALSE(Simulation::restore(damaged));
  command.mutable_status();
  EXPECT_FALSE(Simulation::restore(damaged));

  damaged = sound;
  stored::Column& column = *damaged.add_columns();
  column.set_name("assigned_target");
  column.set_words(std::string(3 * sizeof(int32_t), '\x7f'));
  EXPECT_FALSE(Simulation::restore(damaged));
}

TEST(Checkpoint, ASettingThatNoCommandCouldHaveMadeIsRefused) {
  Scenario room(target_at({10, 0}) + wall_from({5, -2}, {5, 2}) + horde_in(3, {-5, 0}, 4));
  const std::vector<std::pair<std::string, std::function<void(stored::Simulation&)>>> damages{
      {"tick_hz", [](auto& saved) { saved.set_tick_hz(0); }},
      {"bounds", [](auto& saved) { saved.mutable_ground_max()->set_x(1e30); }},
      {"targets", [](auto& saved) { saved.mutable_targets(1)->mutable_position()->set_y(NAN); }},
      {"radius",
       [](auto& saved) {
         saved.mutable_profiles(0)->mutable_parameters()->mutable_body()->set_radius(-1e7);
       }},
      {"targets.radius", [](auto& saved) { saved.mutable_targets(1)->set_radius(1e30); }},
      {"finite", [](auto& saved) { saved.mutable_targets(1)->mutable_path()->set_speed(NAN); }},
      {"passes_tags",
       [](auto& saved) {
         for (size_t i = 0; i <= kMaxPassingSets; ++i) {
           stored::Profile& added = *saved.add_profiles();
           added.set_name(std::to_string(i));
           added.mutable_parameters()->mutable_body()->add_passes_tags(added.name());
         }
       }},
      {"one name", [](auto& saved) { *saved.add_profiles() = saved.profiles(0); }},
      {"thickness", [](auto& saved) {
         v1::Obstacle obstacle;
         obstacle.ParseFromString(saved.obstacles(0).message());
         obstacle.mutable_wall()->set_thickness(1e30);
         saved.mutable_obstacles(0)->set_message(obstacle.SerializeAsString());
       }}};
  for (const auto& [named, damage] : damages) {
    stored::Simulation saved;
    room.simulation().save(saved);
    damage(saved);
    const auto restored = Simulation::restore(saved);
    ASSERT_FALSE(restored) << named;
    EXPECT_NE((restored.fault().field + restored.fault().message).find(named), std::string::npos)
        << named;
  }
}

TEST(Checkpoint, AShotOverTheHighestFloorIsKept) {
  Scenario s(Storeys().slab({-5, -5}, {5, 5}, kMaxCoordinateM).toml());
  s.call("fire", R"({"origin": [0, 0], "velocity": [1, 0]})");
  ASSERT_GT(s.world().projectiles().at(0).shot.origin.z, kMaxCoordinateM);
  EXPECT_EQ(through_bytes(s.simulation())->state_hash(), s.hash());
}

TEST(Checkpoint, AnotherSimulationVersionKeepsTheRoomAndPlansAfresh) {
  Scenario old(wall_from({5, -20}, {5, 20}) + target_at({10, 0}) + horde_in(30, {-5, 0}, 4));
  old.run(1);
  stored::Simulation saved;
  old.simulation().save(saved);
  saved.set_working_state("of some other layout");
  EXPECT_FALSE(Simulation::restore(saved));
  saved.set_version(kSimulationVersion + 1);
  const std::unique_ptr<Simulation> restored = std::move(*Simulation::restore(saved));
  const Crowd& crowd = restored->world().crowd();
  ASSERT_EQ(crowd.size(), 30);
  for (size_t i = 0; i < crowd.size(); ++i)
    EXPECT_EQ(get(crowd.position, i), get(old.world().crowd().position, i));
  for (int tick = 0; tick < 25 * 30; ++tick) restored->step();
  for (size_t i = 0; i < crowd.size(); ++i)
    EXPECT_LT(length(get(crowd.position, i) - Vec2{10, 0}), 5);
}

}  // namespace
}  // namespace hordewire
