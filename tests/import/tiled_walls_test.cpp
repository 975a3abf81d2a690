#include <fmt/ranges.h>

#include "tests/import/levels.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class TiledWalls : public LevelTest {
 protected:
  /// The step and the layers: "1 Collision".
  std::string guess(const std::string& content) const {
    const WallReport walls = load("a.tmx", tmx(content))->level.walls;
    return fmt::format("{} {}", walls.step, fmt::join(walls.layers, ", "));
  }
  static std::string group(std::string_view name, std::string_view content) {
    return fmt::format("<group name='{}'>{}</group>", name, content);
  }
  static std::string box(std::string_view more = "", std::string_view content = "") {
    return fmt::format("<object width='16' height='16' {}>{}</object>", more, content);
  }
};

TEST_F(TiledWalls, ACollisionWordIsAWholeWordInAnyCaseThatNothingDenies) {
  for (const char* name : {"Collision", "COLLIDERS", "tile_collisions2", "isSolid", "NPCBlocking",
                           "blocked", "Map Boundaries", "North solid", "solid, not art"}) {
    EXPECT_EQ(guess(objects(box(), name)), fmt::format("1 {}", name));
  }
  for (const char* name : {"No collision", "non-solid", "NotBlocking", "no_player_collision",
                           "nocollision", "consolidated", "Solidão", "unblocked", "bounds"}) {
    EXPECT_EQ(guess(objects(box(), name)), "0 ") << name;
  }
}

TEST_F(TiledWalls, ALayerOfMudIsOneLineAndTheWallsAreStillGuessed) {
  dir.write("a.tmx", tmx(tileset() + layer_with("Collision", {1, 1}) + layer_with("Mud", {4, 4})));
  const Loaded loaded = load(
      "a.toml", "level = {file = 'a.tmx', layers = [{name = 'Mud', zone = {speed_scale = 0.5}}]}");
  EXPECT_THAT(loaded->warnings, ElementsAre());
  EXPECT_TRUE(loaded.solid_at({1.5, 1.5}));
  EXPECT_FALSE(loaded.solid_at({4.5, 4.5}));
  EXPECT_TRUE(loaded.level().clear_sight({{3, 4.5}}, {{6, 4.5}}, {}));
  ASSERT_EQ(loaded.level().zones().size(), 1);
  EXPECT_EQ(loaded.level().zones()[0].bounds.min, (Vec2{4, 4}));
}

TEST_F(TiledWalls, TheFirstStepThatFindsAnythingDecides) {
  const std::string set = tileset(tile_with(box(), 1));
  const std::string walls = layer_with("Walls", {1, 1});
  const std::string trees = layer_with("Trees", {2, 2}, 2);
  const std::string flagged = layer_with("Meta", {3, 3}, 1, "visible='0'", property("collides"));
  const std::string empty =
      layer_with("Solid", {}, 0) + objects(box("", "<point/>") + box("", "<text>A</text>") +
                                           "<object x='4'/><object width='9'/>");
  EXPECT_EQ(guess(set + walls + trees + flagged + empty), "1 Meta");
  EXPECT_EQ(guess(set + walls + trees + empty), "2 Trees");
  EXPECT_EQ(guess(set + walls + empty + layer_with("Wall shadows", {})), "3 Walls");
  EXPECT_EQ(guess(set + objects(box(), "OBSTACLE 2")), "3 OBSTACLE 2");
  EXPECT_EQ(guess(set + layer_with("Meta", {}, 1, "", property("collides", "false"))), "0 ");
  EXPECT_EQ(guess(set + trees + layer_with("No collision", {2, 2}, 2) +
                  layer_with("Canopy", {2, 2}, 2, "", property("collides", "false"))),
            "2 Trees");
}

TEST_F(TiledWalls, ANameThatMayMeanSomethingElseDoesNotDisplaceTheWalls) {
  const std::string walls = layer_with("Walls", {1, 1});
  for (const std::string& other :
       {objects(box(), "Camera Boundaries"), layer_with("Solid Color BG", {2, 2}),
        objects(box(), "Camera Collider"), objects(box(), "Trigger Colliders"),
        objects(box(), "Boundaries"), objects(box("name='wall torch'"), "Props")}) {
    EXPECT_EQ(guess(tileset("") + walls + other), "3 Walls");
  }
  EXPECT_EQ(guess(objects(box(), "Collision") + objects(box(), "Camera Boundaries")),
            "1 Collision");
}

TEST_F(TiledWalls, AGuessThatPassesOverOtherWallsNamesThem) {
  const std::string set = tileset(tile_with(box(), 1));
  const std::string collisions = objects(box(), "Collisions");
  EXPECT_THAT(load("a.tmx", tmx(set + layer_with("Trees", {2, 2}, 2) + collisions))->warnings,
              ElementsAre(HasSubstr(R"(from "Collisions", but "Trees" may hold some too)")));
  EXPECT_THAT(load("a.tmx", tmx(set + layer_with("Walls", {1, 1}) + collisions))->warnings,
              ElementsAre());
}

