// What a client draws from tracks: how smooth it is, how true, and that shots at it hit.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/cpp/src/pictures.h"
#include "proto/schema/call.h"
#include "proto/schema/reflect.h"
#include "tests/support/fake_network.h"
#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using Link = FakeNetwork::Link;

constexpr Weather kEveryday{.loss = 0.02, .delay = 50ms, .jitter = 5ms};

/// A crowd that jostles after a target which turns sharply.
std::string kited(size_t agents, const std::string& settings = "") {
  return settings +
         target_at({}, "p",
                   "path = {points = [[25, 0], [0, 20], [-20, -9]], speed = 3, loop = true}") +
         horde_in(agents, {}, 22);
}

std::map<uint32_t, Vec2> draw(FakeNetwork& net, Link& link) {
  PictureBuffer picture;
  picture.fill(*link.peer, link.peer->shown_time(net.now()));
  std::map<uint32_t, Vec2> places;
  for (const Client::Agent& agent : picture.agents) places[agent.id] = {agent.x, agent.y};
  return places;
}

/// The mean size of the second difference of each agent's places, `lag` frames apart.
double mean_acceleration(const std::vector<std::map<uint32_t, Vec2>>& film, size_t lag) {
  double sum = 0;
  double count = 0;
  for (size_t frame = 2 * lag; frame < film.size(); ++frame) {
    for (const auto& [id, place] : film[frame]) {
      sum += length(place - film[frame - lag].at(id) * 2 + film[frame - 2 * lag].at(id));
      ++count;
    }
  }
  return sum / count;
}

TEST(Drawing, AtTwoPercentLossTheAccelerationIsAtMostHalfAsMuchAgainAsTheTrueOne) {
  const std::string march = target_at({900, 300}) + horde_in(400, {}, 20);
  for (const std::string& scene : {kited(400), march}) {
    FakeNetwork net(scene);
    Link& link = net.join(v1::TRANSPORT_UDP, v1::ENCODING_COMPACT, kEveryday);
    // The truth is what a client with every exact position, and no loss, draws.
    Link& exact = net.join(v1::TRANSPORT_UDP, v1::ENCODING_PLAIN, {.delay = 50ms});
    std::vector<std::map<uint32_t, Vec2>> drawn;
    std::vector<std::map<uint32_t, Vec2>> truth;
    for (int frame = 0; frame < 800; ++frame, net.run(0.0149)) {
      drawn.push_back(draw(net, link));
      truth.push_back(draw(net, exact));
      if (frame < 130) drawn = truth = {};
    }
    EXPECT_GT(link.peer->stats().frames_lost, 0);
    // From one frame to the next, and over about a snapshot.
    for (const size_t lag : {1, 4})
      EXPECT_LT(mean_acceleration(drawn, lag), 1.5 * mean_acceleration(truth, lag)) << lag;
  }
}

TEST(Drawing, ALostStepMakesNothingJump) {
  FakeNetwork net(kited(200));
  Link& link = net.join(v1::TRANSPORT_UDP, v1::ENCODING_COMPACT, kEveryday);
  for (int frame = 0; frame < 200; ++frame, net.run(0.0149)) draw(net, link);
  std::map<uint32_t, Vec2> before = draw(net, link);
  for (int frame = 0; frame < 300; ++frame) {
    link.down.loss = frame % 100 < 10 ? 1 : 0;
    net.run(0.0149);
    const std::map<uint32_t, Vec2> now = draw(net, link);
    for (const auto& [id, place] : now) ASSERT_LT(length(place - before.at(id)) / 0.015, 10) << id;
    before = now;
  }
}

TEST(Drawing, ARewoundShotAtTheEdgeOfABodyAsItWasDrawnHits) {
  for (const char* settings : {"", "stream_error = 0.25\n"}) {
    FakeNetwork net(kited(60, settings));
    Link& link = net.join(v1::TRANSPORT_UDP, v1::ENCODING_COMPACT, {.delay = 50ms});
    const double radius = net.world().profiles()[0].body.radius;
    net.run(2);
    int off_the_true_body = 0;
    for (int shot = 0; shot < 300; ++shot, net.run(0.02)) {
      const uint32_t id = 1 + shot % 60;
      const Vec2 drawn = draw(net, link).at(id);
      const double tick = link.peer->shown_time(net.now()).tick;
      const Vec2 way = direction_at(shot * 0.137);
      const Vec2 origin = drawn + Vec2{way.y, -way.x} * radius - way * 3;
      const v1::Reply reply = net.call(
          "raycast", fmt::format(R"({{"origin": [{}, {}], "direction": [{}, {}], "max_distance": 6,
                                      "max_hits": 60, "at_tick": {}}})",
                                 origin.x, origin.y, way.x, way.y, tick));
      const auto& hits = reply.results(0).raycast().hits();
      const auto hit = std::ranges::find(hits, id, &v1::Hit::id);
      ASSERT_NE(hit, hits.end()) << settings << "shot " << shot;
      off_the_true_body += std::abs(cross(way, to_vec2(hit->point()) - origin)) > 0.01 ? 1 : 0;
    }
    EXPECT_GT(off_the_true_body, 60) << "so many would have missed without the allowance";
  }
}

TEST(Drawing, OnlyARewoundShotIsForgivenAndOnlyByTheStreamsError) {
  for (const auto& [settings, forgiven_m] : {std::pair("", 0.1), {"stream_error = 0\n", 0.0}}) {
    FakeNetwork net(settings + agent_at({}));
    net.run(1);
    const double radius = net.world().profiles()[0].body.radius;
    const auto hits = [&](double wide_m, const char* more) {
      return net
          .call("raycast", fmt::format(R"({{"origin": [-5, {}], "direction": [1, 0]{}}})",
                                       radius + wide_m, more))
          .results(0)
          .raycast()
          .hits_size();
    };
    EXPECT_EQ(hits(forgiven_m - 0.005, R"(, "at_tick": 25)"), 1);
    EXPECT_EQ(hits(forgiven_m + 0.005, R"(, "at_tick": 25)"), 0);
    EXPECT_EQ(hits(0.005, ""), 0);
  }
}

TEST(StreamError, OfZeroIsExactInMotionAndEachCostsLessThanTheOneBelow) {
  uint64_t bytes_below = UINT64_MAX;
  for (const double error : {0.0, 0.0625, 0.25}) {
    FakeNetwork net(kited(400, fmt::format("stream_error = {}\n", error)));
    const Link& link = net.join(v1::TRANSPORT_UDP);
    net.run(4);
    EXPECT_EQ(link.peer->welcome()->error_bound(), 64 * error);
    EXPECT_EQ(net.run_until(1, [&] { return net.is_exact(link); }) < 1, error == 0);
    EXPECT_LT(link.peer->stats().bytes_received, bytes_below);
    bytes_below = link.peer->stats().bytes_received;
  }
}

TEST(StreamError, SurvivesACheckpointAndOneWithoutItHasTheDefault) {
  stored::Simulation saved;
  Scenario("stream_error = 0").simulation().save(saved);
  const auto restored = [&] {
    return (*Simulation::restore(saved))->world().settings().stream_error_m;
  };
  EXPECT_EQ(restored(), 0);
  saved.clear_stream_error();
  EXPECT_EQ(restored(), 0.0625);
  saved.set_stream_error(9);
  EXPECT_THAT(Simulation::restore(saved).fault().text(), testing::HasSubstr("stream_error"));
}

}  // namespace
}  // namespace hordewire
