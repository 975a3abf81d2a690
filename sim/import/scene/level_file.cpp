#include "sim/import/scene/level_file.h"

#include <fmt/format.h>

#include <array>
#include <unordered_map>

#include "base/file.h"
#include "base/text.h"
#include "proto/schema/patch.h"
#include "sim/import/movingai/movingai.h"
#include "sim/import/navmesh/detour_set.h"
#include "sim/import/navmesh/navmesh.h"
#include "sim/import/tiled/tiled.h"

namespace hordewire {
namespace {

struct LevelFormat {
  std::string_view extension;
  /// An importer may give an obstacle the id that it would like. A fault with no field is the whole
  /// file's.
  Result<ImportedLevel> (*import)(const std::filesystem::path&, const v1::LevelFile&);
  /// It takes these of the settings.
  bool has_layers = false;
  bool has_heights = false;
  bool can_be_baked = false;
};

constexpr std::array<LevelFormat, 9> kLevelFormats{{{".map", import_movingai},
                                                    {".tmx", import_tiled, true},
                                                    {".tmj", import_tiled, true},
                                                    {".json", import_tiled, true},
                                                    {".obj", import_obj, false, true, true},
                                                    {".gltf", import_gltf, false, true, true},
                                                    {".glb", import_gltf, false, true, true},
                                                    {".bin", import_detour_set, true, true},
                                                    {".navmesh", import_detour_set, true, true}}};

const LevelFormat* format_of(const std::filesystem::path& path) {
  const auto* found = std::ranges::find(kLevelFormats, lower_case(path.extension().string()),
                                        &LevelFormat::extension);
  return found == kLevelFormats.end() ? nullptr : found;
}

void settle_ids(ImportedLevel& level, std::unordered_set<std::string>& in_use) {
  std::unordered_map<std::string, size_t> claims;
  for (const v1::Obstacle& obstacle : level.obstacles) ++claims[obstacle.id()];
  for (v1::Obstacle& obstacle : level.obstacles) {
    const std::string& id = obstacle.id();
    if (id.empty() || claims[id] > 1) {
      obstacle.clear_id();
    } else if (in_use.insert(id).second) {
      level.walls.ids.push_back(id);
    } else {
      level.warn(
          fmt::format("the object {} loses its name to an obstacle of the scene", in_quotes(id)));
      obstacle.clear_id();
    }
  }
  size_t number = 0;
  for (v1::Obstacle& obstacle : level.obstacles) {
    while (obstacle.id().empty()) {
      std::string id = fmt::format("level#{}", number++);
      if (!in_use.contains(id)) obstacle.set_id(std::move(id));
    }
  }
}

}  // namespace

bool is_level_file(const std::filesystem::path& path) { return format_of(path) != nullptr; }

Result<ImportedLevel> import_level(const std::filesystem::path& path, const v1::LevelFile& settings,
                                   std::unordered_set<std::string> ids_in_use) {
  const std::string place = printable_path(path);
  const LevelFormat* format = format_of(path);
  if (!format) {
    return invalid(place, std::string(kLevelFormatsRead));
  }
  if (!format->has_layers && !settings.layers().empty())
    return invalid(place, "only a Tiled map has layers to name, and a Detour set areas");
  if (!format->can_be_baked && settings.has_bake())
    return invalid(place, "only a mesh in .obj, .gltf or .glb can be baked");
  if (!format->has_heights && (settings.has_baked_radius() || settings.max_drop() > 0))
    return invalid(place, "only a mesh or a Detour set takes baked_radius and max_drop");
  Result<ImportedLevel> level = format->import(path, with_defaults(settings));
  if (!level) return level.fault().field.empty() ? level.fault().within(place) : level.fault();
  settle_ids(*level, ids_in_use);
  for (Fault& warning : level->warnings) warning.field = place;
  return level;
}

}  // namespace hordewire
