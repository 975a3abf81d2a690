// The whole system under seeded faults. HORDEWIRE_SOAK_SECONDS makes it go on to further seeds.

#include <openssl/rand.h>
#include <spdlog/spdlog.h>

#include "proto/schema/call.h"
#include "tests/store/stored_network.h"
#include "tests/support/random_commands.h"
#include "tests/support/storeys.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;

/// While it lives, epochs and request ids follow from the seed. They change the sizes of files, and
/// so where a disk fills or is cut.
class SeededSecrets {
 public:
  explicit SeededSecrets(uint32_t seed) {
    static constexpr RAND_METHOD kSeeded{.bytes = [](unsigned char* out, int count) {
      std::generate_n(out, count, std::ref(random()));
      return 1;
    }};
    random().seed(seed);
    use(&kSeeded);
  }
  ~SeededSecrets() { use(nullptr); }

 private:
  static std::mt19937& random() {
    static std::mt19937 generator;
    return generator;
  }
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  static void use(const RAND_METHOD* method) { RAND_set_rand_method(method); }
#pragma GCC diagnostic pop
};

class Chaos {
 public:
  explicit Chaos(uint32_t seed)
      : random_(seed),
        commands_(seed),
        disk_fails_(seed % 2 == 0),
        net_(playground(60) + (seed % 3 == 0 ? decks_over_the_playground() : ""), seed,
             storing(0.2 + seed % 3, seed % 4 < 2)) {
    commands_.with_heights = seed % 3 == 0;
    net_.host.disk_delay = [this] {
      return chance(0.002) && !calm_ ? 4000ms : std::chrono::milliseconds(random_() % 12);
    };
    join();
  }

  void rage(double seconds) {
    for (const Instant end = net_.now() + from_seconds(seconds);
         net_.now() < end && !testing::Test::HasFailure(); net_.run(0.05)) {
      command();
      if (chance(0.3)) tally();
      if (chance(0.01) && links_.size() < 6) join();
      if (chance(0.05)) harm_a_link();
      if (disk_fails_ && chance(0.02)) harm_the_disk();
      if (chance(0.015)) restart();
    }
  }

  void calm_down() {
    calm_ = true;
    net_.host.files.capacity_bytes = net_.host.files.operations_left = SIZE_MAX;
    for (FakeNetwork::Link* link : links_) {
      link->up = link->down = {};
      link->reading = true;
    }
    net_.run(15);
    net_.call("pause");
    net_.run(5);
  }

  void check() {
    for (const FakeNetwork::Link* link : links_) {
      EXPECT_FALSE(link->peer->error());
      EXPECT_TRUE(net_.is_exact(*link));
      EXPECT_EQ(link->peer->scene.obstacles.size(),
                net_.host.rooms[0]->simulation().registry().obstacles.size());
    }
    EXPECT_EQ(awaited_, 0);
    check_tallies();
    const std::string hash = net_.call("status").results(0).status().state_hash();
    // A failed write leaves a gap in the history, which only the next checkpoint bridges.
    EXPECT_EQ(replayed_hash(net_.host.files, !disk_fails_), hash);
  }

 private:
  bool chance(double of) { return std::uniform_real_distribution()(random_) < of; }
  FakeNetwork::Link& any_link() { return *links_[random_() % links_.size()]; }

  void join() {
    links_.push_back(
        &net_.join({.transport = chance(0.7) ? v1::TRANSPORT_AUTO : v1::TRANSPORT_TCP,
                    .encoding = chance(0.7) ? v1::ENCODING_COMPACT : v1::ENCODING_PLAIN,
                    .reconnect_timeout = 1h}));
    // A client that has never been let in does not try again.
    net_.run_until(5, [&] { return links_.back()->peer->connected(); });
  }

  void send(v1::Request request, Client::ReplyHandler done = {}) {
    ++awaited_;
    any_link().peer->send(std::move(request),
                          [this, then = std::move(done)](const v1::Reply& reply) {
                            --awaited_;
                            if (then) then(reply);
                          });
  }

