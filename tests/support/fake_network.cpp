#include "tests/support/fake_network.h"

#include <gtest/gtest.h>

#include "proto/schema/call.h"
#include "tests/support/records.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

constexpr auto kStep = std::chrono::milliseconds(5);
constexpr size_t kSnapshotsRemembered = 100;

const Record* find_in(const Records& truth, uint32_t id) {
  const auto found = std::ranges::lower_bound(truth, id, {}, &Record::id);
  return found != truth.end() && found->id == id ? &*found : nullptr;
}

bool holds(const Records& truth, const Record& record, int32_t bound) {
  const Record* found = find_in(truth, record.id);
  return found && is_within(record, *found, bound);
}

}  // namespace

FakeNetwork::FakeNetwork(const std::string& scene, uint32_t seed, Settings settings)
    : FakeNetwork(Scenario(scene).release(), seed, std::move(settings)) {}

FakeNetwork::FakeNetwork(std::unique_ptr<Simulation> simulation, uint32_t seed, Settings settings)
    : hub(host, std::move(settings)), seed_(seed), random_(seed) {
  host.on_snapshot = [this](uint32_t epoch, const Snapshot& snapshot) {
    if (std::exchange(truth_epoch_, epoch) != epoch) truth_.clear();
    for (size_t layer = 0; layer < kLayerCount; ++layer) {
      std::ranges::sort(truth_[snapshot.sequence][layer] = snapshot.layers[layer].records, {},
                        &Record::id);
    }
    if (truth_.size() > kSnapshotsRemembered) truth_.erase(truth_.begin());
  };
  EXPECT_FALSE(hub.recover());
  EXPECT_FALSE(
      hub.rooms().open({.room = "test", .snapshot_every = 2, .simulation = std::move(simulation)}));
}

FakeNetwork::~FakeNetwork() {
  links_.clear();
  hub.shut_down();
  host.drop_tasks();
}

MaybeFault FakeNetwork::restart(Stop how, const std::function<void()>& meanwhile) {
  if (how == Stop::kDrain) {
    hub.shut_down();
    EXPECT_LT(run_until(60, [&] { return hub.has_shut_down(); }), 60);
    run(0.2);
  }
  host.files.operations_left = 0;
  for (Link& link : links_) {
    link.session.reset();
    link.old_sessions.clear();
    link.peer->handle_loss(now(), {FaultCode::kUnavailable, "", "the server has gone"});
  }
  const Settings settings = hub.settings();
  std::destroy_at(&hub);
  host.drop_tasks();
  host.files.operations_left = SIZE_MAX;
  if (how == Stop::kPowerCut) host.files.lose_what_is_not_synced(random_);
  if (meanwhile) meanwhile();
  return std::construct_at(&hub, host, settings)->recover();
}

FakeNetwork::Link& FakeNetwork::join(v1::Transport transport, v1::Encoding encoding, Weather both) {
  return join({.transport = transport, .encoding = encoding}, both);
}

FakeNetwork::Link& FakeNetwork::join(const Client::Options& options, Weather both) {
  Link& link = links_.emplace_back(Link{both, both, fmt::format("address {}", links_.size())});
  link.sees_all = options.token.empty() && options.view.ByteSizeLong() == 0;
  link.peer = std::make_unique<Peer>(options, now());
  link.peer->on_events = [&link](const v1::Events& events) { link.events.push_back(events); };
  link.peer->replica.on_snapshot = [this, &link](const Replica::SnapshotHeader& snapshot) {
    check(link, snapshot);
  };
  link.peer->replica.on_death = [&link](Layer layer, const Replica::Entity& gone,
                                        std::optional<uint32_t> reason) {
    if (layer == Layer::kAgents)
      link.deaths.emplace(gone.record.id, reason ? static_cast<int>(*reason) : -1);
  };
  link.peer->replica.on_birth = [&link](Layer layer, const Replica::Entity& entity) {
    if (layer == Layer::kAgents) link.births.insert(entity.record.id);
  };
  connect(link);
  return link;
}

void FakeNetwork::connect(Link& link) {
  link.link_number = link.peer->link_number();
  if (!link.can_connect)
    return link.peer->handle_loss(now(), {FaultCode::kUnavailable, "", "refused"});
  if (link.session) {
    link.old_sessions.push_back(link.session);
    link.address += " again";
  }
  const auto send_down = [this, &link](const Address& to, std::string_view bytes) {
    EXPECT_LE(bytes.size(), 1200);
    host.spend(datagram_cost);
    link.sent_down.emplace_back(to, bytes);
    if (to != link.address) return;
    carry(link.down, bytes.size(), [this, &link, datagram = std::string(bytes)] {
      if (link.running) link.peer->handle_datagram(now(), datagram);
    });
  };
  link.session = std::make_shared<Session>(hub, 1000 * link.link_number + links_.size(),
                                           Session::Link{[] {}, send_down});
}

