// A server with a state directory, on a fake disk in virtual time.

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "proto/schema/call.h"
#include "tests/store/stored_network.h"
#include "tests/support/random_commands.h"
#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Stop = FakeNetwork::Stop;

constexpr const char* kSpawnRoute = "POST /v1/rooms/test/spawn";
constexpr const char* kOneAgent = R"({"positions": [[1, 1]]})";

std::map<std::string, std::string> with_id(const std::string& id) {
  return {{"idempotency-key", id}};
}
void add_unknown_field(v1::Command& command) {
  v1::Command::GetReflection()->MutableUnknownFields(&command)->AddLengthDelimited(999);
}
Json status_of(FakeNetwork& net) { return net.ok("POST /v1/rooms/test/status"); }

TEST(Recovery, AKilledRoomIsBackWithItsEditsAnswersAndEventNumbersInANewEpoch) {
  for (const double checkpoint_seconds : {0.3, 100.0}) {
    FakeNetwork net(playground(50), 1, storing(checkpoint_seconds));
    const FakeNetwork::Link& link = net.join({.events = v1::EventFilter()});
    net.run(1);
    const Json spawned = net.ok(kSpawnRoute, kOneAgent, with_id("a"));
    const HttpResponse refused =
        net.http("POST /v1/rooms/test/remove_target", R"({"id": "late"})", with_id("b"));
    net.ok("POST /v1/rooms/test/set_target", R"({"id": "late", "position": [3, 3]})");
    net.run(1);
    net.ok("POST /v1/rooms/test/pause");
    const Json before = status_of(net);
    ASSERT_FALSE(net.restart(Stop::kKill));
    const Json after = status_of(net);
    for (const char* same : {"tick", "state_hash", "event_seq", "paused"})
      EXPECT_EQ(after[same], before[same]) << same;
    EXPECT_NE(after["epoch"], before["epoch"]);
    EXPECT_EQ(net.ok(kSpawnRoute, kOneAgent, with_id("a")), spawned);
    EXPECT_EQ(net.http("POST /v1/rooms/test/remove_target", R"({"id": "late"})", with_id("b")).body,
              refused.body);
    EXPECT_EQ(net.http(kSpawnRoute, R"({"positions": [[2, 2]]})", with_id("a")).status, 409);
    EXPECT_EQ(status_of(net)["state_hash"], before["state_hash"]);
    net.run(3);
    EXPECT_TRUE(net.is_exact(link));
    EXPECT_EQ(link.peer->scene.obstacles.size(), 2);
    EXPECT_EQ(std::ranges::count_if(link.events, &v1::Events::gap), 1);
    EXPECT_EQ(link.events.back().next_after(), before["event_seq"].get<uint64_t>() + 1);
  }
}

TEST(Recovery, NeitherAReplyNorAnEventLeavesBeforeItsRecordIsWritten) {
  FakeNetwork net("", 1, storing(100));
  FakeNetwork::Link& link = net.join({.events = v1::EventFilter{}});
  net.run(1);
  link.events.clear();
  net.host.disk_delay = [] { return 1s; };
  bool answered = false;
  link.peer->send(*parse_call("spawn", kOneAgent), [&](const v1::Reply&) { answered = true; });
  net.run(0.9);
  EXPECT_EQ(net.world().crowd().size(), 1);
  EXPECT_FALSE(answered);
  EXPECT_TRUE(link.events.empty());
  ASSERT_FALSE(net.restart(Stop::kKill));
  EXPECT_EQ(net.world().crowd().size(), 0);
  net.run(5);
  EXPECT_TRUE(answered);
  EXPECT_EQ(net.world().crowd().size(), 1);
}

TEST(Recovery, APowerCutLosesAtMostTheLastSecond) {
  for (uint32_t seed = 1; seed <= 12; ++seed) {
    FakeNetwork net("", seed, storing(0.9));
    const uint32_t spawns = 30 + seed;
    for (uint32_t i = 0; i < spawns; ++i, net.run(0.1)) net.ok(kSpawnRoute, kOneAgent);
    ASSERT_FALSE(net.restart(Stop::kPowerCut)) << seed;
    EXPECT_GE(net.world().crowd().size(), spawns - 9);
  }
}

