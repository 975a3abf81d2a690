#include "tests/bench/serving.h"

#include <unistd.h>

#include <thread>

#include "proto/schema/call.h"
#include "server/room/shared_reply.h"
#include "tests/bench/race.h"
#include "tests/e2e/programs.h"
#include "tests/support/workloads.h"

namespace hordewire {

using namespace std::chrono_literals;

v1::Outcome must(Client& client, std::string_view command, std::string_view json) {
  const v1::Reply reply = client.call(*parse_call(command, json));
  if (reply.has_error()) throw std::runtime_error(to_fault(reply.error()).text());
  return reply.results(0);
}

std::vector<Client> open_rooms(const LiveServer& server, const std::string& prefix, size_t count,
                               std::string_view scene) {
  Client lobby({.server = server.address(), .room = "*", .watch = false});
  std::vector<Client> clients;
  for (size_t i = 0; i < count; ++i) {
    const std::string name = prefix + std::to_string(i);
    must(lobby, "create_room", fmt::format(R"({{"room": "{}", "scene": "{}"}})", name, scene));
    clients.emplace_back(Client::Options{.server = server.address(), .room = name, .watch = false});
  }
  return clients;
}

Service command_for_ten_seconds(std::vector<Client>& clients) {
  constexpr double kTickSeconds = 1.0 / 30;
  const auto dropped = [&] {
    uint64_t sum = 0;
    for (Client& client : clients) sum += must(client, "status").status().dropped_ticks();
    return sum;
  };
  const uint64_t before = dropped();
  TickTimes replies;
  const Instant start = Clock::now();
  for (int i = 0; Clock::now() - start < 10s; ++i) {
    std::this_thread::sleep_until(start + i * 2ms);
    const Vec2 at = direction_at(to_seconds(Clock::now() - start) / 40) * 20 - Vec2{20, 0};
    const std::string move = fmt::format(R"({{"id": "p", "position": [{}, {}]}})", at.x, at.y);
    replies.time([&] { must(clients[i % clients.size()], "set_target", move); });
  }
  return {dropped() - before, replies.quantile(0.99) / kTickSeconds};
}

namespace {

double cpu_seconds_of(pid_t pid) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
    throw std::runtime_error("no CPU clock");
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

void many_rooms() {
  const TempDir dir;
  dir.write("empty.toml", "");
  dir.write("light.toml", siege(2000));
  dir.write("heavy.toml", siege(1'000'000));
  const std::vector<std::string> serve{"serve", "--scene-dir", dir / "", "--log-level", "error"};
  {
    const LiveServer server(serve);
    std::vector<Client> clients = open_rooms(server, "room", 100, "light");
    const Service service = command_for_ten_seconds(clients);
    report("B8 100 rooms of 2,000: dropped ticks", static_cast<double>(service.dropped_ticks),
           "<=", 0, 0);
    report("B8 100 rooms of 2,000: p99 reply, in ticks", service.p99_reply_ticks, "<=", 1.5, 1.1);
  }
  {
    const LiveServer server(serve);
    const std::vector<Client> heavy = open_rooms(server, "heavy", 1, "heavy");
    Process watcher({"hordewire-cli", "watch", "--server", server.address(), "--room", "heavy0",
                     "--view", "0,0,50", "--seconds", "12"});
    std::vector<Client> light = open_rooms(server, "light", 1, "light");
    const Service service = command_for_ten_seconds(light);
    if (const Finished watched = watcher.finish(); watched.exit_code != 0)
      throw std::runtime_error("the watcher failed: " + watched.out + watched.err);
    fmt::print(
        "  beside a watched room of 1,000,000, one of 2,000 dropped {} ticks, with a p99 reply of "
        "{:.2f} ticks\n",
        service.dropped_ticks, service.p99_reply_ticks);
  }
  const LiveServer server(serve);
  open_rooms(server, "empty", 10, "empty");
  const double before = cpu_seconds_of(server.process().pid());
  std::this_thread::sleep_for(5s);
  fmt::print("  ten empty rooms take {:.2f}% of a core\n",
             100 * (cpu_seconds_of(server.process().pid()) - before) / 5);
}

/// After each tick, 64 shots of 30 m from within the crowd, each up to the first body that it
/// meets.
Runner shooter(size_t agents, ExecutorOptions executor_options, bool rewound) {
  constexpr size_t kShots = 64;
  const auto scenario = std::make_shared<Scenario>(siege(agents), executor_options);
  const auto tick = [=](TickTimes& times) {
    Simulation& simulation = scenario->simulation();
    simulation.step();
    const uint64_t now = simulation.world().tick();
    if (now % 2 == 0) simulation.remember();
    Commands shots;
    for (size_t i = 0; i < kShots; ++i) {
      v1::Raycast& ray = *shots.Add()->mutable_raycast();
      assign(*ray.mutable_origin(), direction_at(noise(now, i, 0)) * (5 + 20 * noise(now, i, 1)));
      assign(*ray.mutable_direction(), direction_at(noise(now, i, 2)));
      ray.set_max_distance(30);
      ray.set_max_hits(1);
      if (rewound) ray.set_at_tick(std::max(static_cast<double>(now) - 4.5, 0.0));
    }
    std::shared_ptr<v1::Reply> reply;
    times.time([&] { simulation.execute(shots, *(reply = make_reply())); });
    if (reply->has_error()) throw std::runtime_error(reply->error().message());
  };
  return {fmt::format("{} rays among {}", rewound ? "rewound" : "present", agents), kShots, tick,
          [] { return std::string(); }};
}

}  // namespace

void many_rooms_and_rays(ExecutorOptions one) {
  many_rooms();
  for (const bool rewound : {true, false}) {
    Runner small = shooter(10'000, one, rewound);
    Runner large = shooter(100'000, one, rewound);
    race({&small, &large});
    report(fmt::format("B8 a {} ray at 100,000 over 10,000", rewound ? "rewound" : "present"),
           large.cost() / small.cost(), "<=", 1.5, 1.1);
  }
}

}  // namespace hordewire
