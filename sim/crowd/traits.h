#pragma once

#include <cstdint>

#include "base/hash.h"
#include "base/limits.h"
#include "base/portable_math.h"
#include "sim/simd/bits.h"

namespace hordewire {

/// The numbers are those of `v1::AgentState`.
enum class AgentState : uint8_t {
  kIdle,
  kWandering,
  kPatrolling,
  kApproaching,
  kSurrounding,
  kFollowing,
  kSearching,
  kStriking,
  kRecovering,
  kStunned,
  kUnreachable,
  kQueuing,
  kMoving,
  kFleeing,
  kCrossing,
};

/// How an agent is getting to its target, or to the goal of a patrol or a search.
enum class Course : uint8_t {
  kDirect,    // The way is clear.
  kRouted,    // It heads for its waypoint.
  kStranded,  // There is no route, so it gets as near as it can.
  kArriving,  // It comes to a stop at its waypoint.
};

/// What an agent knows of its target, if it has one.
enum class Awareness : uint8_t { kInformed, kLost, kHidden };

/// Whether an agent sees a target, or else why it does not.
enum class Sight : uint8_t { kVisible, kAbsent, kTooFar, kOutsideFov, kBlocked };

/// What an agent is in the middle of. It hides the state that steering gives it.
enum class Action : uint8_t { kNone, kWindup, kRecovery, kStunned };

/// The bits of `Crowd::action`.
namespace action {
inline constexpr Bits kPhase{0, 2};
/// The target that the agent is striking, or waiting to strike.
inline constexpr Bits kTarget{2, 13};
/// It could strike if it were its turn, and has waited since `action_began`.
inline constexpr Bits kQueued{15, 1};
/// The agent may not strike before `kCooldownEnds`.
inline constexpr Bits kCooling{16, 1};
/// In `kTarget`, these two stand for the agent's quarry.
inline constexpr uint16_t kAtEnemy = kMaxTargets + 1;
inline constexpr uint16_t kAtBarricade = kMaxTargets + 2;
}  // namespace action

/// The values of `Crowd::quarry`: what an agent goes for, if that is not the body of a target. From
/// `kBarricade` on, its waypoint is the nearest point of that thing's surface.
namespace quarry {
inline constexpr int32_t kNone = 0;
/// It makes for the nearest enemy agents, and has picked none.
inline constexpr int32_t kMarch = 1;
/// An obstacle that it breaks to get on.
inline constexpr int32_t kBarricade = 2;
/// The outline of its target, which is a base.
inline constexpr int32_t kOutline = 3;
inline constexpr int32_t kFirstAgent = 4;

inline int32_t of_agent(size_t index) { return kFirstAgent + static_cast<int32_t>(index); }
inline bool is_an_obstacle(int32_t value) { return value == kBarricade || value == kOutline; }
}  // namespace quarry

/// Why an agent has left the shortest way. The numbers are those of `v1::Detour`.
enum class Detour : uint8_t { kNone, kRoundCrowd, kMakingWay, kToClearShot };

/// The bits of `Crowd::passage`.
namespace passage {
// Planning sets these.
inline constexpr Bits kDetour{0, 2};
/// It is in a crowd, with free ground far nearer to its goal, so it may be in a counterflow.
inline constexpr Bits kFarFromOpenGround{2, 1};
/// It has walked into the body of a still target that is not its own.
inline constexpr Bits kBumped{3, 1};
/// How often it has got up from rest, for a detour or to press on, since its target last moved.
inline constexpr Bits kWakeCount{4, 4};
/// How far it may run past its waypoint before it has to turn, or 0 if it need not brake.
inline constexpr Bits kRunOut{8, 8};
inline constexpr int32_t kRunOutScale = 4;
inline constexpr int32_t kPlanned = 0xffff;

// `settle_right_of_way` sets these.
/// What is added to its log mass. From about a quarter on it no longer waits for its equals.
inline constexpr Bits kPriority{16, 8};
inline constexpr int32_t kPriorityScale = 128;
/// The agent is pushing through others, and so walks slowly.
inline constexpr Bits kShoulders{24, 1};
/// With no route, it keeps a waypoint out of the way of those who have one. Otherwise it is
/// working its way out of a niche.
inline constexpr Bits kAside{25, 1};

// `stop_futile_pressing` sets these.
/// How many checks have found it pressing on without progress. At the most, it gives up.
inline constexpr Bits kPressed{26, 3};
inline constexpr int32_t kGivenUp = kPressed.most();
/// A digest of how it was hemmed in then.
inline constexpr Bits kHemmed{29, 3};

inline void shoulder(int32_t& word) {
  kShoulders.set(word, true);
  kPriority.set(word, kPriorityScale / 2);
}
}  // namespace passage

/// The bits of `Crowd::traits`: an agent's small values, which share one column.
namespace traits {
inline constexpr Bits kProfile{0, 8};
inline constexpr Bits kTarget{8, 13};
inline constexpr Bits kState{21, 4};
inline constexpr Bits kCourse{25, 2};
/// It chooses a target and a course on the next step, without waiting for its turn.
inline constexpr Bits kReplan{27, 1};
/// A wall is in the way of its place in the band.
inline constexpr Bits kSlotBlocked{28, 1};
inline constexpr Bits kAwareness{29, 2};
/// Nothing has changed round it, so it need not be moved, and seldom has to plan.
inline constexpr Bits kAsleep{31, 1};
static_assert(kMaxProfiles <= 1 << kProfile.count && kMaxTargets < 1 << kTarget.count);
}  // namespace traits

inline AgentState shown_state(int32_t word, Action action) {
  constexpr int kBeforeStriking = static_cast<int>(AgentState::kStriking) - 1;
  const int busy = static_cast<int>(action);
  return AgentState(busy != 0 ? kBeforeStriking + busy : traits::kState.get(word));
}

/// The bits of `Crowd::slot`, which is an agent's place in the band round its target. That is the
/// slot which it holds, or else a fallback slot that is hashed from its id.
namespace slot {
inline constexpr Bits kDirectionX{0, 11};
inline constexpr Bits kDirectionY{11, 11};
inline constexpr Bits kDepth{22, 8};
inline constexpr Bits kHeld{30, 1};
inline constexpr int32_t kDirectionScale = 1023;
inline constexpr int32_t kDepthScale = 255;

/// `depth` is a share of the band's width.
inline int32_t pack(Vec2 direction, double depth, bool held) {
  int32_t word = 0;
  kDirectionX.set(word, (direction.x + 1) * kDirectionScale + 0.5);
  kDirectionY.set(word, (direction.y + 1) * kDirectionScale + 0.5);
  kDepth.set(word, depth * kDepthScale + 0.5);
  kHeld.set(word, held);
  return word;
}
inline Vec2 direction(int32_t word) {
  return Vec2{1.0 * kDirectionX.get(word), 1.0 * kDirectionY.get(word)} * (1.0 / kDirectionScale) -
         Vec2{1, 1};
}
inline double depth(int32_t word) { return 1.0 * kDepth.get(word) / kDepthScale; }

/// Returns the slot that is hashed from an id. Later attempts stand in for one that a wall has
/// shut.
inline int32_t fallback(uint32_t id, uint64_t attempt = 0) {
  return pack(direction_at(noise(attempt, id, 0)), noise(attempt, id, 1), false);
}
}  // namespace slot

}  // namespace hordewire
