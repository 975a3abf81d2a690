#pragma once

#include <algorithm>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/crowd/traits.h"
#include "sim/state/targets.h"

namespace hordewire {

/// What one agent would decide if a step ran now. Each behaviour adds its own part by name, and the
/// command layer copies those into the fields of `v1::ExplainResult` that have the same names.
struct Explanation {
  struct ObstacleHandle {
    uint32_t handle = 0;
  };
  /// A `Vec2` is a point in the world, and a list holds agents' ids.
  using Value = std::variant<bool, double, Vec2, std::vector<uint32_t>, ObstacleHandle>;
  struct Fact {
    std::string_view name;
    Value value;
  };
  /// One behaviour's part of the blend, named as in `v1::Steering`. Length 1 is the top speed.
  struct Term {
    std::string_view name;
    Vec2 vector;
  };

  void add(std::string_view name, Value value) { facts.push_back({name, std::move(value)}); }
  /// Returns zero for a behaviour that is not steering the agent.
  Vec2 term(std::string_view name) const {
    const auto found = std::ranges::find(terms, name, &Term::name);
    return found == terms.end() ? Vec2{} : found->vector;
  }

  AgentState state = AgentState::kIdle;
  uint16_t target = Targets::kNone;
  Awareness awareness = Awareness::kInformed;
  Sight sight = Sight::kVisible;
  Detour detour = Detour::kNone;
  /// A value of `namespace quarry`, in which every enemy agent is `kFirstAgent`, and that one's id.
  int32_t quarry = quarry::kNone;
  uint32_t enemy = 0;
  /// How many agents with the same target are nearer to it.
  size_t nearer_agents = 0;
  std::vector<Term> terms;
  /// The sum of the terms, clamped and turned.
  Vec2 blend;
  std::vector<Fact> facts;
};

}  // namespace hordewire
