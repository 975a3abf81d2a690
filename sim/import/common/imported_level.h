#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/vec2.h"
#include "hordewire/v1/commands.pb.h"

namespace hordewire {

inline constexpr const char* kWallTag = "wall";

/// What was taken as walls, for people to read. All its text is printable.
struct WallReport {
  /// The summary is one line, and is empty when there is no level.
  std::string summary;
  /// The step of the guess that found the walls, or 0.
  int step = 0;
  std::vector<std::string> layers;
  /// The obstacles that have kept an object's name.
  std::vector<std::string> ids;
};

struct ImportedLevel {
  std::vector<v1::Obstacle> obstacles;
  std::optional<v1::Surface> surface;
  std::vector<v1::Link> links;
  /// The extent is empty when there is no level.
  Rect extent;
  /// Whether the ground goes on past `extent`.
  bool endless = false;
  size_t solid_tiles = 0;
  /// Whether the file's own tools draw y downwards.
  bool y_down = false;
  WallReport walls;
  /// Every layer of a Tiled map that can hold walls, or every area of a Detour set.
  std::vector<std::string> layers;
  std::vector<Fault> warnings;

  v1::Obstacle& add_wall();
  /// Keeps the first few, since one slip may be repeated all over a map.
  void warn(std::string message);
};

/// Returns a short list, such as: "a", "b", "c" and 7 more.
std::string list_of(const std::vector<std::string>& printable_names);

/// The fault of a level that passes a room's limits.
Fault too_intricate();

/// What to say of a level that has more than `limit` of `what`.
std::string past_level_limit(size_t limit, std::string_view what);

/// A fault unless a map of this many tiles, and the wall round it, fit in a room.
MaybeFault check_map_size(int64_t width, int64_t height, double meters_per_tile);

/// A fault unless `extent` is in the world.
MaybeFault check_in_world(const Rect& extent);

}  // namespace hordewire
