// Strikes, and what a backend does to agents.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

/// An agent that starts its first strike at tick 1.
Scenario duel(const std::string& more = "") {
  Scenario s(profile("strike.enabled = true") + target_at({}) + agent_at({1.3, 0}) + more);
  s.take_events();
  return s;
}

TEST(Strike, WindupRecoveryAndCooldownFollowOneAnother) {
  Scenario s = duel();
  for (const auto& [ticks, state] : {std::pair(12, AgentState::kStriking),
                                     {12, AgentState::kRecovering},
                                     {30, AgentState::kSurrounding},
                                     {1, AgentState::kStriking}}) {
    for (int i = 0; i < ticks; ++i) {
      s.run_ticks(1);
      ASSERT_EQ(s.body().state, state) << "tick " << s.world().tick();
    }
  }
  EXPECT_THAT(s.take_events(),
              ElementsAre("1 strike_started 1 p", "13 strike_landed 1 p", "55 strike_started 1 p"));
}

TEST(Strike, WhateverInterruptsAWindupCancelsIt) {
  for (const auto& [command, json] : std::vector<std::pair<const char*, const char*>>{
           {"set_obstacle", R"({"id": "door", "wall": {"points": [[0.6, -9], [0.6, 9]]}})"},
           {"set_target", R"({"id": "p", "position": [-9, 0]})"},
           {"set_target", R"({"id": "p", "active": false})"},
           {"remove_target", R"({"id": "p"})"},
           {"update_agents", R"({"agents": {"ids": [1]}, "stun_seconds": 1})"},
           {"impulse", R"({"agents": {"ids": [1]}, "velocity": [30, 0]})"},
           {"set_profile", R"({"name": "default", "clear": ["strike"]})"},
           {"despawn", R"({"agents": {"ids": [1]}})"}}) {
    Scenario s = duel();
    s.run_ticks(5);
    s.call(command, json);
    s.run_ticks(10);
    EXPECT_THAT(s.take_events(),
                testing::AllOf(Contains(HasSubstr("strike_cancelled 1 p")).Times(1),
                               Contains(HasSubstr("landed")).Times(0)))
        << json;
  }
}

TEST(Strike, NobodyStrikesThroughAWallButWalksRoundIt) {
  Scenario s(profile("strike.enabled = true") + wall_from({0.6, -4}, {0.6, 4}) + target_at({}) +
             agent_at({1.1, 0}));
  s.run_until(10, [&] { return s.body().state == AgentState::kStriking; });
  EXPECT_LT(s.body().position.x, 0.6);
  EXPECT_LT(s.seconds(), 6);
}

TEST(Strike, ATargetWithItsBackOnAWallIsStruck) {
  Scenario s = duel(box_at({-1.5, 0}, {2, 20}));
  s.run(1);
  EXPECT_THAT(s.take_events(), Contains("13 strike_landed 1 p"));
}

TEST(Strike, AttackersAreLimitedForEachProfileAndTakeTurnsFairly) {
  Scenario s(profile("strike = {enabled = true, max_attackers = 2, reach = 4, cooldown = 0}") +
             profile("strike = {enabled = true, max_attackers = 1, reach = 4}", "other") +
             target_at({}) + horde_in(12, {}, 3) + horde_in(4, {}, 3, "profile = 'other'"));
  for (s.run_ticks(1); s.seconds() < 30; s.run_ticks(1)) {
    for (const auto& [name, most] : {std::pair<std::string, int>("default", 2), {"other", 1}}) {
      ASSERT_EQ(count(s.bodies(),
                      [&](const Body& b) {
                        return b.profile == name && (b.state == AgentState::kStriking ||
                                                     b.state == AgentState::kRecovering);
                      }),
                most);
    }
  }
  const std::vector<std::string> events = s.take_events();
  for (int id = 1; id <= 12; ++id) {
    EXPECT_THAT(events,
                Contains(HasSubstr(fmt::format("landed {} p", id))).Times(testing::AnyOf(6, 7)));
  }
}

