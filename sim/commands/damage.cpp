#include "sim/commands/damage.h"

#include <algorithm>

#include "proto/schema/patch.h"
#include "sim/commands/convert.h"

namespace hordewire {

size_t most_rewound_hits(const v1::Damage& damage, size_t agents) {
  if (!is_rewound(damage)) return 0;
  if (damage.has_ray())
    return std::min<size_t>(agents,
                            or_default(damage.ray(), &v1::Raycast::has_max_hits).max_hits());
  return damage.agents().ids().empty() ? agents
                                       : std::min<size_t>(agents, damage.agents().ids_size());
}

std::vector<uint32_t> DamageDealer::find_hit(const World& world, const NameRegistry& registry,
                                             const v1::Damage& damage) const {
  std::optional<double> tick;
  if (is_rewound(damage)) tick = damage.has_at_tick() ? damage.at_tick() : damage.ray().at_tick();
  std::vector<uint32_t> ids;
  if (damage.has_ray()) {
    Ray ray = to_ray(damage.ray(), world.level());
    ray.skips_the_dead = true;
    const AgentFilter filter = damage.ray().has_filter()
                                   ? to_filter(world, registry, damage.ray().filter())
                                   : AgentFilter();
    for (const RayHit& hit : cast_ray(lag_compensation_.at(world, tick), ray, filter).hits)
      ids.push_back(hit.agent.id);
    return ids;
  }
  const AgentFilter filter = to_filter(world, registry, damage.agents());
  if (tick && filter.area) {
    const RewoundState state = lag_compensation_.at(world, tick);
    for (const AgentSample& agent : find_overlapping(state, {*filter.area}, filter)) {
      if (state.is_alive_now(agent.id)) ids.push_back(agent.id);
    }
    return ids;
  }
  for (const uint32_t agent : world.select(filter)) ids.push_back(world.crowd().id[agent]);
  std::ranges::sort(ids);
  return ids;
}

void DamageDealer::deal(World& world, const NameRegistry& registry, const v1::Damage& damage,
                        ReplyAllowance& allowance, v1::DamageResult& result) {
  std::vector<uint32_t> hit;
  if (is_rewound(damage) && next_rewound_++ < hits_.size()) {
    const auto& known = hits_[next_rewound_ - 1].ids();
    hit.assign(known.begin(), known.end());
  } else {
    hit = find_hit(world, registry, damage);
    if (is_rewound(damage)) hits_.Add()->mutable_ids()->Add(hit.begin(), hit.end());
  }
  AgentFilter by_id{.ids = hit};
  std::ranges::sort(*by_id.ids);
  const std::vector<uint32_t> killed = world.damage_agents(world.select(by_id), damage.amount());

  const auto list = [&](const std::vector<uint32_t>& ids, auto& out) {
    out.Add(ids.begin(), ids.begin() + static_cast<ptrdiff_t>(allowance.take_removed(ids.size())));
  };
  list(killed, *result.mutable_killed());
  list(hit, *result.mutable_hit());
  result.set_hit_count(static_cast<uint32_t>(hit.size()));
  result.set_killed_count(static_cast<uint32_t>(killed.size()));
}

}  // namespace hordewire
