#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "sim/nav/weighted_grid.h"

namespace hordewire {

/// One run of Dial's algorithm over a `WeightedGrid`, a budget at a time. It fills one of the
/// grid's two layers, and leaves out the cells that are not open.
class WeightedDijkstraPass {
 public:
  using Layer = WeightedGrid::Layer;
  using Place = WeightedGrid::Place;

  /// A lane would rather cross this many metres of open ground than end one further from a source.
  static constexpr uint32_t kLevelWeight = 96;

  void start(Layer layer);
  void add_seed(Place place, uint32_t total, uint16_t best_free, uint32_t mark = FlowField::kRoot);
  /// Floods until `work` reaches `budget`. Returns whether it is done.
  bool advance(WeightedGrid& grid, int64_t& work, int64_t budget);

  static void serialize(auto& self, auto& archive) {
    archive(self.layer_, self.seeds_, self.buckets_, self.waiting_, self.bucket_);
  }

 private:
  /// No step costs less than a bucket is wide, so the order within one does not matter.
  static constexpr uint32_t kBucketWidth = 64;
  static constexpr uint32_t kBuckets = 64;
  static_assert(kBucketWidth <= WeightedFlowField::kPerMeter);
  static_assert(kBucketWidth * (kBuckets - 1) > 2 * CellCosts::kBlocked * FlowField::kPerDiagonal);

  struct Seed {
    uint32_t total;
    Place place;
    uint32_t best_free;
    uint32_t mark;
    auto operator<=>(const Seed&) const = default;
  };

  void offer(WeightedFlowField::Node& node, Place place, uint32_t total, uint16_t best_free,
             uint8_t mark);
  void prefetch(WeightedGrid& grid, Place place) const;
  void settle(WeightedGrid& grid, Place place);

  Layer layer_ = Layer::kDetours;
  /// A heap, with the cheapest first. A seed may cost far more than the buckets span.
  std::vector<Seed> seeds_;
  std::array<std::vector<Place>, kBuckets> buckets_;
  size_t waiting_ = 0;
  uint32_t bucket_ = 0;
};

}  // namespace hordewire
