#include "tests/support/fill.h"

#include <queue>

namespace hordewire {
namespace {

constexpr double kPackedAgents = 1.47;
constexpr double kAllowance = 1.2;

/// By a search of its own, which shares nothing with the product's.
std::vector<double> distances_from(Cell start, Cell size, const std::vector<bool>& open) {
  const auto is_open = [&](Cell at) {
    return at.x >= 0 && at.y >= 0 && at.x < size.x && at.y < size.y && open[at.y * size.x + at.x];
  };
  std::vector<double> distances(open.size(), Rect::kInfinity);
  using Visit = std::pair<double, Cell>;
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> waiting;
  for (waiting.emplace(0, start); !waiting.empty();) {
    const auto [distance, at] = waiting.top();
    waiting.pop();
    if (distances[at.y * size.x + at.x] <= distance) continue;
    distances[at.y * size.x + at.x] = distance;
    for (const Cell step : kSteps) {
      if (is_open(at + step) && is_open(at + Cell{step.x, 0}) && is_open(at + Cell{0, step.y}))
        waiting.emplace(distance + length({1.0 * step.x, 1.0 * step.y}), at + step);
    }
  }
  return distances;
}

}  // namespace

double fill_of(const World& world, double tile_m) {
  const auto tile_at = [&](Vec2 point) { return cell_at(point * (1 / tile_m)); };
  const Cell size = tile_at(world.level().ground().max + Vec2{tile_m, tile_m} * 0.5);
  std::vector<bool> open;
  for (int32_t y = 0; y < size.y; ++y) {
    for (int32_t x = 0; x < size.x; ++x)
      open.push_back(!world.level().solid_at(Vec2{x + 0.5, y + 0.5} * tile_m));
  }
  std::vector<std::vector<double>> by_target;
  for (const auto& [id, index] : world.targets().by_id())
    by_target.push_back(distances_from(tile_at(world.targets()[index].position), size, open));
  const auto nearest = [&](size_t tile) {
    return std::ranges::min_element(by_target, {}, [&](const auto& all) { return all[tile]; }) -
           by_target.begin();
  };
  std::vector<std::vector<double>> ground(by_target.size());
  std::vector<std::vector<double>> agents(by_target.size());
  const auto note = [&](size_t tile, auto& lists) {
    const double distance = by_target[nearest(tile)][tile];
    if (distance < Rect::kInfinity) lists[nearest(tile)].push_back(distance);
  };
  for (size_t tile = 0; tile < open.size(); ++tile) note(tile, ground);
  for (size_t i = 0; i < world.crowd().size(); ++i) {
    const Cell at = tile_at(get(world.crowd().position, i));
    note(at.y * size.x + at.x, agents);
  }
  double within = 0;
  double reachable = 0;
  for (size_t i = 0; i < by_target.size(); ++i) {
    std::ranges::sort(ground[i]);
    const auto tiles = static_cast<size_t>(static_cast<double>(agents[i].size()) / kPackedAgents);
    const double level = kAllowance * ground[i][std::min(tiles, ground[i].size() - 1)];
    within +=
        static_cast<double>(std::ranges::count_if(agents[i], [&](double d) { return d <= level; }));
    reachable += static_cast<double>(agents[i].size());
  }
  return within / reachable;
}

}  // namespace hordewire
