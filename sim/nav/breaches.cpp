#include "sim/nav/breaches.h"

#include <algorithm>

namespace hordewire {
namespace {

/// Any obstacle is cheaper than no way at all.
constexpr double kDearestTollM = 10'000;
constexpr uint32_t kDearestCost = UINT32_MAX / 2;
constexpr double kBreachRimGapM = 0.3;
constexpr double kBreachSpacingM = 0.6;
constexpr int64_t kOpeningWork = 10;

uint32_t cost_after(uint32_t cost, double metres) {
  return std::min(cost + static_cast<uint32_t>(metres * FlowField::kPerMeter), kDearestCost);
}

}  // namespace

void Breaches::push(const Opening& opening) {
  heap_.push_back(opening);
  std::ranges::push_heap(heap_, std::greater(), &Opening::cost);
}

void Breaches::reach(const Level& level, const Level::SurfacePoint& surface, const Opening& from) {
  const Obstacle& obstacle = level.obstacle(surface.obstacle);
  const double toll = std::min(obstacle.health * metres_per_health_, kDearestTollM);
  const uint32_t cost = cost_after(from.cost, toll + length(surface.point - from.point));
  const Tag id(obstacle.id);
  if (std::ranges::count(spared_, id) > 0) return;
  uint32_t& cheapest = cheapest_.try_emplace(id.hash + level.floor(), UINT32_MAX).first->second;
  if (cost >= cheapest) return;
  cheapest = cost;
  push({cost, from.target, true, surface.point, level.floor()});
}

void Breaches::touch(const Level& level, const Opening& node) {
  if (const auto surface = level.exposed_breakable(node.point, radius_ + kBreachGapM))
    reach(level, *surface, node);
}

std::optional<Breaches::Opening> Breaches::pop(const Level& any_floor, int64_t& work) {
  std::ranges::pop_heap(heap_, std::greater(), &Opening::cost);
  const Opening next = heap_.back();
  heap_.pop_back();
  work += kOpeningWork;
  if (!next.is_obstacle) return next;
  const Level& level = any_floor.on_floor(next.floor);

  const std::optional<uint32_t> fallen = level.breakable_at(next.point);
  if (!fallen || next.cost > cheapest_[Tag(level.obstacle(*fallen).id).hash + next.floor])
    return {};
  const double offset = radius_ + kBreachRimGapM;
  for (const Vec2 point : level.obstacle(*fallen).shape.rim(offset, kBreachSpacingM)) {
    const Opening opening{cost_after(next.cost, length(point - next.point)), next.target, false,
                          point, next.floor};
    push(opening);
    work += kOpeningWork;
    // Between two that stand one behind the other there may be no node.
    const auto is_another = [&](const Level::SurfacePoint& found) {
      return found.obstacle != fallen;
    };
    if (const auto behind = level.nearest_breakable(point, offset + Level::kRayRadiusM, is_another))
      reach(level, *behind, opening);
  }
  return {};
}

}  // namespace hordewire
