#pragma once

#include <array>
#include <utility>

#include "sim/crowd/crowd.h"

namespace hordewire {

/// Columns that live for one step. The sweep writes the next state here and reads only the state
/// that it began with, so agents may be moved in any order.
class Scratch {
 public:
  /// A radius that keeps a body out of every contact.
  static constexpr float kAbsent = -1e6F;

  Columns2<float> desired_velocity;
  /// The direction in which the agent queues, which is zero for one that is going nowhere.
  Columns2<float> heading;
  /// This is `kAbsent` for a body that is not solid, or too large for the rows.
  Column<float> row_radius;
  Column<float> log_mass;
  Columns2<int32_t> next_position;
  Columns2<float> next_moved;
  /// The longest move of the movement pass. Top speeds do not bound it, since an agent takes time
  /// to slow down.
  float longest_move_m = 0;

  // Only a crowd that has quarries has the next three.
  Columns2<float> quarry_velocity;
  /// How many have picked this agent as their enemy, to fight hand to hand or from afar.
  Column<uint32_t> melee_mob;
  Column<uint32_t> ranged_mob;

  std::array<Words*, 10> columns() {
    return {&desired_velocity.x, &desired_velocity.y, &heading.x,       &heading.y,
            &row_radius,         &log_mass,           &next_position.x, &next_position.y,
            &next_moved.x,       &next_moved.y};
  }

  void fit(const Crowd& crowd) {
    if (capacity_ == crowd.capacity()) return;
    capacity_ = crowd.capacity();
    for (Words* column : columns()) column->reserve(capacity_, 0);
  }

  void fit_fighting(const Crowd& crowd) {
    if (std::exchange(fighting_capacity_, crowd.capacity()) == crowd.capacity()) return;
    for (Words* column :
         std::array<Words*, 4>{&quarry_velocity.x, &quarry_velocity.y, &melee_mob, &ranged_mob})
      column->reserve(fighting_capacity_, 0);
  }

  /// Clears what the sort left beyond the last agent: read as floats, it could be NaN.
  void pad(const Crowd& crowd) {
    for (Words* column : columns()) column->pad(crowd.size());
  }

  void commit(Crowd& crowd) {
    std::swap(crowd.position, next_position);
    std::swap(crowd.moved, next_moved);
  }

 private:
  size_t capacity_ = 0;
  size_t fighting_capacity_ = 0;
};

}  // namespace hordewire
