// Chains of shared blocks, on bad links, over budget and between releases.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "proto/schema/reflect.h"
#include "tests/support/fake_network.h"
#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using Link = FakeNetwork::Link;

std::string milling(size_t agents, double radius) {
  return target_at({}, "p", "path = {points = [[60, 30], [-60, 0]], speed = 3.5, loop = true}") +
         horde_in(agents, {}, radius);
}

Client::Options round_the_middle(double radius, uint32_t max_kbps) {
  Client::Options options{.max_kbps = max_kbps};
  assign(*options.view.mutable_center(), Vec2());
  options.view.set_radius(radius);
  return options;
}

/// Gives a peer one message, as if the server had sent it.
void tell(Peer& peer, const v1::ServerMessage& message) {
  std::string bytes;
  append_message(bytes, message.SerializeAsString());
  peer.handle_bytes({}, bytes);
}

TEST(Chains, ThroughLossReorderingDuplicatesAndOutagesAClientEndsExactWithNoGhost) {
  for (uint32_t seed = 1; seed <= 8; ++seed) {
    FakeNetwork net(milling(500, 50), seed);
    const Weather storm{.loss = 0.25, .duplication = 0.1, .delay = 40ms, .jitter = 30ms * seed};
    const std::array links{&net.join({.transport = v1::TRANSPORT_UDP}, storm), &net.join({}, storm),
                           &net.join({.max_kbps = 32}, storm)};
    for (uint32_t round = 0; round < 5; ++round) {
      net.run(1);
      for (Link* link : links) ((round + seed) % 2 == 0 ? link->down : link->up).loss = 1;
      net.call("despawn", fmt::format(R"({{"agents": {{"ids": [{}]}}}})", 1 + round));
      net.call("spawn", R"({"count": 5, "area": {"circle": {"radius": 40}}})");
      net.run(0.1 + 0.35 * ((round * seed) % 8));
      for (Link* link : links) link->down.loss = link->up.loss = storm.loss;
    }
    net.call("pause");
    net.run(6);
    for (const Link* link : links) {
      EXPECT_TRUE(net.is_exact(*link)) << "seed " << seed;
      EXPECT_EQ(link->births.size(), link->deaths.size() + 520) << "seed " << seed;
      for (const auto& [id, reason] : link->deaths) EXPECT_EQ(reason, 0) << "seed " << seed;
    }
  }
}

TEST(Chains, AHundredClientsOnLossyLinksNeedFewMoreBlocksThanOne) {
  FakeNetwork net(milling(600, 40));
  const auto encoded_in_two_seconds = [&] {
    net.run(1);
    const Channel& room = *net.hub.rooms().all().at("test");
    const uint64_t before = room.blocks_encoded();
    net.run(2);
    return static_cast<double>(room.blocks_encoded() - before);
  };
  net.join({});
  const double for_one = encoded_in_two_seconds();
  for (int i = 0; i < 99; ++i) net.join({}, {.loss = 0.02, .delay = 1ms * i});
  EXPECT_LT(encoded_in_two_seconds(), 1.5 * for_one);
}

TEST(Chains, ALostStepIsMadeGoodWithoutAKey) {
  FakeNetwork net(milling(2000, 40));
  const Link& lossy = net.join({}, {.loss = 0.02, .delay = 50ms});
  const Link& clear = net.join({}, {.delay = 50ms});
  net.run(2);
  const auto bytes = [](const Link& link) {
    double sum = 0;
    for (const auto& [address, datagram] : link.sent_down)
      sum += static_cast<double>(datagram.size());
    return sum;
  };
  const std::pair before(bytes(lossy), bytes(clear));
  net.run(15);
  EXPECT_GT(lossy.peer->stats().frames_lost, 2);
  EXPECT_LT(bytes(lossy) - before.first, 1.08 * (bytes(clear) - before.second));
}

