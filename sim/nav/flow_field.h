#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "base/assert.h"
#include "sim/nav/nav_grid.h"

namespace hordewire {

/// A point from which a Dijkstra pass starts.
struct Source {
  Spot position;
  uint16_t target = 0;
};

/// For each cell that a Dijkstra pass has reached, the step towards the nearest source. Passes
/// overwrite the field in place: old steps lead to an old source or into newer steps, so agents
/// never wait.
class FlowField {
 public:
  /// Values 1 to 8 are one more than an index into `kSteps`. From a breach, the way goes on through
  /// the breakable obstacle that is beside it. From a seam it goes on on another floor.
  enum Mark : uint8_t { kUnreached = 0, kRoot = 9, kBreach = 10, kSeam = 11, kLink = 12 };

  /// The best lane of a link that begins by a cell.
  struct Crossing {
    uint32_t lane = 0;
    Cell landing;
    /// What it costs from the one cell to the other.
    uint32_t length = 0;
  };
  // Distances are in fifths of a metre, so that both kinds of step are whole numbers.
  static constexpr uint32_t kPerMeter = 5;
  static constexpr uint32_t kPerDiagonal = 7;
  /// Stands for a distance that is not known, or is too long to store.
  static constexpr uint16_t kFar = UINT16_MAX;

  static constexpr uint32_t length_of(size_t step) {
    return step % 2 == 0 ? kPerMeter : kPerDiagonal;
  }
  /// The mark of a cell that a flood entered by `step`.
  static constexpr uint8_t mark_back(size_t step) { return static_cast<uint8_t>((step ^ 4) + 1); }

  struct Page {
    std::array<uint8_t, kCellsPerPage> marks{};
    /// Which source each cell leads to; empty in a field with only one.
    std::vector<uint16_t> targets;
    /// How far each cell is from its source; empty until the field's followers have been jammed.
    std::vector<uint16_t> distances;
    /// What each cell cost when it was last flooded; empty where all is open ground.
    std::vector<uint8_t> costs;
    static void serialize(auto& self, auto& archive) {
      archive(self.marks, self.targets, self.distances, self.costs);
    }
  };

  uint8_t mark(Cell cell) const {
    const Page* page = pages.find(page_of(cell));
    return page ? page->marks[index_of(cell)] : uint8_t{kUnreached};
  }
  /// Fills `flow` with the cells from `cell` on. A root or an unreached cell repeats.
  void trace(Cell cell, std::span<Cell> flow) const {
    Cell at = page_of(cell);
    const Page* page = pages.find(at);
    size_t index = index_of(cell);
    auto next = flow.begin();
    while (page && next != flow.end()) {
      const unsigned step = page->marks[index] - 1U;
      if (step >= kSteps.size()) break;
      *next++ = cell;
      cell = cell + kSteps[step];
      index += index_step(step);
      if (page_of(cell) == at) continue;
      page = pages.find(at = page_of(cell));
      index = index_of(cell);
    }
    std::fill(next, flow.end(), cell);
  }
  /// Requires a reached cell. 0 in a field with one source.
  uint16_t target_at(Cell cell) const {
    HORDEWIRE_ASSERT(mark(cell) != kUnreached);
    const Page& page = *pages.find(page_of(cell));
    return page.targets.empty() ? 0 : page.targets[index_of(cell)];
  }
  /// Very far where it is not known.
  double distance_m(Cell cell) const {
    const Page* page = pages.find(page_of(cell));
    return (page && !page->distances.empty() ? page->distances[index_of(cell)] : kFar) /
           double{kPerMeter};
  }

  uint8_t cost(Cell cell) const {
    const Page* page = pages.find(page_of(cell));
    return page && !page->costs.empty() ? page->costs[index_of(cell)] : Zone::kOpenCost;
  }

  static void serialize(auto& self, auto& archive) {
    archive(self.pages, self.roots, self.crossings, self.exhausted, self.has_costs);
  }

  PageMap<Page> pages;
  /// Holds every cell that is marked as a root.
  std::vector<Cell> roots;
  /// Holds every cell that is marked as a link, and those by links that lose to a walk.
  std::map<Cell, Crossing> crossings;
  /// The last complete flood ran out of cells, so an unreached one has no route.
  bool exhausted = false;
  /// Zones may make some of its cells cost more than others.
  bool has_costs = false;
};

}  // namespace hordewire
