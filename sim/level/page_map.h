#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/assert.h"
#include "base/limits.h"
#include "base/vec2.h"

namespace hordewire {

/// A square of some grid over the world.
struct Cell {
  int32_t x = 0;
  int32_t y = 0;
  auto operator<=>(const Cell&) const = default;
  Cell operator+(Cell other) const { return {x + other.x, y + other.y}; }
  /// The cell that holds this one in a grid `1 << bits` times coarser.
  Cell coarser(int bits) const { return {x >> bits, y >> bits}; }
};

/// This is exact but for a negative value that is less than 2⁻³² under a whole number, which no
/// agent's position is. A comparison to put that right would double its time.
inline int32_t floor_to_int(double value) {
  return static_cast<int32_t>(static_cast<int64_t>(value * 0x1p32) >> 32);
}

inline Cell cell_at(Vec2 point) { return {floor_to_int(point.x), floor_to_int(point.y)}; }

// The 1 m cells of each floor but the first lie far along x, where the world has none. So a cell
// names its floor too, and steps between cells are the same on all.
inline constexpr int kFloorShift = 16;
inline Cell cell_at(Vec2 point, size_t floor) {
  return cell_at(point) + Cell{static_cast<int32_t>(floor << kFloorShift), 0};
}
inline size_t floor_of(Cell cell) { return (cell.x + (1 << (kFloorShift - 1))) >> kFloorShift; }
/// The cell as seen from above.
inline Cell plan_of(Cell cell) { return {static_cast<int16_t>(cell.x), cell.y}; }
inline Cell on_floor(Cell cell, size_t floor) {
  return plan_of(cell) + Cell{static_cast<int32_t>(floor << kFloorShift), 0};
}
inline Vec2 centre_of(Cell cell) { return {plan_of(cell).x + 0.5, cell.y + 0.5}; }

inline constexpr int kPageM = 32;

/// Data for the 32 m pages of the world that have any. A look-up is two array reads, empty ground
/// costs nothing, and pages never move.
template <class Page>
class PageMap {
 public:
  bool empty() const { return entries_.empty(); }
  struct Entry {
    Cell at;
    std::unique_ptr<Page> page;
  };

  Page* find(Cell at) const {
    if (!in_range(at)) [[unlikely]]
      return find_upstairs(at);
    return find_in(blocks_, at);
  }

  /// Requires a page within 1 km of the world.
  Page& obtain(Cell at) {
    Page*& page = slot_of(at);
    if (!page) page = entries_.emplace_back(Entry{at, std::make_unique<Page>()}).page.get();
    return *page;
  }

  void erase_if(auto unwanted) {
    std::erase_if(entries_, [&](const Entry& entry) {
      if (!unwanted(entry.at, *entry.page)) return false;
      slot_of(entry.at) = nullptr;
      return true;
    });
  }

  /// The pages are in the order of their creation.
  const std::vector<Entry>& entries() const { return entries_; }

  static void serialize(auto& self, auto& archive) {
    if constexpr (std::remove_reference_t<decltype(archive)>::kDeserializes) {
      for (size_t left = archive.count(); left > 0; --left) {
        Cell at;
        archive(at);
        if (!archive.require(is_on_a_floor(at))) return;
        archive(self.obtain(at));
      }
    } else {
      archive(uint64_t{self.entries_.size()});
      for (const Entry& entry : self.entries_) archive(entry.at, *entry.page);
    }
  }

 private:
  static constexpr int kBlockSide = 32;
  static constexpr int kHalfSpan = static_cast<int>(kMaxCoordinateM) / kPageM + kBlockSide;
  static constexpr size_t kBlocksAcross = 2 * kHalfSpan / kBlockSide;
  using Block = std::array<Page*, size_t{kBlockSide} * kBlockSide>;

  static uint32_t offset(int32_t index) { return static_cast<uint32_t>(index) + kHalfSpan; }
  static bool in_range(Cell at) {
    return offset(at.x) < 2 * kHalfSpan && offset(at.y) < 2 * kHalfSpan;
  }
  static size_t block_index(Cell at) {
    return offset(at.y) / kBlockSide * kBlocksAcross + offset(at.x) / kBlockSide;
  }
  static size_t page_index(Cell at) {
    return offset(at.y) % kBlockSide * kBlockSide + offset(at.x) % kBlockSide;
  }

  using Blocks = std::array<std::unique_ptr<Block>, kBlocksAcross * kBlocksAcross>;
  static constexpr int32_t kPagesInAFloor = (1 << kFloorShift) / kPageM;

  static size_t floor_of_page(Cell at) { return offset(at.x) / kPagesInAFloor; }
  static Cell downstairs(Cell at) {
    return {static_cast<int32_t>(offset(at.x) % kPagesInAFloor) - kHalfSpan, at.y};
  }
  static bool is_on_a_floor(Cell at) {
    return floor_of_page(at) < kMaxFloors && in_range(downstairs(at));
  }
  static Page* find_in(const Blocks& blocks, Cell at) {
    const auto& block = blocks[block_index(at)];
    return block ? (*block)[page_index(at)] : nullptr;
  }
  [[gnu::noinline]] Page* find_upstairs(Cell at) const {
    const size_t index = floor_of_page(at) - 1;
    return index < upstairs_.size() && in_range(downstairs(at))
               ? find_in(upstairs_[index], downstairs(at))
               : nullptr;
  }
  Page*& slot_of(Cell at) {
    HORDEWIRE_ASSERT(is_on_a_floor(at));
    const size_t floor = floor_of_page(at);
    if (floor > upstairs_.size()) upstairs_.resize(floor);
    auto& block = (floor == 0 ? blocks_ : upstairs_[floor - 1]).at(block_index(downstairs(at)));
    if (!block) block = std::make_unique<Block>();
    return (*block)[page_index(downstairs(at))];
  }

  Blocks blocks_;
  std::vector<Blocks> upstairs_;
  std::vector<Entry> entries_;
};

}  // namespace hordewire
