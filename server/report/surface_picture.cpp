#include "server/report/surface_picture.h"

#include <fmt/format.h>
#include <fmt/ostream.h>

namespace hordewire {
namespace {

constexpr int kMostBands = 32;
constexpr double kThinnestBandM = 0.25;

/// Bands of height, which keep their shade whatever range is shown.
struct Bands {
  explicit Bands(const HeightRange& heights)
      : thickness(std::max((heights.max - heights.min) / (kMostBands - 1), kThinnestBandM)),
        bottom(heights.min - thickness / 2),
        count(of(heights.max) + 1) {}

  int of(double z) const { return static_cast<int>((z - bottom) / thickness); }
  HeightRange part_of(int band, const HeightRange& shown) const {
    return {std::max(bottom + band * thickness, shown.min),
            std::min(bottom + (band + 1) * thickness, shown.max)};
  }
  std::string shade_of(int band) const {
    const double share = 1.0 * band / std::max(count - 1, 1);
    const auto mix = [&](int low, int high) {
      return low + static_cast<int>(share * (high - low));
    };
    return fmt::format("#{:02x}{:02x}{:02x}", mix(0x21, 0x55), mix(0x28, 0x63), mix(0x34, 0x75));
  }

  double thickness;
  double bottom;
  int count;
};

}  // namespace

void paint_floors(std::ostream& out, const Floors& floors, const HeightRange& shown,
                  const PointWriter& pair) {
  const Bands bands(floors.heights());
  std::vector<std::string> fills(bands.count);
  std::vector<std::string> outlines(bands.count);
  for (const Face& face : floors.faces()) {
    for (int band = bands.of(face.low()); band <= bands.of(face.high()); ++band) {
      const auto [low, high] = bands.part_of(band, shown);
      const Convex part = clipped(
          face.polygon(), std::array{face.plane().plus(-low), face.plane().flipped().plus(high)});
      for (size_t i = 0; i < part.size(); ++i)
        fills[band] += (i == 0 ? "M" : "L") + pair(part[i]) + (i + 1 == part.size() ? "Z" : "");
    }
  }
  for (const FloorEdge& edge : floors.edges().of_surface) {
    const auto [lowest, highest] = std::minmax(edge.from.z, edge.to.z);
    for (int band = std::max(bands.of(lowest), 0);
         band <= std::min(bands.of(highest), bands.count - 1); ++band) {
      const auto [low, high] = bands.part_of(band, shown);
      SegmentPart part;
      part.keep(edge.from.z - low, edge.to.z - low);
      part.keep(high - edge.from.z, high - edge.to.z);
      if (!part.empty())
        outlines[band] += "M" + pair(edge.at(part.begin)) + "L" + pair(edge.at(part.end));
    }
  }
  for (int band = 0; band < bands.count; ++band) {
    if (fills[band].empty()) continue;
    fmt::print(out,
               R"(<path d="{0}" fill="{1}" stroke="{1}" stroke-width="0.6"/>)"
               "\n"
               R"(<path d="{2}" fill="none" stroke="#aab6c6" stroke-width="1.2"/>)"
               "\n",
               fills[band], bands.shade_of(band), outlines[band]);
  }
}

void paint_links(std::ostream& out, const Links& links, const HeightRange& shown,
                 const PointWriter& pair) {
  constexpr double kBarbM = 0.3;
  if (links.empty()) return;
  out << R"(<path fill="none" stroke="#63d6c4" stroke-width="1.2" stroke-opacity="0.8" d=")";
  for (const auto& [id, lane] : links.lanes()) {
    if (!shown.contains(lane.from.z) && !shown.contains(lane.to.z)) continue;
    const Vec2 back = unit(lane.from - lane.to) * kBarbM;
    fmt::print(out, "M{}L{}M{}L{}L{}", pair(lane.from), pair(lane.to),
               pair(lane.to + back + left_of(back) * 0.6), pair(lane.to),
               pair(lane.to + back - left_of(back) * 0.6));
  }
  out << "\"/>\n";
}

}  // namespace hordewire
