#pragma once

// Hordes on the maps of real games, from the Moving AI benchmarks.

#include <string>
#include <vector>

#include "tests/support/files.h"
#include "tests/support/twin.h"

namespace hordewire {

/// Agents start all over a square map, and chase the nearest of a few still players.
struct RealMap {
  std::string name;
  int tiles = 0;
  std::vector<Vec2> players;
  size_t agents = 0;

  static RealMap city();
  static RealMap dungeon();

  /// The map's file, or "" where the public data is absent.
  std::string file() const { return public_data("movingai/" + name + ".map"); }
  std::string scene() const;
  /// The scene on a copy of the map in `folder`, turned by the nearest quarter turn to the twin's.
  std::string scene(const Twin& twin, const TempDir& folder) const;
};

}  // namespace hordewire
