#pragma once

#include <span>
#include <vector>

#include "sim/crowd/crowd.h"
#include "sim/level/level.h"
#include "sim/state/profiles.h"

namespace hordewire {

/// What agents do in place of chasing or patrolling.
struct Order {
  /// A sentry that has investigated is ordered to return to where it stood.
  enum Kind : uint8_t { kNone, kMoveTo, kFollow, kFlee, kInvestigate, kReturn };

  Kind kind = kNone;
  Location place;
  uint16_t target = 0;
  /// It does not end by itself if this is 0.
  float seconds = 0;
  bool fights = false;
};

/// The bits of an order's word.
namespace order {
inline constexpr Bits kKind{0, 3};
inline constexpr Bits kFights{3, 1};
/// The agent has got to its place, and is holding or searching it.
inline constexpr Bits kThere{4, 1};
inline constexpr Bits kAnnounced{5, 1};
/// The place that was asked for has no room for the body, and this one is the nearest that has.
inline constexpr Bits kMoved{6, 1};
/// A fleeing agent has no route to any ground that is further away than its ring.
inline constexpr Bits kCornered{7, 1};

// Each kind has one of these.
inline constexpr Bits kTarget{8, 13};
/// The speed of a mixed group's slowest, or 0 for the agent's own.
inline constexpr Bits kPace{8, 13};
inline constexpr int32_t kPaceScale = 64;
/// The number of the ring round the place to which the agent flees.
inline constexpr Bits kRing{8, 3};
/// An agent stops at this one. A few floods of wider rings would starve all other routes.
inline constexpr int32_t kWidestRing = 2;
/// The way that a sentry faced, as a share of a turn.
inline constexpr Bits kFacing{8, 13};

inline uint16_t ring_radius_m(int32_t ring) { return static_cast<uint16_t>(16 << ring); }
}  // namespace order

// An order is all in its agent's columns, so there is no limit to how many differ. A group is those
// who share a place.
inline const ColumnKey<Column<int32_t>> kOrder("order");
inline const ColumnKey<Columns2<int32_t>> kOrderPlace("order_place");
/// Only a level that has floors has this column, and the one like it below.
inline const ColumnKey<Column<float>> kOrderZ("order_z");
/// The agent's own spot, from that place.
inline const ColumnKey<Columns2<float>> kOrderOffset("order_offset");
/// The order ends after so many more steps, unless this is 0.
inline const ColumnKey<Column<uint32_t>> kOrderStepsLeft("order_steps_left");
// The lasting order that the agent goes back to when a passing one ends.
inline const ColumnKey<Column<int32_t>> kLaterOrder("later_order");
inline const ColumnKey<Columns2<int32_t>> kLaterPlace("later_order_place");
inline const ColumnKey<Column<float>> kLaterZ("later_order_z");
inline const ColumnKey<Columns2<float>> kLaterOffset("later_order_offset");

inline int32_t order_word(const Crowd& crowd, size_t agent) {
  return crowd[kOrder].allocated() ? crowd[kOrder][agent] : 0;
}
inline Order::Kind order_kind(const Crowd& crowd, size_t agent) {
  return Order::Kind(order::kKind.get(order_word(crowd, agent)));
}
/// Returns the target that the agent has been ordered to follow, or nobody.
inline uint16_t followed_target(const Crowd& crowd, size_t agent) {
  return order_kind(crowd, agent) == Order::kFollow ? order::kTarget.get(crowd[kOrder][agent]) : 0;
}
inline Spot ordered_place(const Crowd& crowd, size_t agent) {
  return {get(crowd[kOrderPlace], agent), crowd[kOrderZ].allocated() ? crowd[kOrderZ][agent] : 0};
}

inline Spot ordered_spot(const Crowd& crowd, const Level& level, size_t agent) {
  const Spot place = ordered_place(crowd, agent);
  return level.beside(place, place + get(crowd[kOrderOffset], agent));
}
/// Call this for an agent that goes off to fight. If it held a place, it will come back to it.
inline void leave_spot(Crowd& crowd, size_t agent) {
  if (crowd[kOrder].allocated()) order::kThere.set(crowd[kOrder][agent], false);
}
/// Whatever lasts for some time lasts for at least one step.
inline uint32_t steps_for(float seconds, float step_seconds) {
  return static_cast<uint32_t>(std::max(std::lround(seconds / step_seconds), 1L));
}

/// Gives `agents` one order as a group. It does not stop what they are in the middle of.
void give_order(Crowd& crowd, const Profiles& profiles, const Level& level,
                std::span<const uint32_t> agents, const Order& given, float step_seconds);
/// Has the agent go back to what it did before its order. It touches no other agent.
void end_order(Crowd& crowd, size_t agent);
/// Ends the agent's orders to follow a target that is about to be removed.
void stop_following(Crowd& crowd, size_t agent, uint16_t target);
/// Whether a stored agent has all the columns that its orders need, and follows no target past
/// `targets`.
bool has_a_whole_order(const Crowd& crowd, size_t agent, size_t targets);
/// The result has the seconds that are left, and a return is a `kMoveTo` in it.
Order order_of(const Crowd& crowd, size_t agent, float step_seconds);

/// Returns the order that the agent will go back to, or else the one that it has.
Order lasting_order_of(const Crowd& crowd, size_t agent, float step_seconds);

struct OrderedGroup {
  Order order;
  size_t agents = 0;
  Vec2 centre;
};
/// Returns at most `kMaxOrdersListed` groups, with no seconds.
std::vector<OrderedGroup> ordered_groups(const Crowd& crowd);

}  // namespace hordewire
