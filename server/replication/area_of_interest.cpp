#include "server/replication/area_of_interest.h"

namespace hordewire {
namespace {

constexpr double kSwayM = 1;

}  // namespace

Disc AreaOfInterest::resolve(const Grant& grant, const FindTarget& find) const {
  const auto around = [](const TargetPlace* target, double radius) {
    return target ? Disc{{target->x, target->y}, radius} : Disc::nothing();
  };
  const double usual = grant.view_radius.value_or(kDefaultViewRadiusM);
  const double radius = asked_.has_radius() ? asked_.radius() : usual;
  if (grant.is_player()) {
    const TargetPlace* own = find(grant.target);
    const TargetPlace* other =
        own && !own->active && asked_.has_follow() ? find(asked_.follow()) : nullptr;
    return around(other ? other : own, std::min(radius, usual));
  }
  if (asked_.has_follow()) return around(find(asked_.follow()), radius);
  return asked_.has_center() ? Disc{to_vec2(asked_.center()), radius} : Disc::everything();
}

Disc AreaOfInterest::steady(const Grant& grant, const FindTarget& find) {
  const Disc exact = resolve(grant, find);
  if (exact.radius < 0 || !(grant.is_player() || asked_.has_follow())) return exact;
  if (!held_center_ || length(exact.center - *held_center_) > kSwayM) held_center_ = exact.center;
  return {*held_center_, exact.radius + kSwayM};
}

}  // namespace hordewire
