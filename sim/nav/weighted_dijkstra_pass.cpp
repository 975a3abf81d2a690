#include "sim/nav/weighted_dijkstra_pass.h"

#include <algorithm>
#include <bit>

#include "base/prefetch.h"

namespace hordewire {
namespace {

/// Ground nearer to a source than this is never counted as free, since the band is there.
constexpr uint32_t kNearestFree = 3 * FlowField::kPerMeter;
/// A lane may cost as much as 25 m of jam. With no limit, a whole town would drain to its one
/// lowest gap.
constexpr uint32_t kDearestLane = 200 * WeightedFlowField::kPerMeter;
constexpr int kPlacesAhead = 6;

/// A lane is free only for as long as those in it keep moving on, so it draws nobody to itself.
bool is_free(const WeightedGrid::Ground& ground) {
  return ground.occupancy != CellCosts::Occupancy::kStanding &&
         !ground.has(WeightedGrid::Ground::kInLane) && ground.distance >= kNearestFree;
}

}  // namespace

void WeightedDijkstraPass::start(Layer layer) {
  layer_ = layer;
  seeds_.clear();
  for (auto& bucket : buckets_) bucket.clear();
  waiting_ = bucket_ = 0;
}

void WeightedDijkstraPass::add_seed(Place place, uint32_t total, uint16_t best_free,
                                    uint32_t mark) {
  seeds_.push_back({total, place, best_free, mark});
  std::ranges::push_heap(seeds_, std::greater());
}

inline void WeightedDijkstraPass::offer(WeightedFlowField::Node& node, Place place, uint32_t total,
                                        uint16_t best_free, uint8_t mark) {
  if (total >= node.total) return;
  node = {total, best_free, node.cost, mark};
  buckets_[total / kBucketWidth % kBuckets].push_back(place);
  ++waiting_;
}

inline void WeightedDijkstraPass::settle(WeightedGrid& grid, Place place) {
  const WeightedGrid::Ground& ground = grid.ground(place);
  WeightedFlowField::Node& node = grid.node(layer_, place);
  if (layer_ == Layer::kDetours) {
    if (is_free(ground)) node.best_free = std::min(node.best_free, ground.distance);
    for (const WeightedGrid::Bypass& bypass : grid.bypasses_to(place)) {
      add_seed(bypass.from, node.total + WeightedFlowField::total_of(bypass.length),
               bypass.mark == FlowField::kSeam ? node.best_free
                                               : std::min(node.best_free, ground.distance),
               bypass.mark);
    }
  }
  const WeightedFlowField::Node from = node;
  if (layer_ == Layer::kLanes && ground.distance < from.best_free &&
      from.total > WeightedFlowField::total_of(from.best_free) * kLevelWeight + kDearestLane) {
    return;
  }
  const auto total_to = [&](const WeightedFlowField::Node& to, size_t step) {
    return from.total + (from.cost + to.cost) * FlowField::length_of(step);
  };
  uint32_t gains = ground.edges;
  if (WeightedGrid::is_inner(place)) {
    // Which neighbours gain cannot be predicted, so they are found without a branch.
    uint32_t cheaper = 0;
#pragma GCC unroll 8
    for (size_t step = 0; step < kSteps.size(); ++step) {
      const WeightedFlowField::Node& to = (&node)[kIndexSteps[step]];
      cheaper |= uint32_t{total_to(to, step) < to.total} << step;
    }
    gains &= cheaper;
  }
  grid.for_each_neighbor(place, gains, [&](Place next, size_t step) {
    if (!grid.is_open(next)) return;
    WeightedFlowField::Node& to = grid.node(layer_, next);
    offer(to, next, total_to(to, step), from.best_free, FlowField::mark_back(step));
  });
}

// A frontier is spread over the whole jam, so each of its cells is a miss in the cache.
inline void WeightedDijkstraPass::prefetch(WeightedGrid& grid, Place place) const {
  prefetch_lines<1>(&grid.ground(place));
  // The corners' lines are those of all nine cells, though some may be on other pages.
#pragma GCC unroll 4
  for (const size_t step : {1, 3, 5, 7}) {
    const Place near = grid.neighbor(place, step);
    prefetch_lines<1>(&grid.node(layer_, near == WeightedGrid::kNowhere ? place : near));
  }
  prefetch_lines<1>(&grid.node(layer_, place));
}

bool WeightedDijkstraPass::advance(WeightedGrid& grid, int64_t& work, int64_t budget) {
  for (; waiting_ > 0 || !seeds_.empty(); ++bucket_) {
    if (waiting_ == 0) bucket_ = seeds_.front().total / kBucketWidth;
    for (; !seeds_.empty() && seeds_.front().total / kBucketWidth <= bucket_; seeds_.pop_back()) {
      std::ranges::pop_heap(seeds_, std::greater());
      const auto [total, place, best_free, mark] = seeds_.back();
      offer(grid.node(layer_, place), place, total, static_cast<uint16_t>(best_free),
            static_cast<uint8_t>(mark));
    }
    std::vector<Place>& bucket = buckets_[bucket_ % kBuckets];
    for (; !bucket.empty(); bucket.pop_back(), --waiting_) {
      if (work >= budget) return false;
      if (bucket.size() > kPlacesAhead) prefetch(grid, bucket.end()[-1 - kPlacesAhead]);
      if (!grid.is_open(bucket.back())) continue;
      grid.set_open(bucket.back(), false);
      settle(grid, bucket.back());
      ++work;
    }
  }
  return true;
}

}  // namespace hordewire
