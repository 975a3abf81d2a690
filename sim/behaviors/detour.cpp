#include "sim/behaviors/detour.h"

#include <array>

#include "sim/behaviors/braking.h"
#include "sim/behaviors/link_use.h"
#include "sim/behaviors/waking.h"

namespace hordewire {
namespace {

/// What an agent must stand to gain, so that it neither dithers nor wakes for a trifle.
struct Thresholds {
  /// How much nearer to its goal than itself the best free ground lies.
  double gain_m;
  /// What its plain way costs over the quickest, in metres of open ground.
  double saving_m;
};
constexpr Thresholds kToStart{3, 1};
constexpr Thresholds kToGoOn{1, 0};
constexpr Thresholds kToWake{4, 4};
/// Each time that it gets up from rest, it asks this much more of the next time. So every crowd
/// round still targets comes to rest in the end.
constexpr double kGainForEachWakingM = 2;
/// One in so many of the detours that it begins on the move counts as getting up.
constexpr uint64_t kStartsForAWaking = 6;

/// Nearer to its goal than this, the slots and the band decide.
constexpr double kNearestDetourM = 6;
constexpr double kJudgedAheadM = 8;
constexpr double kSamplesPerMeter = 1.5;
/// A straight line may cost this much more than the cells that it cuts out, and a metre.
constexpr double kShortcutSlack = 1.1;
constexpr std::array<size_t, 6> kShortcutCells{12, 8, 5, 3, 2, 1};
/// With this much to gain an agent always pushes against a stream. With less it tires, or two
/// sieges that touch would wake each other for ever.
constexpr double kSurePushingGainM = 20;
constexpr double kPushingGainForEachWakingM = 1.2;
constexpr int kFrontCells = 3;
constexpr float kJammedAfterSeconds = 0.5F;
/// A chaser that is held up this near to a wall may be at a door that is blocked.
constexpr double kNearWallM = 1;

class DetourChooser {
 public:
  DetourChooser(const Agent& self, const TieredFlowField& flow, const WeightedFlowField& field)
      : self_(self), flow_(flow), read_(field) {}

  WeightedFlowField::Node node(Cell cell) { return read_(cell); }

  /// Returns `cell`, or if somebody's body blocks that, the nearest on the agent's side of the
  /// body.
  Cell unblocked(Cell cell) {
    if (read_(cell).cost != CellCosts::kBlocked) return cell;
    double least = Rect::kInfinity;
    for (const Cell step : kSteps) {
      const Cell other = self_.cell() + step;
      const std::optional<Vec2> point = flow_.grid->node_at(other);
      if (!point || read_(other).cost == CellCosts::kBlocked ||
          length(*point - self_.position) >= least ||
          !self_.level.passable(self_.position, *point, Level::kRayRadiusM)) {
        continue;
      }
      least = length(*point - self_.position);
      cell = other;
    }
    return cell;
  }

  /// Whether the crowd ends a few steps along the way.
  bool is_at_the_front(Cell cell) {
    std::array<Cell, kFrontCells + 1> way;
    read_.trace(cell, way);
    return read_(way.back()).cost < 2 * CellCosts::kCrowded;
  }

  /// What it saves by leaving the straight line to `point`, in metres of open ground.
  double saving(Cell here, Vec2 point) {
    const Vec2 there = self_.position + clamp_length(point - self_.position, kJudgedAheadM);
    const Cell ahead = self_.level.own_cell_at(there);
    if (read_(ahead).total == WeightedFlowField::kUnreached) return 0;
    const Vec2 offset = Vec2{1.0 * ahead.x - here.x, 1.0 * ahead.y - here.y};
    return mean_cost(there) * length(offset) - fall(here, ahead);
  }

  /// The furthest of the next few cells that it can walk straight to at little extra cost.
  std::optional<Vec2> waypoint(Cell here) {
    std::array<Cell, kShortcutCells.front() + 1> way;
    read_.trace(here, way);
    if (const Cell end = way[kLinkAheadCells]; read_(end).mark == FlowField::kLink) {
      if (const auto stand = line_up(self_, flow_, end, end == here)) return stand;
    }
    Cell tried = here;
    for (const size_t cells : kShortcutCells) {
      if (std::exchange(tried, way[cells]) == way[cells]) continue;
      const std::optional<Vec2> point = flow_.grid->node_at(tried);
      if (!point) continue;
      const double line = mean_cost(*point) * length(*point - self_.position);
      if (cells > 1 && line > kShortcutSlack * fall(here, tried) + 1) continue;
      const double radius = self_.profile.body.radius;
      if (length(*point - self_.position) + radius < self_.known_clearance() ||
          self_.level.walkable(self_.position, *point, radius))
        return point;
    }
    return {};
  }

 private:
  double fall(Cell from, Cell to) {
    const double high = read_(from).total;
    return (high - read_(to).total) / WeightedFlowField::kPerMeter;
  }

