#include "sim/import/common/blocks.h"

#include "base/hash.h"
#include "tests/import/levels.h"

namespace hordewire {
namespace {

using testing::HasSubstr;
using LevelLimits = LevelTest;

TEST(Blocks, OutlinesOfRandomRectanglesCoverEachPointOnceAndHaveNoSeams) {
  constexpr int kSide = 30;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Blocks blocks;
    std::vector<Rect> added;
    for (uint64_t i = 0; i < 4 * seed; ++i) {
      const auto roll = [&](int what, int sides) {
        return std::floor(noise(seed, i, what) * sides);
      };
      const Vec2 corner{roll(0, kSide - 4), roll(1, kSide - 4)};
      blocks.add(added.emplace_back(Rect{corner, corner + Vec2{1 + roll(2, 4), 1 + roll(3, 4)}}));
    }
    const Result<std::vector<Outline>> outlines = blocks.take_outlines();
    std::vector<Shape> shapes;
    double outline = 0;
    for (const Outline& rings : *outlines)
      outline += shapes.emplace_back(Shape::polygon(rings)).outline_m();

    const auto covered = [&](Vec2 point) {
      return std::ranges::any_of(added, [&](const Rect& block) { return block.contains(point); });
    };
    int open_sides = 0;
    for (int y = -1; y < kSide; ++y) {
      for (int x = -1; x < kSide; ++x) {
        const Vec2 at{x + 0.5, y + 0.5};
        ASSERT_EQ(std::ranges::count_if(shapes, [&](const Shape& s) { return s.contains(at); }),
                  covered(at))
            << seed;
        open_sides +=
            (covered(at) != covered(at + Vec2{1, 0})) + (covered(at) != covered(at + Vec2{0, 1}));
      }
    }
    EXPECT_EQ(outline, open_sides) << seed;
  }
}

TEST_F(LevelLimits, ALevelThatWouldOverfillARoomIsRefusedAsTheLevel) {
  const std::string checks = repeated("@.", 2048) + "\n" + repeated(".@", 2048) + "\n";
  EXPECT_THAT(refusal("a.map", "height 2048\nwidth 4096\nmap\n" + repeated(checks, 1024)),
              HasSubstr("a.map: its walls are too intricate"));
  dir.write("c.tmx", tmx(objects("<object><polyline points='" + repeated("0,0 160000,0 ", 201) +
                                 "'/></object>")));
  EXPECT_THAT(refusal("s.toml", "\nlevel.file = 'c.tmx'"),
              HasSubstr("s.toml:2:7: level.file: too many metres of outline"));
}

}  // namespace
}  // namespace hordewire
