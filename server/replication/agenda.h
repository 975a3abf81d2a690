#pragma once

#include <span>
#include <vector>

#include "server/replication/deliveries.h"

namespace hordewire {

/// Decides, for one client and snapshot, which chunks are due, which of them go coarsely, and in
/// what order they get the budget.
class Agenda {
 public:
  struct Item {
    Delivery* delivery = nullptr;
    /// This is 0 for targets, for chunks that have gone, and in a view of the whole room.
    float distance_m = 0;
    bool is_coarse = false;
  };
  struct Limits {
    bool is_plain = false;
    /// What each snapshot can be counted on to carry.
    double lasting_bytes = 0;
    /// What this snapshot has for the chunks that go first.
    double ready_bytes = 0;
  };

  /// Lists the chunks that are due: targets first, and then from the nearest to the furthest. Where
  /// there is ample room for all of them, their order does not matter, and they are left in that of
  /// their keys.
  void draw_up(std::span<Delivery> deliveries, const Disc& view, const Limits& limits,
               uint64_t sequence);
  std::span<Item> items() { return items_; }
  /// Some chunk is due, and is held back until the next snapshot.
  bool holds_back() const { return holds_back_; }
  bool has_coarse() const { return has_coarse_; }

  /// Puts first those that have waited longest for how near they are, so that none starves.
  static void sort_by_urgency(std::span<Item> items, uint64_t sequence);

 private:
  bool list_if_ample(std::span<Delivery> deliveries, const Limits& limits);
  void coarsen(const Limits& limits, bool has_middle);

  std::vector<Item> items_;
  bool holds_back_ = false;
  bool has_coarse_ = false;
};

}  // namespace hordewire
