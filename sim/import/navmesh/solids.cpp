#include "sim/import/navmesh/solids.h"

namespace hordewire {

void Solids::add(Cell tile, const rcHeightfield& field, int border) {
  auto& [starts, stretches] = tiles_[tile];
  for (int i = 0; i < tile_cells_ * tile_cells_; ++i) {
    starts.push_back(static_cast<uint32_t>(stretches.size()));
    const int column = (border + i / tile_cells_) * field.width + border + i % tile_cells_;
    for (const rcSpan* span = field.spans[column]; span; span = span->next)
      stretches.push_back({static_cast<uint16_t>(span->smin), static_cast<uint16_t>(span->smax)});
  }
  starts.push_back(static_cast<uint32_t>(stretches.size()));
}

std::optional<double> Solids::top_at(Spot point) const {
  const Cell cell = cell_at((point - origin_) * (1 / cell_m_));
  const auto tile = tiles_.find({cell.x / tile_cells_, cell.y / tile_cells_});
  if (cell.x < 0 || cell.y < 0 || tile == tiles_.end()) return {};
  const auto& [starts, stretches] = tile->second;
  const int column = cell.y % tile_cells_ * tile_cells_ + cell.x % tile_cells_;
  const double layer = (point.z - origin_.z) / layer_m_;
  for (uint32_t i = starts[column]; i < starts[column + 1]; ++i) {
    if (stretches[i][0] <= layer && layer < stretches[i][1])
      return origin_.z + stretches[i][1] * layer_m_;
  }
  return {};
}

// A cliff is no one column, so the search goes on for as long as the solid keeps rising.
std::optional<double> Solids::top_ahead(Spot from, Vec2 way) const {
  constexpr int kMostLevelProbes = 8;
  constexpr int kMostProbes = 256;
  std::optional<double> top;
  for (int probe = 0, level = 0; probe < kMostProbes && level < kMostLevelProbes;
       ++probe, ++level) {
    const auto found =
        top_at({from + way * (probe * cell_m_ / 2), top ? *top + layer_m_ / 2 : from.z});
    if (!found) continue;
    top = found;
    level = 0;
  }
  return top;
}

}  // namespace hordewire
