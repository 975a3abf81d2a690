#pragma once

#include <array>
#include <cstdint>

#include "sim/nav/nav_grid.h"

namespace hordewire {

/// What it costs to cross each cell of one grid. Whatever makes ground slow or unwelcome adds to
/// this one number, so floods and straight shortcuts need not know the cause. Open ground has no
/// page.
class CellCosts {
 public:
  // Costs are in eighths of the cost of open ground.
  static constexpr uint8_t kOpen = Zone::kOpenCost;
  /// From this cost on, a way round is worth looking for.
  static constexpr uint8_t kCrowded = 12;
  static constexpr uint8_t kJammed = 64;
  /// The highest cost, for ground that probably cannot be crossed at all.
  static constexpr uint8_t kBlocked = UINT8_MAX;

  enum class Occupancy : uint8_t { kEmpty, kMoving, kStanding };

  struct Page {
    constexpr Page() { costs.fill(kOpen); }
    std::array<uint8_t, kCellsPerPage> costs{};
    std::array<Occupancy, kCellsPerPage> occupancy{};
    /// The step in which a cell last changed.
    uint64_t changed_at = 0;
  };

  uint8_t at(Cell cell) const {
    const Page* page = pages.find(page_of(cell));
    return page ? page->costs[index_of(cell)] : kOpen;
  }

  static void serialize(auto& self, auto& archive) { archive(self.pages); }

  PageMap<Page> pages;
};

}  // namespace hordewire