void FakeNetwork::check(Link& link, const Replica::SnapshotHeader& snapshot) const {
  link.snapshots_complete += snapshot.complete ? 1 : 0;
  if (link.peer->welcome()->epoch() != truth_epoch_) return;
  for (size_t layer = 0; layer < kLayerCount; ++layer) {
    const auto entities = link.peer->replica.entities(Layer(layer));
    for (const Replica::Entity& entity : entities) {
      const auto then = truth_.find(entity.sequence);
      if (then == truth_.end()) continue;
      ASSERT_TRUE(holds(then->second[layer], entity.record, entity.trail.bound()))
          << "seed " << seed_ << ", id " << entity.record.id << " in snapshot " << entity.sequence;
    }
    if (!snapshot.complete || !link.sees_all || !truth_.contains(snapshot.sequence)) continue;
    ASSERT_EQ(entities.size(), truth_.at(snapshot.sequence)[layer].size()) << "seed " << seed_;
  }
}

bool FakeNetwork::is_exact(const Link& link) const { return matches(link, true); }
bool FakeNetwork::is_current(const Link& link) const { return matches(link, false); }

bool FakeNetwork::matches(const Link& link, bool exactly) const {
  if (truth_.empty()) return false;
  for (size_t layer = 0; layer < kLayerCount; ++layer) {
    const Records& truth = truth_.rbegin()->second[layer];
    const auto held = link.peer->replica.entities(Layer(layer));
    const auto is_true = [&](const Replica::Entity& entity) {
      return holds(truth, entity.record, exactly ? 0 : entity.trail.bound());
    };
    if (held.size() != truth.size() || !std::ranges::all_of(held, is_true)) return false;
  }
  return true;
}

void FakeNetwork::carry(Weather& weather, size_t bytes, const std::function<void()>& deliver) {
  const auto chance = [&] { return std::uniform_real_distribution()(random_); };
  for (int copies = chance() < weather.duplication ? 2 : 1; copies > 0; --copies) {
    if (chance() < weather.loss) continue;
    Instant leaves = now();
    if (weather.kbps > 0) {
      if (weather.busy_until > now() + weather.buffer) continue;
      leaves = weather.busy_until = std::max(weather.busy_until, now()) +
                                    from_seconds(static_cast<double>(bytes) / (125 * weather.kbps));
    }
    host.at(
        leaves + weather.delay + std::chrono::duration_cast<Duration>(weather.jitter * chance()),
        deliver);
  }
}

void FakeNetwork::exchange(Link& link) {
  if (link.session) link.session->handle_time();
  if (!link.running) return;
  link.peer->handle_time(now());
  if (link.peer->link_number() > link.link_number) connect(link);
  Session* session = link.session.get();
  if (!session) return;
  for (const std::string& datagram : link.peer->take_datagrams()) {
    carry(link.up, datagram.size(),
          [session, from = link.address, datagram] { session->handle_datagram(from, datagram); });
  }
  if (const std::string bytes = link.peer->take_bytes(); !bytes.empty()) {
    host.at(now() + link.up.delay, [session, bytes] { session->handle_bytes(bytes); });
  }
  while (const SharedBlock bytes = link.reading ? session->poll_bytes() : nullptr) {
    host.at(now() + link.down.delay, [this, &link, bytes, number = link.link_number] {
      if (link.peer->link_number() == number) link.peer->handle_bytes(now(), *bytes);
    });
  }
}

void FakeNetwork::step() {
  host.pass(kStep);
  hub.handle_time();
  for (Link& link : links_) exchange(link);
}

void FakeNetwork::run(double seconds) {
  run_until(seconds, [] { return false; });
}

double FakeNetwork::run_until(double limit, const std::function<bool()>& done) {
  const Instant start = now();
  while (to_seconds(now() - start) < limit && !done() && !testing::Test::HasFatalFailure()) step();
  return to_seconds(now() - start);
}

v1::Reply FakeNetwork::call(std::string_view command, std::string_view json) {
  const auto reply = std::make_shared<std::optional<v1::Reply>>();
  host.rooms.front()->serve({*parse_call(command, json)},
                            [reply](v1::Reply answer) { *reply = std::move(answer); });
  run_until(60, [&] { return reply->has_value(); });
  EXPECT_EQ(reply->value().error().message(), "");
  return reply->value();
}

v1::Reply FakeNetwork::call(Link& link, std::string_view command, std::string_view json) {
  std::optional<v1::Reply> reply;
  link.peer->send(*parse_call(command, json), [&](const v1::Reply& answer) { reply = answer; });
  run_until(60, [&] { return reply.has_value(); });
  return reply.value();
}

HttpResponse FakeNetwork::http(std::string_view line, std::string body,
                               std::map<std::string, std::string> headers) {
  const size_t space = line.find(' ');
  const auto exchange = std::make_shared<Exchange>(
      hub,
      HttpHead{std::string(line.substr(0, space)), std::string(line.substr(space + 1)),
               std::move(headers), body.size()},
      std::nullopt);
  std::optional<HttpResponse> response = exchange->refusal();
  if (!response)
    exchange->serve(std::move(body), [&](HttpResponse answer) { response = std::move(answer); });
  host.pass({});
  run_until(600, [&] {
    exchange->handle_time();
    return response.has_value();
  });
  return response.value();
}

Json FakeNetwork::ok(std::string_view line, std::string body,
                     std::map<std::string, std::string> headers) {
  const HttpResponse response = http(line, std::move(body), std::move(headers));
  EXPECT_EQ(response.status, 200) << line << ": " << response.body;
  return Json::parse(response.body);
}

}  // namespace hordewire
