#include "tests/import/levels.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using TiledShapes = LevelTest;

constexpr uint32_t kH = 1U << 31;
constexpr uint32_t kV = 1U << 30;
constexpr uint32_t kD = 1U << 29;

TEST_F(TiledShapes, AColliderFollowsAllEightFlipsOfItsTile) {
  // In the top left corner, and wider than tall, so that no two flips look alike.
  const std::string box = tileset(tile_with("<object width='8' height='4'/>"));
  const std::string wedge = tileset(tile_with("<object><polygon points='0,0 8,0 0,4'/></object>"));
  for (const auto& [flips, covered, right_angle] :
       std::vector<std::tuple<uint32_t, std::string, Vec2>>{
           {0, "x 2 to 2.5, y 5 to 5.25", {2, 5}},
           {kH, "x 2.5 to 3, y 5 to 5.25", {3, 5}},
           {kV, "x 2 to 2.5, y 5.75 to 6", {2, 6}},
           {kH | kV, "x 2.5 to 3, y 5.75 to 6", {3, 6}},
           {kD, "x 2 to 2.25, y 5 to 5.5", {2, 5}},
           {kD | kH, "x 2.75 to 3, y 5 to 5.5", {3, 5}},
           {kD | kV, "x 2 to 2.25, y 5.5 to 6", {2, 6}},
           {kD | kH | kV, "x 2.75 to 3, y 5.5 to 6", {3, 6}}}) {
    SCOPED_TRACE(flips >> 29);
    const std::string object = fmt::format("<object gid='{}' x='32' y='96'/>", 1 + flips);
    for (const std::string& use : {layer_with("Ground", {2, 5}, 1 + flips), objects(object, "A")}) {
      EXPECT_EQ(load("a.tmx", tmx(box + use)).covers(), covered);
      const Loaded level = load("a.tmx", tmx(wedge + use));
      EXPECT_EQ(level.covers(), covered);
      EXPECT_EQ(to_vec2(level.obstacle("level#0").polygon().points(0)), right_angle);
    }
  }
}

TEST_F(TiledShapes, ALargeTileRisesFromItsCellAndTakesBothOffsets) {
  const std::string big = tileset(
      "<tileoffset x='4' y='0'/>" + tile_with("<object width='32' height='48'/>"), {32, 48});
  const auto covered = [&](uint32_t gid) {
    return load("a.tmx", tmx(big + layer_with("Ground", {2, 5}, gid, "offsetx='8'"))).covers();
  };
  EXPECT_EQ(covered(1), "x 2.75 to 4.75, y 3 to 6");
  EXPECT_EQ(covered(1 + kH), "x 2.75 to 4.75, y 3 to 6");
  EXPECT_EQ(covered(1 + kD), "x 2.75 to 5.75, y 4 to 6");
}

TEST_F(TiledShapes, ATileIsScaledAsItsTilesetSays) {
  const auto covered = [&](std::string_view more) {
    const std::string big = tileset(tile_with("<object width='32' height='64'/>"), {32, 64}, more);
    return load("a.tmx", tmx(big + layer_with("Ground", {2, 5}))).covers();
  };
  EXPECT_EQ(covered("tilerendersize='grid'"), "x 2 to 3, y 5 to 6");
  EXPECT_EQ(covered("tilerendersize='grid' fillmode='preserve-aspect-fit'"),
            "x 2.25 to 2.75, y 5 to 6");
}

TEST_F(TiledShapes, ObjectsLandWhereTiledDrawsThem) {
  const std::string collection = tileset(
      "<tile id='0'><image width='32' height='16'/></tile>"
      "<tile id='7' width='16' height='48'><image width='99' height='99'/></tile>"
      "<tile id='8'><image width='32' height='16'/><objectgroup>"
      "<object x='16' width='16' height='8'/></objectgroup></tile>",
      {99, 99}, "tilecount='3'");
  for (const auto& [object, covered] : std::vector<std::array<const char*, 2>>{
           {"width='32' height='16'>", "x 4 to 6, y 4 to 5"},
           {"width='32' height='16' rotation='90'>", "x 3 to 4, y 4 to 6"},
           {"width='16' height='16' rotation='45'>", "x 3.29289 to 4.70711, y 4 to 5.41421"},
           {"width='32' height='32' rotation='180'><ellipse/>", "x 2 to 4, y 2 to 4"},
           {"width='64' height='16'><ellipse/>", "x 4 to 8, y 4 to 5"},
           {"width='16' height='48' rotation='-90'><capsule/>", "x 4 to 7, y 3 to 4"},
           {"rotation='90'><polygon points='0,0 32,0 0,-16'/>", "x 4 to 5, y 4 to 6"},
           {"><polyline points='0,0 32,0 32,16'/>", "x 3.95 to 6.05, y 3.95 to 5.05"},
           {"gid='1'>", "x 4 to 6, y 3 to 4"},
           {"gid='8'>", "x 4 to 5, y 1 to 4"},
           {"gid='1' width='48' height='32' rotation='90'>", "x 4 to 6, y 4 to 7"},
           {"gid='9' width='64' height='64'>", "x 6 to 8, y 0 to 2"},
           {"gid='2147483657' width='64' height='64' rotation='90'>", "x 6 to 8, y 4 to 6"}}) {
    const std::string placed = objects(fmt::format("<object x='64' y='64' {}</object>", object));
    EXPECT_EQ(load("a.tmx", tmx(collection + placed)).covers(), covered) << object;
  }
}

