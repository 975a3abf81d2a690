#pragma once

// By about how much the process may grow, rounded well up.

#include "sim/commands/simulation.h"

namespace hordewire {

size_t growth_of(const Commands& edits);
/// This includes all that the scene's script will add.
size_t growth_of(const v1::Scene& scene);

/// What a room may come to hold as it runs, with no further command.
class Footprint {
 public:
  explicit Footprint(const Simulation& simulation);

  size_t bytes() const;
  /// What these would add by the routes that they call for, which `growth_of` cannot know.
  size_t route_growth_of(const Commands& edits) const;

 private:
  size_t route_bytes(size_t targets, bool assigns) const;

  const Simulation& simulation_;
  /// What the rest of the script will add, indexed by how many of its commands are left.
  std::vector<size_t> scripted_{0};
  bool script_assigns_ = false;
};

}  // namespace hordewire
