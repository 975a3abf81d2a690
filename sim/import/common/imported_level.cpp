#include "sim/import/common/imported_level.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "base/limits.h"

namespace hordewire {

v1::Obstacle& ImportedLevel::add_wall() {
  obstacles.emplace_back().add_tags(kWallTag);
  return obstacles.back();
}

void ImportedLevel::warn(std::string message) {
  constexpr size_t kMostWarnings = 16;
  if (warnings.size() < kMostWarnings) warnings.push_back(invalid("", std::move(message)));
}

std::string list_of(const std::vector<std::string>& printable_names) {
  constexpr size_t kMostListed = 64;
  if (printable_names.empty()) return "none";
  const auto shown =
      std::span(printable_names).first(std::min(printable_names.size(), kMostListed));
  const size_t rest = printable_names.size() - shown.size();
  return fmt::format("\"{}\"", fmt::join(shown, "\", \"")) +
         (rest > 0 ? fmt::format(" and {} more", rest) : "");
}

Fault too_intricate() {
  return {FaultCode::kLimit, "",
          fmt::format("its walls are too intricate: the limit is {} obstacles with {} edges",
                      kMaxObstacles, kMaxObstacleEdges)};
}

std::string past_level_limit(size_t limit, std::string_view what) {
  return fmt::format("the level is too large: the limit is {} {} in all", limit, what);
}

MaybeFault check_map_size(int64_t width, int64_t height, double meters_per_tile) {
  const double reach_m = static_cast<double>(std::max(width, height) + 1) * meters_per_tile;
  if (std::cmp_less_equal(width * height, kMaxTiles) && reach_m <= kMaxCoordinateM) return {};
  return Fault{FaultCode::kLimit, "",
               fmt::format("{} by {} tiles of {} m is too large: the limit is {} tiles within {} m",
                           width, height, meters_per_tile, kMaxTiles, kMaxCoordinateM)};
}

MaybeFault check_in_world(const Rect& extent) {
  const Rect world = Rect::around({}, kMaxCoordinateM);
  for (const Vec2 corner : {extent.min, extent.max}) {
    if (world.contains(corner)) continue;
    return Fault{FaultCode::kLimit, "",
                 fmt::format("reaches ({:g}, {:g}) m; the limit is {} m either way", corner.x,
                             corner.y, kMaxCoordinateM)};
  }
  return {};
}

}  // namespace hordewire
