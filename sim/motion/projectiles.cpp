#include "sim/motion/projectiles.h"

#include <algorithm>

#include "sim/state/health.h"

namespace hordewire {
namespace {

/// A long flight is searched a piece at a time, so that no box is large.
constexpr double kPieceM = 8;

/// When each agent is touched, its id and its index.
using Meetings = std::vector<std::tuple<double, uint32_t, size_t>>;

/// One projectile's way through one tick. Times are in seconds from the tick's start.
class Flight {
 public:
  Flight(const Step& step, double tick_seconds, double widest_target, Projectile& projectile,
         Meetings& met)
      : step_(step),
        met_(met),
        widest_target_(widest_target),
        tick_seconds_(tick_seconds),
        projectile_(projectile),
        shot_(projectile.shot),
        team_(shot_.team),
        start_(shot_.after(projectile.ticks_flown * tick_seconds)),
        until_(std::min(tick_seconds, shot_.seconds - projectile.ticks_flown * tick_seconds)) {
    constexpr double kRoundingSeconds = 1e-5;
    if ((++projectile.ticks_flown) * tick_seconds >= shot_.seconds - kRoundingSeconds)
      end_at(until_, ProjectileEnd::kExpired);
  }

  std::optional<ProjectileEnd> fly() {
    const double speed = length(shot_.velocity);
    const bool is_clear = projectile_.ticks_flown > 1 && !step_.level.floors() &&
                          !step_.level.walls().any_touches(
                              Capsule::between(start_, at(until_), 2 * Level::kRayRadiusM),
                              [](const Wall& wall) { return wall.blocks_sight; });
    if (const auto wall = speed > 0 && !is_clear
                              ? step_.level.cast(start_, shot_.along(), speed * until_)
                              : std::nullopt)
      end_at(wall->distance / speed, ProjectileEnd::kWall, wall->obstacle);
    // One that goes straight up or down meets only floors.
    if (const Floors* floors = speed == 0 ? step_.level.floors() : nullptr) {
      if (const auto share = floors->first_hit(start_, at(until_), false))
        end_at(*share * until_, ProjectileEnd::kWall, Level::kFloorsHandle);
    }
    meet_targets();
    const int pieces = 1 + static_cast<int>(speed * until_ / kPieceM);
    const double whole = until_;
    for (int piece = 0;
         piece < pieces && step_.crowd.size() > 0 && projectile_.hit.size() < shot_.pierce; ++piece)
      meet_agents(whole * piece / pieces, whole * (piece + 1) / pieces);
    return std::move(end_);
  }

 private:
  Spot at(double time) const {
    return {start_ + shot_.velocity * time, start_.z + shot_.velocity.z * time};
  }
  void end_at(double time, ProjectileEnd::Cause cause, uint32_t struck = 0) {
    until_ = time;
    end_ = {.cause = cause, .position = at(time), .struck = struck};
  }

  /// Returns when it first touches a disc that ends the tick at `position`, or infinity.
  double time_to(Vec2 position, Vec2 velocity, double radius) const {
    const Vec2 offset = position - velocity * tick_seconds_ - start_;
    const Vec2 closing = shot_.velocity - velocity;
    // Most bodies are well to one side, which takes no root to tell.
    const double wide = radius + shot_.radius + Level::kRayRadiusM;
    if (cross(closing, offset) * cross(closing, offset) > wide * wide * length_sq(closing))
      return Rect::kInfinity;
    if (length(offset) <= radius + shot_.radius) return 0;
    return closing == Vec2{}
               ? Rect::kInfinity
               : disc_entry(offset, unit(closing), radius + shot_.radius) / length(closing);
  }
  /// A wide projectile would otherwise reach through a thin wall.
  bool is_exposed(double time, Spot feet) const {
    return shot_.radius == 0 || step_.level.clear_line(at(time), raised(feet, kEyeHeightM), {});
  }
  bool is_exposed(double time, size_t agent) const {
    const Spot feet = step_.crowd.spot_of(agent);
    const Level& level = step_.level;
    const bool is_in_the_open =
        shot_.radius > 0 && !level.floors() &&
        length(at(time) - feet) + Level::kRayRadiusM < level.walls().clearance_at(feet);
    return is_in_the_open || is_exposed(time, feet);
  }
  /// Whether it is level with a body at any time from when it comes over that until it has passed.
  bool is_level_with(double time, Spot feet, double radius) const {
    const double over = 2 * (radius + shot_.radius) / std::max(length(shot_.velocity), 1e-9);
    const double half = std::min(over, until_ - time) / 2;
    return is_level_with_body(at(time + half).z, shot_.radius + std::abs(shot_.velocity.z) * half,
                              feet.z, radius);
  }

