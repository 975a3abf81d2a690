#include "sim/crowd/rows.h"

#include <bit>
#include <utility>

#include "sim/crowd/sort.h"

namespace hordewire {
namespace {

/// Covers what `row_at` rounds away.
constexpr double kRowSlackM = 1.0 / 64;
constexpr int32_t kColumnsPerRowHeight = 8;
/// With this many keys, a key plus a row still fits 31 bits.
constexpr int64_t kMaxKeys = 1 << 30;

}  // namespace

RowGrid::RowGrid(const Extent& extent, double row_height_m) {
  const int32_t height = to_units(row_height_m + kRowSlackM);
  rows_per_step = static_cast<float>(1 << kRowShift) / static_cast<float>(height);
  first_row = row_at(extent.min_y);
  row_count = row_at(extent.max_y) + 1;
  column_shift = static_cast<int>(std::bit_width(1U * height / kColumnsPerRowHeight)) - 2;
  do {
    ++column_shift;
    first_column = extent.min_x >> column_shift;
    reach = ((to_units(row_height_m) - 1) >> column_shift) + 1;
    stride = column_at(extent.max_x) + 1 + reach;
  } while (int64_t{stride} * row_count > kMaxKeys);
}

void Rows::sort(Crowd& crowd, double row_height_m, std::span<Words* const> spare,
                const InstructionSet& simd, Workers& workers) {
  size_ = crowd.size();
  if (std::exchange(capacity_, crowd.capacity()) != crowd.capacity()) keys_.reserve(capacity_, 0);
  std::vector<Extent> extents(workers.threads());
  workers.for_ranges(size_,
                     [&](Range r) { sort_passes(simd).measure(crowd, r, extents[r.worker]); });
  Extent all;
  for (const Extent& part : extents) {
    all = {std::min(all.min_x, part.min_x), std::min(all.min_y, part.min_y),
           std::max(all.max_x, part.max_x), std::max(all.max_y, part.max_y)};
  }
  extent_ = all;
  grid_ = RowGrid(all, row_height_m);
  workers.for_ranges(size_,
                     [&](Range r) { sort_passes(simd).make_keys(crowd, grid_, r, keys_.data()); });
  keys_.pad(size_, INT32_MAX);
  const int32_t limit = grid_.stride * grid_.row_count;
  if (!std::is_sorted(keys(), keys() + size_)) {
    const auto bits = static_cast<int>(std::bit_width(1U * limit - 1));
    Words& order = *spare.front();
    sorter_.sort({keys_.words(), size_}, bits, order.words(), workers);
    order.pad(size_);
    reorder(crowd, {order.words(), size_}, spare.subspan(1), simd, workers);
  }
  index_.build({keys(), size_}, limit);
}

void Rows::reorder(Crowd& crowd, std::span<const uint32_t> order, std::span<Words* const> spare,
                   const InstructionSet& simd, Workers& workers) const {
  const std::vector<Words*> columns = crowd.columns_in_use();
  for (size_t first = 0; first < columns.size(); first += spare.size()) {
    const size_t count = std::min(spare.size(), columns.size() - first);
    workers.for_ranges(size_, [&](Range range) {
      sort_passes(simd).reorder(std::span(columns).subspan(first, count), spare, order, range);
    });
    for (size_t c = 0; c < count; ++c) {
      std::swap(*columns[first + c], *spare[c]);
      columns[first + c]->pad(size_);
    }
  }
  if (!crowd.quarry.allocated()) return;
  uint32_t* moved_to = spare.front()->words();
  for (uint32_t i = 0; i < size_; ++i) moved_to[order[i]] = i;
  crowd.renumber_enemies([&](uint32_t enemy) { return moved_to[enemy]; });
}

}  // namespace hordewire
