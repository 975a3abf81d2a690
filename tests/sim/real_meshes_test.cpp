// Published meshes, which are not part of the project.

#include <gtest/gtest.h>

#include "tests/support/detour_mesh.h"
#include "tests/support/files.h"
#include "tests/support/storeys.h"

namespace hordewire {
namespace {

class RealMeshes : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (path.empty()) GTEST_SKIP() << "the public data is absent";
  }

  static double metres_of(const std::vector<Spot>& way) {
    double sum = 0;
    for (size_t i = 1; i < way.size(); ++i) sum += length(way[i] - way[i - 1]);
    return sum;
  }
  static std::vector<Spot> next_way(const DetourMesh& detour) {
    std::vector<Spot> way;
    while (metres_of(way) < 5) {
      const Spot from = detour.random_point();
      way = detour.path(from, detour.random_point());
    }
    return way;
  }
  static std::string json_of(Spot at) { return fmt::format("[{}, {}, {}]", at.x, at.y, at.z); }

  const std::string path = public_data(std::string("meshes/") + GetParam());
  const std::string level =
      fmt::format("[level]\nfile = '{}'\n{}\n", path, path.ends_with(".obj") ? "bake = {}" : "");
};

TEST_P(RealMeshes, LoneWalkersAllArriveByAboutDetoursPath) {
  constexpr int kPairs = 200;
  const DetourMesh detour(path);
  Scenario s(level);
  double sum = 0;
  double worst = 0;
  for (int pair = 0; pair < kPairs; ++pair) {
    const std::vector<Spot> way = next_way(detour);
    s.call("despawn", R"({"agents": {"all": true}})");
    s.call("set_target",
           fmt::format(R"({{"id": "p", "position": {}, "teleport": true}})", json_of(way.back())));
    s.call("spawn", fmt::format(R"({{"positions": [{}]}})", json_of(way.front())));
    std::vector<Spot> walked;
    const auto has_arrived = [&] {
      walked.push_back(s.world().crowd().spot_of(0));
      return length(walked.back() - way.back()) < 2 && are_level(walked.back().z, way.back().z);
    };
    s.run_until(s.seconds() + 10 + metres_of(way), has_arrived);
    EXPECT_TRUE(has_arrived()) << json_of(way.front()) << " to " << json_of(way.back())
                               << " ends at " << json_of(walked.back());
    walked.push_back(way.back());
    sum += metres_of(walked) / metres_of(way);
    worst = std::max(worst, metres_of(walked) / metres_of(way));
  }
  fmt::print("over Detour's path: mean {:.3f}, worst {:.3f}\n", sum / kPairs, worst);
  EXPECT_LE(sum / kPairs, 1.05);
}

TEST_P(RealMeshes, AHordeCrossesTheLevel) {
  const DetourMesh detour(path);
  std::vector<Spot> way;
  for (int i = 0; i < 50; ++i) way = std::ranges::max({way, next_way(detour)}, {}, metres_of);
  Scenario s(level + target_on(way.back()) +
             horde_on(100, way.front(), {16, 16}, "reachable = true"));
  ASSERT_EQ(s.bodies().size(), 100);
  s.run_until(120 + metres_of(way), [&] {
    s.call("despawn",
           fmt::format(R"({{"agents": {{"area": {{"circle": {{"center": {}, "radius": 4}}}}}}}})",
                       json_of(way.back())));
    return s.world().crowd().size() == 0;
  });
  EXPECT_EQ(s.bodies().size(), 0) << json_of(way.front()) << " to " << json_of(way.back());
  fmt::print("{:.0f} m in {:.0f} s\n", metres_of(way), s.seconds());
}

INSTANTIATE_TEST_SUITE_P(RealMaps, RealMeshes,
                         testing::Values("dotrecast/all_tiles_navmesh.bin",
                                         "dotrecast/dungeon_all_tiles_navmesh_32bit.bin",
                                         "recast/dungeon.obj", "recast/nav_test.obj",
                                         "recast/undulating.obj", "yuka/navmesh.glb"));

}  // namespace
}  // namespace hordewire
