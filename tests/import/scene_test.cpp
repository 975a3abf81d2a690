#include "base/text.h"
#include "tests/import/levels.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST(SceneFile, AWrongSceneNamesTheFileLineAndField) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\n[profiles.zombie.movement]\nmax_sped = 3",
       "s.toml:3:1: profiles.zombie.movement.max_sped: unknown key; did you mean max_speed?"},
      {"tick_hz = 500", "s.toml:1:1: tick_hz: must be from 10 to 120, not 500"},
      {"[profiles.'a.b']\n\nbody.radius = nan",
       "s.toml:3:6: profiles.a.b.body.radius: must be from 0.05 to 10, not nan"},
      {"[[targets]]\nid = 'a'\n[[targets]]\nid = 'b'\nposition = [0, inf]",
       "s.toml:5:1: targets[1].position.y: must be from"},
      {"[[targets]]\nid = 'a'\n[[targets]]\nid = 'a'",
       "s.toml:4:1: targets[1].id: \"a\" is used twice"},
      {"\n[[targets]]\nradius = 1", "s.toml:2:1: targets[0].id: is required"},
      {"[targets]\nid = 'a'", "s.toml:1:2: targets: must be a list, not a table"},
      {"[[obstacles]]\nwall.points = [\n[0, 0],\n[1e38, 0]]",
       "s.toml:4:1: obstacles[0].wall.points[1].x: must be from"},
      {"[[spawns]]\npositions = [[0, 0]]\nprofile = 'x'",
       "s.toml:3:1: spawns[0].profile: no profile \"x\""},
      {"[[script]]\ntick = 9\nremove_obstacle.id = 'door'",
       "s.toml:3:17: script[0].remove_obstacle.id: no obstacle \"door\""},
      {"obstacles = [{id = '#1', circle.radius = 1},\n{circle.radius = 1}]",
       "s.toml:2:1: obstacles[1].id: \"#1\" is used twice"},
      {"profiles_from = 'gone.toml'", "s.toml:1:1: profiles_from: gone.toml: cannot be read"},
      {"[[script]]\nset_target.id = 'a'", "s.toml:1:1: script[0].tick: is required"},
      {"[[script]]\ntick = 1\nstatus = {}", "s.toml:3:1: script[0].status: a script holds only"},
      {"seed = 2026-01-01", "s.toml:1:1: seed: is a date"},
      {"\nseed = = 1", "s.toml:2:8: "},
      {"[level]\nfile = 'gone.map'",
       "s.toml:2:1: level.file: gone.map: cannot be read: No such file"},
      {"a = '''.\n'''\n" + replaced(std::string(100'000, 'a'), "a", "'='.") + "b = 1",
       "s.toml:3: a key has more than 32 parts"},
      {"\na = [" + repeated("0,", kMaxSceneValues), "s.toml:2: too many values"},
  };
  for (const auto& [toml, expected] : cases) {
    EXPECT_THAT(fault_of(load_scene_text(toml, "s.toml", {})), StartsWith(expected));
  }
}

TEST(SceneFile, AFileAsPeopleSaveItReadsLikeACleanOne) {
  const TempDir dir;
  const std::string clean = example_scene("yard.toml");
  const auto hash_of = [&](const std::string& text) {
    const Result<LoadedScene> scene = load_scene(dir.write("yard.toml", text), {});
    return scene ? scene->simulation->state_hash() : fault_of(scene);
  };
  for (const std::string& variant : {"\xef\xbb\xbf" + clean, replaced(clean, "\n", " \r\n\r\n"),
                                     replaced(clean, "max_speed", "Max_Speed")}) {
    EXPECT_EQ(hash_of(variant), Scenario(clean).hash());
  }
  EXPECT_THAT(hash_of(std::string("\xff\xfes\0e\0", 6)), HasSubstr("UTF-16"));
}

TEST(SceneFile, AScriptRunsInOrderOfTickAndThenOfTheFile) {
  Scenario s(R"(script = [{tick = 2, set_target = {id = "p", position = [2, 0]}},
                          {tick = 0, set_target = {id = "p", position = [1, 0]}},
                          {tick = 2, move_target = {id = "p", position = [3, 0]}}])");
  for (const double x : {1, 1, 3}) {
    EXPECT_EQ(s.target().x, x);
    s.run_ticks(1);
  }
}

TEST(SceneFile, AScriptWhoseSubjectIsGoneWarnsAndGoesOn) {
  Scenario s(example_scene("yard.toml"));
  s.call("remove_obstacle", R"({"id": "door"})");
  s.run_ticks(90);
  EXPECT_EQ(s.simulation().take_warnings().at(0).field, "script[0].remove_obstacle.id");
}

