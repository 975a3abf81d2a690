#pragma once

#include <span>
#include <vector>

#include "sim/motion/move.h"

namespace hordewire {

/// Lets agents sleep where nothing changes. The ground is cut into patches, and each has a digest
/// of all that the movement pass would read there. An agent sleeps through a step if its own patch
/// and the eight round it have the digests that they had in the step before.
///
/// So nothing has to remember to wake anybody. Whatever arrives, leaves, moves or is steered
/// otherwise changes a digest, and wakes its neighbours before they could touch it.
class Sleep {
 public:
  /// Sets `traits::kAsleep`, which steering has cleared. `changes` are where the level has changed.
  void survey(const Step& step, std::span<const Pair> large_pairs, std::span<const Rect> changes);
  /// Nobody sleeps through the next step.
  void wake_all() { before_.clear(); }

  static void serialize(auto& self, auto& archive) { archive(self.is_on_, self.before_); }

 private:
  /// A survey would cost more than it saved while few agents stand.
  bool is_on_ = false;
  std::vector<uint32_t> before_;

  // These are kept only for their memory.
  std::vector<uint32_t> digests_;
  std::vector<uint8_t> is_stirred_;
  std::vector<uint8_t> is_calm_;
};

}  // namespace hordewire
