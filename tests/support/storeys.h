#pragma once

// Levels that have heights, as pieces of TOML.

#include <string>
#include <vector>

#include "tests/support/scenario.h"

namespace hordewire {

class Storeys {
 public:
  Storeys& quad(Spot a, Spot b, Spot c, Spot d);
  /// It is at `z` on its side of least x, and rises by `rise` towards the other.
  Storeys& slab(Vec2 min, Vec2 max, double z = 0, double rise = 0);
  /// Steps that wind anticlockwise round the origin, from the +x axis at height 0.
  Storeys& spiral(double inner, double outer, int turns, double rise_in_a_turn);

  /// The `[surface]` of a scene.
  std::string toml() const;
  /// The same faces as a Wavefront file.
  std::string obj() const;

 private:
  std::vector<Spot> corners_;
};

/// A road along y, 20 m wide, and over it at 4 m a bridge along x, 8 m wide. Its ramps come down at
/// x = ±26 to ground that joins the road round their south side.
Storeys bridge_over_a_road();
/// Ground, two decks above it and their ramps, for the scene of `playground`. An island at x = 100
/// is out of the reach of random commands.
std::string decks_over_the_playground();
/// A crowd on each of two floors, with a ramp and a link between, after a target on each.
std::string two_storeys(size_t agents);

std::string target_on(Spot position, std::string_view id = "p", std::string_view more = "");
/// Spawns on the floor at `centre.z` alone.
std::string horde_on(size_t count, Spot centre, Vec2 size, std::string_view more = "");

}  // namespace hordewire
