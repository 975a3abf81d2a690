#include "sim/commands/surface.h"

#include <fmt/format.h>

#include "proto/schema/patch.h"
#include "proto/schema/validate.h"

namespace hordewire {
namespace {

constexpr int kNumbersInAWall = 6;

MaybeFault check_whole(int count, int in_each, const char* field) {
  if (count % in_each == 0) return {};
  return invalid(field, fmt::format("has {} numbers, which is no multiple of {}", count, in_each));
}

}  // namespace

Result<Floors> to_floors(const v1::Surface& surface) {
  MaybeFault fault = validate(surface);
  if (!fault) fault = check_whole(surface.vertices_size(), 3, "vertices");
  if (!fault) fault = check_whole(surface.triangles_size(), 3, "triangles");
  if (!fault) fault = check_whole(surface.walls_size(), kNumbersInAWall, "walls");
  if (fault) return *fault;

  const int vertices = surface.vertices_size() / 3;
  std::vector<Face> faces;
  std::array<Spot, 3> corners;
  for (int i = 0; i < surface.triangles_size(); ++i) {
    if (std::cmp_greater_equal(surface.triangles(i), vertices))
      return invalid("", fmt::format("names vertex {}, but there are {}, counted from 0",
                                     surface.triangles(i), vertices))
          .within("triangles", i);
    const float* xyz = surface.vertices().data() + size_t{3} * surface.triangles(i);
    corners[i % 3] = {{xyz[0], xyz[1]}, xyz[2]};
    if (i % 3 < 2) continue;
    if (const auto face = Face::of(corners[0], corners[1], corners[2])) faces.push_back(*face);
  }
  std::vector<Screen> screens;
  for (int i = 0; i < surface.walls_size(); i += kNumbersInAWall) {
    const float* wall = surface.walls().data() + i;
    screens.push_back({{wall[0], wall[1]}, {wall[2], wall[3]}, wall[4], wall[5]});
  }
  const float usual_step = with_defaults(v1::Surface()).max_step();
  return Floors::of(std::move(faces), surface.has_max_step() ? surface.max_step() : usual_step,
                    std::move(screens));
}

void describe_screens(std::span<const Screen> screens, v1::Surface& out) {
  out.clear_walls();
  for (const auto& [from, to, bottom, top] : screens) {
    for (const double value : {from.x, from.y, to.x, to.y, bottom, top})
      out.add_walls(static_cast<float>(std::clamp(value, -kMaxCoordinateM, kMaxCoordinateM)));
  }
}

}  // namespace hordewire
