#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/level/capsule.h"
#include "sim/nav/tiered_flow_field.h"
#include "sim/nav/weighted_flow_field.h"

namespace hordewire {

/// A working copy of the pages round a jam: their edges, plain distances and costs, and the two
/// fields that are being made from those. Its sources may change while floods run on it.
class WeightedGrid {
 public:
  /// A page's number, then a cell's index.
  using Place = uint32_t;
  static constexpr Place kNowhere = UINT32_MAX;
  enum class Layer : uint8_t { kDetours, kLanes };

  struct Ground {
    /// At an exit the plain field has a root, or leaves these pages for good.
    enum Flag : uint8_t { kInLane = 1, kExit = 2, kEndsBypass = 4 };
    bool has(Flag flag) const { return (flags & flag) != 0; }
    void set(Flag flag) { flags |= flag; }

    uint16_t distance = FlowField::kFar;
    uint8_t edges = 0;
    CellCosts::Occupancy occupancy = CellCosts::Occupancy::kEmpty;
    /// How many cells that are held back, and held far back, drain through it. Both saturate.
    uint8_t load = 0;
    uint8_t far_load = 0;
    uint8_t flags = 0;
  };
  /// A stretch of the plain field that leaves these pages and comes back. Taken for an exit, it
  /// would seem to lead round whatever jam it comes back to. Links and twins are such stretches
  /// too.
  struct Bypass {
    Place to;
    Place from;
    uint32_t length;
    /// What `from` is marked as: a root, a seam or a link.
    uint32_t mark = FlowField::kRoot;
    auto operator<=>(const Bypass&) const = default;
  };

  /// A disc that a centre cannot enter.
  struct Blocker : Capsule {
    uint64_t floor = 0;
  };

  /// Requires `pages` in ascending order.
  void reset(std::vector<Cell> pages, std::vector<Blocker> blockers);
  /// Call it once for each page. Returns the work that it took, in flooded cells.
  int64_t copy_next_page(const Level& level, const TieredFlowField& flow, const CellCosts& costs);

  const std::vector<Cell>& pages() const { return at_; }
  Ground& ground(Place place) { return pages_[place >> kPlaceBits].ground[place % kCellsPerPage]; }
  /// Whether the running flood may enter the cell, and has not yet done with it.
  bool is_open(Place place) const { return (open_[place / 64] >> place % 64 & 1) != 0; }
  void set_open(Place place, bool open) {
    uint64_t& word = open_[place / 64];
    word = (word & ~(uint64_t{1} << place % 64)) | uint64_t{open} << place % 64;
  }
  WeightedFlowField::Page& field_page(Layer layer, size_t page) {
    return pages_[page].layers[size_t(layer)];
  }
  WeightedFlowField::Node& node(Layer layer, Place place) {
    return field_page(layer, place >> kPlaceBits).nodes[place % kCellsPerPage];
  }
  static Place place_of(size_t page, size_t index) {
    return static_cast<Place>(page << kPlaceBits | index);
  }
  Cell cell(Place place) const {
    return first_cell_of(at_[place >> kPlaceBits]) + cell_of_index(place % kCellsPerPage);
  }
  Place neighbor(Place place, size_t step) const {
    const Cell to = cell_of_index(place % kCellsPerPage) + kSteps[step];
    const uint32_t page = pages_[place >> kPlaceBits].around[4 + 3 * page_of(to).y + page_of(to).x];
    return page == kNowhere ? kNowhere : place_of(page, index_of(to));
  }
  /// Whether all of a cell's neighbours are on its own page.
  static bool is_inner(Place place) {
    const Cell local = cell_of_index(place % kCellsPerPage);
    return page_of(local + Cell{1, 1}) == page_of(local + Cell{-1, -1});
  }
  /// Calls `visit(neighbor, step)` for each open edge that stays on these pages.
  void for_each_neighbor(Place place, auto visit) {
    for_each_neighbor(place, ground(place).edges, visit);
  }
  /// Does the same for only some of those edges.
  [[gnu::always_inline]] void for_each_neighbor(Place place, uint32_t edges, auto visit) {
    const bool inner = is_inner(place);
    for (; edges != 0; edges &= edges - 1) {
      const size_t step = std::countr_zero(edges);
      const Place next = inner ? place + kIndexSteps[step] : neighbor(place, step);
      if (next != kNowhere) visit(next, step);
    }
  }
  std::span<const Bypass> bypasses_to(Place place) {
    if (!ground(place).has(Ground::kEndsBypass)) return {};
    return std::ranges::equal_range(bypasses_, place, {}, &Bypass::to);
  }

  static void serialize(auto& self, auto& archive) {
    archive(self.at_, self.blockers_, self.pages_, self.open_, self.bypasses_);
  }

 private:
  static constexpr int kPlaceBits = 2 * kCellBits;

  struct Page {
    /// The numbers of the nine pages that it and its neighbours are, by rows.
    std::array<uint32_t, 9> around;
    std::array<Ground, kCellsPerPage> ground;
    std::array<WeightedFlowField::Page, 2> layers;
  };

  /// Returns `kNowhere` for a page that is not one of these.
  uint32_t number_of(Cell page) const;
  int64_t copy_cells(const Level& level, const TieredFlowField& flow, const CellCosts& costs);
  bool add_bypass(Cell to, Place from, uint32_t length, FlowField::Mark mark);
  /// Returns whether the plain field's way on from there is one of the bypasses.
  bool add_portals(const Level& level, const TieredFlowField& flow, Place place, uint8_t mark);
  int64_t follow_exit(const FlowField& plain, Place place);
  void price_blockers(const NavGrid& grid);

  std::vector<Cell> at_;
  std::vector<Blocker> blockers_;
  std::vector<Page> pages_;
  /// These bits lie apart from the rest, since a flood reads those of every cell's neighbours.
  std::vector<uint64_t> open_;
  std::vector<Bypass> bypasses_;
};

}  // namespace hordewire
