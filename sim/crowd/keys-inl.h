// The vector half of sorting into rows.

void measure(const Crowd& crowd, Range range, Extent& extent) {
  Point low{splat(extent.min_x), splat(extent.min_y)};
  Point high{splat(extent.max_x), splat(extent.max_y)};
  for (size_t i = range.begin; i < range.end; i += kLanes) {
    const Mask live = hn::FirstN(kFloats, std::min<size_t>(range.end - i, kLanes));
    const Point at = load(crowd.position, static_cast<ptrdiff_t>(i));
    low = {min(low.x, pick(live, at.x, low.x)), min(low.y, pick(live, at.y, low.y))};
    high = {max(high.x, pick(live, at.x, high.x)), max(high.y, pick(live, at.y, high.y))};
  }
  extent = {lowest(low.x), lowest(low.y), highest(high.x), highest(high.y)};
}

/// Computes what `RowGrid::row_at` and `column_at` do, for a vector of agents.
void make_keys(const Crowd& crowd, const RowGrid& grid, Range range, int32_t* keys) {
  for (size_t i = range.begin; i < range.end; i += kLanes) {
    const Point at = load(crowd.position, static_cast<ptrdiff_t>(i));
    const Float coarse = to_float(hn::ShiftRight<RowGrid::kRowShift>(at.y + kMaxUnits));
    const Int row = hn::ConvertTo(kInts, coarse * grid.rows_per_step) - grid.first_row;
    const Int column = hn::ShiftRightSame(at.x, grid.column_shift) - grid.first_column;
    hn::Store(row * splat(grid.stride) + column, kInts, keys + i);
  }
}

/// A line of words at a time, so it may write past the range's end; `order` must have valid indices
/// there. Hardware gathers and shuffles are no faster than these plain loads.
template <size_t kCount, bool kPastCache>
void gather(Words* const* from, Words* const* to, std::span<const uint32_t> order, Range range) {
  constexpr hn::CappedTag<uint32_t, 4> kQuad;
  constexpr size_t kInQuad = hn::MaxLanes(kQuad);
  std::array<const uint32_t*, kCount> in;
  std::array<uint32_t*, kCount> out;
  for (size_t c = 0; c < kCount; ++c) {
    in[c] = from[c]->words();
    out[c] = to[c]->words();
  }
  for (size_t line = range.begin; line < range.end; line += Words::kInLine) {
    // Agents that come from the next row are further ahead than the processor fetches by itself.
    const size_t ahead = std::min(line + Workers::kRangeSize, order.size());
#pragma GCC unroll 4
    for (size_t c = 0; c < kCount; ++c) __builtin_prefetch(in[c] + ahead, 0, 2);
#pragma GCC unroll 4
    for (size_t i = line; i < line + Words::kInLine; i += kInQuad) {
      std::array<uint32_t, kInQuad> sources;
      std::copy_n(order.data() + i, kInQuad, sources.begin());
#pragma GCC unroll 4
      for (size_t c = 0; c < kCount; ++c) {
        std::array<uint32_t, kInQuad> words;
#pragma GCC unroll 4
        for (size_t k = 0; k < kInQuad; ++k) words[k] = in[c][sources[k]];
        const auto quad = hn::LoadU(kQuad, words.data());
        kPastCache ? hn::Stream(quad, kQuad, out[c] + i) : hn::Store(quad, kQuad, out[c] + i);
      }
    }
  }
}

template <bool kPastCache>
void gather_all(std::span<Words* const> from, std::span<Words* const> to,
                std::span<const uint32_t> order, Range range) {
  constexpr std::array kGather{gather<1, kPastCache>, gather<2, kPastCache>, gather<3, kPastCache>,
                               gather<4, kPastCache>};
  for (size_t c = 0; c < from.size(); c += kGather.size()) {
    kGather[std::min(kGather.size(), from.size() - c) - 1](&from[c], &to[c], order, range);
  }
}

void reorder(std::span<Words* const> from, std::span<Words* const> to,
             std::span<const uint32_t> order, Range range) {
  // A crowd this large leaves the cache anyway, and a plain store would first fetch what it
  // replaces.
  constexpr size_t kPastCacheAbove = 60'000;
  if (order.size() <= kPastCacheAbove) return gather_all<false>(from, to, order, range);
  gather_all<true>(from, to, order, range);
  hwy::FlushStream();
}
