#include "sim/import/navmesh/detour_set.h"

#include <fmt/format.h>

#include <map>

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "proto/schema/reflect.h"
#include "sim/import/common/outlines.h"
#include "sim/import/navmesh/detour_file.h"
#include "sim/import/navmesh/walkable.h"

namespace hordewire {
namespace {

std::string name_of_area(uint8_t area) { return fmt::format("area_{}", area); }

/// It reaches as far past the navmesh as bodies do, or they would slip round it.
Convex outline_of(const DetourSet::Polygon& polygon, double overhang) {
  const Convex plan(polygon.corners.begin(), polygon.corners.end());
  const Rect box = bounds_of(plan).grown(overhang);
  Convex outline{box.min, {box.max.x, box.min.y}, box.max, {box.min.x, box.max.y}};
  for (size_t i = 0; i < plan.size(); ++i) {
    const HalfPlane left = HalfPlane::left_of_edge(plan[i], plan[(i + 1) % plan.size()]);
    outline = clipped(
        outline,
        (area_of(plan) > 0 ? left : left.flipped()).plus((polygon.open_edges >> i & 1) * overhang));
  }
  return clipped(outline, sides_of(Rect::around({}, kMaxCoordinateM)));
}

void add_area(const DetourSet::Polygon& polygon, double overhang, const v1::LevelLayer& layer,
              ImportedLevel& level) {
  // A polygon's corners follow the ground only roughly.
  constexpr double kLeewayM = 0.75;
  const Convex outline = outline_of(polygon, overhang);
  if (is_a_sliver(outline)) return;
  v1::Obstacle& out = level.obstacles.emplace_back();
  assign(*out.mutable_polygon()->mutable_points(), outline);
  const auto [low, high] = std::ranges::minmax(polygon.corners, {}, &Spot::z);
  out.set_min_z(std::max(low.z - kLeewayM, -kMaxCoordinateM));
  out.set_max_z(std::min(high.z + kLeastHeadroomM, kMaxCoordinateM));
  out.add_tags(name_of_area(polygon.area));
  out.mutable_tags()->MergeFrom(layer.tags());
  out.set_blocks_movement(layer.blocks_movement());
  out.set_blocks_sight(layer.blocks_sight());
  if (layer.has_zone()) *out.mutable_zone() = layer.zone();
}

MaybeFault add_areas(const DetourSet& set, double overhang, const v1::LevelFile& settings,
                     ImportedLevel& level) {
  std::map<std::string, v1::LevelLayer> layers;
  for (const DetourSet::Polygon& polygon : set.marked) layers[name_of_area(polygon.area)];
  for (const auto& [name, layer] : layers) level.layers.push_back(name);
  for (const v1::LevelLayer& layer : settings.layers()) {
    const auto found = layers.find(lower_case(layer.name()));
    if (found == layers.end())
      return invalid("", fmt::format("has no area {}; it has: {}", in_quotes(layer.name()),
                                     list_of(level.layers)));
    found->second = layer;
  }
  for (const DetourSet::Polygon& polygon : set.marked)
    add_area(polygon, overhang, layers[name_of_area(polygon.area)], level);
  return {};
}

void add_links(const DetourSet& set, ImportedLevel& level) {
  for (size_t number = 0; const auto& [from, to, radius, both_ways] : set.connections) {
    v1::Link& link = level.links.emplace_back();
    link.set_id(fmt::format("level#{}", number++));
    assign(*link.mutable_from(), from, true);
    assign(*link.mutable_to(), to, true);
    link.set_width(static_cast<float>(std::clamp(2 * radius, 1.0, 64.0)));
    link.set_both_ways(both_ways);
  }
}

}  // namespace

Result<ImportedLevel> import_detour_set(const std::filesystem::path& path,
                                        const v1::LevelFile& settings) {
  constexpr double kMostOverhangM = 5;
  const Result<std::string> bytes = read_binary_file(path, kMaxLevelFileBytes);
  const Result<DetourSet> set =
      bytes ? read_detour_set(*bytes, settings.meters_per_tile()) : bytes.fault();
  Result<std::vector<Triangle>> triangles = set ? triangles_of(set->detail) : set.fault();
  if (!triangles) return triangles.fault();
  const double overhang = settings.has_baked_radius() ? settings.baked_radius()
                                                      : std::min(set->agent_radius, kMostOverhangM);
  Result<ImportedLevel> level = import_walkable(
      {std::move(*triangles), static_cast<float>(std::clamp(set->agent_climb, 0.5, 1.0)), overhang},
      settings);
  if (!level) return level;
  add_links(*set, *level);
  if (auto fault = add_areas(*set, overhang, settings, *level)) return *fault;
  return level;
}

}  // namespace hordewire
