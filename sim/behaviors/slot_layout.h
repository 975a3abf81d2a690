#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/vec2.h"

namespace hordewire {

/// The rings of slots in one band.
struct SlotLayout {
  struct Key {
    float inner_edge = 0;
    float width = 0;
    float pitch = 0;
    auto operator<=>(const Key&) const = default;
  };
  struct Slot {
    Vec2 direction;
    double depth = 0;
    int ring = 0;
    /// What its holder has in `Crowd::slot`.
    int32_t word = 0;
    /// A stand-in lies between two slots, and opens near walls while nobody holds either, so that a
    /// narrow aisle still has a place in the first ring. These are the two, and the stand-in
    /// halfway between them, which is preferred.
    std::array<int, 3> replaces{-1, -1, -1};
  };

  explicit SlotLayout(Key key);
  /// The slot that has `word`, or -1.
  int find(int32_t word) const;

  /// The first ring's stand-ins, then ring after ring.
  std::vector<Slot> slots;
  int stand_ins = 0;
  /// The first slot of each ring that is no stand-in, and then the number of slots.
  std::vector<int> ring_starts;
  std::vector<std::pair<int32_t, int>> by_word;
};

}  // namespace hordewire
