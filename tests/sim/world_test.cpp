// The simulation as a library: typed operations, with no scene and no command.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "proto/schema/patch.h"
#include "sim/commands/parameters_reader.h"
#include "sim/rewind/spatial_queries.h"
#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using testing::ElementsAre;

// The pinned hashes are checked in this same program, so they show that an unused key changes none.
const ColumnKey<Columns2<float>> kTestMark("test_mark");

/// Agents of the default profile round a still target at the origin.
std::unique_ptr<World> besieged(size_t agents, uint32_t tick_hz = 30,
                                const ExecutorOptions& options = {}) {
  auto world =
      std::make_unique<World>(WorldSettings{.tick_hz = tick_hz, .detail = {64, 64}}, options);
  world->set_profile(0, Profile(read_parameters(with_defaults(v1::Profile()))));
  Target& target = world->edit_target(world->add_target("p"));
  target.active = true;
  target.radius = 0.5;
  world->spawn({.area = Area::ring({}, 5, 5 + std::sqrt(agents)), .count = agents});
  world->take_events();
  return world;
}

uint32_t index_of_id(const World& world, uint32_t id) {
  return static_cast<uint32_t>(world.find_agent(id).value());
}

uint64_t digest_of_world(const World& world) {
  Hasher hasher;
  world.hash(hasher);
  return hasher.digest();
}

TEST(World, ItIsBuiltRunAndShotAtThroughTypedOperations) {
  const auto world = besieged(0);
  const std::vector<uint32_t> ids =
      world->spawn({.user_data = 7, .positions = {{{20, 0}}, {{0, 30}}}});
  ASSERT_THAT(ids, ElementsAre(1, 2));
  world->update_agents(std::array{index_of_id(*world, 2)}, {.speed_scale = 0});
  for (int tick = 0; tick < 300; ++tick) world->step();

  LagCompensation past;
  const RewoundState now = past.at(*world, {});
  const std::vector<AgentSample> nearest = find_nearest(now, {}, 5, 100, {});
  ASSERT_EQ(nearest.size(), 2);
  EXPECT_EQ(nearest[0].state, AgentState::kSurrounding);
  EXPECT_EQ(nearest[1].position, (Vec2{0, 30}));

  const RayResult shot = cast_ray(now, {{{0, 10}, kEyeHeightM}, {{0, 1}}}, {});
  ASSERT_EQ(shot.hits.size(), 1);
  EXPECT_EQ(shot.hits[0].agent.user_data, 7);
  EXPECT_NEAR(shot.hits[0].distance, 19.6, 1e-6);
  EXPECT_THAT(world->select({.ids = std::vector<uint32_t>()}), ElementsAre());
  EXPECT_THAT(world->select({.area = Area::ring({0, 30}, 0, 1)}),
              ElementsAre(index_of_id(*world, 2)));
}

TEST(World, AnIdIsFoundWhateverHasBeenSortedAddedAndRemoved) {
  for (uint32_t seed = 1; seed <= 6; ++seed) {
    std::mt19937 random(seed);
    const auto world = besieged(100 * seed);
    for (int round = 0; round < 120; ++round) {
      const size_t most = random() % 10 == 0 ? 300 : 8;
      if (random() % 2 == 0)
        world->spawn({.area = Area::ring({}, 0, 40), .count = random() % most});
      std::vector<uint32_t> doomed;
      for (uint32_t i = 0; i < world->crowd().size(); ++i) {
        if (random() % 1000 < most) doomed.push_back(i);
      }
      world->despawn(doomed, 0);
      for (size_t ticks = random() % 4; ticks > 0; --ticks) world->step();

      const std::span ids(world->crowd().id.data(), world->crowd().size());
      for (size_t asked = 0; asked < most; ++asked) {
        const auto id = static_cast<uint32_t>(random() % (world->ids_used() + 3));
        const size_t index = std::ranges::find(ids, id) - ids.begin();
        ASSERT_EQ(world->find_agent(id).value_or(ids.size()), index) << seed << " " << id;
        ASSERT_EQ(world->has_agent(id), index < ids.size());
      }
    }
  }
}

