#include "sim/crowd/crowd.h"

#include <algorithm>
#include <utility>

namespace hordewire {

/// Calls `visit(column, always_in_use, name, axis)`. Checkpoints know a column by those two joined.
void Crowd::for_each_column(auto& crowd, auto visit) {
  bool always = true;
  const auto each = [&](const char* name, auto& values) {
    if constexpr (requires { values.x; }) {
      visit(values.x, always, name, ".x");
      visit(values.y, always, name, ".y");
    } else {
      visit(values, always, name, "");
    }
  };
  each("id", crowd.id);
  each("traits", crowd.traits);
  each("position", crowd.position);
  each("velocity", crowd.velocity);
  each("moved", crowd.moved);
  each("facing", crowd.facing);
  each("place", crowd.slot);
  each("sidestep", crowd.sidestep);
  each("milestone", crowd.milestone);
  each("stalled", crowd.stalled);
  always = false;
  each("assigned_target", crowd.assigned_target);
  each("user_data", crowd.user_data);
  each("jumps", crowd.jumps);
  each("waypoint", crowd.waypoint);
  each("passage", crowd.passage);
  each("patrol_lead", crowd.patrol_lead);
  each("wall_room", crowd.wall_clearance);
  each("knockback", crowd.knockback);
  each("haste", crowd.speed_scale_offset);
  each("cohesion", crowd.cohesion);
  each("to_bounds", crowd.to_bounds);
  each("lead", crowd.lead);
  each("lead_memory", crowd.lead_memory);
  each("seen_target", crowd.seen_target);
  each("last_seen", crowd.last_seen);
  each("search_left", crowd.search_left);
  each("patrol", crowd.patrol);
  each("patrol_point", crowd.patrol_point);
  each("patrol_wait", crowd.patrol_wait);
  each("patrol_offset", crowd.patrol_offset);
  each("action", crowd.action);
  each("action_began", crowd.action_began);
  each("action_ends", crowd.action_ends);
  each("cooldown_ends", crowd.cooldown_ends);
}

std::vector<std::pair<std::string, const Words*>> Crowd::named_columns() const {
  std::vector<std::pair<std::string, const Words*>> columns;
  for_each_column(*this, [&](const Words& column, bool, std::string name, const char* axis) {
    if (column.allocated()) columns.emplace_back(std::move(name) + axis, &column);
  });
  return columns;
}

Words* Crowd::enable_by_name(std::string_view wanted) {
  Words* found = nullptr;
  for_each_column(*this, [&](Words& column, bool, std::string name, const char* axis) {
    if (std::move(name) + axis == wanted) enable(*(found = &column));
  });
  return found;
}

Crowd Crowd::copy_of(std::span<const uint32_t> indices) const {
  std::vector<const Words*> originals;
  for_each_column(*this, [&](const Words& column, auto...) { originals.push_back(&column); });
  Crowd copy;
  copy.grow(indices.size());
  auto next = originals.begin();
  for_each_column(copy, [&](Words& column, auto...) {
    const Words& original = **next++;
    if (!original.allocated()) return;
    copy.enable(column);
    std::ranges::transform(indices, column.words(),
                           [&](uint32_t i) { return original.words()[i]; });
  });
  return copy;
}

std::vector<Words*> Crowd::columns_in_use() {
  std::vector<Words*> columns;
  for_each_column(*this, [&](Words& column, auto...) {
    if (column.allocated()) columns.push_back(&column);
  });
  return columns;
}

size_t Crowd::grow(size_t count) {
  if (size_ + count > capacity_) {
    capacity_ = std::max(size_ + count, capacity_ + capacity_ / 2);
    for_each_column(*this, [&](Words& column, bool always, auto...) {
      if (always || column.allocated()) column.reserve(capacity_, size_);
    });
  }
  for (Words* column : columns_in_use()) {
    std::fill_n(column->words() + size_, count + Words::kBackPadding, 0);
  }
  return std::exchange(size_, size_ + count);
}

void Crowd::erase(std::span<const uint32_t> indices) {
  if (indices.empty()) return;
  for (Words* column : columns_in_use()) {
    uint32_t* words = column->words();
    uint32_t* out = words + indices.front();
    for (size_t gap = 0; gap < indices.size(); ++gap) {
      const size_t end = gap + 1 < indices.size() ? indices[gap + 1] : size_;
      out = std::copy(words + indices[gap] + 1, words + end, out);
    }
    column->pad(size_ - indices.size());
  }
  size_ -= indices.size();
}

// The columns' digests are summed, so that neither their order nor the unused ones count.
void Crowd::hash(Hasher& hasher) const {
  uint64_t sum = 0;
  for (const auto& [name, column] : named_columns()) {
    Hasher own;
    own.add_text(name);
    own.add_bytes(std::as_bytes(std::span(column->words(), size_)));
    sum += own.digest();
  }
  hasher.add(sum);
}

}  // namespace hordewire