TEST(Recovery, AStepThatACrashInterruptsRunsItsTicksOnceAndOneThatADrainCutsStaysCut) {
  for (const Stop how : {Stop::kKill, Stop::kDrain}) {
    FakeNetwork net(siege(10), 1, storing(0.2));
    FakeNetwork::Link& link = net.join({.watch = false});
    const uint64_t start = net.call(link, "pause").tick();
    std::optional<v1::Reply> reply;
    link.peer->send(*parse_call("step", R"({"ticks": 300})"),
                    [&](const v1::Reply& answer) { reply = answer; });
    net.run(0.7);
    ASSERT_FALSE(net.restart(how));
    net.run(5);
    EXPECT_EQ(reply.value().tick(), net.world().tick());
    EXPECT_EQ(net.world().tick() == start + 300, how == Stop::kKill);
  }
}

TEST(Recovery, RoomsOfAnyNameComeBackAndClosedOnesDoNotWhateverIsRetried) {
  FakeNetwork net("", 1, storing(100));
  std::string slashes;
  for (int i = 0; i < 128; ++i) slashes += "%2F";
  const std::vector<std::string> names{".closed",      "..%2Fx", "a%252F", "a%2F",
                                       "lost%2Bfound", "%C3%BC", slashes};
  for (const std::string& name : names) net.ok("PUT /v1/rooms/" + name);
  const Json created = net.ok("PUT /v1/rooms/brief", "", with_id("make"));
  ASSERT_FALSE(net.restart(Stop::kKill));
  EXPECT_EQ(net.ok("PUT /v1/rooms/brief", "", with_id("make")), created);
  net.ok("DELETE /v1/rooms/brief", "", with_id("end"));
  ASSERT_FALSE(net.restart(Stop::kPowerCut));
  EXPECT_EQ(net.ok("PUT /v1/rooms/brief", "", with_id("make")), created);
  net.ok("DELETE /v1/rooms/brief", "", with_id("end"));
  EXPECT_EQ(net.hub.rooms().all().size(), 1 + names.size());
  for (const std::string& name : names) net.ok("POST /v1/rooms/" + name + "/status");
}

TEST(Recovery, ACrashAtAnyPointOfCreatingOrClosingLeavesARoomWholeOrGone) {
  for (size_t operations = 0; operations < 50; ++operations) {
    FakeNetwork net("", 1, storing(100));
    net.host.files.operations_left = operations;
    const bool made =
        net.http("PUT /v1/rooms/new", R"({"spawns": [{"positions": [[1, 1]]}]})").status == 200;
    const bool closed = net.http("DELETE /v1/rooms/test").status == 200;
    ASSERT_FALSE(net.restart(Stop::kPowerCut)) << operations;
    EXPECT_EQ(net.hub.rooms().all().contains("test"), !closed) << operations;
    if (!made) net.http("PUT /v1/rooms/new", R"({"spawns": [{"positions": [[1, 1]]}]})");
    EXPECT_EQ(net.ok("POST /v1/rooms/new/status")["agents"], 1) << operations;
    EXPECT_TRUE(closed || operations < 49);
  }
}

TEST(Recovery, AClosingThatTheDiskRefusesCanBeRepeatedAndOneOnAFullDiskIsRemembered) {
  FakeNetwork net("", 1, storing(100));
  net.host.files.operations_left = 0;
  EXPECT_EQ(net.http("DELETE /v1/rooms/test", "", with_id("end")).status, 503);
  net.host.files.operations_left = SIZE_MAX;
  EXPECT_EQ(net.http("PUT /v1/rooms/test").status, 409);
  net.host.files.capacity_bytes = net.host.files.used_bytes();
  net.ok("DELETE /v1/rooms/test", "", with_id("end"));
  net.host.files.capacity_bytes = SIZE_MAX;
  ASSERT_FALSE(net.restart(Stop::kKill));
  net.ok("PUT /v1/rooms/test");
  net.ok("DELETE /v1/rooms/test", "", with_id("end"));
  EXPECT_EQ(net.hub.rooms().all().size(), 1);
}

