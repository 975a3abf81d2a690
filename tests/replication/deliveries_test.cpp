#include "server/replication/deliveries.h"

#include <gtest/gtest.h>

#include <random>

namespace hordewire {
namespace {

TEST(PackedKey, UnpacksAndSortsAsItsKeyDoes) {
  const std::array tiles{PackedKey::kFirstTile, -1, 0, 1, PackedKey::kLastTile};
  std::vector<ChunkKey> keys;
  for (const Layer layer : {Layer::kAgents, Layer::kTargets}) {
    for (const int32_t x : tiles) {
      for (const int32_t y : tiles) {
        for (const uint32_t page : {0U, 1U, PackedKey::kLastPage})
          keys.push_back({layer, x, y, page});
      }
    }
  }
  for (const ChunkKey& a : keys) {
    ASSERT_EQ(PackedKey(a).unpack(), a);
    for (const ChunkKey& b : keys) ASSERT_TRUE((PackedKey(a) <=> PackedKey(b)) == (a <=> b));
  }
}

TEST(Deliveries, HoldEveryChunkInViewAndNoFarOneAtTheWorldsMiddleAndCorners) {
  std::mt19937 random(5);
  const auto between = [&](double least, double most) {
    return std::uniform_real_distribution(least, most)(random);
  };
  constexpr double kSpread = 150;
  constexpr double kFar = kMaxCoordinateM - kSpread;
  const std::array<Vec2, 5> places{
      {{0, 0}, {kFar, kFar}, {-kFar, kFar}, {kFar, -kFar}, {-kFar, -kFar}}};
  const auto somewhere = [&] {
    return places[random() % places.size()] +
           Vec2{between(-kSpread, kSpread), between(-kSpread, kSpread)};
  };
  Snapshot snapshot;
  snapshot.sequence = 1;
  for (uint32_t id = 1; id <= 3000; ++id) {
    // The first fill several pages of one tile.
    const Vec2 units = (id < 500 ? Vec2{5, 5} : somewhere()) * kWireUnitsPerMeter;
    snapshot[id % 10 == 0 ? Layer::kTargets : Layer::kAgents].records.push_back(
        {id, {floor_to_int(units.x), floor_to_int(units.y)}});
  }
  ChunkTable table;
  table.update(snapshot);

  for (int round = 0; round < 200; ++round) {
    const Disc view = round == 0 ? Disc::everything()
                                 : Disc{somewhere(), between(0, round % 10 == 0 ? 50'000 : 120)};
    Deliveries deliveries;
    deliveries.update(table, view, 1);
    for (const ChunkTable::Listing& listing : table.chunks()) {
      const Vec2 corner = Vec2{1.0 * listing.key.tile_x, 1.0 * listing.key.tile_y} * kTileM;
      const Rect tile{corner, corner + Vec2{kTileM, kTileM}};
      const double outside = length(tile.clamp(view.center) - view.center) - view.radius;
      // A chunk's agents may stand kStickyM outside its tile, and be in view there.
      if (kStickyM <= outside && outside < 2 * kStickyM) continue;
      ASSERT_EQ(std::ranges::count(deliveries.all(), listing.key, &Delivery::key),
                outside < kStickyM ? 1 : 0)
          << "round " << round;
    }
  }
}

}  // namespace
}  // namespace hordewire