  /// Returns the mean cost along the straight line to `point`, as a multiple of open ground's.
  double mean_cost(Vec2 point) {
    const int samples = 1 + static_cast<int>(length(point - self_.position) * kSamplesPerMeter);
    const Vec2 stride = (point - self_.position) * (1.0 / samples);
    const Cell own = self_.cell();
    int sum = 0;
    if (const WeightedFlowField::Page* page = read_.page_at(own);
        page && page_of(self_.level.own_cell_at(point)) == page_of(own)) {
      const Vec2 corner = corner_of(page_of(own));
      for (int i = 0; i < samples; ++i) {
        const Vec2 local = self_.position + stride * (i + 0.5) - corner;
        sum += page->nodes[index_of({static_cast<int32_t>(local.x), static_cast<int32_t>(local.y)})]
                   .cost;
      }
    } else {
      for (int i = 0; i < samples; ++i)
        sum += read_(self_.level.own_cell_at(self_.position + stride * (i + 0.5))).cost;
    }
    return 1.0 * sum / (samples * CellCosts::kOpen);
  }

  const Agent& self_;
  const TieredFlowField& flow_;
  WeightedFlowField::Reader read_;
};

/// The agent's own cell, unless a wall parts it from that cell's node. At half rate it does not
/// check that, since the casts to its waypoint will.
std::optional<Cell> cell_of(const Agent& self, const TieredFlowField& flow,
                            Navigation& navigation) {
  if (self.known_clearance() > 1.5 || (navigation.turns.is_at_half_rate(self.index) &&
                                       flow.field.mark(self.cell()) != FlowField::kUnreached))
    return self.cell();
  return navigation.entry_of(self, flow);
}

/// Tells the fields where the crowd is. One that sees its target keeps no field alive, unless it
/// may be stuck at a door.
void report_jam(const Agent& self, Navigation& navigation, FlowFieldKey key, bool direct,
                bool hindered) {
  const Cell cell = self.cell();
  const auto [flow, costs, jam] = navigation.find(key);
  const bool held_up = hindered || self.crowd.stalled[self.index] > kJammedAfterSeconds;
  if (!held_up && (!costs || costs->at(cell) < CellCosts::kCrowded)) return;
  const bool at_wall =
      direct && held_up &&
      self.level.walls().clearance_at(self.position) < self.profile.body.radius + kNearWallM;
  if (!flow && !at_wall) return;
  if (!FlowFieldCache::region(self.level, key.radius()).contains(self.position)) return;
  navigation.demands.push_back({.key = key,
                                .cell = cell,
                                .uncovered = direct && is_uncovered(flow, cell),
                                .jammed = true,
                                .passive = !at_wall});
}

void take(const Agent& self, Detour detour, Vec2 waypoint) {
  passage::kDetour.set(self.crowd.passage[self.index], detour);
  traits::kCourse.set(self.traits, Course::kRouted);
  set(self.crowd.waypoint, self.index, waypoint);
  if (needs_to_brake(self)) brake_for_bend(self, {});
}

/// `nearest_m` is how near to its goal the agent wants to get.
double best_free_m(const WeightedFlowField::Node& node, double nearest_m) {
  return std::max(1.0 * node.best_free / FlowField::kPerMeter, nearest_m);
}

void weigh_detour(const Agent& self, const TieredFlowField& flow, const WeightedFlowField& field,
                  Cell here, double nearest_m, bool is_on_one, bool may_go_plain) {
  Crowd& crowd = self.crowd;
  int32_t& word = crowd.passage[self.index];
  DetourChooser chooser(self, flow, field);
  here = chooser.unblocked(here);
  const WeightedFlowField::Node node = chooser.node(here);
  if (node.total == WeightedFlowField::kUnreached) return;
  const double distance = flow.field.distance_m(here);
  const double gain = distance - best_free_m(node, nearest_m);
  // Those who all chase the nearest target never meet head on.
  const bool streams_meet =
      crowd.assigned_target.allocated() || crowd[kPatrol].allocated() || crowd[kOrder].allocated();
  const double to_push =
      std::min(kToStart.gain_m + kPushingGainForEachWakingM * passage::kWakeCount.get(word),
               kSurePushingGainM);
  passage::kFarFromOpenGround.set(
      word, streams_meet && node.cost >= CellCosts::kCrowded && gain >= to_push);

  const bool at_rest = !is_on_one && crowd.stalled[self.index] > kSettleDelaySeconds;
  const Thresholds& least = is_on_one ? kToGoOn : at_rest ? kToWake : kToStart;
  const int32_t wake_count = is_on_one ? 0 : passage::kWakeCount.get(word);
  if (wake_count == passage::kWakeCount.most()) return;
  // Settled agents can lock in an arch across a door. Those at its front jostle until it breaks.
  const double spare_gain = gain - kGainForEachWakingM * wake_count;
  if (at_rest && spare_gain >= kToStart.gain_m && chooser.is_at_the_front(here))
    wake(crowd, self.index);
  if (spare_gain < least.gain_m || distance < kNearestDetourM ||
      node.total <= distance * WeightedFlowField::kPerMeter) {
    return;
  }
  const bool direct = crowd.course_of(self.index) == Course::kDirect;
  const Vec2 plain = direct ? Vec2(self.target().anchor) : get(crowd.waypoint, self.index);
  if (may_go_plain && chooser.saving(here, plain) <= least.saving_m) return;
  const std::optional<Vec2> waypoint = chooser.waypoint(here);
  if (!waypoint) return;
  take(self, Detour::kRoundCrowd, *waypoint);
  // Each change of mind wakes an agent, so one that wavers on the spot would never be at rest.
  const bool counts = scramble(crowd.id[self.index] + self.step.number) % kStartsForAWaking == 0;
  if (at_rest || (!is_on_one && counts)) count_waking(crowd, self.index);
}

void choose_detour(const Agent& self, Navigation& navigation, FlowFieldKey key, Detour before,
                   bool has_plain_way) {
  Crowd& crowd = self.crowd;
  int32_t& word = crowd.passage[self.index];
  const bool bumped = passage::kBumped.get(word) != 0;
  word &= ~(passage::kFarFromOpenGround.mask() | passage::kBumped.mask());
  const bool chases = !key.is_to_a_place();
  const bool goal_is_still = !chases || self.step.targets.is_still(self.target_index());
  if (passage::kWakeCount.get(word) > 0 &&
      (!goal_is_still ||
       navigation.flow_fields.walls_changed_lately({self.position, self.position}))) {
    passage::kWakeCount.set(word, 0);
  }
  const Course course = crowd.course_of(self.index);
  const bool direct = course == Course::kDirect;
  if (!self.profile.body.solid || (!direct && course != Course::kRouted)) return;
  // A way round to a running target only falls behind, and the first ring is the best of places.
  const bool holds_slot = direct && slot::kHeld.get(crowd.slot[self.index]);
  if (direct && (!goal_is_still || self.profile.orbit.enabled ||
                 (holds_slot && slot::kDepth.get(crowd.slot[self.index]) == 0))) {
    return;
  }

  const auto [flow, costs, fields] = navigation.find(key);
  // Each of these would otherwise be waited for in its turn.
  if (fields) {
    fields->lanes.prefetch(self.cell());
    fields->detours.prefetch(self.cell());
    flow->prefetch(self.cell());
  }
  if (!holds_slot) report_jam(self, navigation, key, direct, bumped || before != Detour::kNone);
  if (!fields || !fields->detours.pages.find(page_of(self.cell()))) return;
  if (fields->is_outdated(*flow, self.step.number) &&
      walls_changed_near(self, navigation.flow_fields))
    return;
  const std::optional<Cell> here = cell_of(self, *flow, navigation);
  if (!here) return;
  // A queue that is moving has to close up again and again.
  if (passage::kWakeCount.get(word) > 0 && fields->drains_near(*here))
    passage::kWakeCount.set(word, 0);
  if (DetourChooser lane(self, *flow, fields->lanes);
      lane.node(*here).total != WeightedFlowField::kUnreached) {
    if (const auto waypoint = lane.waypoint(*here))
      return take(self, Detour::kMakingWay, *waypoint);
  }
  if (holds_slot) return;
  weigh_detour(self, *flow, fields->detours, *here, chases ? self.band_inner_edge() : 0,
               before != Detour::kNone, has_plain_way && !bumped);
}

}  // namespace

bool go_on_round_crowd(const Agent& self, Navigation& navigation, FlowFieldKey key) {
  const auto [flow, costs, fields] = navigation.find(key);
  const std::optional<Cell> here = fields ? cell_of(self, *flow, navigation) : std::nullopt;
  if (!here) return false;
  DetourChooser chooser(self, *flow, fields->detours);
  const WeightedFlowField::Node node = chooser.node(*here);
  const double distance = flow->field.distance_m(*here);
  if (node.total == WeightedFlowField::kUnreached || distance < kNearestDetourM ||
      distance - best_free_m(node, self.band_inner_edge()) < kToGoOn.gain_m) {
    return false;
  }
  const std::optional<Vec2> waypoint = chooser.waypoint(*here);
  if (!waypoint) return false;
  take(self, Detour::kRoundCrowd, *waypoint);
  navigation.demands.push_back({key, *here, false});
  return true;
}

void mind_the_crowd(const Agent& self, Navigation& navigation, FlowFieldKey key, Detour before) {
  choose_detour(self, navigation, key, before, true);
}

void mind_the_crowd_from_detour(const Agent& self, Navigation& navigation, FlowFieldKey key) {
  choose_detour(self, navigation, key, Detour::kRoundCrowd, false);
  if (self.crowd.detour_of(self.index) != Detour::kNone)
    navigation.demands.push_back({key, self.cell(), false});
}

}  // namespace hordewire
