#pragma once

#include <string>

namespace hordewire {

/// The bytes of a square of 10 m at height 0: four points, and then six indices of 16 bits.
std::string gltf_square_buffer();
/// The JSON of a file with that square as mesh 0. `buffer` adds members to its only buffer.
std::string gltf_with(std::string_view nodes, std::string_view buffer = "");
/// A .glb file of `json`, which holds that buffer.
std::string as_glb(std::string json);

}  // namespace hordewire
