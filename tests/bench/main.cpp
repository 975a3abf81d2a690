// Usage: hordewire-bench [NAME...], where a name is that of a benchmark in main() or of an
// instruction set. docs/performance.md gives the method.

#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <set>
#include <thread>

#include "base/program.h"
#include "tests/bench/detour_peer.h"
#include "tests/bench/race.h"
#include "tests/bench/serving.h"
#include "tests/support/real_maps.h"
#include "tests/support/walks.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

constexpr size_t kBase = 10'000;
constexpr int kCityRestsTick = 5 * 60 * 30;
constexpr size_t kMillion = 1'000'000;

Runner the_chase(size_t agents, ExecutorOptions executor_options, std::string name = "chase") {
  return product(std::move(name), chase(agents), executor_options, kChaseStartTick);
}

void against_the_peer(ExecutorOptions one) {
  Runner ours = the_chase(kBase, one);
  Runner theirs = peer("chase, DetourCrowd", chase(kBase), kChaseStartTick);
  race({&ours, &theirs});
  report("B1 chase: times faster than the peer", theirs.cost() / ours.cost(),
         ">=", one.simd->name == "avx512" ? 20 : 15, 50);
}

/// The peak memory of a process that runs the siege, and does nothing else.
double peak_bytes(size_t agents, ExecutorOptions executor_options) {
  malloc_trim(0);  // Or the child would fill memory that is already counted.
  const pid_t child = fork();
  if (child == 0) {
    Scenario(siege(agents), executor_options).run_ticks(30);
    _exit(0);
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) < 0 || status != 0)
    throw std::runtime_error("the siege failed");
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

void scaling(ExecutorOptions one) {
  const double bytes = (peak_bytes(kMillion, one) - peak_bytes(1, one)) / kMillion;
  Runner small = the_chase(kBase, one);
  Runner medium = the_chase(10 * kBase, one);
  Runner large = the_chase(kMillion, one);
  Runner shared = the_chase(kMillion, {2, one.simd}, "chase, two threads");
  race({&small, &medium, &large, &shared});
  report("B2 cost at 100,000 over 10,000", medium.cost() / small.cost(), "<=", 1.2, 0.9);
  report("B2 cost at 1,000,000 over 10,000", large.cost() / small.cost(), "<=", 1.2, 0.9);
  report("B2 peak bytes an agent", bytes, "<=", 133, 100);
  report("B3 two threads over one", large.cost() / shared.cost(), ">=", 1.8, 1.95);
}

void hard_cases(ExecutorOptions one) {
  Runner plain = the_chase(kBase, one);
  Runner bosses =
      product("chase with eight bosses", siege_with_bosses(kBase) + start_circling(kChaseStartTick),
              one, kChaseStartTick);
  Runner apart = product("eight hordes 15 km apart", far_hordes(kBase), one, kChaseStartTick);
  Runner heap = product("all on one point", pile(2 * kBase), one);
  race({&plain, &bosses, &apart, &heap});
  report("B4 eight bosses over the chase", bosses.cost() / plain.cost(), "<=", 1.3, 1.1);
  report("B4 eight hordes over the chase", apart.cost() / plain.cost(), "<=", 1.5, 1.2);
  report("B4 one point, worst tick, over the chase", heap.worst_cost() / plain.cost(), "<=", 8, 3);
}

void all_behaviors(ExecutorOptions one) {
  Runner plain = the_chase(kBase, one);
  Runner mixed = product("every behaviour, 1,000 obstacles", every_behavior(10 * kBase), one);
  race({&plain, &mixed});
  report("B5 every behaviour over the chase", mixed.cost() / plain.cost(), "<=", 2.5, 1.5);
}

void route_length(ExecutorOptions /*one*/) {
  for (const std::string map : kMovingAiMaps) {
    const Walks walks = walk_published_pairs(map, 1);
    if (walks.count == 0) {
      fmt::print("B6 skipped: set HORDEWIRE_DATA to a folder with movingai/{}.map\n", map);
      continue;
    }
    fmt::print("  {}: {} of {} walks arrived\n", map, walks.arrived, walks.count);
    report("B6 length over the optimum, mean", walks.mean_ratio, "<=", 1, 0.97);
    report("B6 length over the optimum, worst", walks.worst_ratio, "<=", 1.06, 1.02);
  }
}

void large_level(ExecutorOptions one) {
  Runner theirs = peer("siege, DetourCrowd", siege(kBase));
  Runner town = product("town", Town{.agents = 5 * kBase}.scene(), one);
  Runner assigned =
      product("town, assigned targets", Town{.agents = 5 * kBase, .assigned = true}.scene(), one);
  race({&theirs, &town, &assigned});
  report("B7 town: times faster than the peer's siege", theirs.cost() / town.cost(), ">=", 8, 20);
  report("B7 town: tick p99 over p50", town.times.quantile(0.99) / town.times.quantile(0.5),
         "<=", 1.5, 1.2);
}

