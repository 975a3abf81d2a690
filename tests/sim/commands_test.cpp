#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<uint32_t> ids_of(const google::protobuf::RepeatedPtrField<v1::Agent>& agents) {
  std::vector<uint32_t> ids;
  for (const v1::Agent& agent : agents) ids.push_back(agent.id());
  return ids;
}

struct Refusal {
  const char* command;
  const char* json;
  v1::ErrorCode code;
  const char* field;
  const char* words;
};

TEST(Commands, AWrongCommandNamesItsFieldAndChangesNothing) {
  constexpr auto kInvalid = v1::ERROR_CODE_INVALID_ARGUMENT;
  constexpr auto kNotFound = v1::ERROR_CODE_NOT_FOUND;
  const std::vector<Refusal> refusals{
      {"set_target", R"({"position": [1, 2]})", kInvalid, "set_target.id", "required"},
      {"set_target", R"({"id": "p", "position": [1e38, 0]})", kInvalid, "set_target.position.x",
       "16384"},
      {"set_target", R"({"id": "p", "velocity": [0, 2000]})", kInvalid, "set_target.velocity.y",
       "1000"},
      {"set_target", R"({"id": "a\nb"})", kInvalid, "set_target.id", "control character"},
      {"set_target", R"({"id": "p", "clear": ["id"]})", kInvalid, "set_target.clear[0]",
       "cannot be cleared"},
      {"set_obstacle", R"({"id": "o", "circle": {"radius": 1}, "clear": ["Circle"]})", kInvalid,
       "set_obstacle.clear[0]", "cannot be cleared"},
      {"move_target", R"({"id": "q", "position": [1, 2]})", kNotFound, "move_target.id", "\"q\""},
      {"remove_target", R"({"id": "q"})", kNotFound, "remove_target.id", "\"q\""},
      {"remove_obstacle", R"({"id": "q"})", kNotFound, "remove_obstacle.id", "\"q\""},
      {"set_obstacle", R"({"id": "new", "tags": ["x"]})", kInvalid, "set_obstacle", "needs one of"},
      {"set_obstacle", R"({"circle": {"radius": 1}})", kInvalid, "set_obstacle.id", "required"},
      {"set_obstacle", R"({"id": "o", "polygon": {"points": [[0, 0], [1, 1]]}})", kInvalid,
       "set_obstacle.polygon.points", "at least 3"},
      {"set_profile", R"({"name": "defualt"})", kNotFound, "set_profile.name",
       "did you mean default?"},
      {"set_profile", R"({"name": "x", "create": true, "base": "y"})", kNotFound,
       "set_profile.base", "\"y\""},
      {"set_profile", R"({"name": "default", "clear": ["body.radios"]})", kInvalid,
       "set_profile.clear[0]", "radius?"},
      {"set_profile", R"({"name": "default", "profile": {"body": {"radius": 0}}})", kInvalid,
       "set_profile.profile.body.radius", "from 0.05 to 10"},
      {"spawn", R"({"count": 3})", kInvalid, "spawn.area", "required"},
      {"spawn", R"({"count": 3, "area": {}})", kInvalid, "spawn.area", "circle, box, ring"},
      {"spawn", R"({"area": {"circle": {"radius": 3}}})", kInvalid, "spawn.count", "required"},
      {"spawn", R"({"count": 2, "positions": [[0, 0]]})", kInvalid, "spawn.count", "differs"},
      {"spawn", R"({"positions": [[0, 0]], "target": "q"})", kNotFound, "spawn.target", "\"q\""},
      {"spawn", R"({"count": 1, "area": {"ring": {"inner_radius": 5, "outer_radius": 4}}})",
       kInvalid, "spawn.area.ring.outer_radius", "inner_radius"},
      {"spawn", R"({"count": 2000000, "area": {"circle": {"radius": 900}}})",
       v1::ERROR_CODE_LIMIT_EXCEEDED, "spawn.count", "2000000"},
      {"despawn", R"({"agents": {"profiles": ["x"]}})", kNotFound, "despawn.agents.profiles[0]",
       "\"x\""},
      {"despawn", R"({"agents": {"states": [77]}})", kInvalid, "despawn.agents.states[0]", "77"},
      {"impulse", R"({"agents": {"all": true}, "origin": [0, 0]})", kInvalid, "impulse.strength",
       "origin"},
      {"step", R"({"ticks": 100001})", kInvalid, "step.ticks", "100000"},
  };
  Scenario s(target_at({}) + horde_in(20, {9, 0}, 4));
  const std::string before = s.hash();
  for (const Refusal& wrong : refusals) {
    const v1::Error error = s.attempt(wrong.command, wrong.json).error();
    EXPECT_EQ(error.code(), wrong.code) << wrong.json;
    EXPECT_EQ(error.field(), std::string("commands[0].") + wrong.field) << wrong.json;
    EXPECT_THAT(error.message(), HasSubstr(wrong.words)) << wrong.json;
  }
  EXPECT_EQ(s.hash(), before);
}

