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
  each("wall_room", crowd.wall_clearance);
  each("haste", crowd.speed_scale_offset);
  each("action", crowd.action);
  each("action_began", crowd.action_began);
  each("wounds", crowd.wounds);
  each("quarry", crowd.quarry);
  each("z", crowd.z);
  each("floor", crowd.floor);
  each("crossing", crowd.crossing);
  const auto each_declared = [&](auto& columns) {
    using Storage = std::remove_cvref_t<decltype(columns[0])>;
    for (size_t number = 0; const char* name : ColumnKey<Storage>::names())
      each(name, columns[number++]);
  };
  std::apply([&](auto&... lists) { (each_declared(lists), ...); }, crowd.declared_);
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
  copy.renumber_enemies([&](uint32_t enemy) {
    const auto found = std::ranges::equal_range(indices, enemy);
    return found.empty() ? std::optional<size_t>() : found.begin() - indices.begin();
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
  HORDEWIRE_REQUIRE(std::ranges::adjacent_find(indices, std::greater_equal()) == indices.end());
  HORDEWIRE_REQUIRE(indices.back() < size_);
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
  renumber_enemies([&](uint32_t enemy) {
    const auto gone = std::ranges::lower_bound(indices, enemy);
    return gone != indices.end() && *gone == enemy ? std::optional<size_t>()
                                                   : enemy - (gone - indices.begin());
  });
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

void order_by_id(const Crowd& crowd, std::vector<uint32_t>& indices, size_t limit) {
  const auto id_of = [&](uint32_t index) { return crowd.id[index]; };
  if (limit < indices.size()) {
    std::ranges::nth_element(indices, indices.begin() + static_cast<ptrdiff_t>(limit), {}, id_of);
    indices.resize(limit);
  }
  std::ranges::sort(indices, {}, id_of);
}

}  // namespace hordewire
