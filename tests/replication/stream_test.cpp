#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "proto/schema/call.h"
#include "tests/support/fake_network.h"
#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Link = FakeNetwork::Link;

constexpr Weather kStorm{.loss = 0.25, .duplication = 0.1, .delay = 40ms, .jitter = 150ms};

size_t agents_of(const Link& link) { return link.peer->replica.entities(Layer::kAgents).size(); }
v1::Transport transport_of(const Link& link) { return link.peer->stats().transport; }

class Stream : public testing::TestWithParam<v1::Encoding> {};
INSTANTIATE_TEST_SUITE_P(Encoding, Stream,
                         testing::Values(v1::ENCODING_COMPACT, v1::ENCODING_PLAIN),
                         [](const auto& item) { return v1::Encoding_Name(item.param); });

TEST_P(Stream, FiveThousandAgentsAtFivePercentLossComeInDatagramsThatDecodeInAnyOrder) {
  FakeNetwork net(siege(5000));
  const Link& link = net.join(v1::TRANSPORT_UDP, GetParam(), {.loss = 0.05});
  net.run(5);
  EXPECT_EQ(agents_of(link), 5000);
  EXPECT_GT(link.peer->stats().frames_lost, 5);

  // A snapshot's datagrams are given to a replica from the last to the first.
  const v1::Welcome welcome = link.peer->welcome().value_or(v1::Welcome());
  Seal seal(welcome.connection_id(), welcome.client_key(), welcome.server_key());
  std::map<uint64_t, std::deque<v1::Frame>> snapshots;
  for (const auto& [address, bytes] : link.sent_down) {
    v1::ServerDatagram datagram;
    Seal::Buffer buffer;
    ASSERT_TRUE(parse_message(seal.open(bytes, buffer).value_or(Seal::Opened()).payload, datagram));
    if (datagram.has_frame()) snapshots[datagram.frame().sequence()].push_front(datagram.frame());
  }
  Replica replica;
  replica.start({static_cast<int32_t>(welcome.error_bound())}, false);
  for (const auto& [sequence, frames] : snapshots) {
    for (const v1::Frame& frame : frames) ASSERT_TRUE(replica.apply(frame));
  }
  EXPECT_GT(snapshots.rbegin()->second.size(), 1);
  EXPECT_EQ(replica.entities(Layer::kAgents).size(), 5000);
  for (const Replica::Entity& entity : replica.entities(Layer::kAgents))
    ASSERT_EQ(entity.sequence, snapshots.rbegin()->first);
}

TEST_P(Stream, WhenTheLastMoveIsLostTheClientIsExactWithinASecondAndHoldsStill) {
  FakeNetwork net(agent_at({}) + horde_in(100, {60, 0}, 20));
  Link& link = net.join(v1::TRANSPORT_UDP, GetParam());
  net.run(1);
  net.call("impulse", R"({"agents": {"ids": [1]}, "velocity": [20, 0]})");
  net.run(0.5);
  link.down.loss = 1;
  net.run(0.8);
  ASSERT_FALSE(net.is_exact(link));
  link.down.loss = 0;
  EXPECT_LT(net.run_until(2, [&] { return net.is_exact(link); }), 1);
  EXPECT_GE(net.run_until(5, [&] { return !net.is_exact(link); }), 5);
}

TEST_P(Stream, ChurnInAStormLeavesNoGhostsAndEveryDeathHasItsReason) {
  for (uint32_t seed = 1; seed <= 4; ++seed) {
    FakeNetwork net(
        target_at({}, "p", "path = {points = [[70, 40], [-70, 0]], speed = 9, loop = true}") +
            profile("movement.max_speed = 8") + horde_in(400, {}, 50),
        seed);
    const std::array links{&net.join(v1::TRANSPORT_AUTO, GetParam(), kStorm),
                           &net.join(v1::TRANSPORT_TCP, GetParam())};
    net.run(2);
    for (uint32_t id = 1; id <= 200; ++id) {
      net.call("batch",
               fmt::format(
                   R"({{"commands": [{{"despawn": {{"agents": {{"ids": [{0}]}}, "reason": {1}}}}},
          {{"spawn": {{"positions": [[{1}, 5]], "user_data": {0}}}}}]}})",
                   id, id % 7));
      net.run(0.04);
    }
    net.call("pause");
    net.run(3);
    for (const Link* link : links) {
      EXPECT_TRUE(net.is_exact(*link)) << "seed " << seed;
      ASSERT_EQ(link->deaths.size(), 200) << "seed " << seed;
      for (const auto& [id, reason] : link->deaths) EXPECT_EQ(reason, id % 7) << "seed " << seed;
    }
  }
}

