#include "base/hash.h"
#include "base/portable_math.h"
#include "tests/import/levels.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using testing::HasSubstr;
using Navmesh = LevelTest;

/// A face with vertices of its own, whose height may change along x.
std::string slab(Vec2 min, Vec2 max, double height = 0, double rise = 0) {
  return fmt::format("v {0} {4} {1}\nv {2} {5} {1}\nv {2} {5} {3}\nv {0} {4} {3}\nf -4 -3 -2 -1\n",
                     min.x, min.y, max.x, max.y, height, height + rise);
}

/// Of the walls that face the mesh, and not the far side of the solid round it.
double wall_m(const Loaded& level) {
  double sum = 0;
  for (const auto& [id, entry] : level->simulation->registry().obstacles) {
    for (const Capsule& edge : level.shape(id).edges()) {
      if (level->level.extent.contains(edge.a)) sum += length(edge.b - edge.a);
    }
  }
  return sum;
}

TEST_F(Navmesh, SquaresThatShareAnEdgeAreOneFloorAndAGapIsAWall) {
  for (const std::string& mesh :
       {slab({0, 0}, {10.000495, 10}) + slab({10.000505, 0}, {20, 10}),
        slab({0, 0}, {9.999995, 10}) + slab({10.000005, 0}, {20, 10}),
        slab({0, 0}, {10, 10}) + slab({10, 0}, {20, 4}) + slab({10, 4}, {20, 10}),
        slab({0, 0}, {10, 7}) + slab({0, 7}, {10, 10}) + slab({9.9995, 0}, {20, 4}) +
            slab({10.0004, 4}, {20, 10})}) {
    SCOPED_TRACE(mesh);
    EXPECT_NEAR(wall_m(load("a.obj", mesh)), 60, 0.001);
    const std::string chase = target_at({18, 4}) + agent_at({2, 4});
    Scenario on_mesh(fmt::format("level.file = '{}'\n", dir / "a.obj") + chase);
    Scenario in_the_open(chase);
    on_mesh.run_until(20, [&] { return on_mesh.body().position.x > 12; });
    in_the_open.run_ticks(on_mesh.world().tick());
    EXPECT_GT(on_mesh.body().position.x, 12);
    EXPECT_LT(length(on_mesh.body().position - in_the_open.body().position), 0.05);
  }
  const Loaded apart = load("a.obj", slab({0, 0}, {10, 10}) + slab({10.05, 0}, {20.05, 10}));
  EXPECT_NEAR(wall_m(apart), 80, 0.001);
  EXPECT_FALSE(apart.level().passable({5, 5}, {15, 5}, 0.1));
}

TEST_F(Navmesh, GroundIsFreeExactlyWhereARandomMeshHasFaces) {
  constexpr int kSide = 14;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const auto walkable = [&](int x, int y) { return x == y || noise(seed, x, y) < 0.65; };
    const Vec2 axis = direction_at(seed % 3 == 0 ? 0 : noise(seed, 99, 0));
    // Each row's runs are faces of their own, of either winding, with their corners a little off.
    std::string mesh;
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        const int first = x;
        while (x < kSide && walkable(x, y)) ++x;
        if (x == first) continue;
        for (const Cell corner : {Cell{first, y}, {x, y}, {x, y + 1}, {first, y + 1}}) {
          const Vec2 at = rotate({1.0 * corner.x, 1.0 * corner.y}, axis) +
                          direction_at(noise(seed, mesh.size(), 99)) * 0.0002;
          mesh += fmt::format("v {} 0 {}\n", at.x, at.y);
        }
        mesh += y % 2 == 0 ? "f -1 -2 -3 -4\n" : "f -4 -3 -2\nf -4 -1 -2\n";
      }
    }
    const Loaded level = load("a.obj", mesh);
    int edges = 0;
    const auto free = [&](int x, int y) {
      return std::min(x, y) >= 0 && std::max(x, y) < kSide && walkable(x, y);
    };
    for (int y = -1; y < kSide; ++y) {
      for (int x = -1; x < kSide; ++x) {
        ASSERT_EQ(level.level().fits(rotate({x + 0.5, y + 0.5}, axis), 0.49), free(x, y)) << seed;
        edges += (free(x, y) != free(x + 1, y)) + (free(x, y) != free(x, y + 1));
      }
    }
    EXPECT_NEAR(wall_m(level), edges, 0.1) << seed;
  }
}

TEST_F(Navmesh, SlopesAndStairsAreFloorAndALedgeIsAWall) {
  const std::string riser = "v 12 3 0\nv 12 3.2 0\nv 12 3.2 4\nv 12 3 4\nf -4 -3 -2 -1\n";
  const Loaded level =
      load("a.obj", slab({0, 0}, {4, 4}) + slab({4, 0}, {10, 4}, 0, 3) + slab({10, 0}, {12, 4}, 3) +
                        riser + slab({12, 0}, {14, 4}, 3.2) + slab({14, 0}, {16, 4}, 3.4) +
                        slab({0, 4}, {16, 8}));
  const Level& floor = level.level().on_floor(0);
  EXPECT_TRUE(floor.passable({1, 2}, {15, 2}, 0.5));
  EXPECT_TRUE(floor.passable({2, 2}, {2, 6}, 0.5));
  EXPECT_FALSE(floor.passable({11, 2}, {11, 6}, 0.5));
  EXPECT_EQ(level->level.walls.summary,
            "the edges of 128 m² of floors, at heights from 0.0 to 3.4 m");
}

