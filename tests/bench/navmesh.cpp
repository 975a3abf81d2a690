// hordewire and DetourCrowd on one navmesh, each following its own routes.

#include <DetourCrowd.h>

#include "tests/bench/race.h"
#include "tests/bench/serving.h"
#include "tests/support/detour_mesh.h"
#include "tests/support/files.h"

namespace hordewire {
namespace {

constexpr size_t kMostAgents = 2000;
constexpr size_t kWalkers = 4;

/// Four targets walk to and fro along Detour's paths, on the island that has the most ground.
std::string walkers_on(const DetourMesh& detour) {
  constexpr double kShortestWalkM = 30;
  std::vector<Spot> samples(200);
  std::ranges::generate(samples, [&] { return detour.random_point(); });
  const auto joined_to = [&](Spot from) {
    return std::ranges::count_if(samples, [&](Spot to) { return !detour.path(from, to).empty(); });
  };
  const Spot home = std::ranges::max(std::span(samples).first(20), {}, joined_to);
  std::string toml;
  for (size_t made = 0; made < kWalkers;) {
    const Spot from = detour.random_point();
    std::vector<Spot> way = detour.path(from, detour.random_point());
    if (way.empty() || length(way.back() - from) < kShortestWalkM ||
        detour.path(home, from).empty())
      continue;
    for (size_t i = way.size() - 1; i-- > 0;) way.push_back(way[i]);
    toml += fmt::format(
        "[[targets]]\nid = 't{}'\nposition = [{}, {}, {}]\npath = {{speed = 3, loop = true, points "
        "= [",
        made++, from.x, from.y, from.z);
    for (const Spot& at : way) toml += fmt::format("[{}, {}, {}], ", at.x, at.y, at.z);
    toml += "]}\n";
  }
  return toml;
}

/// Its settings are those of the flat peer, with path following in place of a given velocity.
class PathFollowingPeer {
 public:
  PathFollowingPeer(const DetourMesh& detour, const std::string& scene)
      : detour_(detour), targets_(scene) {
    const Bodies start = targets_.bodies();
    targets_.call("despawn", R"({"agents": {"all": true}})");
    crowd_->init(static_cast<int>(start.size()), 0.4F, &detour.mesh());
    dtCrowdAgentParams params{.radius = 0.4F,
                              .height = 1.8F,
                              .maxAcceleration = 40,
                              .maxSpeed = 4,
                              .collisionQueryRange = 1,
                              .pathOptimizationRange = 12,
                              .separationWeight = 2,
                              .updateFlags = DT_CROWD_SEPARATION | DT_CROWD_ANTICIPATE_TURNS |
                                             DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO};
    for (const Body& body : start)
      crowd_->addAgent(DetourMesh::to_detour({body.position, body.z}).data(), &params);
  }

  /// Each agent asks for a path to the nearest target twice a second. The asking is not timed.
  void tick(TickTimes& times) {
    constexpr int kTicksBetweenRequests = 15;
    targets_.run_ticks(1);
    const Targets& targets = targets_.world().targets();
    for (int i = static_cast<int>(targets_.world().tick() % kTicksBetweenRequests);
         i < crowd_->getAgentCount(); i += kTicksBetweenRequests) {
      const Spot goal =
          targets[targets.nearest(DetourMesh::from_detour(crowd_->getAgent(i)->npos))].anchor;
      crowd_->requestMoveTarget(i, detour_.polygon_at(goal), DetourMesh::to_detour(goal).data());
    }
    times.time([&] { crowd_->update(1.F / 30, nullptr); });
  }

  size_t on_a_path() const {
    size_t count = 0;
    for (int i = 0; i < crowd_->getAgentCount(); ++i)
      count += crowd_->getAgent(i)->ncorners > 0 ? 1 : 0;
    return count;
  }

 private:
  const DetourMesh& detour_;
  Scenario targets_;
  std::shared_ptr<dtCrowd> crowd_{dtAllocCrowd(), dtFreeCrowd};
};

}  // namespace

void on_a_navmesh(ExecutorOptions one) {
  const std::string path = public_data("meshes/recast/nav_test.obj");
  if (path.empty()) return fmt::print("B17 needs nav_test.obj, which is not here\n");
  const DetourMesh detour(path);
  const TempDir dir;
  const std::string scene =
      fmt::format("level.file = '{}'\n", dir.write("nav_test.bin", detour.as_a_set())) +
      walkers_on(detour) +
      fmt::format(
          "[[spawns]]\ncount = {}\narea.box = {{center = [17, -8], size = [92, 78]}}\nreachable = "
          "true",
          kMostAgents);
  Runner ours = product("nav_test", scene, one);
  PathFollowingPeer crowd(detour, scene);
  Runner theirs{"nav_test, DetourCrowd", ours.agents, [&](TickTimes& times) { crowd.tick(times); },
                [&] { return fmt::format("{} on a path", crowd.on_a_path()); }};
  race({&ours, &theirs});
  report("B17 on a navmesh: times faster than the peer", theirs.cost() / ours.cost(), ">=", 10, 30);
}

}  // namespace hordewire
