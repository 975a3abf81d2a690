#include "clients/c/src/scene_lists.h"

#include <algorithm>

#include "proto/schema/json.h"
#include "sim/commands/convert.h"

namespace hordewire::capi {
namespace {

static_assert(int{HW_LINK_JUMP} == v1::LINK_KIND_JUMP && int{HW_LINK_DROP} == v1::LINK_KIND_DROP &&
              int{HW_LINK_CLIMB} == v1::LINK_KIND_CLIMB &&
              int{HW_LINK_TELEPORT} == v1::LINK_KIND_TELEPORT);
static_assert(sizeof(hw_vec3) == 3 * sizeof(float));

hw_vec3 to_vec3(const v1::Vec2& point) {
  return {static_cast<float>(point.x()), static_cast<float>(point.y()),
          static_cast<float>(point.z())};
}

/// Returns x and y of each point in turn.
std::vector<float> outline_of(const v1::Obstacle& obstacle) {
  std::vector<float> outline;
  const auto add = [&](Vec2 point) {
    outline.insert(outline.end(), {static_cast<float>(point.x), static_cast<float>(point.y)});
  };
  if (const v1::Box& box = obstacle.box(); obstacle.has_box()) {
    std::ranges::for_each(
        box_corners(to_vec2(box.center()), to_vec2(box.size()), to_turns(box.angle_deg())), add);
  }
  if (obstacle.has_circle()) add(to_vec2(obstacle.circle().center()));
  std::ranges::for_each(obstacle.polygon().points(), add, to_vec2);
  std::ranges::for_each(obstacle.wall().points(), add, to_vec2);
  return outline;
}

}  // namespace

hw_obstacle SceneLists::flatten(const v1::Obstacle& obstacle) {
  const std::vector<float>& outline = outlines_.emplace_back(outline_of(obstacle));
  const HeightRange heights = heights_of(obstacle);
  return {.id = keep(obstacle.id()),
          .json = keep(to_json(obstacle)),
          .points = outline.data(),
          .point_count = static_cast<uint32_t>(outline.size() / 2),
          .shape = obstacle.has_box()      ? HW_SHAPE_BOX
                   : obstacle.has_circle() ? HW_SHAPE_CIRCLE
                   : obstacle.has_wall()   ? HW_SHAPE_WALL
                                           : HW_SHAPE_POLYGON,
          .flags = (obstacle.blocks_movement() ? uint32_t{HW_OBSTACLE_BLOCKS_MOVEMENT} : 0) |
                   (obstacle.blocks_sight() ? uint32_t{HW_OBSTACLE_BLOCKS_SIGHT} : 0) |
                   (obstacle.has_zone() ? uint32_t{HW_OBSTACLE_IS_ZONE} : 0),
          .radius = static_cast<float>(obstacle.has_wall() ? obstacle.wall().thickness() / 2
                                                           : obstacle.circle().radius()),
          .min_z = static_cast<float>(heights.min),
          .max_z = static_cast<float>(heights.max),
          .health = obstacle.health(),
          .max_health = obstacle.max_health()};
}

const std::vector<hw_obstacle>& SceneLists::obstacles(const RoomSource& source) {
  if (obstacles_) return *obstacles_;
  obstacles_.emplace();
  source.for_each_obstacle(
      [this](const v1::Obstacle& obstacle) { obstacles_->push_back(flatten(obstacle)); });
  return *obstacles_;
}

const std::vector<hw_link>& SceneLists::links(const RoomSource& source) {
  if (links_) return *links_;
  links_.emplace();
  source.for_each_link([this](const v1::Link& link) {
    links_->push_back(
        {keep(link.id()), to_vec3(link.from()), to_vec3(link.to()), link.kind(), link.both_ways()});
  });
  return *links_;
}

const std::vector<hw_profile>& SceneLists::profiles(const RoomSource& source) {
  if (profiles_) return *profiles_;
  profiles_.emplace();
  source.for_each_profile([this](const v1::ProfileInfo& info) {
    const v1::Profile& profile = info.profile();
    profiles_->push_back({keep(info.name()), keep(profile.targeting().team()),
                          keep(to_json(profile)), info.number(), profile.body().radius(),
                          profile.movement().max_speed(), profile.health().max()});
  });
  return *profiles_;
}

hw_surface SceneLists::surface(const RoomSource& source) {
  if (!surface_) {
    surface_ = source.surface();
    // A game indexes with these, so a server is not taken at its word.
    const auto is_no_vertex = [&](uint32_t index) {
      return std::cmp_greater_equal(index, surface_->vertices_size() / 3);
    };
    if (std::ranges::any_of(surface_->triangles(), is_no_vertex)) surface_->Clear();
  }
  if (surface_->triangles().empty()) return {};
  return {reinterpret_cast<const hw_vec3*>(surface_->vertices().data()),
          surface_->triangles().data(), static_cast<uint32_t>(surface_->vertices_size() / 3),
          static_cast<uint32_t>(surface_->triangles_size() / 3)};
}

}  // namespace hordewire::capi
