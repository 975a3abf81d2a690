#include "sim/import/movingai/movingai.h"

#include <fmt/format.h>

#include "base/text.h"
#include "sim/import/common/blocks.h"
#include "sim/import/common/lines.h"
#include "sim/level/page_map.h"

namespace hordewire {
namespace {

constexpr std::string_view kWalkable = ".GSgs";
constexpr std::string_view kSolid = "@OTWotw";

/// Reads up to the line "map", and returns the width and height.
Result<Cell> read_header(Lines& lines) {
  Cell size;
  while (lines.next()) {
    std::string_view rest = lines.text();
    const std::string key = lower_case(take_word(rest));
    if (key == "map" && rest.empty()) {
      if (size.x > 0 && size.y > 0) return size;
      return lines.fault(size.x > 0 ? "the header has no height" : "the header has no width");
    }
    if (key == "width" || key == "height") {
      int32_t& value = key == "width" ? size.x : size.y;
      if (value != 0) return lines.fault(key + " is given twice");
      value = parse_number<int32_t>(rest).value_or(0);
      if (value > 0) continue;
      return lines.fault(key + " must be a whole number above 0, not " + in_quotes(rest));
    }
    if (key != "type") {
      return lines.fault("expected type, height, width or map, not " + in_quotes(lines.text()));
    }
  }
  return lines.fault("the file ends before the line \"map\"");
}

/// Returns how many tiles are solid.
Result<size_t> read_rows(Lines& lines, Cell size, Blocks& blocks) {
  size_t solid = 0;
  for (int32_t y = 0; y < size.y; ++y) {
    if (!lines.next()) {
      return lines.fault(fmt::format("the file ends after {} rows, but height is {}", y, size.y));
    }
    const std::string_view row = lines.text();
    for (int32_t x = 0; x < std::min<int64_t>(size.x, std::ssize(row)); ++x) {
      if (kWalkable.find(row[x]) != std::string_view::npos) continue;
      if (kSolid.find(row[x]) == std::string_view::npos) {
        return lines.fault(
            fmt::format("tile {} of the row is none of . G S (walkable) and "
                        "@ O T W (solid)",
                        x + 1));
      }
      blocks.add({{x + 0.0, y + 0.0}, {x + 1.0, y + 1.0}});
      ++solid;
    }
    if (std::ssize(row) != size.x) {
      return lines.fault(fmt::format("the row has {} tiles, but width is {}", row.size(), size.x));
    }
  }
  if (lines.next()) return lines.fault(fmt::format("more rows than the height of {}", size.y));
  return solid;
}

}  // namespace

Result<ImportedLevel> import_movingai(const std::filesystem::path& path,
                                      const v1::LevelFile& settings) {
  const Result<std::string> text = read_text_file(path, kMaxLevelFileBytes);
  if (!text) return text.fault();
  Lines lines(path, *text);
  const Result<Cell> size = read_header(lines);
  if (!size) return size.fault();
  const double tile_m = settings.meters_per_tile();
  if (auto fault = check_map_size(size->x, size->y, tile_m)) return *fault;
  Blocks blocks;
  const Result<size_t> solid = read_rows(lines, *size, blocks);
  if (!solid) return solid.fault();
  const Vec2 tiles{1.0 * size->x, 1.0 * size->y};
  blocks.add_ring_round(tiles);
  const Result<std::vector<Outline>> outlines = blocks.take_outlines();
  if (!outlines) return outlines.fault();

  ImportedLevel level{.extent = {{}, tiles * tile_m},
                      .solid_tiles = *solid,
                      .y_down = true,
                      .walls = {.summary = "the tiles @, O, T and W"}};
  for (const Outline& outline : *outlines) {
    assign(*level.add_wall().mutable_polygon(), outline, Affine::scale({tile_m, tile_m}));
  }
  return level;
}

}  // namespace hordewire
