#pragma once

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

namespace hordewire {

/// The agents that are to leave the crowd when the present step ends. Until then they stay where
/// they are, so that every index stays good.
class Removals {
 public:
  struct Removal {
    /// The number that clients are told, as in `despawn`.
    uint32_t reason = 0;
    uint32_t agent = 0;

    auto operator<=>(const Removal&) const = default;
  };

  /// Any thread may call this. An agent that is added twice gets the lower reason.
  void add(size_t agent, uint32_t reason) {
    const std::lock_guard lock(mutex_);
    removals_.push_back({reason, static_cast<uint32_t>(agent)});
  }

  /// Returns each agent once, in order of reason and then of index, whichever thread came first.
  std::vector<Removal> take() {
    std::vector<Removal> all = std::exchange(removals_, {});
    std::ranges::sort(all, {}, [](Removal one) { return std::pair(one.agent, one.reason); });
    all.erase(std::ranges::unique(all, {}, &Removal::agent).begin(), all.end());
    std::ranges::sort(all);
    return all;
  }

 private:
  std::mutex mutex_;
  std::vector<Removal> removals_;
};

}  // namespace hordewire
