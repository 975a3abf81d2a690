// glTF, Detour sets, and raw geometry.

#include "tests/import/levels.h"
#include "tests/support/detour_mesh.h"
#include "tests/support/gltf.h"
#include "tests/support/storeys.h"

namespace hordewire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class MeshFiles : public LevelTest {
 protected:
  static std::vector<double> heights_at(const Loaded& level, Vec2 point) {
    std::vector<double> heights;
    for (const Footing& ground : level.level().floors()->all_at(point))
      heights.push_back(std::round(10 * ground.z) / 10);
    return heights;
  }
  /// Whether an agent gets from one point of a level to the other.
  bool is_joined(std::string_view level, Spot from, Spot to) const {
    Scenario s(fmt::format("[level]\nfile = '{}'\n{}", dir / "a.obj", level) + target_on(to) +
               horde_on(1, from, {0.5, 0.5}));
    return s.run_until(15, [&] {
      return length(s.body().position - to) < 1.5 && are_level(s.body().z, to.z);
    }) < 14;
  }
  /// A closed box, wound as modelling tools wind one.
  static std::string block(Vec2 min, Vec2 max, double bottom, double top) {
    return replaced(Storeys().slab(min, max, bottom).slab(min, max, top).obj(), "f.*\n", "") +
           "f -4 -3 -2 -1\nf -5 -6 -7 -8\nf -8 -7 -3 -4\nf -7 -6 -2 -3\nf -6 -5 -1 -2\nf -5 -8 -4 "
           "-1\n";
  }

  const std::string ground = Storeys().slab({0, 0}, {20, 10}).obj();
};

constexpr const char* kTwoFloors =
    R"({"children": [1, 2], "translation": [100, 1, 0], "scale": [2, 1, 1]}, {"mesh": 0},
{"mesh": 0, "rotation": [0, 0.70710678, 0, 0.70710678], "translation": [0, 3, 5]})";

TEST_F(MeshFiles, GltfNodesPlaceTheirMeshesHoweverTheFileIsPacked) {
  dir.write("a b.bin", gltf_square_buffer());
  const Loaded level = load("a.glb", as_glb(gltf_with(kTwoFloors)));
  EXPECT_THAT(heights_at(level, {118, 3}), ElementsAre(1, 4));
  EXPECT_THAT(heights_at(level, {118, 8}), ElementsAre(1));
  EXPECT_THAT(heights_at(level, {118, -3}), ElementsAre(4));
  const std::string text = gltf_with(kTwoFloors, R"(, "uri": "a%20b.bin")");
  EXPECT_EQ(load("a.gltf", text).hash(), level.hash());
  EXPECT_EQ(load("A.GLTF", "\xef\xbb\xbf" + replaced(text, "\n", "\r\n")).hash(), level.hash());
  const char* inline_buffer =
      "data:application/"
      "octet-stream;base64,"
      "AAAAAAAAAAAAAAAAAAAAAAAAAAAAACBBAAAgQQAAAAAAACBBAAAgQQAAAAAAAAAAAAABAAIAAAACAAMA";
  EXPECT_EQ(load("a.gltf", replaced(text, "a%20b.bin", inline_buffer)).hash(), level.hash());
  const char* by_matrix =
      R"({"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 5, 2, 0, 1]})";
  EXPECT_THAT(heights_at(load("a.glb", as_glb(gltf_with(by_matrix))), {14, -9}), ElementsAre(2));
}