  void meet_targets() {
    const Targets& targets = step_.targets;
    if (!targets.any_is_not_of(team_)) return;
    std::vector<uint16_t> near;
    const double reach =
        length(shot_.velocity) * until_ + shot_.radius + widest_target_ + Level::kRayRadiusM;
    targets.nearest_if(start_, reach, [&](uint16_t index) {
      near.push_back(index);
      return false;
    });
    std::ranges::sort(near);
    for (const uint16_t index : near) {
      const Target& target = targets[index];
      if (target.team == team_ || target.outline) continue;
      const double time = time_to(target.position, {}, target.radius);
      if (time > until_) continue;
      // A player says how high it is, so it is hit all the way down to its floor.
      const Spot feet{target.position, std::clamp(at(time).z - kEyeHeightM, target.anchor.z,
                                                  target.anchor.z + std::max(target.lift, 0.0))};
      if (is_level_with(time, feet, target.radius) && is_exposed(time, feet))
        end_at(time, ProjectileEnd::kTarget, index);
    }
  }

  void meet_agents(double from, double to) {
    Crowd& crowd = step_.crowd;
    const double slack =
        step_.profiles.largest_radius() + step_.longest_stride() * (1 + tick_seconds_ / step_.dt);
    met_.clear();
    step_.rows.for_each_in(Capsule{at(from), at(to), shot_.radius + slack}.bounds(), [&](size_t i) {
      const Profile& profile = step_.profile_of(i);
      if (profile.targeting.team == team_) return;
      const double time = time_to(get(crowd.position, i), get(crowd.moved, i), profile.body.radius);
      if (time <= std::min(to, until_) &&
          is_level_with(time, crowd.spot_of(i), profile.body.radius)) {
        if (crowd.wounds.allocated()) prefetch_lines<1>(&crowd.wounds[i]);
        met_.emplace_back(time, crowd.id[i], i);
      }
    });
    std::ranges::sort(met_);
    for (const auto& [time, id, agent] : met_) {
      if (is_dead(crowd, agent, step_.profile_of(agent)) ||
          std::ranges::count(projectile_.hit, id) > 0 || !is_exposed(time, agent))
        continue;
      projectile_.hit.push_back(id);
      if (wound(crowd, agent, step_.profile_of(agent), shot_.damage)) {
        step_.removals.add(agent, kKilled);
        projectile_.killed.push_back(id);
      }
      if (projectile_.hit.size() == shot_.pierce) return end_at(time, ProjectileEnd::kSpent);
    }
  }

  const Step& step_;
  Meetings& met_;
  double widest_target_;
  double tick_seconds_;
  Projectile& projectile_;
  const Shot& shot_;
  Tag team_;
  Spot start_;
  double until_;
  std::optional<ProjectileEnd> end_;
};

/// Each projectile is somewhere else, so all that it reads would be a miss in the cache.
void prefetch_way(const Step& step, double tick_seconds, const Projectile& projectile) {
  constexpr double kUsualSlackM = 1;
  const Crowd& crowd = step.crowd;
  const Vec2 start = projectile.shot.after(projectile.ticks_flown * tick_seconds);
  step.level.walls().prefetch(start);
  prefetch_lines<2>(projectile.hit.data());
  if (crowd.size() == 0) return;
  const Vec2 way = clamp_length(projectile.shot.velocity * tick_seconds, kPieceM);
  step.rows.prefetch(
      Capsule{start, start + way, kUsualSlackM}.bounds(),
      {&crowd.traits, &crowd.position.x, &crowd.position.y, &crowd.moved.x, &crowd.moved.y});
}

}  // namespace

void fly_projectiles(const Step& step, double tick_seconds, std::vector<Projectile>& projectiles,
                     std::vector<ProjectileEnd>& ends) {
  size_t kept = 0;
  if (projectiles.empty()) return;
  double widest = 0;
  for (const uint16_t index : step.targets.active())
    widest = std::max(widest, step.targets[index].radius);
  constexpr ptrdiff_t kAhead = 4;
  Meetings met;
  for (Projectile& projectile : projectiles) {
    if (&projectiles.back() - &projectile >= kAhead) prefetch_object((&projectile)[kAhead]);
    if (&projectile != &projectiles.back()) prefetch_way(step, tick_seconds, (&projectile)[1]);
    std::optional<ProjectileEnd> end = Flight(step, tick_seconds, widest, projectile, met).fly();
    if (!end) {
      std::swap(projectiles[kept++], projectile);
      continue;
    }
    end->projectile = std::move(projectile);
    ends.push_back(std::move(*end));
  }
  projectiles.resize(kept);
}

}  // namespace hordewire
