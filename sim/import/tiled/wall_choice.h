#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "base/result.h"
#include "hordewire/v1/commands.pb.h"
#include "sim/import/tiled/map.h"

namespace hordewire {

/// Which tiles and objects of a map are walls: those of the layers that a scene names, or else
/// those that the first fruitful step of a guess finds.
class WallChoice {
 public:
  struct Layer {
    const TiledLayer* layer = nullptr;
    /// The tags, beside `wall` and the layer's name, and the flags.
    v1::LevelLayer settings;
  };

  /// `map` must outlive the choice.
  static Result<WallChoice> make(const TiledMap& map, const v1::LevelFile& settings);

  /// The layers are in the map's order. None is a group, and each has a wall in it.
  const std::vector<Layer>& layers() const { return layers_; }
  /// These are the layers of zones, if the walls have been guessed.
  const std::vector<Layer>& zones() const { return zones_; }
  /// Returns the step of the guess that found the walls, or 0 if the layers were named or nothing
  /// was found.
  int step() const { return step_; }
  /// The paths of the other layers that a guess could have taken.
  const std::vector<std::string>& passed_over() const { return passed_over_; }
  /// Says in a few words why these layers were chosen.
  std::string reason() const;

  // Of what is in those layers.
  bool takes(const TileUse& use) const;
  bool takes(const TiledObject& object) const;

 private:
  explicit WallChoice(const TiledMap& map) : map_(&map) {}
  MaybeFault take_named(const v1::LevelFile& settings);
  void guess();
  /// What one step of the guess finds. With `if_sure`, names that may mean something else do not
  /// count.
  std::vector<Layer> find_by(int step, bool if_sure);
  void take_if_any_wall(const TiledLayer& layer, const v1::LevelLayer& settings);

  /// What a tile says of itself, worked out once.
  struct TileMarks {
    std::vector<const std::string*> collision_properties;
    bool wall_class = false;
  };
  const TileMarks& marks_of(const TiledTile& tile) const;

  const TiledMap* map_;
  int step_ = 0;
  bool if_sure_ = false;
  std::vector<Layer> layers_;
  std::vector<Layer> zones_;
  std::vector<std::string> passed_over_;
  mutable std::unordered_map<const TiledTile*, TileMarks> tile_marks_;
};

/// The paths of the layers that are not groups.
std::vector<std::string> layer_paths(const TiledMap& map);

}  // namespace hordewire