TEST(World, AnAgentThatIsRemovedDuringATickIsGoneWhenThatEnds) {
  for (const uint32_t tick_hz : {10, 30}) {
    for (const Phase phase : {Phase::kSort, Phase::kSteer, Phase::kStrikes}) {
      const auto world = besieged(50, tick_hz);
      LagCompensation past;
      past.remember(*world);
      world->observe_phases([&](Phase ended) {
        if (ended != phase || !world->has_agent(9)) return;
        for (const auto& [id, reason] : {std::pair{9, 5}, {30, 2}, {9, 7}, {4, 5}})
          world->despawn(std::array{index_of_id(*world, id)}, reason);
        EXPECT_EQ(world->crowd().size(), 50);
      });
      world->step();

      EXPECT_EQ(world->crowd().size(), 47);
      EXPECT_EQ(world->profiles().population(0), 47);
      const std::vector<WorldEvent> events = world->take_events();
      ASSERT_EQ(events.size(), 2);
      EXPECT_THAT(std::get<AgentsRemoved>(events[0]).ids, ElementsAre(30));
      EXPECT_THAT(std::get<AgentsRemoved>(events[1]).ids, ElementsAre(4, 9));
      EXPECT_EQ(std::get<AgentsRemoved>(events[1]).reason, 5);
      EXPECT_EQ(find_nearest(past.at(*world, {}), {}, 99, 99, {}).size(), 47);
      const RewoundState before = past.at(*world, 0);
      EXPECT_EQ(find_nearest(before, {}, 99, 99, {}).size(), 50);
      EXPECT_FALSE(before.is_alive_now(9));
      EXPECT_TRUE(before.is_alive_now(10));
    }
  }
}

/// The least helpful host that the contract allows.
class BackwardsHost final : public ParallelFor {
 public:
  size_t threads() const override { return 3; }
  void run(size_t count, const std::function<void(size_t)>& task) override {
    ++passes;
    while (count > 0) task(--count);
  }

  size_t passes = 0;
};

TEST(World, AHostsThreadsGiveTheSameStateAsItsOwn) {
  BackwardsHost host;
  const auto hosted = besieged(20'000, 30, {.host = &host});
  const auto own = besieged(20'000, 30, {.threads = 2});
  for (int tick = 0; tick < 3; ++tick) {
    hosted->step();
    own->step();
  }
  EXPECT_GT(host.passes, 6);
  EXPECT_EQ(digest_of_world(*hosted), digest_of_world(*own));
}

TEST(World, ABrokenContractStopsTheProgramAndSaysWhich) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto world = besieged(3);
  EXPECT_DEATH(world->spawn({.profile = 1}), "broken contract: request.profile");
  EXPECT_DEATH(world->despawn(std::array<uint32_t, 2>{1, 1}, 0), "broken contract");
  EXPECT_DEATH(world->remove_target(2), "broken contract: targets");
  world->observe_phases([&](Phase) { world->spawn({}); });
  EXPECT_DEATH(world->step(), "broken contract: !is_in_a_tick_");
}

TEST(DeclaredColumns, OneFollowsItsAgentsThroughSortsAndCheckpoints) {
  stored::Simulation saved;
  Scenario(siege(200)).simulation().save(saved);
  const std::string plain_hash = (*Simulation::restore(saved))->state_hash();
  const auto ids = std::ranges::find(saved.columns(), "id", &stored::Column::name);
  const std::string marks = ids->words();
  for (const char* name : {"test_mark.x", "test_mark.y"}) {
    saved.add_columns()->set_name(name);
    saved.mutable_columns()->rbegin()->set_words(marks);
  }
  std::unique_ptr<Simulation> marked = std::move(*Simulation::restore(saved));
  EXPECT_NE(marked->state_hash(), plain_hash);

  for (int tick = 0; tick < 30; ++tick) marked->step();
  marked->save(saved);
  marked = std::move(*Simulation::restore(saved));
  const Crowd& crowd = marked->world().crowd();
  EXPECT_FALSE(std::is_sorted(crowd.id.data(), crowd.id.data() + crowd.size()));
  for (size_t i = 0; i < crowd.size(); ++i) ASSERT_EQ(crowd[kTestMark].y.words()[i], crowd.id[i]);
}

TEST(Parameters, OnlyThoseThatDifferFromTheirDefaultsAreHashed) {
  v1::Profile profile = with_defaults(v1::Profile());
  EXPECT_EQ(without_defaults(profile).ByteSizeLong(), 0);
  profile.mutable_body()->set_solid(false);
  profile.mutable_line_of_sight()->add_obstacle_tags("fog");
  v1::Profile differences;
  differences.mutable_body()->set_solid(false);
  differences.mutable_line_of_sight()->add_obstacle_tags("fog");
  EXPECT_EQ(without_defaults(profile).SerializeAsString(), differences.SerializeAsString());
}

}  // namespace
}  // namespace hordewire
