#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "base/prefetch.h"
#include "sim/nav/cell_costs.h"
#include "sim/nav/flow_field.h"

namespace hordewire {

/// A flow field whose steps are the cheapest by `CellCosts`. It covers only the pages round a jam,
/// and takes the ground beyond them to be open.
class WeightedFlowField {
 public:
  /// What a metre of open ground adds to `Node::total`.
  static constexpr uint32_t kPerMeter = FlowField::kPerMeter * 2 * CellCosts::kOpen;
  static constexpr uint32_t kUnreached = UINT32_MAX;
  /// The total for open ground of a length in a plain field's units.
  static constexpr uint32_t total_of(uint32_t length) { return length * 2 * CellCosts::kOpen; }

  struct Node {
    /// The cost of the whole way from here.
    uint32_t total = kUnreached;
    /// The plain distance of the best free ground on that way; for a lane, of its end.
    uint16_t best_free = FlowField::kFar;
    /// The cell's cost when the flood ran.
    uint8_t cost = CellCosts::kOpen;
    /// The mark means what it does in `FlowField`.
    uint8_t mark = FlowField::kUnreached;
  };
  struct Page {
    std::array<Node, kCellsPerPage> nodes;
  };

  /// Reads cells that lie near one another, with one look-up for each page.
  class Reader {
   public:
    explicit Reader(const WeightedFlowField& field) : field_(field) {}
    const Page* page_at(Cell cell) {
      if (page_of(cell) != at_) page_ = field_.pages.find(at_ = page_of(cell));
      return page_;
    }
    Node operator()(Cell cell) {
      const Page* page = page_at(cell);
      return page ? page->nodes[index_of(cell)] : Node{};
    }
    /// Fills `way` with the cells from `cell` on. Where the field ends, its last cell repeats.
    void trace(Cell cell, std::span<Cell> way) {
      auto next = way.begin();
      const Page* page = page_at(cell);
      for (size_t index = index_of(cell); page && next != way.end() - 1;) {
        const unsigned step = page->nodes[index].mark - 1U;
        if (step >= kSteps.size()) break;
        const Cell onward = cell + kSteps[step];
        index += index_step(step);
        if (page_of(onward) != at_) {
          page = page_at(onward);
          index = index_of(onward);
        }
        if (!page || page->nodes[index].total == kUnreached) break;
        *next++ = std::exchange(cell, onward);
      }
      std::fill(next, way.end(), cell);
    }

   private:
    const WeightedFlowField& field_;
    Cell at_{INT32_MAX, 0};
    const Page* page_ = nullptr;
  };

  void prefetch(Cell cell) const {
    if (const Page* page = pages.find(page_of(cell)))
      prefetch_lines<1>(&page->nodes[index_of(cell)]);
  }

  static void serialize(auto& self, auto& archive) { archive(self.pages); }

  PageMap<Page> pages;
};

}  // namespace hordewire
