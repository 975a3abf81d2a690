#include "sim/import/tiled/tiled.h"

#include <fmt/format.h>

#include "sim/import/tiled/placement.h"
#include "sim/import/tiled/reader.h"

namespace hordewire {
namespace {

void report_choice(const WallChoice& choice, bool guessed, ImportedLevel& level) {
  WallReport& report = level.walls;
  report.step = choice.step();
  for (const WallChoice::Layer& chosen : choice.layers())
    report.layers.push_back(chosen.layer->path);
  if (!report.layers.empty()) {
    report.summary = fmt::format("{} ({})", list_of(report.layers), choice.reason());
    if (choice.passed_over().empty()) return;
    level.warn(
        fmt::format("the walls were taken from {}, but {} may hold some too; name them in a "
                    "scene's level.layers",
                    list_of(report.layers), list_of(choice.passed_over())));
    return;
  }
  report.summary = level.endless ? "none" : "only the map's edge";
  level.warn(fmt::format("{}; name the walls in a scene's level.layers, from: {}",
                         guessed ? "nothing looks like a wall" : "the named layers are empty",
                         list_of(level.layers)));
}

}  // namespace

Result<ImportedLevel> import_tiled(const std::filesystem::path& path,
                                   const v1::LevelFile& settings) {
  const Result<TiledMap> map = read_tiled_map(path);
  if (!map) return map.fault();
  const double tile_m = settings.meters_per_tile();
  if (auto fault = check_map_size(map->size.x, map->size.y, tile_m)) return *fault;
  const Result<WallChoice> choice = WallChoice::make(*map, settings);
  if (!choice) return choice.fault();
  ImportedLevel level{.y_down = true, .layers = layer_paths(*map)};
  if (auto fault = place_walls(*map, *choice, tile_m, level)) return *fault;
  report_choice(*choice, std::ranges::all_of(settings.layers(), &v1::LevelLayer::has_zone), level);
  return level;
}

}  // namespace hordewire
