#pragma once

#include <optional>
#include <span>
#include <vector>

#include "hordewire/v1/geometry.pb.h"
#include "sim/import/common/affine.h"

namespace hordewire {

/// A stretch of the line between solid and free ground. The solid is on its `left_of`.
struct Border {
  Vec2 from;
  Vec2 to;
};

/// One solid: the ring round it, and then the ring round each of its holes.
using Outline = std::vector<std::vector<Vec2>>;

struct Outlines {
  std::vector<Outline> solids;
  /// A place where the borders cross or contradict each other. There are then no solids.
  std::optional<Vec2> tangle;
};

/// Joins borders into rings, and gives each hole to its solid, in O(n log n). Solids that only
/// touch at a corner stay apart. Requires that as many borders leave each point as arrive at it.
Outlines trace_outlines(std::span<const Border> borders);

void assign(google::protobuf::RepeatedPtrField<v1::Vec2>& out, std::span<const Vec2> points,
            const Affine& frame = {});
void assign(v1::Polygon& out, const Outline& outline, const Affine& frame = {});

}  // namespace hordewire
