#include "sim/import/tiled/placement.h"

#include <fmt/format.h>

#include <bit>

#include "base/limits.h"
#include "base/text.h"
#include "proto/schema/reflect.h"
#include "proto/schema/validate.h"
#include "sim/import/common/blocks.h"
#include "sim/import/tiled/shapes.h"
#include "sim/level/shape.h"

namespace hordewire {
namespace {

/// A collider drawn by hand often misses its cell's edge by a hair, and a row of them would be a
/// wall with slits. Within this share of the cell, which is half a pixel of 16, it reaches the
/// edge.
constexpr double kSnapShare = 1.0 / 32;
/// Corners fall on a grid this fine, in which sums are exact and so neighbours meet exactly.
constexpr double kSubpixels = 256;

double snapped(double pixels, double cell) {
  const double edge = std::round(pixels / cell) * cell;
  return std::abs(pixels - edge) <= kSnapShare * cell
             ? edge
             : std::round(pixels * kSubpixels) / kSubpixels;
}

/// What one tile, flipped one way, puts in a cell, in the cell's pixels.
struct Stamp {
  std::vector<Rect> blocks;
  std::vector<std::pair<const TiledObject*, Affine>> figures;
};

Stamp make_stamp(const TileUse& use, Vec2 cell) {
  Stamp stamp;
  for (const TiledObject& collider : use.tile->colliders) {
    const Affine frame = tile_in_cell(use, cell) * object_frame(collider);
    if (const std::optional<Rect> box = upright_rectangle(collider, frame)) {
      const Rect block{{snapped(box->min.x, cell.x), snapped(box->min.y, cell.y)},
                       {snapped(box->max.x, cell.x), snapped(box->max.y, cell.y)}};
      if (block.min.x < block.max.x && block.min.y < block.max.y) {
        stamp.blocks.push_back(block);
        continue;
      }
    }
    stamp.figures.emplace_back(&collider, frame);
  }
  return stamp;
}

/// Counts cells once each, however many layers have a tile in them.
class CellCounter {
 public:
  void add(Cell cell) {
    const uint64_t key = uint64_t{uint32_t(cell.y)} << 32 | uint32_t(cell.x >> 6);
    if (!row_ || key != row_key_) row_ = &rows_[row_key_ = key];
    *row_ |= uint64_t{1} << (cell.x & 63);
  }
  size_t count() const {
    size_t cells = 0;
    for (const auto& [key, row] : rows_) cells += std::popcount(row);
    return cells;
  }

 private:
  /// A bit for each of 64 cells in a row.
  std::unordered_map<uint64_t, uint64_t> rows_;
  uint64_t row_key_ = 0;
  uint64_t* row_ = nullptr;
};

struct Footprint {
  Rect bounds;
  size_t edges = 0;

  void add(Vec2 point, double reach) {
    bounds.add(Rect::around(point, reach));
    ++edges;
  }
  void add(const google::protobuf::RepeatedPtrField<v1::Vec2>& points, double reach = 0) {
    for (const v1::Vec2& point : points) add(to_vec2(point), reach);
  }
};

Footprint footprint_of(const v1::Obstacle& obstacle) {
  Footprint footprint;
  footprint.add(obstacle.polygon().points());
  for (const v1::Outline& hole : obstacle.polygon().holes()) footprint.add(hole.points());
  footprint.add(obstacle.wall().points(), obstacle.wall().thickness() / 2);
  if (obstacle.has_circle()) {
    footprint.add(to_vec2(obstacle.circle().center()), obstacle.circle().radius());
  }
  if (const v1::Box& box = obstacle.box(); obstacle.has_box()) {
    for (const Vec2 corner :
         box_corners(to_vec2(box.center()), to_vec2(box.size()), box.angle_deg() / 360)) {
      footprint.add(corner, 0);
    }
  }
  return footprint;
}

class Placer {
 public:
  Placer(const TiledMap& map, const WallChoice& choice, double meters_per_tile,
         ImportedLevel& level)
      : map_(map),
        choice_(choice),
        level_(level),
        tile_m_(meters_per_tile),
        pixel_m_{tile_m_ / map.cell_size.x, tile_m_ / map.cell_size.y},
        whole_cell_{.blocks = {{{}, map.cell_size}}} {}

