#pragma once

#include <DetourNavMeshQuery.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/vec2.h"

namespace hordewire {

/// A navmesh as Detour itself has it, to compare with.
class DetourMesh {
 public:
  struct Extras {
    /// The ground in it has area type 5.
    Rect marked;
    std::vector<std::array<Spot, 2>> links;
  };

  /// Bakes a mesh file with Recast's usual steps, for a body of 0.45 m, or reads a Detour set.
  explicit DetourMesh(const std::string& path, const Extras& extras = {});

  dtNavMesh& mesh() const { return *mesh_; }
  /// As Recast's demo would save it.
  std::string as_a_set() const;
  /// Each call gives the next of one sequence.
  Spot random_point() const;
  dtPolyRef polygon_at(Spot point) const;
  /// Detour's straight path, or nothing if it finds no whole one.
  std::vector<Spot> path(Spot from, Spot to) const;

  static std::array<float, 3> to_detour(Spot point) {
    return {static_cast<float>(point.x), static_cast<float>(point.z), static_cast<float>(point.y)};
  }
  static Spot from_detour(const float* xyz) { return {{xyz[0], xyz[2]}, xyz[1]}; }

 private:
  void bake(const std::string& path, const Extras& extras);
  void read_set(const std::string& bytes);

  std::shared_ptr<dtNavMesh> mesh_{dtAllocNavMesh(), dtFreeNavMesh};
  std::shared_ptr<dtNavMeshQuery> query_{dtAllocNavMeshQuery(), dtFreeNavMeshQuery};
  dtQueryFilter filter_;
};

}  // namespace hordewire