TEST(SceneFile, AShortfallIsAWarningWithItsLine) {
  const auto scene = load_scene_text(box_at({}, {9, 9}) + horde_in(5, {}, 2), "s.toml", {});
  EXPECT_THAT(scene->warnings,
              ElementsAre("s.toml:6:1: spawns[0]: 5 of 5 agents found no free ground"));
}

TEST(SceneFile, EveryExampleLoadsWithoutWarnings) {
  size_t examples = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(HORDEWIRE_ROOT "/scenes")) {
    // Raw geometry loads only through the scene that bakes it.
    if (!file.is_regular_file() || file.path().extension() == ".obj") continue;
    SCOPED_TRACE(file.path());
    const Result<LoadedScene> scene = load_scene(file.path(), {});
    ASSERT_TRUE(scene) << fault_of(scene);
    EXPECT_THAT(scene->warnings, ElementsAre());
    ++examples;
  }
  EXPECT_GE(examples, 4);
}

constexpr const char* kMap = "type octile\nheight 3\nwidth 5\nmap\n.G.S.\n.@TO.\n....W";

TEST(MovingAi, AMapAsPeopleSaveItReadsLikeACleanOne) {
  const TempDir dir;
  const std::string clean = kMap;
  for (const std::string& text :
       {clean, "\xef\xbb\xbf" + clean + "\n\n", replaced(clean, "\n", "\r\n"),
        replaced(clean, "\n", "\r"), replaced(clean, "\n", " \t\n\n"), lower_case(clean),
        replaced(clean, "height 3\nwidth 5", "WIDTH\t5\nHeight  3")}) {
    const Result<LoadedScene> scene = load_scene(dir.write("A.MAP", text), {});
    ASSERT_TRUE(scene) << fault_of(scene);
    EXPECT_EQ(scene->level.solid_tiles, 4);
    EXPECT_EQ(scene->level.extent.max, (Vec2{5, 3}));
    EXPECT_TRUE(scene->simulation->world().level().solid_at({3.5, 1.5}));
  }
}

TEST(MovingAi, ADamagedMapNamesTheLineAndCause) {
  const TempDir dir;
  for (const auto& [pattern, by, expected] : std::vector<std::array<const char*, 3>>{
           {"@TO", "@T", "a.map:6: the row has 4 tiles, but width is 5"},
           {"@TO", "@#O", "a.map:6: tile 3 of the row is none of"},
           {"height 3", "height 4", "a.map:7: the file ends after 3 rows"},
           {"height 3", "height 2", "a.map:7: more rows than the height of 2"},
           {"height 3", "height -3", "a.map:2: height must be a whole number"},
           {"width 5\n", "", "a.map:3: the header has no width"},
           {"map\n", "", "a.map:4: expected type, height, width or map"},
           {"height 3", "height 2000000000", "is too large"}}) {
    EXPECT_THAT(fault_of(load_scene(dir.write("a.map", replaced(kMap, pattern, by)), {})),
                HasSubstr(expected));
  }
}

TEST(MovingAi, OutlinesCoverExactlyTheSolidTilesOfRandomMaps) {
  const TempDir dir;
  dir.write("s.toml", "level = {file = 'a.map', meters_per_tile = 0.5}");
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const auto solid = [&](int x, int y) {
      return x < 0 || y < 0 || x >= 24 || y >= 17 || noise(seed, x, y) < noise(seed, 99, 99);
    };
    std::string text = "type octile\nheight 17\nwidth 24\nmap";
    for (int i = 0; i < 24 * 17; ++i)
      text += std::string(i % 24 == 0 ? "\n" : "") + (solid(i % 24, i / 24) ? '@' : '.');
    dir.write("a.map", text);
    const Result<LoadedScene> scene = load_scene(dir / "s.toml", {});
    for (int y = -1; y <= 17; ++y) {
      for (int x = -1; x <= 24; ++x) {
        ASSERT_EQ(scene->simulation->world().level().solid_at(Vec2{x + 0.5, y + 0.5} * 0.5),
                  solid(x, y))
            << text;
      }
    }
  }
}

TEST(MovingAi, TheWarehouseHasOneObstacleForEachShelfAndOneRoundItsEdge) {
  const std::string path = public_data("movingai/warehouse-10-20-10-2-1.map");
  if (path.empty()) GTEST_SKIP() << "the Moving AI maps are not here";
  const Result<LoadedScene> scene = load_scene(path, {});
  EXPECT_EQ(scene->simulation->registry().obstacles.size(), 201);
  EXPECT_EQ(scene->level.solid_tiles, 200 * 20 + 2 * 161 + 2 * 61);
}

}  // namespace
}  // namespace hordewire