TEST(Commands, ABatchSeesItsOwnEarlierCommandsAndIsAppliedWholeOrNotAtAll) {
  Scenario s("");
  const std::string start = R"({"commands": [{"set_profile": {"name": "imp", "create": true}},
      {"set_target": {"id": "p"}}, {"spawn": {"profile": "imp", "target": "p", "positions": [[3, 0]]}})";
  const std::string before = s.hash();
  const v1::Reply refused = s.attempt(
      "batch", start + R"(, {"remove_target": {"id": "p"}}, {"remove_target": {"id": "p"}}]})");
  EXPECT_EQ(refused.error().field(), "commands[4].remove_target.id");
  EXPECT_THAT(s.attempt("batch", start + R"(, {"status": {}}]})").error().message(),
              HasSubstr("all edits"));
  EXPECT_EQ(s.hash(), before);
  EXPECT_THAT(s.attempt("batch", start + "]}").results(2).spawn().ids(), ElementsAre(1));
}

TEST(Commands, AProfilePatchChangesOnlyWhatItNamesAndActsAtOnce) {
  Scenario s(profile("movement = {max_speed = 2, speed_variation = 0.5}") + target_at({900, 0}) +
             agent_at({}));
  const auto speed_after = [&](std::string_view patch) {
    s.call("set_profile", fmt::format(R"({{"name": "default", {}}})", patch));
    s.run(0.5);
    return length(s.body().velocity);
  };
  EXPECT_NEAR(speed_after(R"("profile": {"movement": {"speed_variation": 0}})"), 2, 0.01);
  EXPECT_NEAR(speed_after(R"("profile": {"movement": {"max_speed": 7}})"), 7, 0.01);
  EXPECT_NEAR(speed_after(R"("profile": {"body": {"mass": 3}})"), 7, 0.01);
  s.call("set_profile", R"({"name": "copy", "create": true, "base": "default"})");
  EXPECT_NEAR(speed_after(R"("clear": ["movement.max_speed"])"), 4, 0.01);
  EXPECT_EQ(s.world().profiles()[1].movement.max_speed, 7);
}

TEST(Commands, AnObstaclePatchKeepsTheRestAndReplacesListsAndShapesWhole) {
  Scenario s(box_at({5, 0}, {2, 2}, "id = 'o'\ntags = ['a', 'b']\nblocks_sight = false"));
  const auto after = [&](std::string_view patch) {
    s.call("set_obstacle", fmt::format(R"({{"id": "o", {}}})", patch));
    return s.simulation().registry().obstacles.at("o").message;
  };
  EXPECT_THAT(after(R"("tags": ["c"])").tags(), ElementsAre("c"));
  EXPECT_TRUE(s.world().level().solid_at({5, 0}));
  EXPECT_FALSE(after(R"("box": {"size": [1, 1]})").blocks_sight());
  EXPECT_FALSE(s.world().level().solid_at({5, 0}));
  EXPECT_TRUE(s.world().level().solid_at({}));
  EXPECT_TRUE(after(R"("tags": [])").tags().empty());
  EXPECT_TRUE(after(R"("circle": {"radius": 3})").has_circle());
  after(R"("blocks_movement": false)");
  EXPECT_FALSE(s.world().level().solid_at({}));
}

