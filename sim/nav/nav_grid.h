#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>

#include "base/prefetch.h"
#include "sim/level/level.h"
#include "sim/level/page_map.h"

namespace hordewire {

/// The eight steps from a cell. Step `i ^ 4` undoes step `i`, and odd steps are diagonal.
inline constexpr std::array<Cell, 8> kSteps{
    {{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}};

inline constexpr int kCellBits = 5;
inline constexpr size_t kCellsPerPage = size_t{kPageM} * kPageM;
static_assert(1 << kCellBits == kPageM);

/// The same steps between the indices of one page.
inline constexpr std::array<int32_t, kSteps.size()> kIndexSteps = [] {
  std::array<int32_t, kSteps.size()> steps{};
  for (size_t i = 0; i < steps.size(); ++i) steps[i] = kSteps[i].y * kPageM + kSteps[i].x;
  return steps;
}();

/// Returns `kIndexSteps[step]` from a register, for a walk in which each step waits for the last.
inline int8_t index_step(unsigned step) {
  constexpr uint64_t kPacked = [] {
    uint64_t packed = 0;
    for (size_t i = 0; i < kSteps.size(); ++i)
      packed |= uint64_t{static_cast<uint8_t>(kIndexSteps[i])} << 8 * i;
    return packed;
  }();
  return static_cast<int8_t>(kPacked >> 8 * step);
}

inline Cell page_of(Cell cell) { return cell.coarser(kCellBits); }
inline Cell first_cell_of(Cell page) { return {page.x * kPageM, page.y * kPageM}; }
/// The corner of a page, as seen from above.
inline Vec2 corner_of(Cell page) { return centre_of(first_cell_of(page)) - Vec2{0.5, 0.5}; }
inline Cell page_on_floor(Cell page, size_t floor) {
  return page_of(on_floor(first_cell_of(page), floor));
}
inline size_t index_of(Cell cell) {
  return (cell.y & (kPageM - 1)) * kPageM + (cell.x & (kPageM - 1));
}
/// The cell is relative to its page.
inline Cell cell_of_index(size_t index) {
  return {static_cast<int32_t>(index % kPageM), static_cast<int32_t>(index / kPageM)};
}

// The shares of a body's radius with which it casts its way to a node.
/// Anything thinner would reach through a gap that the body cannot pass.
inline constexpr double kWholeBodyShare = 0.995;
/// With only wide casts, a crowd that is pressed against a door's frame jams.
inline constexpr double kSqueezedBodyShare = 0.5;

/// A route's goal is put down as a disc of this radius, and joined to the nodes that it can see
/// within `furthest_root` cells.
inline constexpr double kSourceRadiusM = 0.05;
inline int32_t furthest_root(double radius) { return 3 + static_cast<int32_t>(2 * radius); }

/// A node this near to the end of a link, along each axis, may be joined to it.
inline double link_reach_m(double radius) { return 1 + radius; }

/// Where a body of one radius can stand and step. There is a node in each 1 m cell that the body
/// fits, at the point with most clearance, and an edge wherever the body sweeps clear between two
/// nodes. Pages are built when a Dijkstra pass first needs them.
class NavGrid {
 public:
  struct Node {
    uint8_t exists = 0;  // It is no `bool`, so that a page can be stored as its bytes.
    uint8_t edges = 0;   // Bit i: kSteps[i] is open.
    uint8_t x = 0;       // In 256ths of the cell.
    uint8_t y = 0;
  };
  struct Page {
    std::array<Node, kCellsPerPage> nodes;
    /// The cells that other floors have too, or that are near the end of a link.
    std::bitset<kCellsPerPage> portals;
    /// It is as seen from above.
    Rect stale;
    /// The grid's version when a wall last changed here.
    uint64_t changed_at = 0;
  };

  /// Floods stay in the pages that `region` touches.
  NavGrid(double radius, const Rect& region) : radius_(radius), region_(region) {}
  NavGrid() = default;
  static void serialize(auto& self, auto& archive) {
    archive(self.radius_, self.region_, self.floors_, self.version_, self.outgrown_at_,
            self.clutter_work_, self.pages_);
  }

  /// The page, brought up to date. `level` may be any floor's copy. `work` grows by what that took,
  /// counted in flooded cells.
  const Page& page(Cell at, const Level& level, int64_t& work);
  /// What building has taken beyond that since the last call, where walls lie thick.
  int64_t take_clutter_work() { return std::exchange(clutter_work_, 0); }
  /// Returns the page as it was last built, or null.
  const Page* find(Cell at) const { return pages_.find(at); }
  /// Marks the pages that `changes` touch as stale, and starts a new version.
  void invalidate(std::span<const Rect> changes, const Rect& region);

  uint64_t version() const { return version_; }
  bool changed_since(Cell at, uint64_t version) const {
    const Page* page = pages_.find(at);
    return page && page->changed_at > version;
  }
  bool changed_since(const Rect& area, uint64_t version) const;
  /// Whether the region has come to span other pages.
  bool outgrown_since(uint64_t version) const { return outgrown_at_ > version; }
  const Rect& region() const { return region_; }
  bool spans(Cell page) const;

  bool built(Cell cell) const { return pages_.find(page_of(cell)) != nullptr; }
  /// Returns the node as it was last built. A page that has not been built has no nodes.
  std::optional<Vec2> node_at(Cell cell) const {
    const Page* page = pages_.find(page_of(cell));
    if (!page || !page->nodes[index_of(cell)].exists) return {};
    return position(cell, page->nodes[index_of(cell)]);
  }
  void prefetch(Cell cell) const {
    if (const Page* page = pages_.find(page_of(cell)))
      prefetch_lines<1>(&page->nodes[index_of(cell)]);
  }
  bool has_edges(Cell cell) const {
    const Page* page = pages_.find(page_of(cell));
    return page && page->nodes[index_of(cell)].edges != 0;
  }
  size_t floor_count() const { return floors_; }
  double radius() const { return radius_; }
  size_t page_count() const { return pages_.entries().size(); }
  /// The pages that have been built, in that order.
  Cell page_at(size_t number) const { return pages_.entries()[number].at; }

  static Vec2 position(Cell cell, Node node) {
    return {plan_of(cell).x + node.x / 256.0, cell.y + node.y / 256.0};
  }

 private:
  void invalidate(const Rect& changed);
  int64_t rebuild(Page& page, const Rect& area, const Level& level);
  void find_portals(Page& page, const Rect& area, const Level& level) const;

  double radius_ = 0;
  Rect region_;
  uint64_t floors_ = 1;
  uint64_t version_ = 0;
  uint64_t outgrown_at_ = 0;
  int64_t clutter_work_ = 0;
  PageMap<Page> pages_;
};

}  // namespace hordewire
