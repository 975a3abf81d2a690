#include "tests/support/gltf.h"

#include <fmt/format.h>

#include <array>
#include <cstdint>

namespace hordewire {
namespace {

std::string bytes_of(const auto& values) {
  return {reinterpret_cast<const char*>(values.data()), sizeof values};
}

}  // namespace

std::string gltf_square_buffer() {
  return bytes_of(std::array<float, 12>{0, 0, 0, 0, 0, 10, 10, 0, 10, 10, 0, 0}) +
         bytes_of(std::array<uint16_t, 6>{0, 1, 2, 0, 2, 3});
}

std::string gltf_with(std::string_view nodes, std::string_view buffer) {
  return fmt::format(
      R"({{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{}],
"meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1}}]}}],
"images": [{{"uri": "../../gone.png"}}],
"accessors": [{{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}},
  {{"bufferView": 0, "byteOffset": 48, "componentType": 5123, "count": 6, "type": "SCALAR"}}],
"bufferViews": [{{"buffer": 0, "byteLength": 60}}], "buffers": [{{"byteLength": 60{}}}]}})",
      nodes, buffer);
}

std::string as_glb(std::string json) {
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const auto word = [](size_t value) { return bytes_of(std::array{static_cast<uint32_t>(value)}); };
  const std::string buffer = gltf_square_buffer();
  const std::string chunks =
      word(json.size()) + "JSON" + json + word(buffer.size()) + std::string("BIN\0", 4) + buffer;
  return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
}

}  // namespace hordewire