TEST_F(MeshFiles, ABadGltfFileIsRefusedWithItsCause) {
  std::filesystem::create_directory(dir / "in");
  dir.write("out.bin", gltf_square_buffer());
  dir.write("in/a.bin", gltf_square_buffer());
  std::filesystem::create_symlink(dir / "out.bin", dir / "in/link.bin");
  const std::string text = gltf_with(kTwoFloors, R"(, "uri": "a.bin")");
  for (const auto& [pattern, by, expected] : std::vector<std::array<std::string, 3>>{
           {"a.bin", "../out.bin", "is outside its folder"},
           {"a.bin", "%2e%2e/out.bin", "is outside its folder"},
           {"a.bin", dir / "out.bin", "is outside its folder"},
           {"a.bin", "link.bin", "is outside its folder"},
           {"a.bin", "b.bin", "its buffer \"b.bin\" cannot be read"},
           {"60, \"uri", "64, \"uri", "not as long as its byteLength"},
           {"60, \"uri", "900000000, \"uri", "its buffers are too large"},
           {"\"count\": 6", "\"count\": 9", "accessor 1 reaches past the end"},
           {"\"count\": 6", "\"count\": 4000000000", "too many vertices"},
           {"\"count\": 4", "\"count\": 3", "a face names vertex 3"},
           {"\"indices\": 1", "\"indices\": 2", "names an accessor that is not there"},
           {"5126", "5122", "must hold three floats"},
           {"\\[1, 2\\]", "[1, 0]", "is its own"},
           {"\\[1, 2\\]", "[7]", "names node 7"},
           {"2\\.0", "1.0", "version 2"},
           {"\"scenes", R"("extensionsRequired": ["KHR_draco_mesh_compression"], "scenes)",
            "export it without compression"},
           {"\"scenes", "\"extras\": " + repeated("[", 100) + repeated("]", 100) + ", \"scenes",
            "nest"},
           {"\"scale\": .2, 1, 1.", R"("rotation": [0.70710678, 0, 0, 0.70710678])", "z up"}}) {
    EXPECT_THAT(refusal("in/a.gltf", replaced(text, pattern.c_str(), by.c_str())),
                testing::AllOf(testing::StartsWith("in/a.gltf: "), HasSubstr(expected)))
        << by;
  }
  const std::string binary = as_glb(gltf_with(kTwoFloors));
  for (size_t size = 0; size < binary.size(); size += 13)
    EXPECT_THAT(refusal("a.glb", binary.substr(0, size)), testing::StartsWith("a.glb: ")) << size;
}

TEST_F(MeshFiles, ADetourSetBringsItsLinksItsAreasAndItsRadius) {
  const std::string mesh = dir.write("a.obj", ground + Storeys().slab({24, 0}, {34, 10}, 2).obj());
  dir.write(
      "a.navmesh",
      DetourMesh(mesh, {{{8, -1}, {12, 11}}, {{Spot{{18, 5}, 0}, Spot{{26, 5}, 2}}}}).as_a_set());
  const std::string level = fmt::format("[level]\nfile = '{}'\n", dir / "a.navmesh");
  const std::string chase = target_on({{32, 5}, 2}) + agent_at({2, 5});
  const auto seconds_with = [&](const std::string& more) {
    Scenario s(level + more + chase);
    return s.run_until(30, [&] { return s.body().position.x > 30; });
  };
  EXPECT_LT(seconds_with(""), 9);
  // The bake makes the mud 4 to 5 m wide, and each metre of it costs 0.75 s.
  EXPECT_NEAR(seconds_with("layers = [{name = 'Area_5', zone.speed_scale = 0.25}]"),
              seconds_with("") + 3.4, 0.45);
  const Loaded loaded(dir / "a.navmesh");
  EXPECT_THAT(loaded.obstacle("level#0").tags(), ElementsAre("area_5"));
  EXPECT_NEAR(loaded->level.extent.min.y, 0, 0.2);
  EXPECT_NEAR(load("s.toml", level + "baked_radius = 0")->level.extent.min.y, 0.6, 0.2);
  EXPECT_THAT(refusal("s.toml", level + "layers = [{name = 'mud'}]"),
              HasSubstr("it has: \"area_5\""));
}

TEST_F(MeshFiles, NoCountOrIndexOfADetourSetIsTrusted) {
  const std::string set =
      DetourMesh(dir.write("a.obj", ground), {.links = {{Spot{{2, 5}, 0}, Spot{{16, 5}, 0}}}})
          .as_a_set();
  size_t refused = 0;
  for (size_t at = 0; at < set.size(); at += 2) {
    EXPECT_THAT(refusal("a.bin", set.substr(0, at)), testing::StartsWith("a.bin: ")) << at;
    std::string damaged = set;
    damaged[at] = damaged[at + 1] = '\x7f';
    const std::string fault = refusal("a.bin", damaged);
    refused += fault.starts_with("a.bin: ") ? 1 : 0;
  }
  EXPECT_GT(refused, 40);
  EXPECT_THAT(refusal("a.bin", "MSET" + set.substr(4)), HasSubstr("big-endian"));
}

