#include "sim/import/navmesh/shells.h"

#include <numeric>

#include "sim/level/heights.h"

namespace hordewire {
namespace {

/// Gives each corner, three for each triangle, the index of one of those that are in its place.
std::vector<uint32_t> weld_corners(std::span<const Triangle> geometry) {
  const auto place_of = [&](uint32_t corner) {
    const Spot& at = geometry[corner / 3][corner % 3];
    return std::array{static_cast<float>(at.x), static_cast<float>(at.y), static_cast<float>(at.z)};
  };
  std::vector<uint32_t> order(3 * geometry.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, place_of);
  std::vector<uint32_t> welded(order.size());
  for (size_t i = 0; i < order.size(); ++i)
    welded[order[i]] =
        i > 0 && place_of(order[i]) == place_of(order[i - 1]) ? welded[order[i - 1]] : order[i];
  return welded;
}

}  // namespace

std::vector<bool> find_closed_shells(std::span<const Triangle> geometry) {
  constexpr float kBaseM = 0.25F;
  const std::vector<uint32_t> welded = weld_corners(geometry);
  const auto height_of = [&](uint32_t corner) {
    return static_cast<float>(geometry[corner / 3][corner % 3].z);
  };
  // A shell is named by its lowest corner.
  std::vector<uint32_t> joined_to = welded;
  const auto shell_of = [&](uint32_t corner) {
    while (joined_to[corner] != corner) corner = joined_to[corner] = joined_to[joined_to[corner]];
    return corner;
  };
  struct Edge {
    std::array<uint32_t, 2> ends;
    int32_t way;
  };
  std::vector<Edge> edges;
  for (uint32_t corner = 0; corner < welded.size(); ++corner) {
    const uint32_t from = welded[corner];
    const uint32_t to = welded[corner - corner % 3 + (corner + 1) % 3];
    if (from != to) edges.push_back({{std::min(from, to), std::max(from, to)}, from < to ? 1 : -1});
    const auto [lower, higher] = std::ranges::minmax({shell_of(from), shell_of(to)}, {}, height_of);
    joined_to[higher] = lower;
  }
  std::ranges::sort(edges, {}, &Edge::ends);
  std::vector<bool> is_open(welded.size());
  std::vector<bool> is_tall(welded.size());
  for (size_t i = 0; i < edges.size();) {
    Edge sum = edges[i];
    for (++i; i < edges.size() && edges[i].ends == sum.ends; ++i) sum.way += edges[i].way;
    const uint32_t shell = shell_of(sum.ends[0]);
    const float rise = std::max(height_of(sum.ends[0]), height_of(sum.ends[1])) - height_of(shell);
    if (sum.way != 0 && rise > kBaseM) is_open[shell] = true;
    if (rise >= kLeastHeadroomM) is_tall[shell] = true;
  }
  std::vector<bool> is_closed(geometry.size());
  for (uint32_t i = 0; i < geometry.size(); ++i)
    is_closed[i] = is_tall[shell_of(3 * i)] && !is_open[shell_of(3 * i)];
  return is_closed;
}

}  // namespace hordewire