TEST(Damage, ALostJournalStopsTheStartUntilTheLossIsAccepted) {
  for (const bool keep : {false, true}) {
    for (const bool emptied : {false, true}) {
      FakeNetwork net("", 1, storing(100, keep));
      net.ok(kSpawnRoute, kOneAgent);
      ASSERT_FALSE(net.restart(Stop::kKill));
      net.ok(kSpawnRoute, kOneAgent);
      FakeDisk& disk = net.host.files;
      std::map<std::string, std::string> before;
      const MaybeFault fault = net.restart(Stop::kKill, [&] {
        const RoomFolder folder(disk, "state/test");
        const FilePath last = folder.segment_path(folder.contents()->segments.back());
        emptied ? void(disk.create(last)) : void(disk.remove(last));
        before = disk.snapshot();
      });
      EXPECT_THAT(fault.value().text(), HasSubstr(".journal: is missing or empty"));
      EXPECT_TRUE(disk.snapshot() == before);
      ASSERT_FALSE(
          net.restart(Stop::kKill, [&] { EXPECT_TRUE(disk.create("state/test/accept-loss")); }));
      EXPECT_EQ(status_of(net)["agents"], 1);
      EXPECT_FALSE(disk.contents.contains("state/test/accept-loss"));
    }
  }
}

TEST(Damage, ATornTailIsKeptAside) {
  FakeNetwork net("", 1, storing(100));
  net.ok(kSpawnRoute, kOneAgent);
  ASSERT_FALSE(net.restart(Stop::kKill, [&] { net.host.files.newest(".journal") += "rubbish"; }));
  EXPECT_EQ(net.host.files.newest(".torn"), "rubbish");
}

TEST(Recovery, ACrashAtAnyPointOfAStartLosesNothingAndStopsNoLaterStart) {
  for (size_t operations = 0; operations < 30; ++operations) {
    FakeNetwork net("", 1, storing(100));
    net.ok(kSpawnRoute, kOneAgent);
    net.run(1);
    for (int crash = 0; crash < 2; ++crash)
      net.restart(Stop::kPowerCut, [&] { net.host.files.operations_left = operations; });
    ASSERT_FALSE(net.restart(Stop::kPowerCut)) << operations;
    EXPECT_EQ(status_of(net)["agents"], 1);
  }
}

TEST(DiskUse, AHistoryOutlivesAServerThatWasNotAskedToKeepIt) {
  FakeNetwork keeper(siege(5), 1, storing(1, true));
  keeper.run(3.5);
  FakeNetwork net("", 1, storing(1));
  ASSERT_FALSE(
      net.restart(Stop::kKill, [&] { net.host.files.contents = keeper.host.files.contents; }));
  net.run(3);
  net.call("pause");
  EXPECT_EQ(replayed_hash(net.host.files, true), status_of(net)["state_hash"].get<std::string>());
  net.ok("DELETE /v1/rooms/test");
  EXPECT_TRUE(
      net.host.files.contents.contains("state/.closed/000000000001-test/000000000000.checkpoint"));
}

TEST(BadDisk, CheckpointsThatFailShowInTheMetrics) {
  FakeNetwork net(siege(2000), 1, storing(1));
  const auto shows = [&](const char* value) {
    return net.http("GET /metrics")
               .body.find(std::string("hordewire_disk_failing{room=\"test\"} ") + value) !=
           std::string::npos;
  };
  net.host.files.capacity_bytes = net.host.files.used_bytes() + 1000;
  net.run(3);
  EXPECT_TRUE(shows("1"));
  net.ok(kSpawnRoute, kOneAgent);
  net.host.files.capacity_bytes = SIZE_MAX;
  net.run(3);
  EXPECT_TRUE(shows("0"));
}

TEST(Recovery, AFolderThatHoldsSomethingElseIsNeverTakenOrDeleted) {
  FakeNetwork net("", 1, storing(100));
  ASSERT_TRUE(net.host.files.create("state/notes/mine.txt"));
  EXPECT_EQ(net.http("PUT /v1/rooms/notes").status, 409);
  ASSERT_FALSE(net.restart(Stop::kDrain));
  EXPECT_TRUE(net.host.files.contents.contains("state/notes/mine.txt"));
}

