#include "sim/import/navmesh/gltf_file.h"

#include <fmt/format.h>

#include <cstring>

#include "sim/import/navmesh/gltf_model.h"

namespace hordewire {
namespace {

using Point = std::array<double, 3>;

/// An affine map, as the images of the three axes and of the origin.
struct Frame {
  static Frame of(const tinygltf::Node& node) {
    Frame frame;
    if (node.matrix.size() == 16) {
      for (size_t i = 0; i < 12; ++i)
        frame.columns[i / 3][i % 3] = node.matrix[4 * (i / 3) + i % 3];
      return frame;
    }
    if (node.rotation.size() == 4) {
      const auto [x, y, z, w] =
          std::array{node.rotation[0], node.rotation[1], node.rotation[2], node.rotation[3]};
      const double s = 2 / (x * x + y * y + z * z + w * w);
      frame.columns = {{{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                        {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                        {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}}};
    }
    for (size_t i = 0; i < 9 && node.scale.size() == 3; ++i)
      frame.columns[i / 3][i % 3] *= node.scale[i / 3];
    if (node.translation.size() == 3) std::ranges::copy(node.translation, frame.columns[3].begin());
    return frame;
  }

  /// `weight` is 1 for a point, and 0 for a direction.
  Point apply(const Point& to, double weight = 1) const {
    Point result{};
    for (size_t i = 0; i < 3; ++i)
      result[i] = columns[0][i] * to[0] + columns[1][i] * to[1] + columns[2][i] * to[2] +
                  columns[3][i] * weight;
    return result;
  }
  Frame operator*(const Frame& inner) const {
    return {{apply(inner.columns[0], 0), apply(inner.columns[1], 0), apply(inner.columns[2], 0),
             apply(inner.columns[3])}};
  }
  bool mirrors() const {
    const auto& [a, b, c, origin] = columns;
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
               a[2] * (b[0] * c[1] - b[1] * c[0]) <
           0;
  }

  std::array<Point, 4> columns{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};
};

/// The items of an accessor, all of which lie inside their buffer.
struct Items {
  template <class T>
  T at(size_t index) const {
    T item{};
    std::memcpy(&item, first + index * stride, std::min(size, sizeof item));
    return item;
  }

  const unsigned char* first = nullptr;
  size_t count = 0;
  size_t size = 0;
  size_t stride = 0;
};

class SceneWalker {
 public:
  SceneWalker(const tinygltf::Model& model, double meters_per_unit)
      : model_(model), scale_(meters_per_unit) {}

  Result<Mesh> walk() {
    std::vector<std::pair<int, Frame>> waiting;
    for (const int root : roots()) waiting.emplace_back(root, Frame());
    for (std::vector<bool> seen(model_.nodes.size()); !waiting.empty();) {
      const auto [index, parent] = waiting.back();
      waiting.pop_back();
      if (!has(model_.nodes, index))
        return invalid("", fmt::format("names node {}, which is not there", index));
      if (seen[index])
        return invalid("", fmt::format("node {} has two parents, or is its own", index));
      seen[index] = true;
      const tinygltf::Node& node = model_.nodes[index];
      const Frame frame = parent * Frame::of(node);
      for (const int child : node.children) waiting.emplace_back(child, frame);
      if (MaybeFault fault = node.mesh == -1 ? MaybeFault() : add_mesh(node.mesh, frame)) {
        fault->message = fmt::format("node {}: {}", index, fault->message);
        return *fault;
      }
    }
    return std::move(mesh_);
  }

 private:
  static bool has(const auto& list, int index) { return index >= 0 && index < std::ssize(list); }

  std::vector<int> roots() const {
    if (!model_.scenes.empty())
      return model_.scenes[has(model_.scenes, model_.defaultScene) ? model_.defaultScene : 0].nodes;
    std::vector<bool> is_a_child(model_.nodes.size());
    for (const tinygltf::Node& node : model_.nodes) {
      for (const int child : node.children) {
        if (has(model_.nodes, child)) is_a_child[child] = true;
      }
    }
    std::vector<int> found;
    for (int i = 0; i < std::ssize(model_.nodes); ++i) {
      if (!is_a_child[i]) found.push_back(i);
    }
    return found;
  }

  Result<Items> items_of(int index, bool are_points) const {
    const tinygltf::Accessor& accessor = model_.accessors[index];
    const int kind = accessor.componentType;
    const bool is_fit =
        are_points ? accessor.type == TINYGLTF_TYPE_VEC3 && kind == TINYGLTF_COMPONENT_TYPE_FLOAT
                   : accessor.type == TINYGLTF_TYPE_SCALAR &&
                         (kind == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE ||
                          kind == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ||
                          kind == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT);
    if (!is_fit)
      return invalid("",
                     fmt::format("accessor {} must hold {}", index,
                                 are_points ? "three floats for each point" : "unsigned indices"));
    if (auto fault = mesh_.check_size(accessor.count)) return *fault;
    const tinygltf::BufferView& view = model_.bufferViews[accessor.bufferView];
    const size_t size = (are_points ? size_t{3} : 1) * tinygltf::GetComponentSizeInBytes(kind);
    const size_t stride = view.byteStride == 0 ? size : view.byteStride;
    const size_t needed = accessor.count == 0 ? 0 : (accessor.count - 1) * stride + size;
    const auto lies_within = [](size_t offset, size_t bytes, size_t whole) {
      return offset <= whole && bytes <= whole - offset;
    };
    if (!has(model_.buffers, view.buffer) ||
        !lies_within(view.byteOffset, view.byteLength, model_.buffers[view.buffer].data.size()) ||
        !lies_within(accessor.byteOffset, needed, view.byteLength))
      return invalid("", fmt::format("accessor {} reaches past the end of its buffer", index));
    return Items{model_.buffers[view.buffer].data.data() + view.byteOffset + accessor.byteOffset,
                 accessor.count, size, stride};
  }

  MaybeFault add_mesh(int index, const Frame& frame) {
    if (!has(model_.meshes, index))
      return invalid("", fmt::format("names mesh {}, which is not there", index));
    for (const tinygltf::Primitive& primitive : model_.meshes[index].primitives) {
      // Each counts, so that a mesh of empty ones cannot be gone through without end.
      if (auto fault = mesh_.check_size(++primitives_)) return fault;
      const bool has_faces =
          primitive.mode >= TINYGLTF_MODE_TRIANGLES && primitive.mode <= TINYGLTF_MODE_TRIANGLE_FAN;
      if (auto fault = has_faces ? add_primitive(primitive, frame) : MaybeFault()) return fault;
    }
    return {};
  }

  MaybeFault add_primitive(const tinygltf::Primitive& primitive, const Frame& frame) {
    const Result<Items> points = items_of(primitive.attributes.at("POSITION"), true);
    const Result<Items> indices =
        points && primitive.indices >= 0 ? items_of(primitive.indices, false) : points;
    if (!indices) return indices.fault();
    const size_t first = mesh_.vertices.size();
    for (size_t i = 0; i < points->count; ++i) {
      const auto given = points->at<std::array<float, 3>>(i);
      const auto [x, y, z] = frame.apply({given[0], given[1], given[2]});
      if (auto fault = mesh_.add_vertex(x * scale_, y * scale_, z * scale_)) return fault;
    }
    for (size_t last = 2; last < indices->count;
         last += primitive.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1) {
      std::array places{primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : last - 2, last - 1,
                        last};
      if (frame.mirrors() != (primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP && last % 2 == 1))
        std::swap(places[0], places[1]);
      for (const size_t place : places) {
        const size_t vertex = primitive.indices >= 0 ? indices->at<uint32_t>(place) : place;
        if (vertex >= points->count)
          return invalid("", fmt::format("a face names vertex {}, but its mesh has {}", vertex,
                                         points->count));
        mesh_.corners.push_back(static_cast<uint32_t>(first + vertex));
      }
      mesh_.end_face();
      if (auto fault = mesh_.check_size()) return fault;
    }
    return {};
  }

  const tinygltf::Model& model_;
  double scale_;
  Mesh mesh_;
  size_t primitives_ = 0;
};

}  // namespace

Result<Mesh> read_gltf_file(const std::filesystem::path& path, double meters_per_unit) {
  tinygltf::Model model;
  if (auto fault = load_gltf_model(path, model)) return *fault;
  return SceneWalker(model, meters_per_unit).walk();
}

}  // namespace hordewire