TEST(Commands, SelectorsNeedEveryFieldToHoldAndAnEmptyOneSelectsNobody) {
  Scenario s(profile("", "imp") + target_at({90, 0}) + agent_at({0, 0}) +
             agent_at({5, 0}, "profile = 'imp'") +
             agent_at({10, 0}, "profile = 'imp'\ntarget = 'p'"));
  const auto listed = [&](std::string_view json) {
    return ids_of(s.call("list_agents", json).list_agents().agents());
  };
  EXPECT_THAT(listed(""), ElementsAre(1, 2, 3));
  EXPECT_THAT(listed(R"({"agents": {}})"), ElementsAre());
  EXPECT_THAT(listed(R"({"agents": {"ids": [], "all": false}})"), ElementsAre());
  EXPECT_THAT(listed(R"({"agents": {"ids": [], "profiles": ["imp"]}})"), ElementsAre());
  EXPECT_THAT(listed(R"({"agents": {"ids": [3, 99, 1]}})"), ElementsAre(1, 3));
  EXPECT_THAT(listed(R"({"agents": {"profiles": ["imp"], "area": {"circle": {"radius": 4.7}}}})"),
              ElementsAre(2));
  EXPECT_THAT(listed(R"({"agents": {"target": "p"}})"), ElementsAre(3));
  EXPECT_THAT(listed(R"({"agents": {"states": ["Approaching"]}})"), ElementsAre());
  EXPECT_THAT(listed(R"({"after_id": 1, "limit": 1})"), ElementsAre(2));
  EXPECT_THAT(ids_of(s.call("despawn", R"({"agents": {"profiles": ["imp"]}})").despawn().removed()),
              ElementsAre(2, 3));
  EXPECT_THAT(listed(""), ElementsAre(1));
  EXPECT_THAT(s.call("spawn", R"({"positions": [[0, 9]]})").spawn().ids(), ElementsAre(4));
}

TEST(Commands, AnAreaIsFilledEvenlyOnFreeGround) {
  for (const char* area :
       {R"("circle": {"radius": 20})", R"("box": {"size": [20, 60], "angle_deg": 20})",
        R"("ring": {"around_target": "p", "inner_radius": 15, "outer_radius": 25})"}) {
    Scenario s(target_at({}) + box_at({}, {6, 100}));
    const v1::SpawnResult result =
        s.call("spawn", fmt::format(R"({{"count": 400, "area": {{{}}}}})", area)).spawn();
    const Bodies bodies = s.bodies();
    EXPECT_EQ(result.ids_size(), 400);
    EXPECT_EQ(count(bodies, [](const Body& b) { return std::abs(b.position.x) < 3.39; }), 0)
        << area;
    EXPECT_NEAR(count(bodies, [](const Body& b) { return b.position.x < 0; }), 200, 15) << area;
    EXPECT_LT(overlap(bodies, 0.98), 0.05) << area;
  }
}