  MaybeFault place() {
    std::vector<WallChoice::Layer> layers = choice_.layers();
    layers.insert(layers.end(), choice_.zones().begin(), choice_.zones().end());
    for (const WallChoice::Layer& chosen : layers) {
      start_layer(chosen);
      MaybeFault fault = place_tiles(*chosen.layer);
      if (!fault) fault = place_objects(*chosen.layer);
      if (!fault) continue;
      fault->message.insert(0, fmt::format("layer \"{}\": ", chosen.layer->path));
      return fault;
    }
    level_.solid_tiles = solid_cells_.count();
    return map_.infinite ? measure_endless_map() : wall_the_edge();
  }

 private:
  Affine to_world(const TiledLayer& layer) const {
    return Affine::scale(pixel_m_) * Affine::shift(layer.offset);
  }

  void start_layer(const WallChoice::Layer& chosen) {
    const v1::LevelLayer& settings = chosen.settings;
    blank_ = {};
    if (settings.has_blocks_movement()) blank_.set_blocks_movement(settings.blocks_movement());
    if (settings.has_blocks_sight()) blank_.set_blocks_sight(settings.blocks_sight());
    if (settings.has_zone()) *blank_.mutable_zone() = settings.zone();
    if (!settings.has_zone()) add_tag(kWallTag);
    add_tag(chosen.layer->name);
    for (const std::string& tag : settings.tags()) add_tag(tag);
  }

  void add_tag(const std::string& tag) {
    if (std::ranges::count(blank_.tags(), tag) == 0 && is_usable(tag, "a tag"))
      blank_.add_tags(tag);
  }

  bool is_usable(const std::string& name, std::string_view as) {
    const MaybeFault fault = validate_name(name);
    if (fault)
      level_.warn(fmt::format("{} cannot be {}: it {}", in_quotes(name), as, fault->message));
    return !fault && !name.empty();
  }

  MaybeFault add(v1::Obstacle obstacle) {
    const Footprint footprint = footprint_of(obstacle);
    if (auto fault = check_in_world(footprint.bounds)) return fault;
    level_.extent.add(footprint.bounds);
    level_.obstacles.push_back(std::move(obstacle));
    edges_ += footprint.edges;
    if (level_.obstacles.size() <= kMaxObstacles && edges_ <= kMaxObstacleEdges) return {};
    return too_intricate();
  }

  MaybeFault add_figure(const TiledObject& figure, const Affine& frame, std::string id = "") {
    v1::Obstacle obstacle = blank_;
    obstacle.set_id(std::move(id));
    set_shape(obstacle, figure, frame);
    return add(std::move(obstacle));
  }

  /// Returns null if the tile is no wall. A wall with no colliders fills its cell.
  const Stamp* stamp_of(uint32_t gid) {
    const TileUse use = map_.palette.find(gid);
    if (!use.tileset && !std::exchange(warned_of_tiles_, true)) {
      level_.warn(fmt::format("tile {} is in none of the map's tilesets, so it has no colliders",
                              gid & TileUse::kNumberBits));
    }
    if (!blank_.has_zone() && !choice_.takes(use)) return nullptr;
    if (!use.tile || use.tile->colliders.empty()) return &whole_cell_;
    const auto [entry, is_new] = stamps_.try_emplace({use.tile, use.flips});
    if (is_new) entry->second = make_stamp(use, map_.cell_size);
    return &entry->second;
  }

  MaybeFault place_tiles(const TiledLayer& layer) {
    const Affine frame = to_world(layer);
    const bool solid = blank_.has_blocks_movement() ? blank_.blocks_movement() : !blank_.has_zone();
    MaybeFault fault;
    uint32_t last_gid = 0;
    const Stamp* stamp = nullptr;
    layer.any_tile([&](Cell cell, uint32_t gid) {
      if (std::exchange(last_gid, gid) != gid) stamp = stamp_of(gid);
      if (!stamp) return false;
      if (solid) solid_cells_.add(cell);
      const Vec2 corner{cell.x * map_.cell_size.x, cell.y * map_.cell_size.y};
      for (const Rect& block : stamp->blocks) blocks_.add({corner + block.min, corner + block.max});
      for (const auto& [figure, in_cell] : stamp->figures) {
        if ((fault = add_figure(*figure, frame * Affine::shift(corner) * in_cell))) return true;
      }
      return blocks_.overflowed();
    });
    return fault ? fault : add_merged_blocks(frame);
  }