TEST_F(TiledShapes, ATileObjectHangsFromItsTilesetsAlignment) {
  for (const auto& [alignment, covered] :
       std::vector<std::array<const char*, 2>>{{"topleft", "x 4 to 6, y 4 to 6"},
                                               {"center", "x 3 to 5, y 3 to 5"},
                                               {"right", "x 2 to 4, y 3 to 5"},
                                               {"bottom", "x 3 to 5, y 2 to 4"}}) {
    const std::string set = tileset("", {32, 32}, fmt::format("objectalignment='{}'", alignment));
    EXPECT_EQ(load("a.tmx", tmx(set + objects("<object gid='1' x='64' y='64'/>"))).covers(),
              covered);
  }
}

TEST_F(TiledShapes, RoundShapesAreRoundAlsoWhereTilesAreNotSquare) {
  const std::string map =
      tmx(objects("<object x='16' y='16' width='64' height='64'><ellipse/></object>"
                  "<object x='96' width='32' height='64'><capsule/></object>"));
  EXPECT_EQ(load("a.tmx", map).obstacle("level#0").circle().radius(), 2);
  const Loaded squat = load("a.tmx", replaced(map, "tileheight='16'", "tileheight='8'"));
  EXPECT_EQ(squat.covers(), "x 1 to 5, y 2 to 10");
  EXPECT_TRUE(squat.solid_at({3 + 2 * 0.7, 6 + 4 * 0.7}));
  EXPECT_FALSE(squat.solid_at({3 + 2 * 0.71, 6 + 4 * 0.71}));
  EXPECT_EQ(squat.covers("level#1"), "x 6 to 8, y 0 to 8");
  EXPECT_TRUE(squat.solid_at({6.01, 2.1}));
  EXPECT_FALSE(squat.solid_at({6.2, 0.4}));
}

TEST_F(TiledShapes, GroupsAddTheirOffsets) {
  const std::string groups = "<group offsetx='16'><group offsetx='-8' offsety='32'>" +
                             layer_with("Collision", {2, 5}, 1, "offsety='4'") + "</group></group>";
  EXPECT_EQ(load("a.tmx", tmx(tileset() + groups)).covers(), "x 2.5 to 3.5, y 7.25 to 8.25");
}

TEST_F(TiledShapes, OnlyAFiniteMapIsWalledRoundItsEdge) {
  const std::string map = tmx(tileset() + layer_with("Collision", {2, 5}));
  const Loaded finite = load("a.tmx", map);
  EXPECT_EQ(finite.covers("level#1"), "x -1 to 11, y -1 to 11");
  EXPECT_FALSE(finite.level().passable({5, 5}, {5, 12}, 0.1));

  const Loaded endless = load("a.tmx", replaced(tmx(tileset() + R"(
      <layer name='Collision'><data encoding='csv'>
        <chunk x='-16000' y='-2' width='2' height='2'>0,1,0,1</chunk>
        <chunk x='-15998' y='-2' width='2' height='2'>1,0,0,0</chunk>
        <chunk x='16000' y='16000' width='1' height='1'>1</chunk>
      </data></layer><layer name='Empty'><data encoding='csv'/></layer>)"),
                                                "<map", "<map infinite='1'"));
  EXPECT_EQ(endless.obstacles(), 2);
  EXPECT_EQ(endless.covers(), "x -15999 to -15997, y -2 to 0");
  EXPECT_EQ(endless->level.extent.min, (Vec2{-15999, -2}));
  EXPECT_TRUE(endless.level().fits({0, -50}, 1));
}

TEST_F(TiledShapes, AnAgentSlidesAlongAHundredTilesAsAlongOneBox) {
  const auto seconds_along = [](const std::string& walls) {
    // Its target is behind the wall, so it is pressed against it all the way.
    Scenario s(walls + profile("routing.enabled = false") + target_at({4000, -2000}) +
               agent_at({1, 2.5}));
    for (int x = 1; x < 99; ++x) {
      EXPECT_FALSE(s.world().level().clear_sight({{1.0 * x, 0.5}}, {{1.0 * x, 2.5}}, {})) << x;
    }
    return s.run_until(200, [&] { return s.body().position.x > 95; });
  };
  const double along_box = seconds_along(box_at({50, 1.5}, {100, 1}));
  ASSERT_LT(along_box, 200);

  const std::string row = "<layer name='Collision'><data encoding='csv'>" + repeated("0,", 100) +
                          repeated("1,", 100) + repeated("0,", 200) + "</data></layer>";
  const auto tiles = [&](const char* name, const char* colliders) {
    return dir.write(name, tmx(tileset(tile_with(colliders)) + row, {100, 4}));
  };
  const std::string free_row = repeated(".", 100) + "\n";
  for (const std::string& file :
       {dir.write("a.map", "type octile\nheight 4\nwidth 100\nmap\n" + free_row +
                               repeated("@", 100) + "\n" + free_row + free_row),
        tiles("plain.tmx", ""), tiles("full.tmx", "<object width='16' height='16'/>"),
        tiles("half.tmx", "<object y='8' width='16' height='8'/>"),
        tiles("by_hand.tmx", "<object x='0.27' y='8.1' width='15.4' height='7.7'/>"),
        tiles("two.tmx",
              "<object y='8' width='9' height='8'/>"
              "<object x='7' y='8'><polygon points='0,0 9,0 9,8 0,8'/></object>")}) {
    SCOPED_TRACE(file);
    EXPECT_EQ(Loaded(file).obstacles(), file.ends_with(".map") ? 1 : 2);
    const std::string level = fmt::format(
        "bounds = {{min = [-5000, -5000], max = [5000, 5000]}}\nlevel.file = '{}'\n", file);
    EXPECT_NEAR(seconds_along(level), along_box, 0.02 * along_box);
  }
}

}  // namespace
}  // namespace hordewire
