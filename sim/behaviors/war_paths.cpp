// The parts of `PathFollower` that lead to a fight: to an army, a base or a barricade.

#include "sim/behaviors/orbit.h"
#include "sim/behaviors/path_follower.h"
#include "sim/behaviors/reach.h"
#include "sim/behaviors/target_choice.h"
#include "sim/nav/breaches.h"

namespace hordewire {
namespace {

/// An agent leaves its route for a base when no other would fit between the two.
constexpr double kBesiegesWithinM = 0.7;
/// It leaves its route for a barricade from so many cells away, and its standoff.
constexpr size_t kBreachAheadCells = 8;
constexpr size_t kMostBreachAheadCells = 48;

}  // namespace

void PathFollower::plan_march() {
  const Detour before = begin_plan();
  continue_march();
  end_plan(keys().for_march(), before);
}

void PathFollower::continue_march() {
  const Fronts::Nearest nearest =
      self_.step.fronts.nearest_enemies(self_.profile, self_.position, 1);
  const std::optional<uint16_t> source =
      follow_field(keys().for_march(), nearest.count > 0 ? nearest.posts[0].at : self_.position);
  if (!source || !may_chase(self_, *source)) return;
  self_.chase(*source);
  if (self_.quarry() == quarry::kMarch) self_.crowd.quarry[self_.index] = quarry::kNone;
}

// A base's field leads to the free places round it, so those who come late go round to the back.
void PathFollower::plan_siege(uint16_t wanted) {
  const Vec2 nearest = self_.level.obstacle(*self_.target().outline).shape.nearest(self_.position);
  const double gap = length(nearest - self_.position) - self_.profile.body.radius -
                     self_.profile.surround.standoff;
  if ((gap < kBesiegesWithinM || !minds_walls(self_)) && take_on(nearest, quarry::kOutline)) return;
  if (!minds_walls(self_)) return head_for(nearest, Course::kRouted);
  const Detour before = begin_plan();
  if (self_.assigned_target() != Targets::kNone) self_.chase(wanted);
  follow_chase_field();
  end_plan(chase_key(), before);
}

bool PathFollower::take_on(Vec2 point, int32_t kind) const {
  if (!can_get_at(self_, kind == quarry::kOutline
                             ? self_.nearest_point_of(self_.target())
                             : self_.ground_at(Level::short_of(point, self_.position))))
    return false;
  self_.crowd.quarry[self_.index] = kind;
  self_.crowd.passage[self_.index] &= ~(passage::kDetour.mask() | passage::kRunOut.mask());
  head_for(point, Course::kDirect);
  if (self_.profile.orbit.enabled) fit_orbit(self_, false);
  return true;
}

bool PathFollower::take_on_breach(const TieredFlowField& flow, Cell entry) const {
  const Profile& profile = self_.profile;
  std::array<Cell, kMostBreachAheadCells> cells;
  const auto ahead = std::span(cells).first(
      std::min(kBreachAheadCells + static_cast<size_t>(profile.surround.standoff), cells.size()));
  flow.field.trace(entry, ahead);
  const std::optional<Vec2> node = flow.grid->node_at(ahead.back());
  if (!node || flow.field.mark(ahead.back()) != FlowField::kBreach) return false;
  const auto breach = self_.level.exposed_breakable(*node, flow.grid->radius() + kBreachGapM);
  if (!breach) return false;
  // Each goes for the part that is nearest to itself, which spreads them along it.
  const auto nearest =
      self_.level.exposed_breakable(self_.position, length(breach->point - self_.position));
  return (nearest && nearest->obstacle == breach->obstacle &&
          take_on(nearest->point, quarry::kBarricade)) ||
         take_on(breach->point, quarry::kBarricade);
}

}  // namespace hordewire