  MaybeFault add_merged_blocks(const Affine& frame) {
    Result<std::vector<Outline>> outlines = blocks_.take_outlines();
    if (!outlines) return outlines.fault();
    for (const Outline& outline : *outlines) {
      v1::Obstacle obstacle = blank_;
      assign(*obstacle.mutable_polygon(), outline, frame);
      if (auto fault = add(std::move(obstacle))) return fault;
    }
    return {};
  }

  MaybeFault place_objects(const TiledLayer& layer) {
    for (const TiledObject& object : layer.objects) {
      if (blank_.has_zone() ? !object.has_substance() : !choice_.takes(object)) continue;
      if (MaybeFault fault = place_object(object, to_world(layer) * object_frame(object))) {
        fault->message.insert(0, fmt::format("object {}: ", object.id));
        return fault;
      }
    }
    return {};
  }

  MaybeFault place_object(const TiledObject& object, const Affine& frame) {
    const std::string id = is_usable(object.name, "an id") ? object.name : "";
    if (object.kind != TiledObject::Kind::kTile) return add_figure(object, frame, id);
    const Vec2 image = image_size(object.tile, map_.cell_size);
    const Affine image_frame = frame * tile_in_object(object, image);
    if (!object.tile.tile || object.tile.tile->colliders.empty()) {
      return add_figure({.size = image}, image_frame, id);
    }
    size_t part = 0;
    for (const TiledObject& collider : object.tile.tile->colliders) {
      std::string part_id = ++part == 1 || id.empty() ? id : fmt::format("{}#{}", id, part);
      if (!is_usable(part_id, "an id")) part_id.clear();
      if (auto fault = add_figure(collider, image_frame * object_frame(collider), part_id)) {
        return fault;
      }
    }
    return {};
  }

  MaybeFault wall_the_edge() {
    const Vec2 tiles{1.0 * map_.size.x, 1.0 * map_.size.y};
    blank_ = {};
    add_tag(kWallTag);
    blocks_.add_ring_round(tiles);
    MaybeFault fault = add_merged_blocks(Affine::scale({tile_m_, tile_m_}));
    level_.extent = {{}, tiles * tile_m_};
    return fault;
  }

  /// An endless map's extent is that of its walls and all its tiles.
  MaybeFault measure_endless_map() {
    for (const TiledLayer& layer : map_.layers) {
      Rect cells;
      layer.any_tile([&](Cell cell, uint32_t) {
        cells.add({{cell.x + 0.0, cell.y + 0.0}, {cell.x + 1.0, cell.y + 1.0}});
        return false;
      });
      if (cells.empty()) continue;
      const Affine frame = to_world(layer) * Affine::scale(map_.cell_size);
      level_.extent.add({frame(cells.min), frame(cells.max)});
    }
    level_.endless = true;
    return level_.extent.empty() ? MaybeFault() : check_in_world(level_.extent);
  }

  const TiledMap& map_;
  const WallChoice& choice_;
  ImportedLevel& level_;
  double tile_m_;
  /// Tiles are square in the world, even if they are not in pixels.
  Vec2 pixel_m_;
  Stamp whole_cell_;
  std::map<std::pair<const TiledTile*, uint32_t>, Stamp> stamps_;
  /// The present layer's tags and flags.
  v1::Obstacle blank_;
  Blocks blocks_;
  CellCounter solid_cells_;
  size_t edges_ = 0;
  bool warned_of_tiles_ = false;
};

}  // namespace

MaybeFault place_walls(const TiledMap& map, const WallChoice& choice, double meters_per_tile,
                       ImportedLevel& level) {
  return Placer(map, choice, meters_per_tile, level).place();
}

}  // namespace hordewire
