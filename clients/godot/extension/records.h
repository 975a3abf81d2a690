/// The C library's structs as dictionaries, with their places in Godot's axes.
#pragma once

#include <hordewire/hordewire.h>

#include "clients/godot/extension/variant.h"

namespace hordewire::godot {

/// Godot's y is the height, which is the room's z.
inline Vector3 to_godot(hw_vec3 place) { return {place.x, place.z, place.y}; }
inline hw_vec3 to_room(Vector3 place) { return {place.x, place.z, place.y}; }

Variant record_of(const hw_reply& reply);
Variant record_of(const hw_status& status, const hw_crowd& crowd);
Variant record_of(const hw_crowd& crowd);
Variant record_of(const hw_target& target);
Variant record_of(const hw_appearance& appearance);
Variant record_of(const hw_departure& departure);
Variant record_of(const hw_event& event);
Variant record_of(const hw_obstacle& obstacle);
Variant record_of(const hw_link& link);
Variant record_of(const hw_profile& profile);
Variant record_of(const hw_surface& surface);

}  // namespace hordewire::godot
