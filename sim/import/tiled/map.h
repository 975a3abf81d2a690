#pragma once

// What a Tiled map says that bears on walls, whichever format it was saved in. Lengths are in
// pixels, y runs down, and templates and references to other files are already resolved.

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/vec2.h"
#include "sim/level/page_map.h"

namespace hordewire {

/// Whether each custom property is true.
using TiledProperties = std::map<std::string, bool>;

struct Tileset;
struct TiledTile;

/// A tile as a cell or an object shows it.
struct TileUse {
  static constexpr uint32_t kFlipX = 1U << 31;
  static constexpr uint32_t kFlipY = 1U << 30;
  static constexpr uint32_t kSwapAxes = 1U << 29;
  /// The fourth flag turns hexagons, and may be left over from a map that had them.
  static constexpr uint32_t kNumberBits = (1U << 28) - 1;

  /// This is null if the tile is in none of the map's tilesets.
  const Tileset* tileset = nullptr;
  /// This is null if the tileset says nothing of the tile.
  const TiledTile* tile = nullptr;
  uint32_t flips = 0;
};

struct TiledObject {
  /// A marker is a point or a text.
  enum class Kind : uint8_t { kRectangle, kEllipse, kCapsule, kPolygon, kPolyline, kTile, kMarker };

  uint32_t id = 0;
  Kind kind = Kind::kRectangle;
  std::string name;
  /// Tiled 1.9 calls it the class.
  std::string type;
  TiledProperties properties;
  Vec2 position;
  Vec2 size;
  /// The object turns about `position`.
  double rotation_deg = 0;
  /// The points are relative to `position`.
  std::vector<Vec2> points;
  TileUse tile;

  /// Markers and empty boxes have no substance.
  bool has_substance() const {
    if (kind == Kind::kPolygon || kind == Kind::kPolyline) return points.size() >= 2;
    return kind == Kind::kTile || (kind != Kind::kMarker && size.x != 0 && size.y != 0);
  }
};

struct TiledTile {
  std::string type;
  TiledProperties properties;
  /// The size of the tile's image.
  Vec2 size;
  /// The colliders are relative to the image's top left. Each has substance, and none is a tile.
  std::vector<TiledObject> colliders;
};

struct Tileset {
  Vec2 tile_size;
  Vec2 draw_offset;
  /// The point of a tile object that its position gives, in shares of its size from the top left.
  Vec2 object_anchor{0, 1};
  /// Whether a tile layer scales its tiles to the map's cells.
  bool fits_grid = false;
  bool keeps_aspect = false;
  uint32_t tile_count = 0;
  std::map<uint32_t, TiledTile> tiles;
};

/// The tilesets of a map or a template, by the number that it gives their first tile.
struct Palette {
  std::map<uint32_t, const Tileset*> tilesets;

  TileUse find(uint32_t gid) const {
    const uint32_t number = gid & TileUse::kNumberBits;
    TileUse use{.flips = gid & (TileUse::kFlipX | TileUse::kFlipY | TileUse::kSwapAxes)};
    const auto after = tilesets.upper_bound(number);
    if (after == tilesets.begin()) return use;
    const auto& [first, tileset] = *std::prev(after);
    const auto described = tileset->tiles.find(number - first);
    if (described != tileset->tiles.end()) use.tile = &described->second;
    if (use.tile || number - first < tileset->tile_count) use.tileset = tileset;
    return use;
  }
};

/// A rectangle of a tile layer, in tiles.
struct TileChunk {
  Cell first;
  Cell size;
  /// The tiles are listed row by row.
  std::unique_ptr<uint32_t[]> gids;
};

struct TiledLayer {
  std::string name;
  /// The names of the layer's groups and its own, printable and joined by slashes.
  std::string path;
  const TiledLayer* group = nullptr;
  bool is_group = false;
  TiledProperties properties;
  /// The offset includes those of the layer's groups.
  Vec2 offset;
  std::vector<TileChunk> chunks;
  std::vector<TiledObject> objects;

  /// Calls `visit(cell, gid)` for the cells that hold a tile, until it returns true.
  bool any_tile(auto visit) const {
    for (const TileChunk& chunk : chunks) {
      const uint32_t* gid = chunk.gids.get();
      for (int32_t y = 0; y < chunk.size.y; ++y) {
        for (int32_t x = 0; x < chunk.size.x; ++x, ++gid) {
          if ((*gid & TileUse::kNumberBits) != 0 && visit(chunk.first + Cell{x, y}, *gid)) {
            return true;
          }
        }
      }
    }
    return false;
  }
};

/// A map's parts point at one another, and stay valid when it is moved.
struct TiledMap {
  /// The size is in tiles, and means nothing if the map is infinite.
  Cell size;
  bool infinite = false;
  Vec2 cell_size;
  std::deque<Tileset> tilesets;
  Palette palette;
  /// Each group comes before what is in it. Image layers are left out.
  std::deque<TiledLayer> layers;
};

}  // namespace hordewire