TEST(DiskUse, ItIsBoundedUnlessHistoryIsKeptAndAPausedRoomWritesNothing) {
  for (const bool keep : {false, true}) {
    FakeNetwork net(playground(50), 1, storing(1, keep));
    RandomCommands commands(7);
    FakeNetwork::Link& link = net.join({.watch = false});
    for (int i = 0; i < 100; ++i, net.run(0.1)) link.peer->send(commands.next(), {});
    net.call("pause");
    const std::string hash = status_of(net)["state_hash"];
    net.run(2);
    const auto files = net.host.files.snapshot();
    const RoomFolder::Contents contents = *RoomFolder(net.host.files, "state/test").contents();
    EXPECT_EQ(contents.checkpoints.size(), contents.segments.size());
    EXPECT_NEAR(contents.segments.size(), keep ? 11 : 1, keep ? 2 : 0);
    EXPECT_EQ(replayed_hash(net.host.files, true), hash);
    net.run(5);
    EXPECT_TRUE(net.host.files.snapshot() == files);
  }
}

/// About 100 kB.
std::string bulky_edit(int count = 20'000) {
  return fmt::format(R"({{"agents": {{"ids": [{}]}}}})",
                     fmt::join(std::vector<uint32_t>(count, UINT32_MAX), ","));
}

