#pragma once

#include <span>
#include <vector>

#include "sim/level/face_grid.h"

namespace hordewire {

/// Gaps in a surface that are narrower than this are closed.
inline constexpr double kCrackM = 0.005;

/// The patches of one square that are joined to each other, like a span of a Recast heightfield.
struct Span {
  /// A bit for each floor that has it.
  uint64_t floors = 0;
  float low = 0;
  float high = 0;
  /// The floor of those who stand on it.
  uint8_t owner = 0;
  bool fills_square = false;
  /// Whether it is all within a finger's width of one plane.
  bool is_plane = false;
  /// That plane has this height at the square's corner, and rises so much across it along x and y.
  std::array<float, 3> plane{};
};

/// A list of numbers for each span.
class SpanLists {
 public:
  SpanLists() = default;
  /// Each pair lists the one for the other, both ways round.
  SpanLists(size_t spans, std::span<const std::pair<uint32_t, uint32_t>> pairs);

  std::span<const uint32_t> operator[](size_t span) const {
    return std::span(items_).subspan(starts_[span], starts_[span + 1] - starts_[span]);
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> items_;
};

struct SpanGraph {
  /// They are on no floor yet.
  std::vector<Span> spans;
  std::vector<uint32_t> span_of_patch;
  /// The first span of each square, by rows, and then the number of spans.
  std::vector<uint32_t> starts{0};
  /// The spans in the next squares that each is joined to.
  SpanLists neighbors;
  /// The spans that lie over or under each.
  SpanLists rivals;
};

/// Requires a grid that has been carved. Patches are joined across a drop of up to `max_step`.
Result<SpanGraph> find_spans(const FaceGrid& grid, double max_step);

}  // namespace hordewire
