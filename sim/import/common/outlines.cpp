#include "sim/import/common/outlines.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <tuple>

#include "proto/schema/reflect.h"

namespace hordewire {
namespace {

constexpr uint32_t kNoBorder = UINT32_MAX;

/// The sweep meets points in order of x and then y, so that no border is vertical to it.
bool swept_before(Vec2 a, Vec2 b) { return std::tie(a.x, a.y) < std::tie(b.x, b.y); }
bool solid_above(const Border& border) { return swept_before(border.from, border.to); }
Border along_sweep(const Border& border) {
  return solid_above(border) ? border : Border{border.to, border.from};
}
double side_of(const Border& border, Vec2 point) {
  return cross(border.to - border.from, point - border.from);
}

std::optional<Vec2> crossing(const Border& a, const Border& b) {
  const double before = side_of(b, a.from);
  const double after = side_of(b, a.to);
  if (before * after >= 0 || side_of(a, b.from) * side_of(a, b.to) >= 0) return {};
  return a.from + (a.to - a.from) * (before / (before - after));
}

struct BorderEnd {
  Vec2 at;
  /// Rises with the angle of the border as seen from `at`: up to 1 where the sweep first meets
  /// the border, and above 1 where it leaves it.
  double bearing = 0;
  uint32_t border = 0;
};

/// Passes a line over the borders, keeping those that it cuts in order from the bottom up.
class OutlineSweep {
 public:
  explicit OutlineSweep(std::span<const Border> borders)
      : borders_(borders), cut_(Lower{borders}), links_(borders.size()) {}

  Outlines run() {
    const std::vector<BorderEnd> ends = sorted_ends();
    for (auto first = ends.begin(), last = first; first != ends.end(); first = last) {
      while (last != ends.end() && last->at == first->at) ++last;
      if (const auto tangle = pass({first, last})) return {.tangle = tangle};
    }
    Outlines outlines;
    for (const BorderEnd& end : ends) {
      if (links_[end.border].solid == kNoBorder) add_ring(end.border, outlines.solids);
    }
    return outlines;
  }

 private:
  struct Lower {
    std::span<const Border> borders;
    bool operator()(uint32_t first, uint32_t second) const {
      const Border a = along_sweep(borders[first]);
      const Border b = along_sweep(borders[second]);
      if (a.from == b.from) return side_of(a, b.to) > 0;
      return swept_before(a.from, b.from) ? side_of(a, b.from) > 0 : side_of(b, a.from) < 0;
    }
  };
  using Cut = std::set<uint32_t, Lower>;
  struct Links {
    Cut::iterator in_cut;
    /// The next border in the same ring.
    uint32_t next = kNoBorder;
    /// The border that lay below this one where the sweep first met it.
    uint32_t below = kNoBorder;
    uint32_t solid = kNoBorder;
  };

  std::vector<BorderEnd> sorted_ends() const {
    std::vector<BorderEnd> ends;
    ends.reserve(2 * borders_.size());
    for (uint32_t i = 0; i < borders_.size(); ++i) {
      const auto [from, to] = along_sweep(borders_[i]);
      const Vec2 way = to - from;
      const double slope = way.y / (way.x + std::abs(way.y));
      ends.push_back({from, slope, i});
      ends.push_back({to, slope + 3, i});
    }
    std::ranges::sort(
        ends, {}, [](const BorderEnd& end) { return std::tie(end.at.x, end.at.y, end.bearing); });
    return ends;
  }

  /// Takes all the ends at one point. Returns a tangle, if it finds one.
  std::optional<Vec2> pass(std::span<const BorderEnd> ends) {
    const Vec2 at = ends.front().at;
    uint32_t before = ends.back().border;
    for (const BorderEnd& end : ends) {
      // Round a point, solid and free wedges take turns. A ring goes on across a solid one.
      const bool arrives = borders_[end.border].to == at;
      if (arrives == (borders_[before].to == at)) return at;
      if (arrives) links_[end.border].next = before;
      before = end.border;
      if (end.bearing <= 1) continue;
      if (const auto tangle = crossing_below(cut_.erase(links_[end.border].in_cut))) return tangle;
    }
    for (const BorderEnd& end : ends) {
      if (end.bearing > 1) break;
      const auto [place, fits] = cut_.insert(end.border);
      if (!fits) return at;
      Links& links = links_[end.border];
      links.in_cut = place;
      if (place != cut_.begin()) links.below = *std::prev(place);
      const bool in_solid = links.below != kNoBorder && solid_above(borders_[links.below]);
      if (in_solid == solid_above(borders_[end.border])) return at;
      if (const auto tangle = crossing_below(place)) return tangle;
      if (const auto tangle = crossing_below(std::next(place))) return tangle;
    }
    return {};
  }

  /// Borders are neighbours in the cut before they cross, so no other pairs need testing.
  std::optional<Vec2> crossing_below(Cut::iterator place) const {
    if (place == cut_.begin() || place == cut_.end()) return {};
    return crossing(borders_[*std::prev(place)], borders_[*place]);
  }

  /// Requires the border of its ring that the sweep met first.
  void add_ring(uint32_t first, std::vector<Outline>& solids) {
    const bool outer = solid_above(borders_[first]);
    if (outer) solids.emplace_back();
    const auto solid =
        outer ? static_cast<uint32_t>(solids.size() - 1) : links_[links_[first].below].solid;
    std::vector<Vec2>& ring = solids[solid].emplace_back();
    for (uint32_t i = first; links_[i].solid == kNoBorder; i = links_[i].next) {
      links_[i].solid = solid;
      const bool turns = side_of(borders_[i], borders_[links_[i].next].to) != 0;
      if (turns) ring.push_back(borders_[i].to);
    }
  }

  std::span<const Border> borders_;
  Cut cut_;
  std::vector<Links> links_;
};

}  // namespace

Outlines trace_outlines(std::span<const Border> borders) { return OutlineSweep(borders).run(); }

void assign(google::protobuf::RepeatedPtrField<v1::Vec2>& out, std::span<const Vec2> points,
            const Affine& frame) {
  out.Reserve(static_cast<int>(points.size()));
  for (const Vec2 point : points) assign(*out.Add(), frame(point));
}

void assign(v1::Polygon& out, const Outline& outline, const Affine& frame) {
  assign(*out.mutable_points(), outline.front(), frame);
  for (const std::vector<Vec2>& hole : std::span(outline).subspan(1)) {
    assign(*out.add_holes()->mutable_points(), hole, frame);
  }
}

}  // namespace hordewire