TEST(Chains, OverBudgetFarChunksAreCoarseBeforeAnyIsLate) {
  FakeNetwork net("stream_error = 0\n" + target_at({195, 0}) + horde_in(4000, {-30, 0}, 110));
  const Link& free = net.join(round_the_middle(200, 0));
  net.run(3);
  const uint64_t before = free.peer->stats().bytes_received;
  net.run(1);
  const double kbps = 8e-3 * static_cast<double>(free.peer->stats().bytes_received - before);
  const Link& held = net.join(round_the_middle(200.0, static_cast<uint32_t>(0.9 * kbps)));
  net.run(9);
  const size_t complete_before = held.snapshots_complete;
  net.run(2);
  EXPECT_GE(held.snapshots_complete - complete_before, 20);
  size_t coarse = 0;
  for (const Replica::Entity& entity : held.peer->replica.entities(Layer::kAgents)) {
    const auto& values = entity.record.values;
    const double range = std::hypot(values[Record::kX], values[Record::kY]) / kWireUnitsPerMeter;
    ASSERT_THAT(entity.trail.bound(), testing::AnyOf(0, range < 12 ? 0 : 16));
    coarse += entity.trail.bound() == 16 ? 1 : 0;
  }
  EXPECT_GT(coarse, 200);
  net.call("pause");
  EXPECT_LT(net.run_until(3, [&] { return net.is_exact(held); }), 3);
}

TEST(Joining, AClientCanTellWhenItHasTheWholeOfAViewThatIsNeverComplete) {
  for (const v1::Transport transport : {v1::TRANSPORT_UDP, v1::TRANSPORT_TCP}) {
    FakeNetwork net(milling(3000, 60));
    net.run(1);
    const Link& link = net.join({.transport = transport, .max_kbps = 48}, {.loss = 0.05});
    const Replica& replica = link.peer->replica;
    net.run(1);
    EXPECT_FALSE(replica.newest().whole);
    EXPECT_LT(net.run_until(40, [&] { return replica.newest().whole; }), 40);
    // The rest have crossed from a chunk that came late into one that came early.
    EXPECT_GT(replica.entities(Layer::kAgents).size(), 2000);
    EXPECT_EQ(link.snapshots_complete, 0);
    EXPECT_GE(net.run_until(2, [&] { return !replica.newest().whole; }), 2);
  }
}

TEST(Releases, AClientThatNamesAnotherCompactLayoutIsSentPlainBlocks) {
  for (const uint32_t version : {0U, kCompactVersion + 1}) {
    FakeNetwork net(milling(50, 9));
    Link& link = net.join(v1::TRANSPORT_TCP);
    v1::ClientMessage message;
    message.mutable_hello()->set_protocol_version(kProtocolVersion);
    message.mutable_hello()->mutable_watch()->set_transport(v1::TRANSPORT_TCP);
    message.mutable_hello()->mutable_watch()->set_compact_version(version);
    std::string hello(kPreamble);
    append_message(hello, message.SerializeAsString());
    link.peer->take_bytes();
    link.session->handle_bytes(hello);
    net.run(2);
    EXPECT_LT(net.run_until(1, [&] { return net.is_exact(link); }), 0.1);
  }
}

TEST(Releases, AServerThatNamesNoCompactLayoutIsRefusedUnlessPlainIsAskedFor) {
  v1::ServerMessage message;
  message.mutable_welcome()->set_client_key(std::string(kKeyBytes, 'c'));
  message.mutable_welcome()->set_server_key(std::string(kKeyBytes, 's'));
  Peer compact({}, {});
  Peer plain({.encoding = v1::ENCODING_PLAIN}, {});
  for (Peer* peer : {&compact, &plain}) tell(*peer, message);
  EXPECT_THAT(compact.error().value().message(), testing::HasSubstr("older than this client"));
  EXPECT_TRUE(plain.connected());
}

TEST(Chains, ADamagedBlockIsAnErrorAndTheClientStartsAfresh) {
  FakeNetwork net(milling(50, 9));
  Link& link = net.join({});
  net.run(1);
  v1::ServerMessage message;
  message.mutable_frame()->set_sequence(link.peer->replica.newest().sequence);
  message.mutable_frame()->add_compact_blocks(std::string(9, 0));
  tell(*link.peer, message);
  EXPECT_THAT(link.peer->interruption().value().message(), testing::HasSubstr("damaged block"));
  net.run(2);
  EXPECT_LT(net.run_until(1, [&] { return net.is_current(link); }), 0.1);
  EXPECT_EQ(link.births.size(), 50);
}

}  // namespace
}  // namespace hordewire
