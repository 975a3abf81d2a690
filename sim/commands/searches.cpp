#include "sim/commands/searches.h"

#include "proto/schema/patch.h"
#include "sim/commands/convert.h"
#include "sim/commands/describe.h"
#include "sim/commands/selector.h"

namespace hordewire {
namespace {

/// A search that may stop early looks this far first, and then ever further.
constexpr double kFirstLookM = 2;

RewoundState state_for(const Search& search, const auto& query) {
  return search.lag_compensation.at(
      search.world, query.has_at_tick() ? std::optional(query.at_tick()) : std::nullopt);
}

Criteria filter_of(const Search& search, const auto& query) {
  return {search.world, search.registry, query.has_filter() ? query.filter() : everybody()};
}

/// Of every profile, since one with no agents now may have had some a moment ago.
double widest_body(const World& world) {
  float widest = 0;
  for (size_t i = 0; i < world.profiles.size(); ++i)
    widest = std::max(widest, world.profiles[i].body.radius);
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

}  // namespace

void Search::raycast(const v1::Raycast& ray, v1::RaycastResult& result) const {
  const Vec2 origin = to_vec2(ray.origin());
  const Vec2 along = unit(to_vec2(ray.direction()));
  double range = or_default(ray, &v1::Raycast::has_max_distance).max_distance();
  if (const auto stop = world.level.cast(origin, along, range)) {
    range = stop->distance;
    result.mutable_wall()->set_id(registry.obstacle_ids[stop->obstacle]);
    result.mutable_wall()->set_distance(range);
    assign(*result.mutable_wall()->mutable_point(), origin + along * range);
  }

  const RewoundState rewound = state_for(*this, ray);
  const Criteria criteria = filter_of(*this, ray);
  const size_t most = or_default(ray, &v1::Raycast::has_max_hits).max_hits();
  const double width = ray.radius() + widest_body(world);
  range = std::min(range, furthest_from(origin, rewound.bounds()) + width);
  std::vector<std::pair<double, AgentSample>> hits;
  std::vector<AgentSample> near;
  for (double from = -1, to = kFirstLookM; from < range && hits.size() < most;
       from = std::exchange(to, 3 * to)) {
    to = std::min(to, range);
    rewound.find({origin + along * std::max(from, 0.0), origin + along * to, width}, near);
    for (const AgentSample& agent : near) {
      const double body = world.profiles[agent.profile].body.radius;
      const double distance = disc_entry(agent.position - origin, along, body + ray.radius());
      if (distance <= from || distance > to || !criteria.admit(agent)) continue;
      // A wide shot that runs along a wall does not reach through it.
      const bool beside = std::abs(cross(along, agent.position - origin)) > body;
      if (beside && !world.level.clear_sight(origin + along * distance, agent.position, {}))
        continue;
      hits.emplace_back(distance, agent);
    }
  }
  keep_first(hits, most, [](const auto& hit) { return std::pair(hit.first, hit.second.id); });

  result.set_at_tick(rewound.tick);
  if (!allowance.take(hits.size())) return;
  for (const auto& [distance, agent] : hits) {
    v1::Hit& hit = *result.add_hits();
    hit.set_id(agent.id);
    hit.set_distance(distance);
    const Vec2 to_shot = origin + along * distance - agent.position;
    assign(*hit.mutable_point(),
           agent.position + clamp_length(to_shot, world.profiles[agent.profile].body.radius));
    hit.set_user_data(agent.user_data);
    hit.set_alive_now(!lag_compensation.has_died(agent.id));
  }
}

void Search::overlap(const v1::Overlap& query, v1::FoundAgents& result) const {
  const RewoundState rewound = state_for(*this, query);
  const Criteria criteria = filter_of(*this, query);
  const Area area = to_area(query.area(), world.targets);
  std::vector<AgentSample> found;
  rewound.find({area.center, area.center, area.reach() + widest_body(world)}, found);
  std::erase_if(found, [&](const AgentSample& agent) {
    return agent.id <= query.after_id() || !criteria.admit(agent) ||
           !area.touches(agent.position, world.profiles[agent.profile].body.radius) ||
           (query.has_visible_from() &&
            !world.level.clear_sight(to_vec2(query.visible_from()), agent.position, {}));
  });
  keep_first(found, or_default(query, &v1::Overlap::has_limit).limit(), &AgentSample::id);
  result.set_at_tick(rewound.tick);
  if (!allowance.take(found.size())) return;
  for (const AgentSample& agent : found)
    describe_agent(world, registry, rewound.base->completed(agent), *result.add_agents());
}

void Search::nearest(const v1::Nearest& query, v1::FoundAgents& result) const {
  const RewoundState rewound = state_for(*this, query);
  const Criteria criteria = filter_of(*this, query);
  const Vec2 centre = to_vec2(query.position());
  const size_t count = or_default(query, &v1::Nearest::has_count).count();
  const double range = std::min(or_default(query, &v1::Nearest::has_max_distance).max_distance(),
                                furthest_from(centre, rewound.bounds()));
  std::vector<AgentSample> found;
  for (double look = kFirstLookM;; look *= 3) {
    rewound.find({centre, centre, std::min(look, range)}, found);
    std::erase_if(found, [&](const AgentSample& agent) { return !criteria.admit(agent); });
    if (found.size() >= count || look >= range) break;
  }
  keep_first(found, count, [&](const AgentSample& agent) {
    return std::pair(length_sq(agent.position - centre), agent.id);
  });
  result.set_at_tick(rewound.tick);
  if (!allowance.take(found.size())) return;
  for (const AgentSample& agent : found)
    describe_agent(world, registry, rewound.base->completed(agent), *result.add_agents());
}

}  // namespace hordewire
