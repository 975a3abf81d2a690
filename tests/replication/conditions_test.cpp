// The stream under budgets, stalls, broken connections and old counters.

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/cpp/src/pictures.h"
#include "proto/schema/call.h"
#include "tests/support/fake_network.h"
#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using Link = FakeNetwork::Link;

constexpr Weather kGale{.loss = 0.25, .duplication = 0.1, .delay = 40ms, .jitter = 100ms};

/// Agents that all run east for minutes.
std::string stampede(size_t agents, double radius) {
  return target_at({9000, 0}) + horde_in(agents, {}, radius);
}

Client::Options viewing(Vec2 center, double radius, uint32_t max_kbps = 0) {
  Client::Options options{.max_kbps = max_kbps};
  assign(*options.view.mutable_center(), center);
  options.view.set_radius(radius);
  return options;
}

double kbps_over(FakeNetwork& net, const Link& link, double seconds) {
  const uint64_t before = link.peer->stats().bytes_received;
  net.run(seconds);
  return 8e-3 * static_cast<double>(link.peer->stats().bytes_received - before) / seconds;
}

/// Agent `id` as a game that draws at 50 Hz shows it, frame after frame.
std::vector<Client::Agent> film(FakeNetwork& net, Link& link, double seconds, uint32_t id = 1) {
  std::vector<Client::Agent> frames;
  PictureBuffer picture;
  for (int frame = 0; frame < 50 * seconds; ++frame, net.run(0.0199)) {
    picture.fill(*link.peer, link.peer->shown_time(net.now()));
    const auto agent = std::ranges::find(picture.agents, id, &Client::Agent::id);
    if (agent != picture.agents.end()) frames.push_back(*agent);
  }
  return frames;
}

/// The slowest and the fastest that it moves east between two frames, in m/s.
std::pair<double, double> speeds_in(std::span<const Client::Agent> frames) {
  std::vector<double> speeds;
  for (size_t i = 1; i < frames.size(); ++i)
    speeds.push_back(50.0 * (frames[i].x - frames[i - 1].x));
  return {std::ranges::min(speeds), std::ranges::max(speeds)};
}

