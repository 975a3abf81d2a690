#include "server/room/room.h"

#include <gtest/gtest.h>

#include "proto/schema/call.h"
#include "server/room/inbox.h"
#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;

class RoomAt20Hz : public testing::Test {
 protected:
  /// Plays the room's thread, with each tick taking `work`.
  void run_for(Duration span, Duration work = 20ms) {
    for (const Instant end = now_ + span; std::max(now_, room_.deadline()) <= end; now_ += work) {
      now_ = std::max(now_, room_.deadline());
      room_.advance(now_);
    }
  }
  /// Empty until the room answers.
  std::shared_ptr<std::optional<v1::Reply>> send(std::string_view command,
                                                 std::string_view json = "") {
    auto reply = std::make_shared<std::optional<v1::Reply>>();
    room_.serve({*parse_call(command, json)},
                [reply](v1::Reply answer) { *reply = std::move(answer); });
    return reply;
  }
  v1::Reply call(std::string_view command, std::string_view json = "") {
    return send(command, json)->value_or(v1::Reply());
  }
  v1::StatusResult status() { return call("status").results(0).status(); }

  const std::string scene_ = "tick_hz = 20" + siege(30);
  Instant now_ = Instant() + 30 * 24h;
  std::vector<std::pair<uint64_t, uint64_t>> snapshots_;
  Room room_{
      {std::make_unique<RoomState>(RoomInfo{"r", 1, 20, 2}, Scenario(scene_).release(), false)},
      now_,
      {[](const SceneNews&) {},
       [this](Snapshot& s) { snapshots_.emplace_back(s.sequence, s.tick); }, [](const auto&) {}}};
};

TEST_F(RoomAt20Hz, WorkInEachTickDoesNotSlowTheClock) {
  run_for(60s);
  EXPECT_NEAR(status().tick(), 1200, 2);
  EXPECT_EQ(status().dropped_ticks(), 0);
}

TEST_F(RoomAt20Hz, AfterAStallItCatchesUpByFiveTicksOfTheSameStepAndDropsTheRest) {
  run_for(10s, 0ms);
  now_ += 5s;
  run_for(0s, 0ms);
  EXPECT_EQ(status().tick(), 205);
  EXPECT_EQ(status().dropped_ticks(), 95);
  run_for(60s);
  EXPECT_NEAR(status().tick(), 205 + 1200, 2);
  Scenario control(scene_);
  control.run_ticks(status().tick());
  EXPECT_EQ(status().state_hash(), control.hash());
}

TEST(Inbox, ATargetsMovesMergeButNeverAcrossAnotherRequestOrSubject) {
  Inbox inbox;
  const auto move = [&](const char* target, int x, const char* more = "",
                        const char* subject = "") {
    inbox.add({*parse_call("move_target", fmt::format(R"({{"id": "{}", "position": [{}, 0]{}}})",
                                                      target, x, more)),
               subject},
              [](const v1::Reply&) {});
  };
  move("a", 1, R"(, "facing_deg": 90)");
  move("b", 2);
  move("a", 3);
  inbox.add({*parse_call("set_obstacle", R"({"id": "door"})")}, [](const v1::Reply&) {});
  move("a", 4);
  move("a", 5, "", "other");
  move("a", 6);
  move("a", 7);
  std::vector<std::tuple<double, double, size_t>> served;
  for (const Inbox::Item& item : inbox.take()) {
    const auto& [submission, handlers] = std::get<Inbox::Request>(item);
    const v1::MoveTarget& left = submission.request.commands(0).move_target();
    served.emplace_back(left.position().x(), left.facing_deg(), handlers.size());
  }
  EXPECT_EQ(served,
            (decltype(served){{3, 90, 2}, {2, 0, 1}, {0, 0, 1}, {4, 0, 1}, {5, 0, 1}, {7, 0, 2}}));
  EXPECT_TRUE(inbox.empty());
}

TEST(TickSchedule, ARateThatDoesNotDivideASecondNeverDrifts) {
  TickSchedule schedule({}, 30);
  for (int tick = 1; tick < 30 * 3600; ++tick) ASSERT_TRUE(schedule.take(schedule.deadline()));
  EXPECT_EQ(schedule.deadline(), Instant() + 1h);
  EXPECT_EQ(schedule.dropped(), 0);
}

TEST_F(RoomAt20Hz, APausedRoomAppliesCommandsAndGoesOnPublishing) {
  room_.note_client("viewer", true, true);
  run_for(1s, 0ms);
  call("pause");
  call("spawn", R"({"positions": [[50, 0]]})");
  run_for(1s, 0ms);
  EXPECT_TRUE(status().paused());
  EXPECT_EQ(status().agents(), 31);
  EXPECT_EQ(snapshots_.back(), std::pair(20UL, 20UL));
  call("resume");
  run_for(1s, 0ms);
  EXPECT_EQ(snapshots_.back(), std::pair(30UL, 40UL));
}

TEST_F(RoomAt20Hz, AStepNeedsAPauseServesOthersMeanwhileAndRepliesWhenDone) {
  EXPECT_EQ(call("step").error().code(), v1::ERROR_CODE_CONFLICT);
  call("pause");
  const auto reply = send("step", R"({"ticks": 100})");
  run_for(9ms, 1ms);
  EXPECT_EQ(status().tick(), 10);
  EXPECT_FALSE(reply->has_value());
  run_for(5s, 1ms);
  EXPECT_EQ(reply->value_or(v1::Reply()).tick(), 100);
  EXPECT_EQ(status().tick(), 100);
}

TEST_F(RoomAt20Hz, APauseCutsAStepShort) {
  call("pause");
  const auto reply = send("step", R"({"ticks": 100000})");
  run_for(9ms, 1ms);
  call("pause");
  run_for(1s, 1ms);
  EXPECT_EQ(reply->value_or(v1::Reply()).tick(), 10);
  EXPECT_EQ(status().tick(), 10);
}

}  // namespace
}  // namespace hordewire
