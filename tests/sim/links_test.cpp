#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "tests/support/files.h"
#include "tests/support/storeys.h"

namespace hordewire {
namespace {

/// A flat room that a wall along x = 0 parts, up to y = ±`reach`.
std::string parted(double reach = 500) {
  return "bounds = {min = [-40, -60], max = [40, 60]}" + wall_from({0, -reach}, {0, reach}, "", 1) +
         target_at({25, 0});
}

std::string link_at(double y, std::string_view more = "") {
  return fmt::format("\n[[links]]\nid = 'at {0}'\nfrom = [-2, {0}]\nto = [2, {0}]\n{1}\n", y, more);
}

size_t across(const Scenario& s) {
  return count(s.bodies(), [](const Body& body) { return body.position.x > 1; });
}

bool is_crossing(const Body& body) { return body.state == AgentState::kCrossing; }

TEST(Links, AnAgentJumpsAlongAnArcInTheSecondsGiven) {
  Scenario s(parted(70) + link_at(5, "seconds = 2") + agent_at({-10, 0}));
  const double began = s.run_until(10, [&] { return is_crossing(s.body()); });
  EXPECT_EQ(s.explain().link(), "at 5");
  EXPECT_EQ(s.explain().state(), v1::AGENT_STATE_CROSSING);
  double highest = 0;
  Body last = s.body();
  const double ended = s.run_until(20, [&] {
    EXPECT_LT(length(s.body().position - last.position) + std::abs(s.body().z - last.z), 0.25);
    last = s.body();
    highest = std::max(highest, last.z);
    return !is_crossing(last);
  });
  EXPECT_NEAR(ended - began, 2, 0.1);
  EXPECT_GT(highest, 0.5);
  s.run(8);
  EXPECT_EQ(s.body().z, 0);
  EXPECT_EQ(s.body().state, AgentState::kSurrounding);
}

TEST(Links, RoutesPriceALinkInSeconds) {
  const auto takes_it = [](double seconds) {
    Scenario s(parted(30) + link_at(0, fmt::format("seconds = {}", seconds)) + agent_at({-10, 0}));
    return s.run_until(6, [&] { return is_crossing(s.body()); }) < 5;
  };
  // The way round is about 36 m longer, which takes 9 s.
  EXPECT_TRUE(takes_it(7));
  EXPECT_FALSE(takes_it(13));
}

TEST(Links, ALinkGoesOneWayAndServesItsProfilesUntilItIsChanged) {
  Scenario s(parted(200) + profile("", "imp") +
             "[[links]]\nid = 'l'\nfrom = [2, 0]\nto = [-2, 0]\nprofiles = ['imp']" +
             horde_in(5, {-10, 0}, 3) + horde_in(3, {-10, 6}, 3, "profile = 'imp'"));
  s.run(5);
  EXPECT_EQ(count(s.bodies(), is_crossing) + across(s), 0);
  s.call("set_link", R"({"id": "l", "both_ways": true})");
  s.run(12);
  EXPECT_EQ(across(s), 3);
  s.call("set_link", R"({"id": "l", "clear": ["profiles"]})");
  s.run_until(60, [&] { return count(s.bodies(), is_crossing) > 0; });
  s.call("remove_link", R"({"id": "l"})");
  s.run(5);
  EXPECT_EQ(across(s), 4);
}

TEST(Links, AFullLinkQueuesAndSpillsToAnother) {
  const auto seconds_for = [](const std::string& links) {
    Scenario s(parted(2000) + links + horde_in(150, {-15, 0}, 8));
    return s.run_until(300, [&] { return across(s) == 150; });
  };
  const std::string slow = "seconds = 2";
  const double one = seconds_for(link_at(0, slow));
  EXPECT_GT(one, 50);
  EXPECT_LT(one, 100);
  EXPECT_LT(seconds_for(link_at(0, slow) + link_at(16, slow)), 0.75 * one);
  EXPECT_LT(seconds_for(link_at(0, slow + "\nwidth = 4")), 0.45 * one);
}

TEST(Links, ThoseOnALandingMakeRoomForAsLongAsThereIsAny) {
  const auto come_up = [](double side) {
    Scenario s(
        Storeys().slab({-30, -15}, {0, 15}).slab({0, -side / 2}, {side, side / 2}, 4).toml() +
        target_on({{2.5, 0}, 4}) + "[[links]]\nfrom = [-1, 0]\nto = [1, 0, 4]\nkind = 'teleport'" +
        horde_on(80, {{-12, 0}, 0}, {12, 12}));
    s.run(120);
    Bodies up = s.bodies();
    std::erase_if(up, [](const Body& body) { return body.z < 2; });
    EXPECT_LT(overlap(up, 1), side > 10 ? 0.1 : 0.35) << side;
    return up.size();
  };
  EXPECT_EQ(come_up(20), 80);
  EXPECT_THAT(come_up(4), testing::AllOf(testing::Gt(15), testing::Lt(36)));
}

TEST(Links, ATeleportIsAShortcutOnOpenGround) {
  Scenario s(target_at({100, 0}) + "[[links]]\nfrom = [0, 5]\nto = [90, 0]\nkind = 'teleport'" +
             horde_in(10, {-5, 0}, 3));
  s.run(10);
  for (const Body& body : s.bodies()) EXPECT_GT(body.position.x, 89);
}

TEST(Links, AHordePoursOverALedgeAndTakesTheStairsToComeBack) {
  const TempDir dir;
  const Storeys cliff = Storeys()
                            .slab({-30, -10}, {0, 44}, 3)
                            .slab({0, 40}, {8, 44}, 3, -3)
                            .slab({0, -10}, {30, 40})
                            .slab({8, 40}, {30, 44});
  Scenario s(fmt::format("level = {{file = '{}', max_drop = 3}}", dir.write("a.obj", cliff.obj())) +
             target_on({{15, 0}, 0}) + horde_on(200, {{-15, 0}, 3}, {16, 16}));
  std::set<uint32_t> dropped;
  std::set<uint32_t> on_the_stairs;
  const auto all_come_to = [&](double z) {
    dropped = on_the_stairs = {};
    return s.run_until(150, [&] {
      for (const Body& body : s.bodies()) {
        if (is_crossing(body)) dropped.insert(body.id);
        EXPECT_TRUE(body.position.x > -0.05 || body.z > 2.99) << "it falls through the ledge";
        if (body.position.y > 40 && std::abs(body.z - 1.5) < 1) on_the_stairs.insert(body.id);
      }
      return count(s.bodies(), [&](const Body& body) { return body.z == z; }) == 200;
    });
  };
  EXPECT_LT(all_come_to(0), 20);
  EXPECT_EQ(dropped.size(), 200);
  s.call("set_target", R"({"id": "p", "position": [-15, 0], "teleport": true})");
  EXPECT_LT(all_come_to(3), 100);
  EXPECT_EQ(on_the_stairs.size(), 200);
  EXPECT_EQ(dropped.size(), 0);
}

TEST(Links, TheManualsGateAndLadderWorkInTheKeep) {
  const auto block = [](const char* heading) { return manual_block("floors.md", heading, "toml"); };
  Scenario s("level = {file = 'keep.obj', bake = {}}" + block("Things on one floor") +
             block("Links") + target_on({{-19, -6}, 4}) + agent_at({0, -14}, "target = 'p'"));
  EXPECT_EQ(count(s.bodies(), [](const Body& body) { return body.z > 3.9; }), 50);
  s.run(4);
  EXPECT_GT(s.body(51).position.y, -3) << "it passes under the gate";
  s.call("set_target", R"({"id": "p", "position": [16, -6, 4], "teleport": true})");
  s.run_until(20, [&] { return is_crossing(s.body(51)); });
  EXPECT_EQ(s.explain(51).link(), "ladder");
}

TEST(Links, ABadLinkIsRefusedWithItsFieldAndASavedSceneHasTheRest) {
  Scenario s(parted() + link_at(0, "kind = 'climb'"));
  for (const auto& [command, json, field] : std::vector<std::array<const char*, 3>>{
           {"set_link", R"({"id": "new", "from": [0, 0]})", "to"},
           {"set_link", R"({"from": [0, 0], "to": [1, 1]})", "id"},
           {"set_link", R"({"id": "at 0", "profiles": ["nobody"]})", "profiles[0]"},
           {"set_link", R"({"id": "at 0", "clear": ["from"]})", "clear[0]"},
           {"remove_link", R"({"id": "new"})", "id"}}) {
    EXPECT_THAT(s.attempt(command, json).error().field(), testing::EndsWith(field)) << json;
  }
  EXPECT_EQ(s.saved_and_loaded().hash(), s.hash());
  EXPECT_NE(Scenario(parted()).hash(), s.hash());
}

}  // namespace
}  // namespace hordewire
