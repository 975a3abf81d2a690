#pragma once

#include <string_view>

#include "sim/import/navmesh/mesh.h"

namespace hordewire {

/// What a Detour set holds, in metres.
struct DetourSet {
  struct Polygon {
    uint8_t area = 0;
    /// It is convex.
    std::vector<Spot> corners;
    /// A bit for each corner whose next edge has no polygon beyond it.
    uint8_t open_edges = 0;
  };
  struct Connection {
    Spot from;
    Spot to;
    double radius = 0;
    bool both_ways = false;
  };

  /// These are the triangles that follow the ground closely.
  Mesh detail;
  /// Only those whose area is not plain ground are kept.
  std::vector<Polygon> marked;
  std::vector<Connection> connections;
  double agent_radius = 0;
  double agent_climb = 0;
};

/// Checks every count and index before it is used. A fault has no field.
Result<DetourSet> read_detour_set(std::string_view bytes, double meters_per_unit);

}  // namespace hordewire
