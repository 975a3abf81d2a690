#include "sim/import/navmesh/walkable.h"

#include <fmt/format.h>

#include <map>

#include "sim/commands/surface.h"
#include "sim/import/navmesh/drop_links.h"
#include "sim/import/navmesh/widen.h"

namespace hordewire {
namespace {

/// Adds triangles to a surface, whose vertices they share where they can.
class SurfaceWriter {
 public:
  explicit SurfaceWriter(v1::Surface& out) : out_(out) {}

  /// Returns the floors of all that has been added.
  Result<Floors> add(std::vector<Triangle> triangles) {
    std::erase_if(triangles, [](const Triangle& of) { return !Face::of(of[0], of[1], of[2]); });
    if (out_.triangles_size() / 3 + triangles.size() > kMaxSurfaceFaces)
      return Fault{
          FaultCode::kLimit, "",
          fmt::format("has too many walkable triangles: the limit is {}", kMaxSurfaceFaces)};
    for (const Triangle& triangle : std::exchange(triangles, {})) {
      for (const Spot& corner : triangle) out_.add_triangles(number_of(corner));
    }
    if (out_.triangles().empty())
      return invalid("", "covers no ground when seen from above; export it with y up");
    Result<Floors> floors = to_floors(out_);
    if (!floors) return Fault{floors.fault().code, "", floors.fault().message};
    return floors;
  }

 private:
  uint32_t number_of(Spot point) {
    const std::array xyz{static_cast<float>(point.x), static_cast<float>(point.y),
                         static_cast<float>(point.z)};
    const auto [entry, is_new] = numbers_.try_emplace(xyz, static_cast<uint32_t>(numbers_.size()));
    if (is_new) out_.mutable_vertices()->Add(xyz.begin(), xyz.end());
    return entry->second;
  }

  v1::Surface& out_;
  std::map<std::array<float, 3>, uint32_t> numbers_;
};

std::string summary_of(const Floors& floors) {
  double area = 0;
  for (const Face& face : floors.faces()) area += area_of(face.corners());
  return fmt::format("the edges of {:.0f} m² of floors, at heights from {:.1f} to {:.1f} m", area,
                     floors.heights().min, floors.heights().max);
}

}  // namespace

Result<ImportedLevel> import_walkable(Walkable walkable, const v1::LevelFile& settings) {
  // With z as y, this is the view from above.
  ImportedLevel level{.y_down = true};
  v1::Surface& surface = level.surface.emplace();
  if (walkable.max_step) surface.set_max_step(*walkable.max_step);
  SurfaceWriter writer(surface);
  Result<Floors> floors = writer.add(std::move(walkable.triangles));
  if (floors && walkable.shrunk_by > 0) floors = writer.add(rim_of(*floors, walkable.shrunk_by));
  if (!floors) return floors.fault();
  if (walkable.top_of_wall) {
    floors->find_screens(walkable.top_of_wall);
    // With no wall at all, the room would guess where they are.
    describe_screens(floors->screens().empty() ? std::vector<Screen>(1) : floors->screens(),
                     surface);
  }
  level.extent = floors->bounds();
  level.walls.summary = summary_of(*floors);
  if (settings.max_drop() == 0) return level;
  level.links = drop_links(*floors, settings.max_drop());
  if (level.links.empty())
    level.warn(
        fmt::format("has no ledge of up to {:g} m with a floor below, so max_drop makes no link",
                    settings.max_drop()));
  return level;
}

}  // namespace hordewire
