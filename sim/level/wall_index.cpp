#include "sim/level/wall_index.h"

#include <algorithm>

namespace hordewire {

// Halves the rectangle and drops the halves that the surface misses, so that a long or a thick
// wall costs its outline and not its area.
void WallIndex::find_bins(const Capsule& wall, Cell first, Cell last,
                          std::vector<Cell>& found) const {
  const Vec2 low = Vec2{1.0 * first.x, 1.0 * first.y} * kBinM;
  const Vec2 half = Vec2{last.x - first.x + 1.0, last.y - first.y + 1.0} * (kBinM / 2);
  if (std::abs(wall.distance(low + half)) > length(half) + reach_m_) return;
  if (first == last) return found.push_back(first);
  const Cell middle = (first + last).coarser(1);
  const bool wide = half.x > half.y;
  find_bins(wall, first, wide ? Cell{middle.x, last.y} : Cell{last.x, middle.y}, found);
  find_bins(wall, wide ? Cell{middle.x + 1, first.y} : Cell{first.x, middle.y + 1}, last, found);
}

std::vector<Cell> WallIndex::bins_of(const Capsule& wall) const {
  const Rect world = Rect::around({}, kMaxCoordinateM + kPageM);
  const Rect box = wall.bounds().grown(reach_m_);
  std::vector<Cell> bins;
  find_bins(wall, bin_at(world.clamp(box.min)), bin_at(world.clamp(box.max)), bins);
  return bins;
}

std::vector<Cell> WallIndex::pages() const {
  std::vector<Cell> all;
  for (const auto& entry : pages_.entries()) all.push_back(entry.at);
  return all;
}

uint32_t WallIndex::insert(const Wall& wall) {
  if (free_handles_.empty()) {
    free_handles_.push_back(static_cast<uint32_t>(walls_.size()));
    walls_.emplace_back();
  }
  const uint32_t handle = free_handles_.back();
  free_handles_.pop_back();
  walls_[handle] = wall;
  for (const Cell at : bins_of(wall)) {
    Page& page = pages_.obtain(at.coarser(kPageBits));
    Bin& quads = page.bins[index_in_page(at)];
    if (quads.empty() || quads.back().size() == WallQuad::kLanes) quads.emplace_back();
    quads.back().set(quads.back().size(), handle, wall, wall.blocks_movement);
    ++page.entries;
  }
  return handle;
}

// The others keep their order, so that it does not depend on what has come and gone.
size_t WallIndex::take_out(Bin& from, std::span<const uint32_t> sorted_handles) const {
  constexpr size_t kLanes = WallQuad::kLanes;
  const size_t count = (from.size() - 1) * kLanes + from.back().size();
  size_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t handle = from[i / kLanes].handle(i % kLanes);
    if (std::ranges::binary_search(sorted_handles, handle)) continue;
    if (kept != i)
      from[kept / kLanes].set(kept % kLanes, handle, walls_[handle],
                              walls_[handle].blocks_movement);
    ++kept;
  }
  from.resize((kept + kLanes - 1) / kLanes);
  for (size_t i = kept; i % kLanes != 0; ++i) from.back().clear(i % kLanes);
  return count - kept;
}

void WallIndex::erase(std::span<const uint32_t> handles) {
  std::vector<uint32_t> sorted(handles.begin(), handles.end());
  std::ranges::sort(sorted);
  std::vector<Cell> bins;
  for (const uint32_t handle : handles)
    std::ranges::copy(bins_of(walls_[handle]), std::back_inserter(bins));
  std::ranges::sort(bins);
  bins.erase(std::unique(bins.begin(), bins.end()), bins.end());
  for (const Cell at : bins) {
    Page& page = *pages_.find(at.coarser(kPageBits));
    page.entries -= take_out(page.bins[index_in_page(at)], sorted);
    if (page.entries == 0) ++pages_emptied_;
  }
  free_handles_.insert(free_handles_.end(), handles.begin(), handles.end());
  if (2 * pages_emptied_ > pages_.entries().size()) {
    pages_.erase_if([](Cell, const Page& page) { return page.entries == 0; });
    pages_emptied_ = 0;
  }
}

}  // namespace hordewire