TEST_P(Stream, ChunksOfTheLargestValuesStillFitADatagram) {
  std::string scene = profile("body.solid = false");
  for (int i = 0; i < 300; ++i) {
    scene +=
        agent_at({-16380 + 20 * noise(1, i, 0), 16380 - 20 * noise(1, i, 1)},
                 fmt::format("user_data = {}\nfacing_deg = {}", scramble(i) >> 32, i * 37 % 360));
  }
  FakeNetwork net(scene);
  const Link& link = net.join(v1::TRANSPORT_UDP, GetParam());
  net.run(1);
  EXPECT_TRUE(net.is_exact(link));
}

TEST_P(Stream, ARoomTooLargeForOneSnapshotArrivesAndDiesOverSeveral) {
  FakeNetwork net(horde_in(70'000, {}, 300));
  net.call("pause");
  const Link& link = net.join(v1::TRANSPORT_UDP, GetParam());
  net.run(0.2);
  EXPECT_LT(link.peer->stats().bytes_received, 80'000) << "a join is paced";
  net.run(1.3);
  EXPECT_TRUE(net.is_exact(link));
  net.call("despawn", R"({"agents": {"all": true}, "reason": 3})");
  net.run(0.8);
  EXPECT_EQ(agents_of(link), 0);
  EXPECT_EQ(std::ranges::count(link.deaths, 3, &std::pair<const uint32_t, int>::second), 70'000);
}

TEST_P(Stream, AStillCrowdCostsNextToNothing) {
  FakeNetwork net(horde_in(3000, {}, 60));
  const std::array links{&net.join(v1::TRANSPORT_UDP, GetParam()),
                         &net.join(v1::TRANSPORT_TCP, GetParam())};
  net.run(2);
  for (const Link* link : links) {
    const uint64_t before = link->peer->stats().bytes_received;
    net.run(1);
    EXPECT_LT(link->peer->stats().bytes_received - before, 15 * 64);
    EXPECT_TRUE(net.is_exact(*link));
  }
}

TEST_P(Stream, AClientLearnsWhenAStunBegan) {
  FakeNetwork net(agent_at({}));
  const Link& link = net.join(v1::TRANSPORT_UDP, GetParam());
  net.run(1.05);
  const uint64_t tick =
      net.call("update_agents", R"({"agents": {"all": true}, "stun_seconds": 2})").tick();
  net.run(1);
  const Record& record = link.peer->replica.entities(Layer::kAgents)[0].record;
  EXPECT_EQ(record.values[Record::kState], v1::AGENT_STATE_STUNNED);
  EXPECT_EQ(record.values[Record::kActionTick], tick);
}

TEST(Transport, FramesMoveToTcpWithinTwoSecondsOfAnOutageEitherWayAndComeBack) {
  for (Weather Link::* way : {&Link::up, &Link::down}) {
    FakeNetwork net(example_scene("yard.toml"));
    Link& link = net.join(v1::TRANSPORT_AUTO);
    for (const double loss : {1, 0, 1, 0}) {
      (link.*way).loss = loss;
      const v1::Transport expected = loss > 0 ? v1::TRANSPORT_TCP : v1::TRANSPORT_UDP;
      EXPECT_LT(net.run_until(5, [&] { return transport_of(link) == expected; }), 2);
      net.run(1);
      EXPECT_LT(net.run_until(1, [&] { return net.is_current(link); }), 0.1);
    }
  }
}

TEST(Transport, WhatIsStuckInTcpWhenUdpComesBackIsSaidAgain) {
  FakeNetwork net(target_at({}) + target_at({500, 0}, "gone"));
  Link& link = net.join(v1::TRANSPORT_AUTO, v1::ENCODING_COMPACT, {.loss = 1});
  net.run(1);
  link.reading = false;
  net.call("set_target", R"({"id": "p", "position": [-100, 0]})");
  net.call("remove_target", R"({"id": "gone"})");
  net.run(0.3);
  link.up.loss = link.down.loss = 0;
  net.run(3);
  EXPECT_EQ(transport_of(link), v1::TRANSPORT_UDP);
  EXPECT_TRUE(net.is_exact(link));
}

TEST(Transport, AnAddressGetsNoMoreThanItSentUntilItHasEchoed) {
  FakeNetwork net(siege(500));
  Link& link = net.join(v1::TRANSPORT_UDP);
  net.run(1);
  const v1::Welcome welcome = link.peer->welcome().value_or(v1::Welcome());
  Seal seal(welcome.connection_id(), welcome.client_key(), welcome.server_key());
  for (int i = 0; i < 500; ++i) seal.seal("ahead of the client's counter");
  size_t received = 0;
  for (const size_t padding : {1, 20, 600}) {
    v1::ClientDatagram probe;
    probe.mutable_probe()->resize(padding);
    probe.set_echo(12345);
    const std::string datagram = seal.seal(probe.SerializeAsString());
    received += datagram.size();
    link.session->handle_datagram("victim", datagram);
  }
  net.run(1);
  size_t sent = 0;
  for (const auto& [address, bytes] : link.sent_down)
    sent += address == "victim" ? bytes.size() : 0;
  EXPECT_GT(sent, 0);
  EXPECT_LE(sent, received);
}

TEST(Transport, TheStreamFollowsAClientToANewAddress) {
  FakeNetwork net(example_scene("yard.toml"));
  Link& link = net.join(v1::TRANSPORT_UDP);
  net.run(1);
  link.address = "rebound";
  net.run(1);
  EXPECT_LT(net.run_until(1, [&] { return net.is_current(link); }), 0.1);
}

TEST(Transport, AReaderThatStallsGetsFreshStateAndNoBacklog) {
  FakeNetwork net(example_scene("yard.toml"));
  Link& slow = net.join(v1::TRANSPORT_TCP);
  const Link& other = net.join(v1::TRANSPORT_TCP);
  net.run(1);
  slow.reading = false;
  const size_t before = slow.snapshots_complete;
  net.run(20);
  slow.reading = true;
  EXPECT_LT(net.run_until(1, [&] { return net.is_current(slow); }), 0.2);
  EXPECT_LE(slow.snapshots_complete - before, 12);
  EXPECT_GE(other.snapshots_complete, 21 * 15 - 2);
}

TEST(Session, TheSceneArrivesWholeInSmallMessagesAndThenItsChanges) {
  std::string scene = target_at({}) + profile("body.radius = 1", "ogre");
  for (int i = 0; i < 3000; ++i)
    scene += box_at({3.0 * i, 9}, {1, 1}, fmt::format("id = 'b{}'", i));
  FakeNetwork net(scene);
  const SceneMirror& seen = net.join(v1::TRANSPORT_AUTO).peer->scene;
  net.run(0.2);
  EXPECT_EQ(seen.obstacles.size(), 3000);
  EXPECT_EQ(seen.profiles.at(1).profile().body().radius(), 1);
  net.call("batch",
           R"({"commands": [{"remove_obstacle": {"id": "b7"}}, {"remove_target": {"id": "p"}},
      {"set_obstacle": {"id": "b8", "tags": ["door"]}}, {"set_target": {"id": "p", "radius": 2}}]})");
  net.run(0.2);
  EXPECT_FALSE(seen.obstacles.contains("b7"));
  EXPECT_EQ(seen.obstacles.at("b8").tags(0), "door");
  ASSERT_EQ(seen.targets.size(), 1);
  EXPECT_EQ(seen.targets.at(2).radius(), 2);
}

TEST(Session, OnlyTheNewestMoveCountsAndNoneFromBeforeATeleport) {
  FakeNetwork net(target_at({}));
  Link& link = net.join(v1::TRANSPORT_UDP);
  net.run(1);
  link.up.jitter = 200ms;
  const auto move_to = [&](int x) {
    link.peer->report_move(
        parse_call("move_target", fmt::format(R"({{"id": "p", "position": [{}, 0]}})", x))
            ->commands(0)
            .move_target());
  };
  for (int x = 1; x <= 20; ++x) move_to(x);
  net.run(1);
  EXPECT_EQ(net.world().targets()[1].position.x, 20);
  for (int x = 21; x <= 40; ++x) move_to(x);
  link.peer->send(
      *parse_call("set_target", R"({"id": "p", "position": [-90, 0], "teleport": true})"), {});
  net.run(1);
  EXPECT_EQ(net.world().targets()[1].position.x, -90);
}

TEST(Session, BadRequestsAreAnsweredAndAFloodOfGoodOnesIsServedInOrder) {
  FakeNetwork net("");
  Link& link = net.join(v1::TRANSPORT_TCP);
  net.run(0.2);
  link.session->handle_bytes("\x03\xff\xff\xff");
  std::string refusal;
  link.peer->send({}, [&](const v1::Reply& reply) { refusal = to_fault(reply.error()).text(); });
  uint32_t last_id = 0;
  for (int i = 0; i < 500; ++i) {
    link.peer->send(
        *parse_call("spawn", R"({"positions": [[0, 0]]})"),
        [&](const v1::Reply& reply) { EXPECT_EQ(reply.results(0).spawn().ids(0), ++last_id); });
  }
  net.run(0.5);
  EXPECT_THAT(refusal, HasSubstr("commands: needs at least 1"));
  EXPECT_EQ(last_id, 500);
}

TEST(Session, AMessageOverTheLimitAndASilentStartGetAReason) {
  FakeNetwork net("");
  Link& large = net.join(v1::TRANSPORT_TCP);
  net.run(0.2);
  large.session->handle_bytes("\x81\x80\x80\x08");  // 16 MiB and one byte.
  Link& silent = net.join({.connect_timeout = 60s});
  silent.peer->take_bytes();
  net.run(9.9);
  EXPECT_FALSE(silent.peer->error());
  net.run(0.2);
  EXPECT_THAT(large.peer->error().value_or(v1::Error()).message(), HasSubstr("16777216"));
  EXPECT_THAT(silent.peer->error().value_or(v1::Error()).message(), HasSubstr("no hello"));
}

TEST(Session, AWatcherBearsSilenceForFourSnapshotsWithinWhatTheWelcomeStates) {
  struct Case {
    uint32_t tick_hz;
    uint32_t snapshot_every;
    Duration borne;
  };
  for (const auto& [tick_hz, snapshot_every, borne] :
       {Case{30, 2, 5s}, {1, 2, 8s}, {1, 9, 30s}, {0, 0, 5s}, {0, 2, 8s}, {1, UINT32_MAX, 30s}}) {
    v1::ServerMessage message;
    v1::Welcome& welcome = *message.mutable_welcome();
    welcome.set_tick_hz(tick_hz);
    welcome.set_snapshot_every(snapshot_every);
    welcome.set_compact_version(kCompactVersion);
    welcome.set_timeout_ms(30'000);
    welcome.set_client_key(std::string(kKeyBytes, 'c'));
    welcome.set_server_key(std::string(kKeyBytes, 's'));
    std::string bytes;
    append_message(bytes, message.SerializeAsString());
    const Instant start;
    Peer peer({}, start);
    peer.handle_bytes(start, bytes);
    peer.handle_time(start + borne);
    EXPECT_TRUE(peer.connected()) << tick_hz << " " << snapshot_every;
    peer.handle_time(start + borne + 1ms);
    EXPECT_FALSE(peer.connected()) << tick_hz << " " << snapshot_every;
  }
}

}  // namespace
}  // namespace hordewire