TEST(Strike, EachStartHasExactlyOneEndWhateverTheBackendDoes) {
  const std::vector<std::pair<const char*, const char*>> meddling{
      {"despawn", R"({"agents": {"states": ["striking"], "profiles": ["runner"]}})"},
      {"spawn", R"({"profile": "runner", "count": 3, "area": {"circle": {"radius": 3}}})"},
      {"update_agents",
       R"({"agents": {"area": {"circle": {"center": [1, 0], "radius": 0.5}}}, "stun_seconds": 0.3})"},
      {"update_agents",
       R"({"agents": {"states": ["striking"], "profiles": ["guard"]}, "profile": "runner"})"},
      {"update_agents",
       R"({"agents": {"states": ["recovering"]}, "profile": "guard", "target": "q"})"},
      {"remove_target", R"({"id": "q"})"},
      {"set_target", R"({"id": "q", "position": [2, 2], "active": true})"},
      {"set_target", R"({"id": "q", "active": false})"},
      {"impulse", R"({"agents": {"all": true}, "origin": [0, 0], "strength": 5})"}};
  Scenario s("profiles_from = 'profiles.toml'" + target_at({}) +
             horde_in(40, {}, 6, "profile = 'guard'"));
  std::mt19937 random(1);
  for (int round = 0; round < 600; ++round, s.run_ticks(random() % 12)) {
    const auto& [command, json] = meddling[random() % meddling.size()];
    s.attempt(command, json);
  }
  s.call("despawn", R"({"agents": {"all": true}})");
  std::map<uint32_t, std::string> open;
  size_t starts = 0;
  for (const v1::Event& event : s.simulation().take_changes().events) {
    if (event.has_strike_started()) {
      ASSERT_TRUE(
          open.emplace(event.strike_started().agent(), event.strike_started().target()).second);
      ++starts;
    } else if (event.has_strike_landed() || event.has_strike_cancelled()) {
      const v1::AgentEvent& end =
          event.has_strike_landed() ? event.strike_landed() : event.strike_cancelled();
      ASSERT_EQ(open[end.agent()], end.target());
      open.erase(end.agent());
    }
  }
  EXPECT_GT(starts, 200);
  EXPECT_EQ(open.size(), 0);
}

TEST(UpdateAgents, AStunStopsAnAgentForItsTimeAndASpeedScaleUntilItIsUndone) {
  Scenario s(target_at({900, 0}) + agent_at({}));
  const auto after = [&](std::string_view fields, double seconds) {
    s.call("update_agents", fmt::format(R"({{"agents": {{"ids": [1]}}, {}}})", fields));
    s.run(seconds);
    return s.body();
  };
  EXPECT_NEAR(length(after(R"("speed_scale": 0.5)", 1).velocity), 2, 0.01);
  const Body stunned = after(R"("stun_seconds": 3, "facing_deg": 90)", 2.9);
  EXPECT_EQ(stunned.state, AgentState::kStunned);
  EXPECT_EQ(stunned.velocity, Vec2());
  EXPECT_EQ(stunned.facing_deg, 90);
  EXPECT_NEAR(length(after(R"("speed_scale": 2)", 0.6).velocity), 8, 0.01);
  after(R"("stun_seconds": 60)", 1);
  EXPECT_NEAR(length(after(R"("stun_seconds": 0, "speed_scale": 1)", 0.5).velocity), 4, 0.01);
}

TEST(UpdateAgents, EachAgentCanHaveItsOwnChange) {
  Scenario s(profile("", "imp") + box_at({50, 0}, {2, 9}) + target_at({9, 0}) +
             target_at({-90, 0}, "far") + horde_in(3, {}, 3, "target = 'far'"));
  s.call("update_agents", R"({"each": [{"id": 3, "target": ""}, {"id": 99, "user_data": 1},
      {"id": 1, "profile": "imp", "user_data": 7}, {"id": 2, "position": [50.5, 0]}]})");
  EXPECT_NEAR(s.body(2).position.x, 51.4, 0.01);
  s.run_ticks(1);
  const v1::ListAgentsResult list = s.call("list_agents").list_agents();
  EXPECT_EQ(list.agents(0).profile(), "imp");
  EXPECT_EQ(list.agents(0).user_data(), 7);
  EXPECT_EQ(list.agents(1).target(), "far");
  EXPECT_EQ(list.agents(2).target(), "p");
  EXPECT_EQ(s.attempt("update_agents",
                      R"({"each": [{"id": 1, "user_data": 9}, {"id": 2, "profile": "x"}]})")
                .error()
                .field(),
            "commands[0].update_agents.each[1].profile");
  EXPECT_EQ(s.attempt("update_agents", R"({"each": [{"id": 1}], "user_data": 9})").error().field(),
            "commands[0].update_agents.user_data");
  EXPECT_EQ(s.call("list_agents").list_agents().agents(0).user_data(), 7);
}

}  // namespace
}  // namespace hordewire
