#pragma once

// Each answers a query that a `Validator` has passed, and changes nothing. One that its allowance
// refuses leaves its result unfinished.

#include "sim/commands/name_registry.h"
#include "sim/commands/reply_allowance.h"
#include "sim/rewind/lag_compensation.h"
#include "sim/world/world.h"

namespace hordewire {

void list_agents(const World& world, const NameRegistry& registry, const v1::ListAgents& listing,
                 ReplyAllowance& allowance, v1::ListAgentsResult& result);
void list_targets(const World& world, ReplyAllowance& allowance, v1::ListTargetsResult& result);
void list_orders(const World& world, ReplyAllowance& allowance, v1::ListOrdersResult& result);
void line_of_sight(const World& world, const v1::LineOfSightQuery& query,
                   v1::LineOfSightResult& result);
void explain(const World& world, const NameRegistry& registry, const v1::Explain& query,
             v1::ExplainResult& result);
/// What the world knows of its scene: all but the room's own settings.
void get_scene(const World& world, const NameRegistry& registry, const v1::GetScene& query,
               ReplyAllowance& allowance, v1::GetSceneResult& result);

/// The queries that look for agents by place, now or up to a second ago.
struct Search {
  void raycast(const v1::Raycast& query, v1::RaycastResult& result) const;
  void overlap(const v1::Overlap& query, v1::FoundAgents& result) const;
  void nearest(const v1::Nearest& query, v1::FoundAgents& result) const;

  const World& world;
  const NameRegistry& registry;
  LagCompensation& lag_compensation;
  ReplyAllowance& allowance;
};

}  // namespace hordewire
