// Levels that other people made, with their own tools.

#include "tests/import/levels.h"

namespace hordewire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PublicLevels : public LevelTest {
 protected:
  void SetUp() override {
    if (public_data("tiled").empty() || public_data("movingai").empty()) {
      GTEST_SKIP() << "the public Tiled and Moving AI maps are not here";
    }
  }
  Loaded with_layer(const std::string& file, std::string_view layer) const {
    return load("s.toml", fmt::format("level = {{file = '{}', layers = [{{name = '{}'}}]}}",
                                      public_data("tiled/" + file), layer));
  }
};

TEST_F(PublicLevels, EveryMovingAiMapIsSolidExactlyWhereItsLettersSay) {
  for (const char* name : {"maze-128-128-2", "room-64-64-8", "warehouse-10-20-10-2-1"}) {
    const std::string path = public_data(fmt::format("movingai/{}.map", name));
    const Loaded level(path);
    std::istringstream rows(read_file(path).substr(read_file(path).find("\nmap") + 4));
    size_t solid = 0;
    double y = 0.5;
    for (std::string row; rows >> row; ++y) {
      for (size_t x = 0; x < row.size(); ++x) {
        ASSERT_EQ(level.solid_at({static_cast<double>(x) + 0.5, y}), row[x] != '.') << name;
        solid += row[x] != '.' ? 1 : 0;
      }
    }
    EXPECT_EQ(level->level.solid_tiles, solid);
    EXPECT_EQ(level->level.extent.max.y, y - 0.5);
  }
}

TEST_F(PublicLevels, OneLayerInFiveEncodingsHasTheSameTiles) {
  const std::string hash = with_layer("rs-tiled/tiled_csv.tmx", "Tile Layer 1").hash();
  for (const char* encoding :
       {"csv", "base64_external", "base64_gzip", "base64_zlib", "base64_zstandard"}) {
    const Loaded level = with_layer(fmt::format("rs-tiled/tiled_{}.tmx", encoding), "Tile Layer 1");
    EXPECT_EQ(level->level.solid_tiles, 161) << encoding;
    EXPECT_EQ(level->level.extent.max, (Vec2{100, 100}));
    EXPECT_EQ(level.hash(), hash) << encoding;
  }
}

TEST_F(PublicLevels, ChunksReachNegativeXAndACapsuleIsRound) {
  EXPECT_TRUE(
      with_layer("rs-tiled/tiled_base64_zlib_infinite.tmx", "Background").solid_at({-1, 5}));
  const Loaded level = with_layer("rs-tiled/tiled_object_capsule.tmx", "Object Layer 1");
  EXPECT_EQ(level.covers(), "x 0.25 to 0.75, y 0.25 to 1.75");
  EXPECT_FALSE(level.solid_at({0.27, 0.27}));
}

TEST_F(PublicLevels, RotatedObjectsLandOnTheDocumentedPixels) {
  for (const char* name : {"finite", "group_layers"}) {
    const Loaded level(
        public_data(fmt::format("tiled/bevy_ecs_tiled/maps/orthogonal/{}.tmx", name)));
    EXPECT_EQ(level->level.walls.step, 1);
    EXPECT_EQ(level.obstacles(), 7 + 1);
    const Rect ellipse = level.shape("level#2").bounds();
    EXPECT_LT(length((ellipse.min + ellipse.max) * 16 - Vec2{8.84, 12.33}), 0.01);
    const Vec2 vertex = to_vec2(level.obstacle("level#3").polygon().points(1));
    EXPECT_LT(length(vertex * 32 - Vec2{134.58, 166.24}), 0.01);
  }
}

TEST_F(PublicLevels, TileObjectsAndTemplatesNeedNoImages) {
  const std::string file = "sticker-knight/sandbox.tmx";
  EXPECT_THAT(Loaded(public_data("tiled/" + file))->warnings, ElementsAre(HasSubstr("\"ground\"")));
  EXPECT_TRUE(with_layer(file, "ground").solid_at(Vec2{128, 1087 - 48} * (1.0 / 32)));
  EXPECT_EQ(with_layer(file, "game").covers("hero"), "x 1.40625 to 5.40625, y 25.6094 to 30.6094");
}

}  // namespace
}  // namespace hordewire