TEST_F(MeshFiles, RawGeometryAsksToBeBakedAndZUpSaysSo) {
  const std::string raw = ground + block({8, 3}, {12, 7}, 0, 3);
  EXPECT_THAT(refusal("a.obj", raw), HasSubstr("add bake = {}"));
  dir.write("z.obj", replaced(raw, "v (\\S+) (\\S+) (\\S+)", "v $1 $3 $2"));
  EXPECT_THAT(refusal("s.toml", "level = {file = 'z.obj', bake = {}}"),
              HasSubstr("z.obj: seems to have z up"));
  dir.write("huge.obj", Storeys().slab({-9000, -9000}, {9000, 9000}).obj());
  EXPECT_THAT(refusal("s.toml", "level = {file = 'huge.obj', bake = {}}"),
              HasSubstr("too large to bake"));
  const Loaded level = load("s.toml", "level = {file = 'a.obj', bake = {}}");
  EXPECT_THAT(heights_at(level, {10, 5}), ElementsAre(3));
  EXPECT_THAT(heights_at(level, {5, 5}), ElementsAre(0));
  EXPECT_FALSE(level.level().clear_sight({{5, 5}}, {{15, 5}}, {}));
  EXPECT_TRUE(level.level().clear_sight({{10, 5}, 3}, {{18, 5}}, {}));
}

TEST_F(MeshFiles, TheRimOfAHangingSolidLeavesTheGroundBelowWhole) {
  const std::string gem =
      "v 10 4 -2\nv 7 4 5\nv 10 4 12\nv 13 4 5\nv 10 6 5\nv 10 3 5\n"
      "f -6 -5 -2\nf -5 -4 -2\nf -4 -3 -2\nf -3 -6 -2\nf -5 -6 -1\nf -4 -5 -1\nf -3 -4 -1\nf -6 -3 "
      "-1\n";
  dir.write("a.obj", ground + gem);
  EXPECT_TRUE(is_joined("bake = {}", {{3, 5}}, {{17, 5}}));
}

TEST_F(MeshFiles, TheBakeGoesByItsStepHeadroomAndSlope) {
  dir.write("a.obj", ground + block({10, 0}, {20, 10}, 0, 0.7));
  EXPECT_FALSE(is_joined("bake = {}", {{3, 5}}, {{17, 5}, 0.7}));
  EXPECT_TRUE(is_joined("bake.max_step = 0.8", {{3, 5}}, {{17, 5}, 0.7}));
  dir.write("a.obj", ground + block({9, 0}, {11, 10}, 2.2, 5));
  EXPECT_TRUE(is_joined("bake = {}", {{3, 5}}, {{17, 5}}));
  EXPECT_FALSE(is_joined("bake.headroom = 2.5", {{3, 5}}, {{17, 5}}));
  dir.write("a.obj", Storeys()
                         .slab({0, 0}, {8, 10})
                         .slab({8, 0}, {12, 10}, 0, 3)
                         .slab({12, 0}, {20, 10}, 3)
                         .obj());
  EXPECT_TRUE(is_joined("bake = {}", {{3, 5}}, {{17, 5}, 3}));
  EXPECT_FALSE(is_joined("bake.max_slope_deg = 30", {{3, 5}}, {{17, 5}, 3}));
}

TEST_F(MeshFiles, ABakedWallHoldsHoweverThinAndItsDoorKeepsItsWidth) {
  const auto wall = [](Vec2 from, Vec2 to) {
    return Storeys().quad({from}, {to}, {to, 3}, {from, 3}).obj();
  };
  for (const double slant : {0.0, 1.3, 5.0}) {
    dir.write("a.obj", ground + wall({10 - slant, 0}, {10 + slant, 10}));
    EXPECT_FALSE(is_joined("bake = {}", {{2, 5}}, {{18, 5}})) << slant;
  }
  dir.write("a.obj", ground + wall({10, 0}, {10, 4.4}) + wall({10, 5.6}, {10, 10}));
  EXPECT_TRUE(is_joined("bake = {}", {{2, 2}}, {{18, 2}}));
}

TEST_F(MeshFiles, ABakedRadiusWidensDoorsAndClosesNoWall) {
  const Storeys rooms = Storeys().slab({0, 0}, {9.5, 10}).slab({10.5, 0}, {20, 10});
  dir.write("a.obj", rooms.obj());
  EXPECT_FALSE(is_joined("baked_radius = 0.6", {{2, 2}}, {{18, 2}}));
  dir.write("a.obj", Storeys(rooms).slab({9.5, 4.9}, {10.5, 5.1}).obj());
  EXPECT_FALSE(is_joined("", {{2, 2}}, {{18, 2}}));
  EXPECT_TRUE(is_joined("baked_radius = 0.5", {{2, 2}}, {{18, 2}}));
}

}  // namespace
}  // namespace hordewire
