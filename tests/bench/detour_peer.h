#pragma once

#include <DetourCrowd.h>

#include <memory>

#include "tests/support/scenario.h"

namespace hordewire {

/// DetourCrowd at its cheapest fair setting: one flat polygon, separation on, obstacle avoidance
/// off, a query range of 1 m, and velocities requested directly.
class DetourPeer {
 public:
  explicit DetourPeer(const Bodies& start);

  /// Points every agent at the target. It is not part of the timed work.
  void aim(Vec2 target);
  void update();
  Bodies bodies() const;

 private:
  std::shared_ptr<dtNavMesh> mesh_;
  std::shared_ptr<dtCrowd> crowd_;
};

}  // namespace hordewire
