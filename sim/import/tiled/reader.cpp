#include "sim/import/tiled/reader.h"

#include <fmt/format.h>

#include <unordered_map>

#include "base/text.h"
#include "sim/import/common/lines.h"
#include "sim/import/tiled/document.h"
#include "sim/import/tiled/tile_data.h"

namespace hordewire {
namespace {

using ObjectKind = TiledObject::Kind;

/// The world's reach, in the smallest tiles that a scene may ask for.
constexpr auto kMostCells = static_cast<int64_t>(kMaxCoordinateM * 100);
constexpr int64_t kMostTilePixels = 1 << 20;
/// About what one value of a document takes in memory.
constexpr size_t kBytesPerValue = 64;

Vec2 read_pair(const TiledElement& in, const char* x, const char* y, Vec2 otherwise = {}) {
  return {in.number(x, otherwise.x), in.number(y, otherwise.y)};
}

Cell read_cell(const TiledElement& in, const char* x, const char* y, int64_t least, int64_t most,
               std::optional<int64_t> otherwise = {}) {
  return {static_cast<int32_t>(in.integer(x, least, most, otherwise)),
          static_cast<int32_t>(in.integer(y, least, most, otherwise))};
}

Vec2 read_tile_size(const TiledElement& in) {
  const int64_t least = in.name() == "tileset" ? 0 : 1;  // A collection of images may have none.
  const Cell size = read_cell(in, "tilewidth", "tileheight", least, kMostTilePixels);
  return {1.0 * std::max(size.x, 1), 1.0 * std::max(size.y, 1)};
}

/// Before Tiled 0.16 every property was text, so a flag was whatever its author typed.
bool says_yes(std::string_view value) {
  const std::string word = lower_case(trim(value));
  return word == "true" || word == "1" || word == "yes";
}

void read_properties(const TiledElement& owner, TiledProperties& properties) {
  owner.child("properties").for_each("property", [&](const TiledElement& property) {
    const bool in_attribute = property.has("value");
    properties[std::string(property.text("name"))] =
        says_yes(in_attribute ? property.text("value") : property.content());
  });
}

void read_type(const TiledElement& in, std::string& type) {
  for (const char* key : {"type", "class"}) {
    if (!in.text(key).empty()) type = in.text(key).substr(0, kMaxTextBytes);
  }
}

Vec2 read_object_anchor(const TiledElement& tileset) {
  const size_t choice =
      tileset.choice("objectalignment", {"unspecified", "topleft", "top", "topright", "left",
                                         "center", "right", "bottomleft", "bottom", "bottomright"});
  if (choice == 0) return Tileset().object_anchor;
  const auto [row, column] = std::div(static_cast<int>(choice) - 1, 3);
  return {column / 2.0, row / 2.0};
}

/// What a copy of `object` adds to memory, in values.
size_t weight_of(const TiledObject& object) {
  size_t bytes = object.name.size() + object.type.size();
  for (const auto& [name, value] : object.properties) bytes += kBytesPerValue + name.size();
  return object.points.size() + bytes / kBytesPerValue;
}

struct TileCoding {
  enum Text : uint8_t { kXml, kCsv, kBase64 } text = kXml;
  TileCompression compression = TileCompression::kNone;
};

TileCoding read_coding(const TiledElement& data) {
  return {
      static_cast<TileCoding::Text>(data.choice("encoding", {"xml", "csv", "base64"})),
      static_cast<TileCompression>(data.choice("compression", {"none", "gzip", "zlib", "zstd"}))};
}

MaybeFault decode_tiles(const TiledElement& chunk, TileCoding coding, std::span<uint32_t> gids) {
  if (coding.text == TileCoding::kCsv) return decode_csv_tiles(chunk.content(), gids);
  if (coding.text == TileCoding::kBase64) {
    return decode_base64_tiles(chunk.content(), coding.compression, gids);
  }
  size_t count = 0;
  chunk.for_each("tile", [&](const TiledElement& tile) {
    if (count++ < gids.size()) gids[count - 1] = tile.integer("gid", 0, UINT32_MAX, 0);
  });
  return check_tile_count(count, gids.size());
}

class TiledReader {
 public:
  Result<TiledMap> read(const std::filesystem::path& path) {
    const TiledDocument document(path, "map", reading_);
    const TiledElement in = document.root();
    const std::string orientation = lower_case(trim(in.text("orientation")));
    if (!orientation.empty() && orientation != "orthogonal") {
      in.fail(printable(orientation) + " maps are not supported, only orthogonal ones");
    }
    map_.cell_size = read_tile_size(in);
    map_.infinite = in.choice("infinite", {"false", "0", "true", "1"}) >= 2;
    if (!map_.infinite) map_.size = read_cell(in, "width", "height", 1, kMostCells);
    map_.palette = read_palette(in);
    read_layers(in, nullptr, 0);
    if (reading_.fault) return *reading_.fault;
    return std::move(map_);
  }