  void command() {
    if (chance(0.01)) return send(*parse_call("pause", ""));
    if (chance(0.05)) return send(*parse_call("step", R"({"ticks": 20})"));
    send(chance(0.05) ? *parse_call("resume", "") : commands_.next());
  }

  /// Spawns an agent with a number of its own, where no random command reaches it.
  void tally() {
    const uint32_t number = ++tallies_sent_;
    const std::string batch = fmt::format(
        R"({{"commands": [{{"set_profile": {{"name": "tally", "create": true, "profile": {{"approach": {{"enabled": false}}}}}}}},
            {{"spawn": {{"profile": "tally", "positions": [[{}, {}]], "user_data": {}}}}}]}})",
        98 + number / 60 % 5, number % 60, number);
    send(*parse_call("batch", batch), [this, number](const v1::Reply& reply) {
      if (!reply.has_error()) acknowledged_[number] = net_.now();
    });
  }

  void check_tallies() const {
    std::multiset<uint32_t> found;
    const Crowd& crowd = net_.world().crowd();
    for (size_t i = 0; i < crowd.size(); ++i) found.insert(crowd.user_data_of(i));
    for (uint32_t number = 1; number <= tallies_sent_; ++number) {
      EXPECT_LE(found.count(number), 1) << "tally " << number;
      EXPECT_GE(found.count(number), acknowledged_.count(number)) << "tally " << number;
    }
    EXPECT_GT(found.size() - found.count(0), 5);
  }

  void harm_a_link() {
    FakeNetwork::Link& link = any_link();
    if (chance(0.2))
      return link.peer->handle_loss(net_.now(), {FaultCode::kUnavailable, "", "cut"});
    link.reading = chance(0.9);
    Weather& way = chance(0.5) ? link.up : link.down;
    way.loss = chance(0.2) ? 1 : 0.25 * static_cast<double>(random_() % 2);
    way.duplication = 0.1;
    way.jitter = std::chrono::milliseconds(random_() % 150);
  }

  void harm_the_disk() {
    FakeDisk& disk = net_.host.files;
    disk.capacity_bytes = chance(0.2) ? random_() % (2 * disk.used_bytes() + 1) : SIZE_MAX;
    disk.operations_left = chance(0.2) ? random_() % 30 : SIZE_MAX;
  }

  void restart() {
    // A disk that refuses to sync promises nothing for a power cut.
    const auto how = static_cast<FakeNetwork::Stop>(random_() % (disk_fails_ ? 2 : 3));
    if (how != FakeNetwork::Stop::kDrain) {  // So that it dies in the middle of some work.
      net_.host.files.operations_left = random_() % 12;
      net_.run_until(0.3, [&] { return net_.host.files.operations_left == 0; });
    }
    const MaybeFault fault = net_.restart(how);
    ASSERT_FALSE(fault) << fault->text();
    if (how != FakeNetwork::Stop::kPowerCut) return;
    // What may be lost is a second's worth, and as much again as this disk sits on a sync.
    std::erase_if(acknowledged_, [&](const auto& item) { return item.second >= net_.now() - 6s; });
  }

  std::mt19937 random_;
  RandomCommands commands_;
  bool disk_fails_;
  bool calm_ = false;
  int awaited_ = 0;
  uint32_t tallies_sent_ = 0;
  std::map<uint32_t, Instant> acknowledged_;
  FakeNetwork net_;
  std::vector<FakeNetwork::Link*> links_;
};

TEST(WholeSystem, AfterRandomFaultsEveryClientConvergesAndAReplayAgrees) {
  spdlog::set_level(spdlog::level::off);
  const char* soak = std::getenv("HORDEWIRE_SOAK_SECONDS");
  const Instant end = Clock::now() + std::chrono::seconds(soak ? std::stoi(soak) : 0);
  uint32_t seed = 1;
  for (; (seed <= 5 || Clock::now() < end) && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const SeededSecrets secrets(seed);
    Chaos chaos(seed);
    chaos.rage(25);
    if (HasFailure()) break;
    chaos.calm_down();
    chaos.check();
  }
  if (soak) fmt::print("{} seeds\n", seed - 1);
}

}  // namespace
}  // namespace hordewire
