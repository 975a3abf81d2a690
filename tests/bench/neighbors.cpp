// What a light room's clients feel while others do the worst that they lawfully can.

#include <atomic>
#include <deque>
#include <future>
#include <thread>

#include "proto/wire/framing.h"
#include "tests/bench/race.h"
#include "tests/bench/serving.h"
#include "tests/e2e/sockets.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;

constexpr size_t kReaders = 250;

/// Repeats `work` on a thread of its own until it is destroyed.
class Nuisance {
 public:
  explicit Nuisance(const std::function<void(const std::function<bool()>&)>& work)
      : thread_(std::async(std::launch::async, work,
                           [this] { return !stopped_ && (++rounds_, true); })) {}
  Nuisance(const Nuisance&) = delete;
  Nuisance& operator=(const Nuisance&) = delete;
  ~Nuisance() { stopped_ = true; }

  /// Returns how many rounds it has done, or throws what it threw.
  size_t stop() {
    stopped_ = true;
    thread_.get();
    return rounds_;
  }

 private:
  std::atomic<bool> stopped_ = false;
  std::atomic<size_t> rounds_ = 0;
  std::future<void> thread_;
};

}  // namespace

void noisy_neighbors(ExecutorOptions /*one*/) {
  const TempDir dir;
  dir.write("light.toml", siege(2000));
  dir.write("empty.toml", "");
  std::string town = Town{.agents = 2000}.scene();
  for (const int size : {1, 2, 3})
    town += profile(fmt::format("body.radius = {}", 0.4 + 0.2 * size), fmt::format("size{}", size));
  dir.write("town.toml", town);
  dir.write(
      "loud.toml",
      profile("strike = {enabled = true, reach = 30, windup = 0.1, recovery = 0.05, cooldown = 0, "
              "max_attackers = 2000}") +
          target_at({}) + horde_in(2000, {}, 22));
  const LiveServer server({"serve", "--scene-dir", dir / "", "--log-level", "error"});
  std::vector<Client> light = open_rooms(server, "light", 1, "light");
  std::vector<Client> loud = open_rooms(server, "loud", 1, "loud");
  std::vector<Client> mass = open_rooms(server, "mass", 1, "empty");
  must(mass[0], "pause");

  // They read every byte and parse none, as they would cost this machine more than the server.
  std::deque<RawSocket> readers;
  v1::ClientMessage hello;
  hello.mutable_hello()->set_protocol_version(kProtocolVersion);
  hello.mutable_hello()->set_room("loud0");
  hello.mutable_hello()->mutable_events();
  std::string greeting(kPreamble);
  append_message(greeting, hello.SerializeAsString());
  while (readers.size() < kReaders) readers.emplace_back(server.address()).send(greeting);
  size_t bytes_read = 0;
  Nuisance reading([&](const auto& goes_on) {
    for (; goes_on(); std::this_thread::sleep_for(30ms)) {
      for (const RawSocket& reader : readers) bytes_read += reader.skip_waiting();
    }
  });
  const auto make_rooms = [&](const char* name) {
    return [&server, name](const auto& goes_on) {
      Client lobby({.server = server.address(), .room = "*"});
      while (goes_on()) {
        must(lobby, "create_room", fmt::format(R"({{"room": "{}", "scene": "town"}})", name));
        must(lobby, "close_room", fmt::format(R"({{"room": "{}"}})", name));
      }
    };
  };
  Nuisance making(make_rooms("one"));
  Nuisance making_too(make_rooms("other"));
  Nuisance clearing([&](const auto& goes_on) {
    while (goes_on()) {
      must(mass[0], "spawn", R"({"count": 1000000, "area": {"circle": {"radius": 800}}})");
      must(mass[0], "despawn", R"({"agents": {"all": true}})");
    }
  });

  const auto events = [&] { return must(loud[0], "status").status().event_seq(); };
  const uint64_t events_before = events();
  const Service service = command_for_ten_seconds(light);
  const uint64_t raised = events() - events_before;
  reading.stop();
  fmt::print(
      "  beside {} towns made and closed, {} despawns of a million, and {} readers of {} events a "
      "second ({} MB in all)\n",
      making.stop() + making_too.stop(), clearing.stop(), kReaders, raised / 10,
      bytes_read / 1'000'000);
  report("a light room among noisy ones: dropped ticks", static_cast<double>(service.dropped_ticks),
         "<=", 0, 0);
  report("a light room among noisy ones: p99 reply, in ticks", service.p99_reply_ticks, "<=", 2, 1);
}

}  // namespace hordewire