 private:
  /// Holds no value while its file is being read.
  template <class Content>
  using FileCache = std::unordered_map<std::string, std::optional<Content>>;

  /// The content of the file that `in` names under `key`, or null after a fault.
  template <class Content>
  const Content* follow(const TiledElement& in, const char* key, const char* kind,
                        FileCache<Content>& cache, auto read_content) {
    const std::filesystem::path path = beside(in.path(), in.label(key));
    const auto [entry, is_new] = cache.try_emplace(path.lexically_normal().string());
    std::optional<Content>& content = entry->second;
    if (content) return &*content;
    if (!is_new)
      in.fail(
          fmt::format("the {} {} refers to itself", kind, printable_path(path.lexically_normal())));
    if (!in.spend(files_open_, 1, kMaxNesting, "files within files")) return nullptr;
    const TiledDocument document(path, kind, reading_);
    if (const MaybeFault fault = std::exchange(reading_.fault, {})) {
      in.fail(fmt::format("{} {}", kind, fault->text()), fault->code);
      return nullptr;
    }
    content = read_content(document.root());
    --files_open_;
    return in.failed() ? nullptr : &*content;
  }

  bool count_object(const TiledElement& in) {
    return in.spend(objects_, 1, kMaxLevelObjects, "objects");
  }

  Palette read_palette(const TiledElement& owner) {
    Palette palette;
    owner.for_each("tileset", [&](const TiledElement& in) {
      const auto first = static_cast<uint32_t>(in.integer("firstgid", 1, TileUse::kNumberBits));
      if (const Tileset* tileset = read_tileset(in)) palette.tilesets[first] = tileset;
    });
    return palette;
  }

  const Tileset* read_tileset(const TiledElement& in) {
    if (!count_object(in)) return nullptr;
    if (!in.text("source").empty()) {
      const auto* found = follow(in, "source", "tileset", tileset_files_,
                                 [&](const TiledElement& root) { return read_tileset(root); });
      return found ? *found : nullptr;
    }
    Tileset& tileset = map_.tilesets.emplace_back(
        Tileset{.tile_size = read_tile_size(in),
                .draw_offset = read_pair(in.child("tileoffset"), "x", "y"),
                .object_anchor = read_object_anchor(in),
                .fits_grid = in.choice("tilerendersize", {"tile", "grid"}) == 1,
                .keeps_aspect = in.choice("fillmode", {"stretch", "preserve-aspect-fit"}) == 1,
                .tile_count = static_cast<uint32_t>(in.integer("tilecount", 0, UINT32_MAX, 0))});
    if (tileset.tile_count == 0) tileset.tile_count = UINT32_MAX;  // Only its image could tell.
    const bool isometric = in.child("grid").text("orientation") == "isometric";
    in.for_each("tile", [&](const TiledElement& entry) {
      if (!count_object(entry)) return;
      const auto id = static_cast<uint32_t>(entry.integer("id", 0, TileUse::kNumberBits));
      TiledTile& tile =
          tileset.tiles.try_emplace(id, TiledTile{.size = tileset.tile_size}).first->second;
      read_tile(entry, tile);
      if (isometric && !tile.colliders.empty()) entry.fail("isometric colliders are not supported");
    });
    return &tileset;
  }

  void read_tile(const TiledElement& in, TiledTile& tile) {
    read_type(in, tile.type);
    const TiledElement colliders = in.child("objectgroup");
    read_properties(colliders, tile.properties);
    read_properties(in, tile.properties);
    // In a collection a tile has an image of its own, and may show only part of that.
    for (const TiledElement& sized : {in.child("image"), in}) {
      const Vec2 size = read_pair(sized, "width", "height");
      if (size.x >= 1 && size.y >= 1) tile.size = size;
    }
    colliders.for_each("object", [&](const TiledElement& entry) {
      TiledObject collider = read_object(entry, {});
      if (collider.has_substance() && collider.kind != ObjectKind::kTile) {
        tile.colliders.push_back(std::move(collider));
      }
    });
  }

  TiledObject read_template(const TiledElement& in) {
    if (!in.child("object")) in.fail("the template has no object");
    return read_object(in.child("object"), read_palette(in));
  }

  /// Starts from its template, if it has one, and takes whatever it says for itself.
  TiledObject read_object(const TiledElement& in, const Palette& palette) {
    TiledObject object;
    if (!count_object(in)) return object;
    if (!in.text("template").empty()) {
      const auto* base = follow(in, "template", "template", template_files_,
                                [&](const TiledElement& root) { return read_template(root); });
      if (base && in.spend(reading_.values, weight_of(*base), kMaxFileValues, "values")) {
        object = *base;
      }
    }
    object.id = static_cast<uint32_t>(in.integer("id", 0, UINT32_MAX, 0));
    if (!in.text("name").empty()) object.name = in.label("name");
    read_type(in, object.type);
    read_properties(in, object.properties);
    object.position = read_pair(in, "x", "y");
    const Vec2 size = read_pair(in, "width", "height");
    object.size = {size.x != 0 ? size.x : object.size.x, size.y != 0 ? size.y : object.size.y};
    object.rotation_deg = in.number("rotation", object.rotation_deg);
    read_shape(in, object);
    if (const auto gid = static_cast<uint32_t>(in.integer("gid", 0, UINT32_MAX, 0))) {
      object.kind = ObjectKind::kTile;
      object.tile = palette.find(gid);
    }
    return object;
  }

