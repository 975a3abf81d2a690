#include "sim/rewind/spatial_queries.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace hordewire {
namespace {

/// A search that may stop early looks this far first, and then ever further.
constexpr double kFirstLookM = 2;

/// Every profile counts, since one with no agents now may have had some a moment ago.
double widest_body(const World& world) {
  float widest = 0;
  for (size_t i = 0; i < world.profiles().size(); ++i)
    widest = std::max(widest, world.profiles()[i].body.radius);
  return widest;
}

/// How far from `point` the furthest agent can be.
double furthest_from(Vec2 point, const Rect& bounds) {
  if (bounds.empty()) return 0;
  return length({std::max(point.x - bounds.min.x, bounds.max.x - point.x),
                 std::max(point.y - bounds.min.y, bounds.max.y - point.y)});
}

/// Keeps the first `count` in the order of `rank`.
template <class Item>
void keep_first(std::vector<Item>& items, size_t count, auto rank) {
  if (count < items.size()) {
    std::ranges::nth_element(items, items.begin() + static_cast<ptrdiff_t>(count), {}, rank);
    items.resize(count);
  }
  std::ranges::sort(items, {}, rank);
}

std::vector<AgentSample> completed(const RewoundState& state, std::vector<AgentSample> agents) {
  for (AgentSample& agent : agents) agent = state.base->completed(agent);
  return agents;
}

/// A body is an upright cylinder. The distance is infinite for a miss.
double entry_into_body(const Ray& ray, Spot feet, double radius) {
  const double over = disc_entry(feet - ray.origin, ray.direction, radius + ray.radius);
  if (over == Rect::kInfinity || is_level_with_body(ray.at(over).z, ray.radius, feet.z, radius))
    return over;
  if (ray.direction.z == 0) return Rect::kInfinity;
  const double lid =
      ray.direction.z > 0 ? feet.z - ray.radius : feet.z + height_of_body(radius) + ray.radius;
  const double level = (lid - ray.origin.z) / ray.direction.z;
  return level > over && length(ray.at(level) - feet) <= radius + ray.radius ? level
                                                                             : Rect::kInfinity;
}

/// A shot that only the stream's error brings onto a body meets it where it passes nearest, so that
/// it ranks behind a square hit on a neighbour.
double graze_of_body(const Ray& ray, Spot feet, double radius) {
  const double nearest = dot(feet - ray.origin, ray.direction);
  return nearest < 0 ? Rect::kInfinity : std::max(entry_into_body(ray, feet, radius), nearest);
}

}  // namespace

RayResult cast_ray(const RewoundState& state, const Ray& ray, const AgentFilter& filter) {
  HORDEWIRE_ASSERT(std::abs(length(ray.direction) - 1) < 1e-6);
  const World& world = state.world;
  const Spot origin = ray.origin;
  const Spot along = ray.direction;
  Ray forgiving = ray;
  forgiving.radius += state.drawn_error_m * (std::abs(along.x) + std::abs(along.y));
  const double width = forgiving.radius + widest_body(world);
  RayResult result{.wall = world.level().cast(origin, along, ray.max_distance)};
  // What a flyer passes does not shield it.
  std::array<double, kMaxPassingSets + 1> range_in_view{};
  for (size_t view = 0; view <= world.level().view_count(); ++view) {
    const auto wall =
        view == 0 ? result.wall : world.level().view(view).cast(origin, along, ray.max_distance);
    range_in_view[view] = wall ? wall->distance : ray.max_distance;
  }
  const double range =
      std::min(std::ranges::max(range_in_view), furthest_from(origin, state.bounds()) + width);

  std::vector<AgentSample> near;
  for (double from = -1, to = kFirstLookM; from < range && result.hits.size() < ray.max_hits;
       from = std::exchange(to, 3 * to)) {
    to = std::min(to, range);
    state.find({origin + along * std::max(from, 0.0), origin + along * to, width}, near);
    for (const AgentSample& agent : near) {
      const double body = world.profiles()[agent.profile].body.radius;
      const size_t view = world.profiles()[agent.profile].view;
      double distance = entry_into_body(ray, agent.position, body);
      if (distance == Rect::kInfinity && state.drawn_error_m > 0)
        distance = graze_of_body(forgiving, agent.position, body);
      if (distance <= from || distance > std::min(to, range_in_view[view]) ||
          !filter.admits(agent, world.profiles()))
        continue;
      if (ray.skips_the_dead && !state.is_alive_now(agent.id)) continue;
      // A wide shot that runs along a wall does not reach through it.
      const Spot shot = ray.at(distance);
      const bool beside = std::abs(cross(along, agent.position - origin)) > body;
      if (beside &&
          !world.level().view(view).clear_line(shot, raised(agent.position, kEyeHeightM), {}))
        continue;
      result.hits.push_back(
          {agent, distance, {agent.position + clamp_length(shot - agent.position, body), shot.z}});
    }
  }
  keep_first(result.hits, ray.max_hits,
             [](const RayHit& hit) { return std::pair(hit.distance, hit.agent.id); });
  return result;
}

std::vector<AgentSample> find_overlapping(const RewoundState& state, const OverlapQuery& query,
                                          const AgentFilter& filter) {
  const World& world = state.world;
  const Area& area = query.area;
  std::vector<AgentSample> found;
  state.find({area.center, area.center, area.reach() + widest_body(world)}, found);
  std::erase_if(found, [&](const AgentSample& agent) {
    return agent.id <= query.after_id || !filter.admits(agent, world.profiles()) ||
           !area.touches(agent.position, world.profiles()[agent.profile].body.radius) ||
           (query.visible_from &&
            !world.level()
                 .view(state.world.profiles()[agent.profile].view)
                 .clear_line(*query.visible_from, raised(agent.position, kEyeHeightM), {}));
  });
  keep_first(found, query.limit, &AgentSample::id);
  return completed(state, std::move(found));
}

std::vector<AgentSample> find_nearest(const RewoundState& state, const Location& centre,
                                      size_t count, double max_distance,
                                      const AgentFilter& filter) {
  const double range = std::min(max_distance, furthest_from(centre, state.bounds()));
  const auto distance_sq = [&](const AgentSample& agent) {
    const double rise = agent.position.z - centre.z.value_or(agent.position.z);
    return length_sq(agent.position - centre) + rise * rise;
  };
  std::vector<AgentSample> found;
  for (double look = kFirstLookM;; look *= 3) {
    state.find({centre, centre, std::min(look, range)}, found);
    std::erase_if(found, [&](const AgentSample& agent) {
      const double within = look >= range ? max_distance : look;
      return !filter.admits(agent, state.world.profiles()) ||
             (centre.z && distance_sq(agent) > within * within);
    });
    if (found.size() >= count || look >= range) break;
  }
  keep_first(found, count,
             [&](const AgentSample& agent) { return std::pair(distance_sq(agent), agent.id); });
  return completed(state, std::move(found));
}

}  // namespace hordewire