TEST(Commands, ASpawnReportsItsShortfallAndMovesPositionsOutOfWalls) {
  Scenario s(box_at({}, {10, 10}));
  EXPECT_EQ(
      s.call("spawn", R"({"count": 7, "area": {"circle": {"radius": 3}}})").spawn().shortfall(), 7);
  s.call("spawn", R"({"positions": [[4, 1]], "user_data": 4000000000, "facing_deg": 270})");
  const v1::Agent agent = s.call("list_agents").list_agents().agents(0);
  EXPECT_NEAR(agent.position().x(), 5.3, 0.15);
  EXPECT_EQ(agent.user_data(), 4'000'000'000);
  EXPECT_EQ(agent.facing_deg(), -90);
}

TEST(Commands, IdsComeRoundAgainAndSkipTheLiving) {
  const auto old = aged(Scenario(agent_at({}) + agent_at({5, 0})).simulation(), 0, UINT32_MAX - 1);
  Commands commands;
  commands.Add()->mutable_spawn()->add_positions();
  commands[0].mutable_spawn()->add_positions();
  v1::Reply reply;
  old->execute(commands, reply);
  EXPECT_THAT(reply.results(0).spawn().ids(), ElementsAre(UINT32_MAX, 3));
}

TEST(Commands, KnockbackIsDividedByMassAtAnyTickRate) {
  for (const int hz : {10, 30, 120}) {
    Scenario s(fmt::format("tick_hz = {}", hz) + profile("body.mass = 4", "heavy") +
               agent_at({0, 0}) + agent_at({0, 5}, "profile = 'heavy'"));
    s.call("impulse", R"({"agents": {"all": true}, "velocity": [12, 0]})");
    s.run(3);
    EXPECT_NEAR(s.body(1).position.x, 2, 0.02);
    EXPECT_NEAR(s.body(2).position.x, 0.5, 0.02);
  }
}

TEST(Targets, AMoveStopsAtAWallAndASetDoesNot) {
  Scenario s(wall_from({5, -50}, {5, 50}) + target_at({}));
  s.call("move_target", R"({"id": "p", "position": [4.8, 1]})");
  EXPECT_EQ(s.target(), (Vec2{4.8, 1}));
  s.call("move_target", R"({"id": "p", "position": [16000, 1]})");
  EXPECT_NEAR(s.target().x, 4.6, 0.3);
  s.call("set_target", R"({"id": "p", "position": [9, 1]})");
  EXPECT_EQ(s.target(), (Vec2{9, 1}));
}

TEST(Targets, AMoveOutOfASolidOrFromOutsideTheBoundsStopsAtWallsToo) {
  for (const std::string& start :
       {box_at({}, {0.2, 1}), std::string("bounds = {min = [-9, -9], max = [-5, -5]}")}) {
    Scenario s(start + wall_from({-50, 5}, {50, 5}) + target_at({}));
    s.call("move_target", R"({"id": "p", "position": [3, 100]})");
    EXPECT_NEAR(s.target().y, 4.45, 0.01);
  }
}

TEST(Targets, VelocityIsEstimatedAtAnyRateOfReportsAndFallsToZero) {
  for (const int ticks_between : {1, 3, 15}) {
    Scenario s(target_at({}));
    const auto velocity = [&] {
      return s.call("list_targets").list_targets().targets(0).velocity().x();
    };
    while (s.seconds() < 6) {
      s.call("move_target", fmt::format(R"({{"id": "p", "position": [{}, 0]}})", 3 * s.seconds()));
      for (int i = 0; i < ticks_between; ++i, s.run_ticks(1)) {
        ASSERT_TRUE(s.seconds() < 3 || std::abs(velocity() - 3) < 0.1)
            << ticks_between << ": " << velocity();
      }
    }
    s.run(2);
    EXPECT_EQ(velocity(), 0);
    s.call("set_target", R"({"id": "p", "position": [500, 0], "teleport": true})");
    s.run_ticks(2);
    EXPECT_EQ(velocity(), 0);
  }
}

TEST(Targets, APathIsWalkedAtItsSpeedWithItsWaits) {
  Scenario s(target_at({}, "p",
                       "path = {points = [{x = 4, wait_seconds = 1, facing_deg = 90}, [0, 0]], "
                       "speed = 2, loop = true}"));
  for (const auto& [x, facing] : {std::pair(1.0, 0), {3, 0}, {4, 90}, {3, 180}, {1, 180}, {1, 0}}) {
    s.run(s.seconds() == 0 ? 0.5 : 1);
    EXPECT_NEAR(s.target().x, x, 0.001);
    EXPECT_NEAR(std::abs(s.call("list_targets").list_targets().targets(0).facing_deg()), facing,
                0.001);
  }
}

TEST(Limits, TheLastTargetAndProfileFitAndOneMoreIsRefused) {
  Scenario s("");
  for (size_t i = 0; i < kMaxTargets; ++i)
    s.call("set_target", fmt::format(R"({{"id": "{0}", "position": [{0}, 0]}})", i));
  for (size_t i = 1; i < kMaxProfiles; ++i)
    s.call("set_profile", fmt::format(R"({{"name": "{}", "create": true}})", i));
  EXPECT_EQ(s.attempt("set_target", R"({"id": "more"})").error().code(),
            v1::ERROR_CODE_LIMIT_EXCEEDED);
  EXPECT_EQ(s.attempt("set_profile", R"({"name": "more", "create": true})").error().code(),
            v1::ERROR_CODE_LIMIT_EXCEEDED);
  s.call("spawn", R"({"profile": "255", "positions": [[4100, 0]]})");
  s.run_ticks(1);
  EXPECT_EQ(s.body().target, "4095");
  EXPECT_EQ(s.body().profile, "255");
}

TEST(Commands, ClearTakesNamesInAnyLetterCase) {
  Scenario s(target_at({}));
  s.call("set_target", R"({"id": "p", "radius": 3})");
  s.call("set_target", R"({"id": "p", "clear": ["Radius"]})");
  EXPECT_EQ(s.world().targets()[1].radius, 0.5);
}

}  // namespace
}  // namespace hordewire
