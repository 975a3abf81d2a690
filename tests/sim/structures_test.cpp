#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "base/portable_math.h"
#include "sim/crowd/key_index.h"
#include "sim/crowd/key_sorter.h"
#include "sim/level/level.h"
#include "sim/level/wall_survey.h"
#include "sim/simd/fixed_point.h"
#include "sim/simd/index_list.h"

namespace hordewire {
namespace {

TEST(PortableMath, AgreesWithTheCLibrary) {
  for (int i = -1000; i <= 1000; ++i) {
    const double turns = i / 777.0;
    const Vec2 exact{std::cos(kTau * turns), std::sin(kTau * turns)};
    ASSERT_LT(length(direction_at(turns) - exact), 1e-12);
    ASSERT_NEAR(wrap_turns(turns_of(exact * 3) - turns), 0, 1e-12);
    ASSERT_NEAR(portable_log2(std::exp(i / 100.0)), std::log2(std::exp(i / 100.0)), 1e-6);
  }
}

TEST(KeySorter, AgreesWithAStableSortAtEverySizeAndKeyWidth) {
  std::mt19937 random(1);
  KeySorter sorter;
  Workers workers(3);
  for (const size_t size : {0, 1, 63, 64, 5000, 24'001, 90'000}) {
    for (const int bits : {0, 3, 11, 12, 23, 32}) {
      std::vector<uint32_t> keys(size);
      for (uint32_t& key : keys) key = static_cast<uint32_t>(uint64_t{random()} >> (32 - bits));
      std::vector<uint32_t> expected(size);
      std::iota(expected.begin(), expected.end(), 0);
      std::ranges::stable_sort(expected, {}, [&](uint32_t i) { return keys[i]; });
      std::vector<uint32_t> order(size);
      sorter.sort(keys, bits, order.data(), workers);
      ASSERT_EQ(order, expected) << size << " keys of " << bits << " bits";
      ASSERT_TRUE(std::ranges::is_sorted(keys));
    }
  }
}

TEST(KeyIndex, AgreesWithABinarySearchForEvenScatteredAndPiledKeys) {
  std::mt19937 random(2);
  KeyIndex index;
  for (const size_t size : {0, 1, 7, 8, 9, 100, 5000}) {
    for (const int32_t limit : {1, 50, 20'000, 1 << 30}) {
      for (const uint32_t clumps : {1, 5, 100'000}) {
        std::vector<int32_t> keys(size);
        for (int32_t& key : keys)
          key = static_cast<int32_t>((random() % clumps * 7'919'777 + random() % 40) % limit);
        std::ranges::sort(keys);
        keys.resize(size + Words::kBackPadding, INT32_MAX);
        index.build(std::span(keys).first(size), limit);
        std::vector<int32_t> wanted{0, limit};
        for (const int32_t key : std::span(keys).first(size))
          wanted.insert(wanted.end(), {key, key + 1, static_cast<int32_t>(random() % limit)});
        for (const int32_t key : wanted) {
          ASSERT_EQ(index.find(key), std::ranges::lower_bound(keys, key) - keys.begin())
              << key << " among " << size << " below " << limit;
        }
      }
    }
  }
}

class RandomLevel : public testing::Test {
 protected:
  double number(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  Vec2 point(double reach = 70) { return {number(-reach, reach), number(-reach, reach)}; }

  void SetUp() override {
    for (int i = 0; i < 120; ++i) {
      const Vec2 at = point();
      const Shape shape =
          i % 3 == 0   ? Shape::box(at, {number(0, 9), number(0, 9)}, number(0, 1))
          : i % 3 == 1 ? Shape::circle(at, number(0, 4))
                       : Shape::wall(std::array{at, at + point(20), at + point(20)}, number(0, 1));
      const uint32_t handle = level_.add({shape});
      i % 4 == 0 ? level_.remove(handle) : shapes_.push_back(shape);
    }
  }

  double clearance(Vec2 p) const {
    double least = Rect::kInfinity;
    for (const Shape& shape : shapes_) {
      for (const Capsule& edge : shape.edges()) least = std::min(least, edge.distance(p));
    }
    return least;
  }

  std::mt19937 random_{7};
  Level level_;
  std::vector<Shape> shapes_;
};

TEST_F(RandomLevel, TheIndexAnswersAsAFullSearchDoes) {
  for (int i = 0; i < 5000; ++i) {
    const Vec2 from = point();
    const bool solid =
        std::ranges::any_of(shapes_, [&](const Shape& s) { return s.contains(from); });
    ASSERT_EQ(level_.solid_at(from), solid);
    if (solid) continue;
    const double radius = number(0.005, 3);
    ASSERT_EQ(level_.clearance(from, radius), std::min(clearance(from), radius));
    for (const double range : {radius, 5 * radius})
      ASSERT_EQ(level_.has_wall_within(from, range), clearance(from) < range);
    const Capsule sweep{from, from + point(i % 2 == 0 ? 3 : 30), radius};
    const bool blocked = std::ranges::any_of(shapes_, [&](const Shape& s) {
      return std::ranges::any_of(s.edges(),
                                 [&](const Capsule& edge) { return sweep.touches(edge); });
    });
    ASSERT_EQ(level_.passable(sweep.a, sweep.b, radius), !blocked) << i;
  }
}

TEST_F(RandomLevel, TheNearestBoundsAreThoseOfAFullSearch) {
  level_.index_bounds(BoundsType::kShape);
  // These are often the nearest, and do not count.
  for (int i = 0; i < 200; ++i) level_.add({Shape::circle(point(), 1), false});
  for (int i = 0; i < 5000; ++i) {
    const Vec2 from = point();
    if (level_.solid_at(from)) continue;
    const double range = number(0, i % 2 == 0 ? 3 : 20);
    const auto found = level_.nearest_bounds(from, range, BoundsType::kShape, {});
    ASSERT_NEAR(found ? length(found->offset) : range, std::min(clearance(from), range), 1e-9) << i;
  }
}

TEST_F(RandomLevel, NoSlideEndsInsideASolidAndEverySolidHasAWayOut) {
  for (int i = 0; i < 3000; ++i) {
    const double radius = number(0.05, 1.5);
    Vec2 at = point();
    at = level_.nearest_free(at, radius).value_or(at);
    for (int step = 0; step < 5; ++step) {
      ASSERT_TRUE(level_.fits(at, 0.0005)) << i;
      at = level_.slide(at, at + point(4), radius);
    }
  }
}

TEST(WallIndex, AgreesWithTestingEveryWallAnywhereInTheWorld) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    uint64_t draws = 0;
    const auto random = [&] { return noise(seed, draws++, 0); };
    const Vec2 home = direction_at(random()) * (seed % 2 == 0 ? 0 : 16'000);
    const auto capsule = [&](double longest) {
      const Vec2 a = home + Vec2{random() - 0.5, random() - 0.5} * 60;
      const double turns = random() < 0.3 ? std::floor(4 * random()) / 4 : random();
      const Vec2 b = a + direction_at(turns) * (random() < 0.1 ? 0 : longest * random());
      return Capsule{a, Rect::around({}, kMaxCoordinateM).clamp(b),
                     3 * random() * random() * random()};
    };
    WallIndex index(0.8);
    std::vector<Capsule> walls;
    for (int i = 0; i < 90; ++i) walls.push_back(capsule(i % 30 == 0 ? 30'000 : 8));
    std::vector<uint32_t> handles;
    for (const Capsule& wall : walls) handles.push_back(index.insert({wall}));
    index.erase(std::span(handles).first(30));
    walls.erase(walls.begin(), walls.begin() + 30);
    for (int i = 0; i < 3000; ++i) {
      const Capsule sweep = capsule(12);
      ASSERT_EQ(
          index.any_touches(sweep, [](const Wall&) { return true; }),
          std::ranges::any_of(walls, [&](const Capsule& wall) { return wall.touches(sweep); }))
          << "seed " << seed;
      ASSERT_EQ(index.any_blocks(sweep, sweep.radius, [](const Wall&) { return true; }),
                index.any_touches(sweep, [](const Wall&) { return true; }))
          << "seed " << seed;
      double nearest = Rect::kInfinity;
      for (const Capsule& wall : walls) nearest = std::min(nearest, wall.distance(sweep.a));
      if (nearest < 0) continue;
      ASSERT_LE(index.clearance_at(sweep.a), nearest) << "seed " << seed;
      WallSurvey survey;
      const auto range = static_cast<float>(sweep.radius);
      survey.run(1, [&](size_t) { return WallSurvey::Query{&index, sweep.a, range}; });
      ASSERT_EQ(survey[0].clearance, index.clearance_at(sweep.a)) << "seed " << seed;
      for (const Capsule& wall : walls) {
        if (!survey[0].only || !wall.within(sweep.a, range)) continue;
        ASSERT_EQ(wall.a, survey[0].only->a) << "seed " << seed;
      }
      double found = sweep.radius;
      index.for_each_near(sweep.a, sweep.radius, [&](const Wall& wall) {
        found = std::min(found, wall.distance(sweep.a));
      });
      ASSERT_EQ(found, std::min(nearest, sweep.radius)) << "seed " << seed;
    }
  }
}

TEST(Cells, EveryPositionThatAnAgentCanHaveIsRoundedDown) {
  for (const double metre : {-16'383.0, -33.0, -1.0, 0.0, 1.0, 16'383.0}) {
    for (const double units : {-1, 0, 1}) {
      const double value = metre + units / kUnitsPerMeter;
      EXPECT_EQ(floor_to_int(value), std::floor(value)) << value;
    }
  }
}

TEST(IndexList, ItNamesEverySetBitInOrder) {
  for (uint32_t bits = 0; bits < 1 << 16; bits += 7) {
    std::vector<uint32_t> expected;
    for (uint32_t i = 0; i < 16; ++i) {
      if (bits >> i & 1) expected.push_back(100 + i);
    }
    std::vector<uint32_t> listed(16);
    listed.resize(list_bits<16>(bits, 100, listed.data()));
    ASSERT_EQ(listed, expected) << bits;
  }
}

TEST(Level, SlidingAlongALoneWallEndsWhereTheGeneralSlideDoes) {
  const Capsule spine{{-1, 0}, {1, 0.5}, 0.1};
  Level level;
  level.add({Shape::wall(std::array{spine.a, spine.b}, 2 * spine.radius)});
  int pushed = 0;
  for (uint64_t i = 0; i < 5000; ++i) {
    const Vec2 from = Vec2{noise(1, i, 0) - 0.5, noise(1, i, 1) - 0.5} * 4;
    const Vec2 to = from + direction_at(noise(1, i, 2)) * (0.4 * noise(1, i, 3));
    if (!level.fits(from, 0.4)) continue;
    const std::optional<Vec2> quick = Level::slide_along({spine}, from, to, 0.4, 0.5);
    if (!quick) continue;
    ASSERT_EQ(*quick, level.slide(from, to, 0.4)) << i;
    pushed += *quick != to ? 1 : 0;
  }
  EXPECT_GT(pushed, 50);
}

}  // namespace
}  // namespace hordewire
