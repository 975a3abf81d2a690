#pragma once

#include "sim/commands/name_registry.h"
#include "sim/commands/reply_allowance.h"
#include "sim/rewind/lag_compensation.h"

namespace hordewire {

/// The queries that look for agents by place, now or up to a second ago. Walls are always the
/// present ones. Each requires a query that a `Validator` has passed.
struct Search {
  void raycast(const v1::Raycast& ray, v1::RaycastResult& result) const;
  void overlap(const v1::Overlap& query, v1::FoundAgents& result) const;
  void nearest(const v1::Nearest& query, v1::FoundAgents& result) const;

  const World& world;
  const NameRegistry& registry;
  LagCompensation& lag_compensation;
  ReplyAllowance& allowance;
};

}  // namespace hordewire
