#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include "proto/schema/reflect.h"
#include "sim/import/scene/scene_file.h"
#include "tests/support/files.h"

namespace hordewire {

inline std::string fault_of(const Result<LoadedScene>& scene) {
  return scene ? "no fault" : scene.fault().text();
}

inline std::string replaced(const std::string& text, const char* pattern, const char* by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

inline std::string repeated(std::string_view text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

/// A level that has loaded, as tests look at it.
class Loaded {
 public:
  explicit Loaded(const std::string& path) {
    Result<LoadedScene> scene = load_scene(path, {});
    if (!scene) throw std::runtime_error(scene.fault().text());
    scene_ = std::move(*scene);
  }

  const LoadedScene* operator->() const { return &scene_; }
  const Level& level() const { return scene_.simulation->world().level(); }
  bool solid_at(Vec2 point) const { return level().solid_at(point); }
  size_t obstacles() const { return scene_.simulation->registry().obstacles.size(); }
  const v1::Obstacle& obstacle(const std::string& id) const { return entry(id).message; }
  const Shape& shape(const std::string& id = "level#0") const {
    return level().obstacle(entry(id).handle).shape;
  }
  /// Of one obstacle: "x 1 to 2, y 3 to 4".
  std::string covers(const std::string& id = "level#0") const {
    const auto [min, max] = shape(id).bounds();
    return fmt::format("x {:g} to {:g}, y {:g} to {:g}", min.x, max.x, min.y, max.y);
  }
  /// Equal for equal obstacles.
  std::string hash() const { return scene_.simulation->state_hash(); }

 private:
  const NameRegistry::ObstacleEntry& entry(const std::string& id) const {
    return scene_.simulation->registry().obstacles.at(id);
  }
  LoadedScene scene_;
};

/// Writes level files in a folder of its own, and loads them.
class LevelTest : public testing::Test {
 protected:
  Loaded load(std::string_view name, std::string_view text) const {
    return Loaded(dir.write(name, text));
  }
  /// With the folder left out of its paths.
  std::string refusal(std::string_view name, std::string_view text) const {
    return replaced(fault_of(load_scene(dir.write(name, text), {})), (dir / "").c_str(), "");
  }

  TempDir dir;
};

// Pieces of TMX. A map is 10 by 10 tiles of 16 pixels, and its first tileset starts at 1.

inline std::string tmx(std::string_view content, Cell size = {10, 10}) {
  return fmt::format(
      "<map orientation='orthogonal' width='{}' height='{}' tilewidth='16' tileheight='16'>\n{}\n"
      "</map>",
      size.x, size.y, content);
}

inline std::string tileset(std::string_view content = "", Cell size = {16, 16},
                           std::string_view more = "") {
  return fmt::format("<tileset firstgid='1' tilewidth='{}' tileheight='{}' {}>{}</tileset>", size.x,
                     size.y, more, content);
}

inline std::string tile_with(std::string_view colliders, int id = 0) {
  return fmt::format("<tile id='{}'><objectgroup>{}</objectgroup></tile>", id, colliders);
}

inline std::string property(std::string_view name, std::string_view value = "true") {
  return fmt::format("<properties><property name='{}' value='{}'/></properties>", name, value);
}

/// A layer of 10 by 10 with one tile.
inline std::string layer_with(std::string_view name, Cell cell, uint32_t gid = 1,
                              std::string_view more = "", std::string_view content = "") {
  std::vector<uint32_t> gids(100);
  gids[10 * cell.y + cell.x] = gid;
  return fmt::format("<layer name='{}' {}>{}<data encoding='csv'>{}</data></layer>", name, more,
                     content, fmt::join(gids, ","));
}

inline std::string objects(std::string_view content, std::string_view name = "Collision") {
  return fmt::format("<objectgroup name='{}'>{}</objectgroup>", name, content);
}

}  // namespace hordewire