TEST_F(TiledWalls, TheSecondStepTakesOnlyWhatIsMarked) {
  const std::string set = tileset("<tile id='1'>" + property("Solid", "1") + "</tile>" +
                                  "<tile id='2' type='Wall'/>" + tile_with("<object x='3'/>", 3));
  for (const std::string& marked :
       {box("name='North wall'"), box("type='obstacle'"), box("class='Collider'"),
        box("", property("is_blocking")), box("gid='2'"), box("gid='3'")}) {
    const std::string unmarked = box("name='wallet'") + box("name='not a wall'") + box("gid='1'") +
                                 box("gid='2'", property("Solid", "false")) +
                                 box("gid='3' type='Poster'") + box("gid='4'");
    const Loaded level = load("a.tmx", tmx(set + objects(unmarked + marked, "Things")));
    EXPECT_EQ(level.obstacles(), 2) << marked;
    EXPECT_THAT(level->level.walls.summary, HasSubstr("step 2"));
  }
  const Loaded level = load("a.tmx", tmx(set + layer_with("A", {1, 1}, 1) +
                                         layer_with("B", {2, 2}, 2) + layer_with("C", {2, 2}, 2)));
  EXPECT_EQ(level->level.solid_tiles, 1);
  EXPECT_FALSE(level.solid_at({1.5, 1.5}));
}

TEST_F(TiledWalls, ALayerIsWhatItsGroupIsUnlessItSaysOtherwise) {
  const std::string layers = objects(box(), "A") + group("Inner", objects(box(), "B")) +
                             objects(box(), "No collision") +
                             objects(property("solid", "false") + box(), "C");
  EXPECT_EQ(guess(group("Collision", layers) + objects(box(), "D")),
            "1 Collision/A, Collision/Inner/B");
  EXPECT_EQ(guess(group("Walls", layers)), "3 Walls/A, Walls/Inner/B");
}

TEST_F(TiledWalls, FindingNothingIsAWarningThatListsTheLayers) {
  EXPECT_THAT(load("a.tmx", tmx(objects(box(), "Floor") + objects("", "a&#10;b")))->warnings,
              ElementsAre(HasSubstr("a.tmx: nothing looks like a wall; name the walls in a scene's "
                                    R"(level.layers, from: "Floor", "a\x0ab")")));
}

TEST_F(TiledWalls, NamedLayersReplaceTheGuessAndBringTagsAndFlags) {
  dir.write("a.tmx", tmx(objects(box("name='a'")) + objects(box("name='b'"), "Water") +
                         group("Cellar", objects(box("name='c'"), "Water") +
                                             objects(box("name='d'"), "Racks"))));
  const Loaded level = load("s.toml", R"([level]
      file = "a.tmx"
      meters_per_tile = 2
      layers = [{name = "Water", blocks_sight = false, tags = ["wet"]}, {name = "Cellar"},
                {name = "Cellar/Water", blocks_movement = false}])");
  EXPECT_THAT(level->level.walls.ids, ElementsAre("b", "c", "d"));
  EXPECT_EQ(level.covers("b"), "x 0 to 2, y 0 to 2");
  EXPECT_THAT(level.obstacle("b").tags(), ElementsAre("wall", "Water", "wet"));
  EXPECT_THAT(level.obstacle("d").tags(), ElementsAre("wall", "Racks", "Cellar"));
  EXPECT_TRUE(level.obstacle("b").blocks_movement() && !level.obstacle("b").blocks_sight());
  EXPECT_TRUE(!level.obstacle("c").blocks_movement() && level.obstacle("c").blocks_sight());

  EXPECT_EQ(refusal("s.toml", "level = {file = 'a.tmx', layers = [{name = 'water'}]}"),
            R"(s.toml:1:10: level.file: a.tmx: has no tile or object layer "water"; it has )"
            R"("Collision", "Water", "Cellar/Water", "Cellar/Racks")");
  EXPECT_THAT(refusal("s.toml", "level = {file = 'a.obj', layers = [{name = 'A'}]}"),
              HasSubstr("only a Tiled map has layers"));
}

TEST_F(TiledWalls, OnlyANameThatIsUniqueAndUsableBecomesAnId) {
  std::string named;
  for (const std::string& name : std::vector<std::string>{"door", "crate", "crate", "level#0", "#1",
                                                          "mine", "a&#9;b", repeated("x", 129)}) {
    named += box("name='" + name + "'");
  }
  dir.write("a.tmx", tmx(tileset(tile_with(box() + box("x='32'"))) +
                         objects(named + box("name='gate' gid='1'"))));
  const Loaded level = load("s.toml", R"(level.file = "a.tmx"
      obstacles = [{id = "mine", circle.radius = 1}, {circle.radius = 1}])");
  EXPECT_THAT(level->level.walls.ids, ElementsAre("door", "level#0", "gate", "gate#2"));
  EXPECT_EQ(level.obstacles(), 2 + 10 + 1);
  EXPECT_THAT(
      level->warnings,
      ElementsAre(HasSubstr("control character"), HasSubstr("longer than 128 bytes"),
                  HasSubstr("\"#1\" loses its name"), HasSubstr("\"mine\" loses its name")));
}

TEST_F(TiledWalls, TheGateOfTheExampleOpensAndTheHordeComesThrough) {
  Scenario s(example_scene("crypt.toml"));
  const auto open = [&] { return s.world().level().passable({20, 11}, {14, 11}, 0.5); };
  EXPECT_FALSE(open());
  s.run(20);
  EXPECT_TRUE(open());
  EXPECT_GT(count(s.bodies(), [](const Body& body) { return body.position.x < 17; }), 100);
}

}  // namespace
}  // namespace hordewire