TEST(CongestionController, AClientGetsItsRateWithNearChunksFreshAndNoneStarved) {
  FakeNetwork net(stampede(12'000, 150));
  const Link& link = net.join(viewing({}, 110, 160));
  const Link& free = net.join(viewing({}, 110));
  net.run(8);
  EXPECT_GT(kbps_over(net, free, 1), 180);
  EXPECT_NEAR(kbps_over(net, link, 2), 152, 10);
  std::array<double, 2> age_sum{};
  std::array<double, 2> counts{};
  for (int look = 0; look < 20; ++look, net.run(0.1)) {
    for (const Replica::Entity& entity : link.peer->replica.entities(Layer::kAgents)) {
      const Client::Agent agent = to_agent(entity);
      const auto age = static_cast<double>(link.peer->replica.newest().sequence - entity.sequence);
      const double range = length({agent.x, agent.y});
      if (range > 25 && range < 90) continue;
      age_sum[range > 25] += age;
      ++counts[range > 25];
    }
  }
  EXPECT_LT(age_sum[0] / counts[0], 0.7);
  EXPECT_THAT(age_sum[1] / counts[1], testing::AllOf(testing::Gt(1.2), testing::Lt(45)));
  EXPECT_TRUE(link.peer->replica.newest().whole);
  EXPECT_GT(counts[1], 20 * 2000);
}

TEST(CongestionController, TheLeastOneStillBringsEverybodyInTheFastestRoom) {
  FakeNetwork net("paused = true\ntick_hz = 120\nsnapshot_every = 1\n" + horde_in(300, {}, 60));
  const Link& link = net.join({.max_kbps = 32});
  net.run(4);
  EXPECT_TRUE(net.is_exact(link));
}

TEST(CongestionController, ClientsUnderTheSamePressureShareTheirBlocks) {
  FakeNetwork net(stampede(6000, 110));
  const auto encoded_in_two_seconds = [&] {
    const Channel& room = *net.hub.rooms().all().at("test");
    const uint64_t before = room.blocks_encoded();
    net.run(2);
    return room.blocks_encoded() - before;
  };
  net.join(viewing({20, 0}, 80, 200));
  net.run(5);
  const uint64_t for_one = encoded_in_two_seconds();
  for (int i = 0; i < 19; ++i, net.run(0.07)) net.join(viewing({20, 0}, 80, 200));
  net.run(5);
  EXPECT_LT(encoded_in_two_seconds(), 3 * for_one);
}

TEST(CongestionController, ItBacksOffOnANarrowLinkWhetherThatDropsOrQueuesAndComesBack) {
  for (const Duration buffer : {80ms, 3000ms}) {
    FakeNetwork net("stream_error = 0\n" + stampede(8000, 150));
    Link& link = net.join(v1::TRANSPORT_UDP);
    net.run(3);
    const double unhindered = kbps_over(net, link, 1);
    link.down.kbps = unhindered / 3;
    link.down.buffer = buffer;
    net.run(12);
    const Client::Stats before = link.peer->stats();
    // The rate creeps up and is cut every ten seconds, and all the loss comes at the top.
    EXPECT_GT(kbps_over(net, link, 10), 0.5 * link.down.kbps);
    EXPECT_LT(link.peer->stats().frames_lost - before.frames_lost,
              (link.peer->stats().frames - before.frames) / 5);
    EXPECT_LT(link.down.busy_until - net.now(), 1s);
    link.down.kbps = 0;
    net.run(15);
    EXPECT_LT(net.run_until(1, [&] { return net.is_current(link); }), 0.2);
  }
}

TEST(CongestionController, LossThatNoCutCuresDoesNotThrottleTheStream) {
  FakeNetwork net(stampede(4000, 100));
  const Link& link = net.join(v1::TRANSPORT_UDP, v1::ENCODING_COMPACT, kGale);
  net.run(15);
  double age = 0;
  for (int look = 0; look < 10; ++look, net.run(0.2)) {
    for (const auto& entity : link.peer->replica.entities(Layer::kAgents))
      age += static_cast<double>(link.peer->replica.newest().sequence - entity.sequence);
  }
  EXPECT_LT(age / 10 / 4000, 2.5);
}

TEST(Channel, OneThatIsSlowToSendSkipsSnapshotsAndNoDeathUntilItIsQuickAgain) {
  FakeNetwork net(stampede(500, 30));
  const Link& link = net.join({});
  const auto snapshots_in_two_seconds = [&] {
    net.run(2);
    const size_t before = link.snapshots_complete;
    net.run(2);
    return link.snapshots_complete - before;
  };
  EXPECT_NEAR(snapshots_in_two_seconds(), 30, 1);
  net.datagram_cost = 60ms;
  EXPECT_NEAR(snapshots_in_two_seconds(), 22, 2);
  for (uint32_t id = 1; id <= 20; ++id, net.run(0.05))
    net.call("despawn", fmt::format(R"({{"agents": {{"ids": [{}]}}, "reason": 3}})", id));
  net.datagram_cost = {};
  EXPECT_NEAR(snapshots_in_two_seconds(), 30, 1);
  EXPECT_THAT(link.deaths,
              testing::AllOf(testing::SizeIs(20), testing::Each(testing::Pair(testing::_, 3))));
}

TEST(CongestionController, AMomentsOutageIsSoonMadeUp) {
  FakeNetwork net(stampede(4000, 100));
  Link& link = net.join(v1::TRANSPORT_UDP);
  net.run(3);
  link.down.loss = 1;
  net.run(0.4);
  link.down.loss = 0;
  EXPECT_LT(net.run_until(20, [&] { return net.is_current(link); }), 0.3);
  net.run(2);
  EXPECT_LT(net.run_until(1, [&] { return net.is_current(link); }), 0.2);
}

TEST(CongestionController, ACrowdIsWholeAgainWithinHalfASecondOfAClientsStall) {
  FakeNetwork net(stampede(5000, 100));
  for (const v1::Transport transport : {v1::TRANSPORT_TCP, v1::TRANSPORT_AUTO}) {
    Link& link = net.join(transport);
    for (const double stall : {0.7, 1.5}) {
      net.run(1.5);
      link.running = false;
      net.run(stall);
      link.running = true;
      net.run(0.5);
      const size_t before = link.snapshots_complete;
      net.run(1);
      EXPECT_GE(link.snapshots_complete - before, 13) << transport << " after " << stall;
    }
  }
}

TEST(Joining, ItIsSpreadOverSnapshots) {
  FakeNetwork net(horde_in(20'000, {}, 150));
  const Link& link = net.join(v1::TRANSPORT_TCP);
  net.run_until(1, [&] { return link.peer->stats().frames > 0; });
  EXPECT_LT(link.peer->stats().bytes_received, 30'000);
  EXPECT_LT(net.run_until(2, [&] { return net.is_exact(link); }), 0.6);
}

TEST(CongestionController, AViewThatIsSecondsBehindStillSettlesAndPilesUpNoGhosts) {
  FakeNetwork net(target_at({9000, 0}) + horde_in(1500, {}, 50));
  const Link& link = net.join(viewing({}, 40, 32));
  size_t most_held = 0;
  for (int second = 0; second < 70; ++second, net.run(1)) {
    net.call("despawn",
             R"({"agents": {"area": {"box": {"center": [600, 0], "size": [1000, 900]}}}})");
    net.call("spawn", R"({"count": 60, "area": {"box": {"center": [-70, 0], "size": [4, 100]}}})");
    most_held = std::max(most_held, link.peer->replica.entities(Layer::kAgents).size());
  }
  EXPECT_EQ(link.snapshots_complete, 0);
  EXPECT_GT(link.deaths.size(), 1200);
  EXPECT_LT(most_held, 4000);
}

TEST(CongestionController, OnALossyLinkChunksGoCoarseToMakeRoomForCopies) {
  FakeNetwork net("stream_error = 0\n" + stampede(1500, 70));
  const Link& clear = net.join(viewing({40, 0}, 200));
  net.run(3);
  const auto kbps = static_cast<uint32_t>(2 * kbps_over(net, clear, 1));
  const Link& lossy = net.join(viewing({40, 0}, 200, kbps), {.loss = 0.2, .delay = 100ms});
  net.run(15);
  EXPECT_GT(std::ranges::count(lossy.peer->replica.entities(Layer::kAgents), 16,
                               [](const Replica::Entity& agent) { return agent.trail.bound(); }),
            300);
}

TEST(CongestionController, AgentsLeaveAViewThatNeverGetsAWholeSnapshot) {
  FakeNetwork net(stampede(4000, 80));
  const Link& link = net.join(viewing({}, 20, 48), kGale);
  net.run(20);
  EXPECT_LT(link.snapshots_complete, 20 * 15 / 4);
  EXPECT_GT(link.deaths.size(), 200);
  // By now the slowest have passed.
  net.run(25);
  EXPECT_EQ(link.deaths.size(), link.births.size());
  net.run(25);
  EXPECT_EQ(link.peer->replica.entities(Layer::kAgents).size(), 0);
}

TEST(Counters, UpdatesGoOnAcrossEveryWrapAndAfterALongRest) {
  FakeNetwork net(aged(Scenario("").simulation(), UINT32_MAX - 20'000, UINT32_MAX - 1), 1);
  Link& link = net.join(v1::TRANSPORT_UDP);
  const auto ids = net.call("spawn", R"({"positions": [[0, 0], [0, 5]]})").results(0).spawn().ids();
  ASSERT_THAT(ids, ElementsAre(UINT32_MAX, 1));
  net.run(40'000 / 30.0);
  net.call("set_target", R"({"id": "p", "position": [900, 0]})");
  net.run(1);
  const size_t before = link.snapshots_complete;
  film(net, link, 1);
  const auto [slowest, fastest] = speeds_in(film(net, link, 2, UINT32_MAX));
  EXPECT_GT(slowest, 3);
  EXPECT_LT(fastest, 5);
  EXPECT_NEAR(link.snapshots_complete - before, 45, 1);
  const uint64_t stunned_at =
      net.call("update_agents", R"({"agents": {"all": true}, "stun_seconds": 9})").tick();
  net.run(1);
  EXPECT_GT(stunned_at, UINT32_MAX);
  EXPECT_EQ(to_agent(link.peer->replica.entities(Layer::kAgents)[0]).action_tick, stunned_at);
}

TEST(Joining, TwentyThousandAgentsAndTwoMegabytesOfObstaclesArriveOnEachTransport) {
  std::string scene = horde_in(20'000, {}, 150);
  for (int i = 0; i < 1000; ++i) {
    std::string points;
    for (int corner = 0; corner < 105; ++corner)
      points += fmt::format("[{}, {}],", 500.5 + i, 0.1 + corner * 0.1);
    scene += fmt::format("\n[[obstacles]]\nwall.points = [{}]", points);
  }
  FakeNetwork net(scene + profile("routing.enabled = false"));
  const std::array links{&net.join(v1::TRANSPORT_UDP, v1::ENCODING_COMPACT, kGale),
                         &net.join(v1::TRANSPORT_TCP)};
  net.run(5);
  for (Link* link : links) {
    EXPECT_TRUE(net.is_exact(*link));
    EXPECT_EQ(link->peer->scene.obstacles.size(), 1000);
    EXPECT_GT(link->peer->scene.obstacles.begin()->second.ByteSizeLong(), 2 * kMiB / 1000);
  }
  v1::Request huge = *parse_call("status", "");
  huge.mutable_request_id()->resize(kMaxRequestBytes, 'x');
  std::string refusal;
  links[1]->peer->send(huge, [&](const v1::Reply& reply) { refusal = reply.error().message(); });
  net.run(0.1);
  EXPECT_THAT(refusal, testing::HasSubstr("the limit is 16777216"));
}

TEST(Stalls, OneOfEightThatStopsReadingForAMinuteCostsLittleAndGetsFreshState) {
  FakeNetwork net(stampede(300, 30));
  std::vector<Link*> links;
  for (int i = 0; i < 8; ++i)
    links.push_back(&net.join(i % 2 == 0 ? v1::TRANSPORT_TCP : v1::TRANSPORT_UDP));
  net.run(1);
  links[0]->reading = links[0]->running = false;
  net.run(60);
  size_t held = 0;
  while (const SharedBlock bytes = links[0]->session->poll_bytes()) held += bytes->size();
  EXPECT_LT(held, 32 * kKiB);
  EXPECT_THAT(links[0]->session->close_reason().value().message,
              testing::HasSubstr("nothing was heard"));
  for (const Link* link : std::span(links).subspan(1))
    EXPECT_GE(link->snapshots_complete, 61 * 15 - 3);
  links[0]->reading = links[0]->running = true;
  EXPECT_LT(net.run_until(2, [&] { return net.is_current(*links[0]); }), 0.5);
}

TEST(Reconnecting, AClientThatVanishesGetsFullStateItsSpawnOnceAndEveryEvent) {
  for (const double cut_after :
       {0.0, 0.01,
        0.03}) {  // Before its request leaves, before it arrives, and before the reply does.
    FakeNetwork net(stampede(200, 20));
    v1::EventFilter filter;
    filter.add_kinds("spawned");
    filter.add_kinds("despawned");
    Link& link = net.join({.events = filter}, {.loss = 0.1});
    net.run(1);
    std::vector<v1::Reply> replies;
    link.peer->send(*parse_call("spawn", R"({"positions": [[0, 30]]})"),
                    [&](const v1::Reply& reply) { replies.push_back(reply); });
    net.run(cut_after);
    link.can_connect = false;
    link.peer->handle_loss(net.now(), {FaultCode::kUnavailable, "", "gone"});
    net.run(0.1);
    net.call("despawn", R"({"agents": {"ids": [7]}})");
    net.run(0.1);
    EXPECT_EQ(link.peer->interruption().value().message(), "gone");
    link.can_connect = true;
    net.run(1.5);
    ASSERT_EQ(replies.size(), 1);
    EXPECT_THAT(replies[0].results(0).spawn().ids(), ElementsAre(201));
    EXPECT_EQ(net.world().crowd().size(), 200);
    EXPECT_LT(net.run_until(2, [&] { return net.is_current(link); }), 2);
    EXPECT_EQ(link.births.size(), 201) << "those who stayed do not appear again";
    EXPECT_THAT(link.deaths, ElementsAre(std::pair(7, -1)));
    size_t events = 0;
    for (const v1::Events& page : link.events) events += page.gap() ? 100 : page.events_size();
    EXPECT_EQ(events, 2);
  }
}

TEST(Reconnecting, ItBacksOffGivesUpInTimeAndStartsAfreshInANewEpoch) {
  FakeNetwork net(horde_in(9, {}, 9));
  Link& lost = net.join({});
  Link& back = net.join({});
  net.run(1);
  for (Link* link : {&lost, &back}) {
    link->can_connect = false;
    link->peer->handle_loss(net.now(), {FaultCode::kUnavailable, "", "gone"});
  }
  net.ok("DELETE /v1/rooms/test");
  net.run(10);
  net.ok("PUT /v1/rooms/test", R"({"spawns": [{"positions": [[1, 1]]}]})");
  back.can_connect = true;
  net.run(19.5);
  EXPECT_EQ(back.deaths.size(), 9);
  EXPECT_EQ(back.peer->replica.entities(Layer::kAgents).size(), 1);
  EXPECT_FALSE(lost.peer->error());
  net.run(3);
  EXPECT_EQ(lost.peer->error().value().message(), "gone");
  EXPECT_LT(lost.link_number, 32);
}

TEST(Churn, AHundredThousandDeathsBesideBirthsLeaveNoGhostInAGale) {
  FakeNetwork net(horde_in(1000, {}, 40));
  const Link& link = net.join(v1::TRANSPORT_UDP, v1::ENCODING_COMPACT, kGale);
  for (uint32_t first = 1; first <= 100'000; first += 100, net.run(0.033)) {
    std::vector<uint32_t> ids(100);
    std::iota(ids.begin(), ids.end(), first);
    net.call(
        "batch",
        fmt::format(R"({{"commands": [{{"despawn": {{"agents": {{"ids": [{}]}}, "reason": 4}}}},
        {{"spawn": {{"count": 100, "area": {{"circle": {{"radius": 40}}}}, "user_data": {}}}}}]}})",
                    fmt::join(ids, ","), first));
  }
  net.call("pause");
  net.run(4);
  EXPECT_TRUE(net.is_exact(link));
  EXPECT_GT(link.births.size(), 30'000);
  EXPECT_EQ(link.births.size(), link.deaths.size() + 1000);
  EXPECT_EQ(std::set(link.births.begin(), link.births.end()).size(), link.births.size());
  for (const auto& [id, reason] : link.deaths) ASSERT_EQ(reason, 4) << id;
}

TEST(Edges, AnAgentThatSwaysAcrossOneEntersOnceAndLeavesOnceAlive) {
  FakeNetwork net(agent_at({40, 5}));
  const Link& link = net.join(viewing({16, 16}, 10), kGale);
  const auto place = [&](double x) {
    net.call("update_agents",
             fmt::format(R"({{"agents": {{"all": true}}, "position": [{}, 5]}})", x));
  };
  net.run(1);
  place(30);
  net.run(1);
  for (int i = 0; i < 600; ++i, net.run(0.1)) place(32 + 0.2 * direction_at(i / 9.0).y);
  EXPECT_THAT(link.births, ElementsAre(1));
  EXPECT_THAT(link.deaths, ElementsAre());
  net.call("set_target", R"({"id": "p", "position": [90, 5]})");
  net.run(4);
  EXPECT_THAT(link.births, ElementsAre(1));
  EXPECT_THAT(link.deaths, ElementsAre(std::pair(1, -1)));
}

TEST(Edges, ASpawnIsToldFromAnEntry) {
  FakeNetwork net(target_at({16, 5}) + agent_at({40, 5}) + agent_at({10, 5}));
  const Link& link = net.join(viewing({16, 16}, 10));
  std::map<uint32_t, bool> newborn;
  link.peer->replica.on_birth = [&](Layer layer, const Replica::Entity& entity) {
    if (layer == Layer::kAgents) newborn[entity.record.id] = link.peer->replica.is_newborn(entity);
  };
  net.run(1);
  net.call("spawn", R"({"positions": [[20, 20], [45, 5]]})");
  net.run(6);
  EXPECT_EQ(newborn, (std::map<uint32_t, bool>{{1, false}, {2, false}, {3, true}, {4, false}}));
}

TEST(Interpolation, IsSmoothThroughLossAndJitterAndNamesTheTickThatItShows) {
  FakeNetwork net(stampede(1, 0));
  Link& link = net.join(v1::TRANSPORT_UDP, v1::ENCODING_COMPACT,
                        {.loss = 0.05, .delay = 50ms, .jitter = 30ms});
  film(net, link, 3);
  const auto [slowest, fastest] = speeds_in(film(net, link, 8));
  EXPECT_GT(slowest, 2.5);
  EXPECT_LT(fastest, 5.5);
  const ShownTime time = link.peer->shown_time(net.now());
  EXPECT_NEAR(static_cast<double>(net.world().tick()) - time.tick, 6.5, 1.5);
  const v1::Reply then =
      net.call("nearest", fmt::format(R"({{"position": [0, 0], "at_tick": {}}})", time.tick));
  EXPECT_NEAR(
      then.results(0).nearest().agents(0).position().x(),
      link.peer->replica.pose_at(link.peer->replica.entities(Layer::kAgents)[0], time).x / 64, 0.1);
}

TEST(Interpolation, IsNormalWithinHalfASecondOfAMinutesPauseOrStall) {
  for (const bool pauses : {true, false}) {
    FakeNetwork net(stampede(1, 0));
    Link& link = net.join({});
    std::vector<Client::Agent> frames = film(net, link, 2);
    const auto add = [&](double seconds) {
      std::ranges::copy(film(net, link, seconds), std::back_inserter(frames));
    };
    if (pauses) {
      net.call("pause");
      add(60);
      net.call("resume");
    } else {
      link.running = false;
      net.run(60);
      link.running = true;
    }
    add(2.5);
    EXPECT_GE(speeds_in(frames).first, 0) << pauses;
    const auto [slowest, fastest] = speeds_in(std::span(frames).last(100));
    EXPECT_GT(slowest, 3) << pauses;
    EXPECT_LT(fastest, 5) << pauses;
  }
}

TEST(Interpolation, NothingThatIsPutSomewhereGlidesAndATurnTakesTheShortWay) {
  FakeNetwork net(agent_at({}) + agent_at({0, 9}) + agent_at({0, 18}, "facing_deg = 179"));
  Link& link = net.join({});
  film(net, link, 1);
  for (const auto& [id, x] : {std::pair(1, 90.F), {2, 2.F}}) {
    net.call("update_agents", fmt::format(R"({{"each": [{{"id": {}, "position": [{}, {}]}}]}})", id,
                                          x, 9 * (id - 1)));
    std::set<float> places;
    for (const Client::Agent& frame : film(net, link, 1, id)) places.insert(frame.x);
    EXPECT_THAT(places, ElementsAre(0, x));
  }
  net.call("update_agents", R"({"each": [{"id": 3, "facing_deg": -179}]})");
  const std::vector<Client::Agent> frames = film(net, link, 1, 3);
  for (const Client::Agent& frame : frames) EXPECT_GT(std::abs(frame.facing_deg), 178);
  EXPECT_GT(frames.front().facing_deg, 0);
  EXPECT_LT(frames.back().facing_deg, 0);
}

}  // namespace
}  // namespace hordewire
