#include <fmt/format.h>

#include "base/file.h"
#include "proto/schema/json.h"
#include "server/cli/picture_file.h"
#include "sim/commands/routing_review.h"

namespace hordewire {
namespace {

/// The level file's extent, or else the obstacles'.
Rect extent_of(const LoadedScene& scene) {
  if (!scene.level.extent.empty()) return scene.level.extent;
  const Floors* floors = scene.simulation->world().level().floors();
  Rect extent = floors ? floors->bounds() : Rect();
  for (const auto& [id, entry] : scene.simulation->registry().obstacles) {
    extent.add(scene.simulation->world().level().obstacle(entry.handle).shape.bounds());
  }
  return extent.empty() ? Rect{{}, {}} : extent;
}

OrderedJson walls_json(const WallReport& walls) {
  if (walls.summary.empty()) return nullptr;
  return {{"summary", walls.summary},
          {"step", walls.step},
          {"layers", walls.layers},
          {"ids", walls.ids}};
}

}  // namespace

MaybeFault check(const CheckFlags& flags) {
  const Result<LoadedScene> scene = load_scene(flags.scene, {});
  if (!scene) return scene.fault();
  PictureFile picture;
  if (auto fault = picture.open(flags.picture)) return fault;
  if (auto fault = picture.draw(*scene->simulation, scene->room, scene->level.y_down)) return fault;

  const World& world = scene->simulation->world();
  const size_t obstacles = scene->simulation->registry().obstacles.size();
  const size_t links = scene->simulation->registry().links.size();
  const WallReport& walls = scene->level.walls;
  const auto [min, max] = extent_of(*scene);
  std::vector<std::string> warnings = scene->warnings;
  for (const Fault& warning : review_routing(world, scene->simulation->registry())) {
    warnings.push_back(fmt::format("{}: {}", printable_path(flags.scene), warning.text()));
  }
  if (flags.json) {
    const auto point = [](Vec2 p) { return OrderedJson{{"x", p.x}, {"y", p.y}}; };
    const OrderedJson result{{"room", scene->room},
                             {"agents", world.crowd().size()},
                             {"targets", world.targets().by_id().size()},
                             {"obstacles", obstacles},
                             {"links", links},
                             {"solid_tiles", scene->level.solid_tiles},
                             {"bounds", {{"min", point(min)}, {"max", point(max)}}},
                             {"walls", walls_json(walls)},
                             {"layers", scene->level.layers},
                             {"warnings", warnings}};
    fmt::print("{}\n", result.dump(-1, ' ', false, OrderedJson::error_handler_t::replace));
    return {};
  }
  fmt::print(
      "room         {}\nagents       {}\ntargets      {}\nobstacles    {}\nsolid tiles  {}\n",
      scene->room, world.crowd().size(), world.targets().by_id().size(), obstacles,
      scene->level.solid_tiles);
  fmt::print("bounds       ({:g}, {:g}) to ({:g}, {:g}) m\n", min.x, min.y, max.x, max.y);
  if (links > 0) fmt::print("links        {}\n", links);
  if (!walls.summary.empty()) fmt::print("walls        {}\n", walls.summary);
  if (!walls.ids.empty()) fmt::print("named        {}\n", list_of(walls.ids));
  for (const std::string& warning : warnings) fmt::print("warning: {}\n", warning);
  return {};
}

}  // namespace hordewire
