#pragma once

// Where Tiled draws things, and the obstacle's shape that covers each.

#include <optional>

#include "hordewire/v1/commands.pb.h"
#include "sim/import/common/affine.h"
#include "sim/import/tiled/map.h"

namespace hordewire {

/// Maps from an object's own pixels to those of the layer or the tile that it is on.
Affine object_frame(const TiledObject& object);

/// Maps from a tile's image to the pixels of the cell that holds it. The tile must have a tileset.
Affine tile_in_cell(const TileUse& use, Vec2 cell_size);

/// The size of a tile's image, or `otherwise` if that is not known.
Vec2 image_size(const TileUse& use, Vec2 otherwise = {});

/// Maps from a tile object's image, of `image` pixels, to the object's own.
Affine tile_in_object(const TiledObject& object, Vec2 image);

/// What a rectangle covers under `frame`, if its sides stay along the axes.
std::optional<Rect> upright_rectangle(const TiledObject& figure, const Affine& frame);

/// Gives `obstacle` the plainest shape that covers `figure`, which `to_world` takes from its own
/// pixels to metres. Curves are true to a centimetre or so. Requires substance, and no tile.
void set_shape(v1::Obstacle& obstacle, const TiledObject& figure, const Affine& to_world);

}  // namespace hordewire
