#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/level/level.h"
#include "sim/nav/flow_field.h"

namespace hordewire {

/// A node is beside an obstacle if the gap between its body and the surface is less than this.
inline constexpr double kBreachGapM = 1.2;

/// The part of a flood that goes through obstacles which can be broken. When the flood comes to
/// one, it waits for as long as breaking it takes, and then goes on from all round it. So the grid
/// is the same for those who break obstacles as for those who do not.
class Breaches {
 public:
  /// A point from which the flood goes on. Costs are in the field's units.
  struct Opening {
    uint32_t cost = 0;
    uint16_t target = 0;
    /// The point is on an obstacle that falls at this cost, and not yet on the ground round it.
    bool is_obstacle = false;
    Vec2 point;
    uint64_t floor = 0;
    static void serialize(auto& self, auto& archive) {
      archive(self.cost, self.target, self.is_obstacle, self.point, self.floor);
    }
  };

  Breaches() = default;
  Breaches(double body_radius, double metres_per_health, std::span<const Tag> spared)
      : radius_(body_radius), metres_per_health_(metres_per_health) {
    spared_.assign(spared.begin(), spared.end());
  }

  bool is_on() const { return metres_per_health_ > 0; }
  bool empty() const { return heap_.empty(); }
  uint32_t next_cost() const { return heap_.front().cost; }
  /// Notes that the flood has settled a node that may be beside such an obstacle.
  void touch(const Level& level, const Opening& node);
  /// Takes the cheapest step that is waiting, and returns a point if it opens one.
  std::optional<Opening> pop(const Level& any_floor, int64_t& work);

  static void serialize(auto& self, auto& archive) {
    archive(self.radius_, self.metres_per_health_, self.heap_, self.spared_, self.cheapest_);
  }

 private:
  void push(const Opening& opening);
  void reach(const Level& level, const Level::SurfacePoint& surface, const Opening& from);

  double radius_ = 0;
  double metres_per_health_ = 0;
  std::vector<Opening> heap_;
  std::vector<Tag> spared_;
  /// The least cost at which each obstacle falls on each floor, by the hash of its id plus that.
  std::map<uint64_t, uint32_t> cheapest_;
};

}  // namespace hordewire
