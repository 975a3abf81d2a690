#include "sim/level/floor_cutter.h"

#include <fmt/format.h>

#include <bit>

namespace hordewire {
namespace {

// These count steps from span to span.
/// An owner has all within this many steps, or where the surface soon winds over itself, fewer.
constexpr uint32_t kWidestMargin = 6;
constexpr uint32_t kNarrowestMargin = 3;
/// Where nothing is in the way a floor goes on this far, so that agents see further along it.
constexpr uint32_t kWantedMargin = 12;
constexpr uint32_t kFarOff = UINT32_MAX;

class FloorCutter {
 public:
  explicit FloorCutter(SpanGraph& graph)
      : graph_(graph),
        spans_(graph.spans),
        barred_(spans_.size()),
        seen_by_(spans_.size(), kFarOff),
        taken_by_(spans_.size(), kFarOff) {}

  Result<size_t> cut() {
    const std::vector<uint32_t> to_rivals =
        steps_from([&](uint32_t span) { return !graph_.rivals[span].empty(); }, kWidestMargin,
                   [](uint32_t) { return true; });
    std::vector<bool> is_queued(spans_.size());
    std::vector<uint32_t> queue;
    for (uint32_t seed = 0, next = 0; seed < spans_.size(); ++seed) {
      if (!is_queued[seed]) queue.push_back(seed);
      is_queued[seed] = true;
      for (; next < queue.size(); ++next) {
        const uint32_t span = queue[next];
        if (!choose_owner(span, to_rivals[span] != kFarOff))
          return Fault{FaultCode::kLimit, "",
                       fmt::format("has too many floors over one another: the limit is {}, and a "
                                   "storey with its stairs takes up to three",
                                   kMaxFloors)};
        for (const uint32_t other : graph_.neighbors[span]) {
          if (is_queued[other]) continue;
          is_queued[other] = true;
          spans_[other].owner = spans_[span].owner;
          queue.push_back(other);
        }
      }
    }
    for (size_t floor = 0; floor < count_; ++floor) widen(floor);
    return count_;
  }

 private:
  /// A breadth-first search that goes only into the spans that it may `enter`.
  std::vector<uint32_t> steps_from(auto is_a_start, uint32_t most, auto enter) const {
    std::vector<uint32_t> steps(spans_.size(), kFarOff);
    std::vector<uint32_t> queue;
    for (uint32_t span = 0; span < spans_.size(); ++span) {
      if (!is_a_start(span)) continue;
      steps[span] = 0;
      queue.push_back(span);
    }
    for (size_t next = 0; next < queue.size() && steps[queue[next]] < most; ++next) {
      for (const uint32_t other : graph_.neighbors[queue[next]]) {
        if (steps[other] != kFarOff || !enter(other)) continue;
        steps[other] = steps[queue[next]] + 1;
        queue.push_back(other);
      }
    }
    return steps;
  }

  /// Leaves in `near_` the spans that the owner of `centre` must have. Of two rivals, that is the
  /// nearer.
  void find_margin(uint32_t centre) {
    const auto is_taken = [&](uint32_t rival) { return taken_by_[rival] == centre; };
    near_ = {{centre, 0}};
    seen_by_[centre] = taken_by_[centre] = centre;
    uint32_t margin = kWidestMargin;
    for (size_t next = 0; next < near_.size() && near_[next].steps < 2 * (margin - 1); ++next) {
      const uint32_t steps = near_[next].steps + 1;
      for (const uint32_t other : graph_.neighbors[near_[next].span]) {
        if (std::exchange(seen_by_[other], centre) == centre) continue;
        if (std::ranges::any_of(graph_.rivals[other], is_taken)) {
          margin = std::clamp(steps / 2 + 1, kNarrowestMargin, margin);
          continue;
        }
        taken_by_[other] = centre;
        near_.push_back({other, steps});
      }
    }
    std::erase_if(near_, [&](Near near) { return near.steps > margin; });
  }

  void add(uint32_t span, size_t floor) {
    const uint64_t bit = uint64_t{1} << floor;
    if ((spans_[span].floors & bit) != 0) return;
    spans_[span].floors |= bit;
    for (const uint32_t rival : graph_.rivals[span]) barred_[rival] |= bit;
  }

  /// It keeps the owner of the span that it was reached from if it can, so that floors are whole.
  bool choose_owner(uint32_t span, bool has_rivals_near) {
    near_ = {{span, 0}};
    if (has_rivals_near) find_margin(span);
    uint64_t barred = 0;
    for (const Near near : near_) barred |= barred_[near.span];
    uint8_t& owner = spans_[span].owner;
    if ((barred >> owner & 1) != 0) {
      const uint64_t already_there = spans_[span].floors & ~barred;
      owner = std::countr_zero(already_there != 0 ? already_there : ~barred);
    }
    if (owner == kMaxFloors) return false;
    count_ = std::max<size_t>(count_, owner + 1);
    for (const Near near : near_) add(near.span, owner);
    return true;
  }

  void widen(size_t floor) {
    steps_from([&](uint32_t span) { return spans_[span].owner == floor; }, kWantedMargin,
               [&](uint32_t span) {
                 if ((barred_[span] >> floor & 1) != 0) return false;
                 add(span, floor);
                 return true;
               });
  }

  struct Near {
    uint32_t span = 0;
    uint32_t steps = 0;
  };

  const SpanGraph& graph_;
  std::vector<Span>& spans_;
  /// For each span, the floors that have one of its rivals.
  std::vector<uint64_t> barred_;
  /// The centre of the last margin that met each span, and of the last that took it.
  std::vector<uint32_t> seen_by_;
  std::vector<uint32_t> taken_by_;
  std::vector<Near> near_;
  size_t count_ = 1;
};

}  // namespace

Result<size_t> cut_into_floors(SpanGraph& graph) {
  static_assert(kMaxFloors == 8 * sizeof(Span::floors));
  return FloorCutter(graph).cut();
}

}  // namespace hordewire
