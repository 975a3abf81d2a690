#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/assert.h"
#include "base/hash.h"
#include "base/vec2.h"
#include "sim/crowd/column_key.h"
#include "sim/crowd/traits.h"
#include "sim/level/heights.h"
#include "sim/simd/column.h"
#include "sim/simd/fixed_point.h"

namespace hordewire {

/// Every agent's state, as a structure of arrays: one column for each value. Each step sorts the
/// agents by where they stand, so an index is good only until the next step.
///
/// The members are the columns that several layers share. A feature declares its own with a
/// `ColumnKey`.
class Crowd {
 public:
  Column<uint32_t> id;
  /// Holds the bits of `namespace traits`.
  Column<int32_t> traits;
  Columns2<int32_t> position;
  /// The velocity under the agent's own power. Pushes never enter it, so overlap cannot turn into
  /// bounce.
  Columns2<float> velocity;
  /// The true velocity of the last step.
  Columns2<float> moved;
  /// The angle is in turns.
  Column<float> facing;
  /// Holds the bits of `namespace slot`.
  Column<int32_t> slot;
  /// How far to the left of its desired direction a blocked agent is walking, as a slope.
  Column<float> sidestep;
  /// The distance that was left when the agent last made progress, and the seconds since.
  Column<float> milestone;
  Column<float> stalled;

  // The columns from here on cost nothing until `enable` is called for them, and start as zeros.
  Column<int32_t> assigned_target;
  Column<uint32_t> user_data;
  /// How often the agent has been teleported, so that clients do not interpolate across that.
  Column<uint32_t> jumps;
  Columns2<int32_t> waypoint;
  /// Holds the bits of `namespace passage`: how the agent is getting past others and round bends.
  Column<int32_t> passage;
  /// No wall is nearer than this to the agent's centre. Whatever moves either must lower it.
  Column<float> wall_clearance;
  /// The scale that a backend has put on the agent's speed, less 1.
  Column<float> speed_scale_offset;
  /// Holds the bits of `namespace action`.
  Column<int32_t> action;
  /// The low 32 bits of the tick in which the action began.
  Column<uint32_t> action_began;
  /// The health that the agent has lost.
  Column<float> wounds;
  /// Holds a value of `namespace quarry`. The crowd keeps it good as indices change.
  Column<int32_t> quarry;
  /// The height of the agent's feet, and the number of the floor that it stands on.
  Column<float> z;
  Column<uint32_t> floor;
  /// How many more steps the agent is on a link for.
  Column<uint32_t> crossing;

  template <class Storage>
  Storage& operator[](const ColumnKey<Storage>& key) {
    return std::get<Declared<Storage>>(declared_)[key.number()];
  }
  template <class Storage>
  const Storage& operator[](const ColumnKey<Storage>& key) const {
    return std::get<Declared<Storage>>(declared_)[key.number()];
  }

  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  /// Adds agents that are all zeros, and returns the index of the first.
  size_t grow(size_t count);
  /// The indices must be in ascending order.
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
  /// Those agents alone, for trying a step on without changing them. The indices must be in
  /// ascending order.
  Crowd copy_of(std::span<const uint32_t> indices) const;
  std::vector<Words*> columns_in_use();
  std::vector<std::pair<std::string, const Words*>> named_columns() const;
  /// Returns null if no column has that name.
  Words* enable_by_name(std::string_view wanted);
  void hash(Hasher& hasher) const;

  size_t profile_of(size_t i) const {
    HORDEWIRE_ASSERT(i < size_ + Words::kBackPadding);
    return traits::kProfile.get(traits[i]);
  }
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
  float wounds_of(size_t i) const { return wounds.allocated() ? wounds[i] : 0; }
  int32_t quarry_of(size_t i) const { return quarry.allocated() ? quarry[i] : quarry::kNone; }
  /// Returns the index of the agent that this one has picked to fight.
  std::optional<size_t> enemy_of(size_t i) const {
    return quarry_of(i) >= quarry::kFirstAgent
               ? std::optional<size_t>(quarry[i] - quarry::kFirstAgent)
               : std::nullopt;
  }
  /// Gives each enemy the index `new_index(index)`. An agent whose enemy has none must plan again.
  void renumber_enemies(auto new_index) {
    for (size_t i = 0; quarry.allocated() && i < size_; ++i) {
      if (quarry[i] < quarry::kFirstAgent) continue;
      const std::optional<size_t> index =
          new_index(static_cast<uint32_t>(quarry[i] - quarry::kFirstAgent));
      quarry[i] = index ? quarry::of_agent(*index) : quarry::kNone;
      if (!index) traits::kReplan.set(traits[i], true);
    }
  }
  void note_jump(size_t i) {
    enable(jumps);
    ++jumps[i];
  }
  float z_of(size_t i) const { return z.allocated() ? z[i] : 0; }
  Spot spot_of(size_t i) const { return {get(position, i), z_of(i)}; }
  size_t floor_of(size_t i) const { return floor.allocated() ? floor[i] : 0; }
  /// Whether the agent is so near to a height that it could touch somebody there.
  bool is_level_with(size_t i, double height) const {
    return !z.allocated() || are_level(z[i], height);
  }
  bool is_crossing(size_t i) const { return crossing.allocated() && crossing[i] != 0; }
  /// Puts the agent on some ground.
  void stand(size_t i, const Footing& ground) {
    set(position, i, ground);
    if (z.allocated()) z[i] = static_cast<float>(ground.z);
    if (floor.allocated()) floor[i] = ground.floor;
    if (crossing.allocated()) crossing[i] = 0;
  }
  uint32_t user_data_of(size_t i) const { return user_data.allocated() ? user_data[i] : 0; }

 private:
  template <class Storage>
  using Declared = std::array<Storage, ColumnKey<Storage>::kCapacity>;

  static void for_each_column(auto& crowd, auto visit);

  std::tuple<Declared<Column<float>>, Declared<Column<int32_t>>, Declared<Column<uint32_t>>,
             Declared<Columns2<float>>, Declared<Columns2<int32_t>>>
      declared_;

  size_t size_ = 0;
  size_t capacity_ = 0;
};

/// Keeps the `limit` of `indices` that have the lowest ids, in order of id.
void order_by_id(const Crowd& crowd, std::vector<uint32_t>& indices, size_t limit = SIZE_MAX);

}  // namespace hordewire