  void read_shape(const TiledElement& in, TiledObject& object) {
    if (in.child("ellipse")) object.kind = ObjectKind::kEllipse;
    if (in.child("capsule")) object.kind = ObjectKind::kCapsule;
    if (in.child("point") || in.child("text")) object.kind = ObjectKind::kMarker;
    for (const char* name : {"polygon", "polyline"}) {
      const TiledElement line = in.child(name);
      if (!line) continue;
      object.kind = line.name() == "polygon" ? ObjectKind::kPolygon : ObjectKind::kPolyline;
      object.points = read_points(line);
    }
  }

  std::vector<Vec2> read_points(const TiledElement& in) {
    if (!in.has("points")) in.fail(fmt::format("the {} has no points", in.name()));
    std::vector<Vec2> points;
    std::string_view rest = trim(in.text("points"));
    while (!rest.empty() && in.spend(points_, 1, kMaxFileValues, "points")) {
      const std::string_view word = take_word(rest);
      const size_t comma = word.find(',');
      const auto part = [](std::string_view text) {
        return parse_number<double>(text).value_or(NAN);
      };
      points.push_back({part(word.substr(0, comma)), part(word.substr(comma + 1))});
      if (comma == word.npos || !Rect::around({}, kMostPixels).contains(points.back())) {
        in.fail("a point must be two numbers, such as 8,-1.5, not " + in_quotes(word));
      }
    }
    return points;
  }

  void read_layers(const TiledElement& owner, const TiledLayer* group, size_t depth) {
    if (depth > kMaxNesting) {
      return owner.fail(fmt::format("groups nest deeper than {}", kMaxNesting), FaultCode::kLimit);
    }
    owner.for_each("", [&](const TiledElement& in) {
      if (in.name() != "layer" && in.name() != "objectgroup" && in.name() != "group") return;
      if (!in.spend(layers_, 1, kMaxLevelLayers, "layers")) return;
      TiledLayer& layer = map_.layers.emplace_back(
          TiledLayer{.name = in.label("name"), .group = group, .is_group = in.name() == "group"});
      layer.path = (group ? group->path + "/" : "") + printable(layer.name);
      layer.offset = (group ? group->offset : Vec2{}) + read_pair(in, "offsetx", "offsety");
      read_properties(in, layer.properties);
      if (layer.is_group) return read_layers(in, &layer, depth + 1);
      if (in.name() == "layer") return read_chunks(in, layer);
      in.for_each("object", [&](const TiledElement& object) {
        layer.objects.push_back(read_object(object, map_.palette));
      });
    });
  }

  void read_chunks(const TiledElement& in, TiledLayer& layer) {
    const TiledElement data = in.child("data");
    const TileCoding coding = read_coding(data);
    const Cell origin = read_cell(in, "x", "y", -kMostCells, kMostCells, 0);
    const auto add_chunk = [&](const TiledElement& chunk, Cell first, Cell size) {
      const size_t count = static_cast<size_t>(size.x) * size.y;
      if (!chunk.spend(tiles_, count, kMaxTiles, "tiles")) return;
      // Not cleared, so that a size that is only claimed takes no memory.
      auto gids = std::make_unique_for_overwrite<uint32_t[]>(count);
      if (const auto fault = decode_tiles(chunk, coding, {gids.get(), count})) {
        return chunk.fail(fault->message);
      }
      layer.chunks.push_back({first, size, std::move(gids)});
    };
    if (data.child("chunk")) {
      data.for_each("chunk", [&](const TiledElement& chunk) {
        const Cell first = read_cell(chunk, "x", "y", -kMostCells, kMostCells);
        add_chunk(chunk, origin + first, read_cell(chunk, "width", "height", 1, kMostCells));
      });
    } else if (!map_.infinite || data.child("tile") || !trim(data.content()).empty()) {
      if (!data) in.fail("has no data");
      const bool sized = map_.infinite || in.has("width") || in.has("height");
      add_chunk(data, origin, sized ? read_cell(in, "width", "height", 1, kMostCells) : map_.size);
    }
  }

  TiledReading reading_;
  size_t files_open_ = 0;
  size_t layers_ = 0;
  size_t objects_ = 0;
  size_t points_ = 0;
  size_t tiles_ = 0;
  FileCache<const Tileset*> tileset_files_;
  FileCache<TiledObject> template_files_;
  TiledMap map_;
};

}  // namespace

Result<TiledMap> read_tiled_map(const std::filesystem::path& path) {
  return TiledReader().read(path);
}

}  // namespace hordewire