TEST(BadDisk, WhenItIsFullEditsAreRefusedUnappliedAndTheRoomTicksOn) {
  FakeNetwork net(siege(5), 1, storing(2));
  net.ok("POST /v1/rooms/test/despawn", bulky_edit(500'000));  // More than is kept in reserve.
  net.host.files.capacity_bytes = 0;
  int accepted = 0;
  while (net.http("POST /v1/rooms/test/despawn", bulky_edit()).status == 200)
    ASSERT_LT(++accepted, 20);
  size_t agents = 5;
  while (net.http(kSpawnRoute, kOneAgent).status == 200) ASSERT_LT(++agents, 3000);
  const HttpResponse refused = net.http(kSpawnRoute, kOneAgent, with_id("again"));
  EXPECT_EQ(refused.status, 503);
  EXPECT_THAT(refused.body, testing::AllOf(HasSubstr("No space left"), Not(HasSubstr("state/"))));
  EXPECT_EQ(net.http("PUT /v1/rooms/another").status, 503);
  const uint64_t tick = net.world().tick();
  net.run(5);
  EXPECT_EQ(status_of(net)["agents"], agents);
  EXPECT_NEAR(net.world().tick(), tick + 150, 2);
  EXPECT_THAT(net.http("GET /metrics").body, HasSubstr("hordewire_disk_failing{room=\"test\"} 1"));

  ASSERT_FALSE(net.restart(Stop::kKill));
  EXPECT_EQ(status_of(net)["agents"], agents);
  EXPECT_EQ(net.http(kSpawnRoute, kOneAgent).status, 503);
  net.host.files.capacity_bytes = SIZE_MAX;
  net.run(3);
  net.ok(kSpawnRoute, kOneAgent, with_id("again"));
  ASSERT_FALSE(net.restart(Stop::kKill));
  EXPECT_EQ(status_of(net)["agents"], agents + 1);
}

TEST(BadDisk, WhenItIsBehindEditsAreRefusedAndQueriesAndEventsGoOn) {
  FakeNetwork net(profile("strike.enabled = true") + siege(5), 1, storing(100));
  const FakeNetwork::Link& link = net.join({.events = v1::EventFilter{}});
  net.host.disk_delay = [] { return 20s; };
  net.run(5);
  EXPECT_THAT(net.http(kSpawnRoute, kOneAgent).body, HasSubstr("fallen behind"));
  EXPECT_EQ(status_of(net)["agents"], 5);
  EXPECT_GT(link.events.size(), 3);
  net.host.disk_delay = [] { return 0s; };
  net.run(45);
  net.ok(kSpawnRoute, kOneAgent);
}

TEST(BadDisk, AnEditWhoseWriteFailedIsAcknowledgedOnlyOnceACheckpointHasIt) {
  FakeNetwork net("", 1, storing(100));
  FakeNetwork::Link& link = net.join({.watch = false});
  net.call(link, "pause");
  net.run(1);
  net.host.files.operations_left = 1;
  std::optional<v1::Reply> reply;
  link.peer->send(*parse_call("spawn", kOneAgent),
                  [&](const v1::Reply& answer) { reply = answer; });
  net.run(5);
  EXPECT_FALSE(reply);
  EXPECT_EQ(net.http(kSpawnRoute, kOneAgent).status, 503);
  net.host.files.operations_left = SIZE_MAX;
  net.run(3);
  EXPECT_FALSE(reply.value().has_error());
  ASSERT_FALSE(net.restart(Stop::kPowerCut));
  EXPECT_EQ(net.world().crowd().size(), 1);
}

TEST(Damage, AnyFileThatIsFlippedOrMissingStopsTheStartAndNothingIsTouched) {
  const std::vector<std::pair<const char*, std::function<void(FakeDisk&)>>> cases{
      {".checkpoint: is damaged at offset",
       [](FakeDisk& disk) { disk.newest(".checkpoint").back() ^= 1; }},
      {".checkpoint: is damaged at offset",
       [](FakeDisk& disk) { disk.newest(".checkpoint").resize(9); }},
      {".journal: is damaged at offset", [](FakeDisk& disk) { disk.newest(".journal")[50] ^= 1; }},
      {"answers: is damaged at offset", [](FakeDisk& disk) { disk.newest("answers")[9] ^= 1; }},
      {"its checkpoint is missing",
       [](FakeDisk& disk) { disk.remove("state/test/000000000000.checkpoint"); }},
      {"has lost its checkpoint and its journal",
       [](FakeDisk& disk) {
         disk.remove("state/test/000000000000.checkpoint");
         disk.remove("state/test/000000000000.journal");
       }},
      {"are missing",
       [](FakeDisk& disk) {
         (*disk.create("state/test/000000000099.journal"))->append(start_of_file(99));
       }},
      {"uses a feature of a newer release",
       [](FakeDisk& disk) {
         stored::Entry entry;
         entry.set_tick(1000);
         add_unknown_field(*entry.mutable_submission()->mutable_request()->add_commands());
         append_record(disk.newest(".journal"), entry);
       }},
      {".checkpoint: uses a feature of a newer release",
       [](FakeDisk& disk) {
         stored::Checkpoint checkpoint = *RoomFolder(disk, "state/test").read_checkpoint(0);
         add_unknown_field(*checkpoint.mutable_simulation()->add_script()->mutable_command());
         append_record(disk.newest(".checkpoint") = start_of_file(0), checkpoint);
       }},
      {"which belongs in state/test",
       [](FakeDisk& disk) { disk.rename("state/test", "state/test copy"); }}};
  for (const auto& [message, damage] : cases) {
    FakeNetwork net("", 1, storing(100));
    net.ok("PUT /v1/rooms/sound");
    for (int i = 0; i < 5; ++i, net.run(0.3)) net.ok(kSpawnRoute, kOneAgent);
    std::map<std::string, std::string> before;
    const MaybeFault fault = net.restart(Stop::kKill, [&, &harm = damage] {
      harm(net.host.files);
      before = net.host.files.snapshot();
    });
    EXPECT_THAT(fault.value().text(), HasSubstr(message));
    EXPECT_TRUE(net.host.files.snapshot() == before) << message;
  }
}

TEST(Damage, AHistoryReplaysAcrossTheTornTailOfAnEarlierCrash) {
  FakeNetwork net(siege(20), 1, storing(100, true));
  for (int crash = 0; crash < 3; ++crash) {
    net.run(0.5);
    for (int i = 0; i < 2; ++i) net.ok(kSpawnRoute, kOneAgent);
    ASSERT_FALSE(net.restart(Stop::kKill, [&] { net.host.files.newest(".journal").pop_back(); }));
    EXPECT_EQ(net.world().crowd().size(), 21 + crash);
  }
  net.call("pause");
  EXPECT_EQ(replayed_hash(net.host.files, true), status_of(net)["state_hash"].get<std::string>());
}

}  // namespace
}  // namespace hordewire