TEST_F(Navmesh, RandomStacksHaveGroundExactlyWhereAFaceHasHeadroom) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    uint64_t draws = 0;
    const auto draw = [&](double most) { return most * noise(seed, ++draws, 0); };
    std::vector<std::pair<Rect, double>> slabs;
    std::string mesh;
    for (int i = 0; i < 8; ++i) {
      const Vec2 min{draw(15), draw(15)};
      slabs.emplace_back(Rect{min, min + Vec2{2 + draw(12), 2 + draw(12)}}, 0.1 + draw(12));
      mesh += slab(min, slabs.back().first.max, slabs.back().second);
    }
    const Loaded level = load("a.obj", mesh);
    for (int sample = 0; sample < 200; ++sample) {
      const Vec2 at{draw(28), draw(28)};
      std::vector<double> expected;
      for (const auto& [box, z] : slabs) {
        const auto is_low_over = [&, below = z](const auto& other) {
          return other.first.contains(at) && other.second > below &&
                 other.second < below + kLeastHeadroomM;
        };
        if (box.contains(at) && std::ranges::none_of(slabs, is_low_over)) expected.push_back(z);
      }
      std::ranges::sort(expected);
      std::vector<double> found;
      for (const Footing& ground : level.level().floors()->all_at(at)) found.push_back(ground.z);
      ASSERT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-4), expected)) << seed;
    }
  }
}

constexpr const char* kBentRoom =
    "v 0 0 0\nv 8 0 0\nv 8 0 3\nv 3 0 3\nv 3 0 6\nv 0 0 6\nf 1 2 3 4 5 6\n";

TEST_F(Navmesh, AMeshAsToolsExportItReadsLikeACleanOne) {
  const std::string clean = kBentRoom;
  const std::string hash = load("a.obj", clean).hash();
  EXPECT_EQ(load("a.obj", clean).shape().outline_m(), 28 + 36);
  for (const std::string& text :
       {"\xef\xbb\xbf" + replaced(clean, "\n", "\r\n"), replaced(clean, " ", " \t"),
        "# An export\nmtllib gone.mtl\no Yard\nvn 0 1 0\ng a b\nusemtl None\ns off\n" + clean,
        replaced(clean, "f.*", "f 1//9 2/7/9 3/7 4//9 # One\nf 1 4 \\\n 5 6\nl 1 2"),
        replaced(clean, "f.*", "f 6 5 4 3 2 1\nf 1 2 3 4 5 6\nf 1 2 2"),
        replaced(clean, "(v.*)", "$1 0.5 0.5 1"), replaced(clean, "v 8", "v +0.8E1"),
        "f 1 2 3 4 5 6\n" + replaced(clean, "f.*", "v 99 0 99")}) {
    EXPECT_EQ(load("A.OBJ", text).hash(), hash) << text;
  }
  EXPECT_EQ(load("s.toml", "level = {file = 'a.obj', meters_per_tile = 0.5}")->level.extent.max,
            (Vec2{4, 3}));
}

TEST_F(Navmesh, AConcaveFaceThatHasAHeightKeepsItsShape) {
  for (const char* face : {"f 1 2 3 4 5 6", "f 3 4 5 6 1 2", "f 6 5 4 3 2 1"}) {
    const Loaded level =
        load("a.obj", replaced(replaced(kBentRoom, "v (.) 0", "v $1 2"), "f.*", face));
    EXPECT_THAT(level->level.walls.summary, HasSubstr(" 33 m²")) << face;
  }
}

TEST_F(Navmesh, ADamagedMeshNamesTheLineAndCause) {
  for (const auto& [pattern, by, expected] : std::vector<std::array<const char*, 3>>{
           {"v 8 0 0", "v abc 0 0", "a.obj:2: expected a number such as -1.5, not \"abc\""},
           {"v 8 0 0", "v 8,5 0 0", "a.obj:2: expected a number"},
           {"v 8 0 0", "v inf 0 0", "a.obj:2: expected a number"},
           {"v 8 0 0", "v 8 0", "a.obj:2: a vertex needs x, y and z"},
           {"v 8 0 0", "v8 0 0", "a.obj:2: \"v8\" is no statement"},
           {"v 8 0 0", "v 1e9 0 0", "a.obj:2: the vertex is 1e+09 m out"},
           {"5 6", "5 7", "a.obj:7: the face names vertex 7, but the file has 6"},
           {"5 6", "5 0", "a.obj:7: \"0\" names no vertex"},
           {"5 6", "5 -7", "a.obj:7: \"-7\" names no vertex"},
           {"f.*", "f 1 2", "a.obj:7: a face needs three vertices"},
           {"f.*", "", "a.obj: has no faces"},
           {"v (.) 0 (.)", "v $1 $2 0.0$2", "export it with y up"},
           {"v (.) 0 (.)", "v $1 $2 0", "export it with y up"}}) {
    EXPECT_THAT(refusal("a.obj", replaced(kBentRoom, pattern, by)), HasSubstr(expected));
  }
  std::string heap = kBentRoom;
  for (int i = 0; i < 10'000; ++i) heap += fmt::format("v {}e-8 0 0\n", i);
  EXPECT_THAT(refusal("a.obj", heap), HasSubstr("too many vertices crowd together"));
}

}  // namespace
}  // namespace hordewire
