#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "base/vec2.h"
#include "sim/crowd/traits.h"
#include "sim/simd/column.h"

namespace hordewire {

/// Positions are fixed-point, so that precision is the same all over the world.
inline constexpr int32_t kUnitsPerMeter = 1 << 16;
/// Short of the edge by one, so that any difference fits 32 bits.
inline constexpr int32_t kMaxUnits = static_cast<int32_t>(kMaxCoordinateM) * kUnitsPerMeter - 1;

inline int32_t to_units(double meters) {
  const double units = std::clamp<double>(meters * kUnitsPerMeter, -kMaxUnits, kMaxUnits);
  return static_cast<int32_t>(units + (units < 0 ? -0.5 : 0.5));
}
inline Vec2 get(const Columns2<int32_t>& points, size_t i) {
  return Vec2{1.0 * points.x[i], 1.0 * points.y[i]} * (1.0 / kUnitsPerMeter);
}
inline void set(Columns2<int32_t>& points, size_t i, Vec2 point) {
  points.x[i] = to_units(point.x);
  points.y[i] = to_units(point.y);
}
inline Vec2 get(const Columns2<float>& vectors, size_t i) { return {vectors.x[i], vectors.y[i]}; }
inline void set(Columns2<float>& vectors, size_t i, Vec2 vector) {
  vectors.x[i] = static_cast<float>(vector.x);
  vectors.y[i] = static_cast<float>(vector.y);
}

/// Every agent's state, a column for each value. Each step sorts the agents by where they stand,
/// so an index is good only until the next.
class Crowd {
 public:
  Column<uint32_t> id;
  Column<int32_t> traits;
  Columns2<int32_t> position;
  /// Under its own power. Pushes never enter it, so overlap cannot turn into bounce.
  Columns2<float> velocity;
  /// The true velocity of the last step.
  Columns2<float> moved;
  Column<float> facing;  // In turns.
  Column<int32_t> slot;
  Column<float> sidestep;
  /// The distance that was left when it last made progress, and the seconds since.
  Column<float> milestone;
  Column<float> stalled;

  // These cost nothing until `enable` is called for them, and start as zeros.
  Column<int32_t> assigned_target;
  Column<uint32_t> user_data;
  /// How often it has been put somewhere, so that viewers do not glide it there.
  Column<uint32_t> jumps;
  Columns2<int32_t> waypoint;
  /// How it is getting past others and round bends.
  Column<int32_t> passage;
  /// No wall is nearer than this to its centre. Whatever moves either must lower it.
  Column<float> wall_clearance;
  Columns2<float> knockback;
  /// Its speed scale, less 1.
  Column<float> speed_scale_offset;
  Columns2<float> cohesion;
  /// To the nearest bounds that it avoids, or zero.
  Columns2<float> to_bounds;
  /// The way that its leaders last went, and how much of that it remembers, from 1 down to 0.
  Columns2<float> lead;
  Column<float> lead_memory;
  /// The target that it sees now; where it last saw one; and the seconds of searching left.
  Column<int32_t> seen_target;
  Columns2<int32_t> last_seen;
  Column<float> search_left;
  /// A handle in `Patrols`; one more than the point that it walks to, or 0 when it has left the
  /// path; and the seconds that it has yet to wait.
  Column<uint32_t> patrol;
  Column<uint32_t> patrol_point;
  Column<float> patrol_wait;
  /// Its place in the group that shares its patrol, from that group's centre.
  Columns2<float> patrol_offset;
  /// How many metres it is ahead of that group.
  Column<float> patrol_lead;
  /// The times are the low 32 bits of ticks.
  Column<int32_t> action;
  Column<uint32_t> action_began;
  Column<uint32_t> action_ends;
  Column<uint32_t> cooldown_ends;

  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  /// Adds agents that are all zeros, and returns the index of the first.
  size_t grow(size_t count);
  /// Requires ascending indices.
  void erase(std::span<const uint32_t> indices);
  void enable(Words& column) const {
    if (!column.allocated()) column.reserve(capacity_, 0);
  }
  template <class T>
  void enable(Columns2<T>& columns) const {
    enable(columns.x);
    enable(columns.y);
  }
  void enable_all(auto&... columns) const { (enable(columns), ...); }
  /// Those agents alone, for trying a step on without changing them.
  Crowd copy_of(std::span<const uint32_t> indices) const;
  std::vector<Words*> columns_in_use();
  std::vector<std::pair<std::string, const Words*>> named_columns() const;
  /// Null if no column has that name.
  Words* enable_by_name(std::string_view wanted);
  void hash(Hasher& hasher) const;

  /// By reading every id.
  std::optional<size_t> find(uint32_t wanted) const {
    const auto index =
        static_cast<size_t>(std::find(id.data(), id.data() + size_, wanted) - id.data());
    return index < size_ ? std::optional(index) : std::nullopt;
  }
  size_t profile_of(size_t i) const { return traits::kProfile.get(traits[i]); }
  uint16_t target_of(size_t i) const { return traits::kTarget.get(traits[i]); }
  Action action_of(size_t i) const {
    return action.allocated() ? Action(action::kPhase.get(action[i])) : Action::kNone;
  }
  AgentState state_of(size_t i) const { return shown_state(traits[i], action_of(i)); }
  Awareness awareness_of(size_t i) const { return Awareness(traits::kAwareness.get(traits[i])); }
  bool is_informed(size_t i) const {
    return target_of(i) != 0 && awareness_of(i) == Awareness::kInformed;
  }
  Course course_of(size_t i) const { return Course(traits::kCourse.get(traits[i])); }
  int32_t passage_of(size_t i) const { return passage.allocated() ? passage[i] : 0; }
  Detour detour_of(size_t i) const { return Detour(passage::kDetour.get(passage_of(i))); }
  void note_jump(size_t i) {
    enable(jumps);
    ++jumps[i];
  }
  uint32_t user_data_of(size_t i) const { return user_data.allocated() ? user_data[i] : 0; }

 private:
  static void for_each_column(auto& crowd, auto visit);

  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace hordewire
