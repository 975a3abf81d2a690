#include "clients/load/arena.h"

#include "base/portable_math.h"
#include "proto/schema/reflect.h"

namespace hordewire {
namespace {

/// The default view then holds about 2,000.
constexpr double kAgentsOnASquareMeter = 0.127;
constexpr double kLeastSpacingM = 24;
constexpr double kWidestCircleM = 30;
constexpr double kRunSpeed = 4;

}  // namespace

Arena::Arena(const LoadPlan& plan)
    : plan_(plan),
      targets_(std::max<size_t>(plan.player_count(), 1)),
      across_(static_cast<size_t>(std::ceil(std::sqrt(targets_)))),
      side_m_(std::max(std::sqrt(static_cast<double>(plan.agents) / kAgentsOnASquareMeter),
                       kLeastSpacingM * static_cast<double>(across_))),
      circle_m_(std::min(side_m_ / static_cast<double>(across_) / 3, kWidestCircleM)) {}

Vec2 Arena::home(size_t target) const {
  const size_t row = target / across_;
  const Vec2 cell{static_cast<double>(target % across_) + 0.5, static_cast<double>(row) + 0.5};
  return cell * (side_m_ / static_cast<double>(across_));
}

Vec2 Arena::position(size_t target, double seconds) const {
  return home(target) + direction_at(0.37 * static_cast<double>(target) +
                                     seconds * kRunSpeed / (kTau * circle_m_)) *
                            circle_m_;
}

v1::Scene Arena::scene(const std::string& room) const {
  v1::Scene scene;
  scene.set_room(room);
  scene.set_idle_timeout(30);  // The room then goes even if the tester is killed.
  for (size_t i = 0; i < targets_; ++i) {
    v1::Target& target = *scene.add_targets();
    target.set_id(target_id(i));
    assign(*target.mutable_position(), position(i, 0));
  }
  for (size_t i = 0; i < plan_.doors;
       ++i) {  // Inside a player's circle, where the horde cuts across.
    v1::Obstacle& door = *scene.add_obstacles();
    door.set_id(door_id(i));
    assign(*door.mutable_box()->mutable_center(), home(i % targets_));
    assign(*door.mutable_box()->mutable_size(), Vec2{circle_m_, 0.4});
    door.mutable_box()->set_angle_deg(static_cast<double>(i * 37 % 180));
  }
  v1::Spawn& spawn = *scene.add_spawns();
  spawn.set_count(static_cast<uint32_t>(plan_.agents));
  assign(*spawn.mutable_area()->mutable_box()->mutable_center(), Vec2{side_m_, side_m_} * 0.5);
  assign(*spawn.mutable_area()->mutable_box()->mutable_size(), Vec2{side_m_, side_m_});
  return scene;
}

}  // namespace hordewire
