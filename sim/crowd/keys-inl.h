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

/// As `RowGrid::row_at` and `column_at`.
void make_keys(const Crowd& crowd, const RowGrid& grid, Range range, int32_t* keys) {
  for (size_t i = range.begin; i < range.end; i += kLanes) {
    const Point at = load(crowd.position, static_cast<ptrdiff_t>(i));
    const Float coarse = to_float(hn::ShiftRight<RowGrid::kRowShift>(at.y + kMaxUnits));
    const Int row = hn::ConvertTo(kInts, coarse * grid.rows_per_step) - grid.first_row;
    const Int column = hn::ShiftRightSame(at.x, grid.column_shift) - grid.first_column;
    hn::Store(row * splat(grid.stride) + column, kInts, keys + i);
  }
}