void real_city(ExecutorOptions one) {
  if (RealMap::city().file().empty()) {
    fmt::print("B14 skipped: set HORDEWIRE_DATA to a folder with movingai/{}.map\n",
               RealMap::city().name);
    return;
  }
  Runner open = the_chase(kBase, one);
  Runner city = product("city", RealMap::city().scene(), one);
  Runner resting =
      product("city, after five minutes", RealMap::city().scene(), one, kCityRestsTick);
  race({&open, &city, &resting});
  report("B14 a real city over the chase", city.cost() / open.cost(), "<=", 3.5, 1.5);
  report("B15 that city at rest, over itself in motion", resting.cost() / city.cost(), "<=", 0.35,
         0.1);
}

void two_armies(ExecutorOptions one) {
  Runner open = the_chase(kBase, one);
  Runner armies = product("battle", battle(5 * kBase), one, kChaseStartTick);
  Runner mixed = product("brawl", brawl(5 * kBase), one);
  // The dead cost nothing, so the cost is shared among those who are left at the end.
  Scenario same(battle(5 * kBase), one);
  same.run_ticks(kChaseStartTick + 300);
  armies.agents = same.world().crowd().size();
  race({&open, &armies, &mixed});
  report("B16 25,000 against 25,000, over the chase", armies.cost() / open.cost(), "<=", 3, 1.5);
  report("B16 the same, all mixed, over the chase", mixed.cost() / open.cost(), "<=", 3, 1.5);
}

void game_rules(ExecutorOptions one) {
  const Town town{.agents = 5 * kBase};
  const std::string mortal = profile("health.max = 1e6");
  Runner plain = product("town", town.scene(), one);
  Runner zones = product("town, 1,000 zones", town.scene() + mortal + town.zones(1000), one);
  Runner shots =
      product("town, 5,000 projectiles", town.scene() + mortal + town.projectiles(5000), one);
  Runner orders = product("town, 100 groups under orders", town.scene() + town.orders(100), one);
  race({&plain, &zones, &shots, &orders});
  report("rules: 1,000 zones over the town", zones.cost() / plain.cost(), "<=", 1.5, 1.1);
  report("rules: 5,000 projectiles over the town", shots.cost() / plain.cost(), "<=", 1.5, 1.1);
  report("rules: 100 ordered groups over the town", orders.cost() / plain.cost(), "<=", 1.5, 1.1);
}

void crowd_quality(ExecutorOptions one) {
  Scenario ours(siege(kBase), one);
  DetourPeer theirs(ours.bodies());
  for (int tick = 0; tick < 900; ++tick) {
    ours.run_ticks(1);
    theirs.aim({});
    theirs.update();
  }
  for (const auto& [name, bodies] :
       {std::pair("hordewire", ours.bodies()), {"DetourCrowd", theirs.bodies()}}) {
    const size_t inner = count(bodies, [](const Body& body) { return length(body.position) < 10; });
    fmt::print(
        "  {:<12} after 900 ticks: p99 overlap {:.1f}%, {:.2f} agents a m² in the inner 10 m\n",
        name, 100 * overlap(bodies, 0.99), static_cast<double>(inner) / (kTau / 2 * 100));
  }
}

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown CPU";
}

int run(int argc, char** argv) {
  const std::vector<std::pair<std::string, void (*)(ExecutorOptions)>> benchmarks{
      {"B1", against_the_peer},    {"B2", scaling},
      {"B4", hard_cases},          {"B5", all_behaviors},
      {"B6", route_length},        {"B7", large_level},
      {"B8", many_rooms_and_rays}, {"B9", bits_for_an_agent},
      {"B10", a_thousand_clients}, {"B11", codec_speed},
      {"B12", cost_of_storing},    {"B14", real_city},
      {"B16", two_armies},         {"B17", on_a_navmesh},
      {"rules", game_rules},       {"neighbors", noisy_neighbors},
      {"quality", crowd_quality}};
  std::set<std::string> chosen(argv + 1, argv + argc);
  ExecutorOptions one;
  for (const InstructionSet* simd : supported_instruction_sets()) {
    if (chosen.erase(std::string(simd->name)) > 0) one.simd = simd;
  }
  if (chosen.erase("B3") > 0) chosen.insert("B2");
  if (chosen.erase("B15") > 0) chosen.insert("B14");
  for (const std::string& name : chosen) {
    if (std::ranges::any_of(benchmarks, [&](const auto& item) { return item.first == name; }))
      continue;
    return exit_code(invalid(name, "is neither a benchmark nor an instruction set of this CPU"));
  }
  fmt::print("{}, {} CPUs, {}\n", cpu_name(), std::thread::hardware_concurrency(), one.simd->name);
  for (const auto& [name, benchmark] : benchmarks) {
    if (!chosen.empty() && !chosen.contains(name)) continue;
    fmt::print("\n");
    std::fflush(stdout);
    benchmark(one);
  }
  return 0;
}

}  // namespace
}  // namespace hordewire

int main(int argc, char** argv) { return hordewire::guard(hordewire::run, argc, argv); }
