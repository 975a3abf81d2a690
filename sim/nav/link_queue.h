#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "sim/nav/flow_field.h"
#include "sim/nav/portals.h"

namespace hordewire {

/// The part of a flood that goes back over links. When the flood comes to where one lands, it waits
/// for as long as crossing takes, and then goes on from where the link begins.
class LinkQueue {
 public:
  /// Costs are in the field's units.
  struct Waiting {
    uint32_t cost = 0;
    uint32_t target = 0;
    FlowField::Crossing crossing;
  };

  LinkQueue() = default;
  /// `user` is a profile's index. With a speed of 0 no link is used.
  LinkQueue(size_t user, double speed) : user_(user), speed_(speed) {}

  bool empty() const { return heap_.empty(); }
  uint32_t next_cost() const { return heap_.front().cost; }

  /// Notes that the flood has settled the node of `cell`, which is at `point` on `level`.
  void touch(const Level& level, double radius, Cell cell, Vec2 point, uint32_t cost,
             uint16_t target) {
    if (speed_ == 0) return;
    level.links().for_each_landing_in(
        Rect::around(point, link_reach_m(radius)), [&](const LinkLane& lane) {
          if (!lane.link->profiles[user_] || reached_.contains(lane.id) ||
              !is_beside(level, point, lane.to))
            return;
          reached_[lane.id] = true;
          const auto toll =
              1 + static_cast<uint32_t>((lane.seconds * speed_ + length(point - lane.to)) *
                                        FlowField::kPerMeter);
          heap_.push_back({std::min(cost + toll, UINT32_MAX / 2), target, {lane.id, cell, toll}});
          std::ranges::push_heap(heap_, std::greater(), &Waiting::cost);
        });
  }
  Waiting pop() {
    std::ranges::pop_heap(heap_, std::greater(), &Waiting::cost);
    const Waiting next = heap_.back();
    heap_.pop_back();
    return next;
  }

  static void serialize(auto& self, auto& archive) {
    archive(self.user_, self.speed_, self.heap_, self.reached_);
  }

 private:
  uint64_t user_ = 0;
  double speed_ = 0;
  std::vector<Waiting> heap_;
  /// Each lane is taken once, from the first node that is settled beside its end.
  std::map<uint32_t, bool> reached_;
};

}  // namespace hordewire
