#include "sim/behaviors/slots.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "sim/behaviors/slot_contest.h"
#include "sim/behaviors/waking.h"

namespace hordewire {
namespace {

/// A target's contest is held so often, and one agent in `kTurns` chooses at each.
constexpr float kContestsPerSecond = 15;
constexpr uint32_t kTurns = 3;
constexpr size_t kMostHeldUp = 32;
/// A crowd of up to so many round a target is too small for a lane, and clears its door by itself.
constexpr size_t kMostWithoutLanes = 40;
constexpr size_t kMaxLayoutsKept = 64;

using Contender = SlotSolver::Contender;

/// Wakes an agent that has come to rest in the way, so that it slides off where there is space.
void clear_gangway(const Step& step, const Contender& who, std::span<const Vec2> held_up) {
  constexpr double kTooNarrowToPassInRadii = 5;
  Crowd& crowd = step.crowd;
  const int32_t spot = crowd.slot[who.agent];
  const auto is_near = [&](Vec2 other) {
    return length(other - who.offset) < SlotContest::kGangwayM;
  };
  if (crowd.stalled[who.agent] < kSettleDelaySeconds ||
      (slot::kHeld.get(spot) && slot::kDepth.get(spot) == 0) || !can_be_woken(crowd, who.agent) ||
      std::ranges::none_of(held_up, is_near) ||
      step.level.on_floor(crowd.floor_of(who.agent))
          .is_doorway(get(crowd.position, who.agent),
                      kTooNarrowToPassInRadii * step.profile_of(who.agent).body.radius)) {
    return;
  }
  wake(crowd, who.agent);
}

/// Marks those beyond the full tier, and takes the slots of those beyond the reduced one.
void apply_tiers(SlotSolver::Workspace& space, LevelOfDetail detail, Crowd& crowd) {
  auto& [near, ranks] = space;
  if (near.size() <= detail.full_agents) return;
  ranks.resize(near.size());
  for (size_t i = 0; i < near.size(); ++i) ranks[i] = {length_sq(near[i].offset), i};
  // Each cut is made within what the one before it kept.
  std::span nearest(ranks);
  const auto beyond = [&](size_t count) {
    count = std::min(count, nearest.size());
    std::ranges::nth_element(nearest, nearest.begin() + static_cast<ptrdiff_t>(count));
    return std::exchange(nearest, nearest.first(count)).subspan(count);
  };
  for (const auto& rank : beyond(detail.full_agents + detail.reduced_agents)) {
    near[rank.second].full_tier = false;
    slot::kHeld.set(crowd.slot[near[rank.second].agent], false);
  }
  for (const auto& rank : beyond(detail.full_agents)) near[rank.second].full_tier = false;
}

}  // namespace

SlotLayout::Key SlotSolver::Band::layout_round(const Target& target) const {
  return {static_cast<float>(target.radius) + widest_radius + standoff, width,
          2 * widest_radius + SlotContest::kSlotGapM};
}

void SlotSolver::find_bands(const Profiles& profiles) {
  bands_.clear();
  band_of_profile_.assign(profiles.size(), -1);
  for (const size_t index : profiles.in_use()) {
    const Profile& profile = profiles[index];
    if (!profile.takes_slots()) continue;
    const Band own{profile.surround.standoff,
                   profile.surround.width,
                   profile.approach.trail_distance,
                   profile.body.radius,
                   profiles.is_large(index),
                   profile.surround.near_band,
                   profile.view};
    auto band = std::ranges::find_if(bands_, [&](const Band& other) {
      return other.standoff == own.standoff && other.width == own.width &&
             other.trail == own.trail && other.large == own.large && other.view == own.view;
    });
    if (band == bands_.end()) band = bands_.insert(band, own);
    band->widest_radius = std::max(band->widest_radius, own.widest_radius);
    band->near_band = std::max(band->near_band, own.near_band);
    band_of_profile_[index] = static_cast<int>(band - bands_.begin());
  }
}

void SlotSolver::solve_for(const Step& step, uint16_t index, uint64_t turn,
                           Workspace& space) const {
  const Target& target = step.targets[index];
  Crowd& crowd = step.crowd;
  std::vector<double> reach(bands_.size());
  for (size_t i = 0; i < bands_.size(); ++i) {
    const Band& band = bands_[i];
    reach[i] = band.layout_round(target).inner_edge + band.width + band.near_band + kLeaveBandM +
               band.trail;
  }
  std::vector<Contender>& near = space.near;
  near.clear();
  std::vector<Vec2> held_up;
  const Level& level = step.level.on_floor(target.floor);
  const Rect area = Rect::around(target.anchor, std::ranges::max(reach));
  step.rows.prefetch(area, {&crowd.traits, &crowd.position.x, &crowd.position.y, &crowd.slot,
                            &crowd.id, &crowd.stalled});
  step.rows.for_each_in(area, [&](size_t agent) {
    const int band = band_of_profile_[crowd.profile_of(agent)];
    if (crowd.target_of(agent) != index || band < 0) return;
    if (!crowd.is_informed(agent) || crowd.quarry_of(agent) != quarry::kNone || target.outline)
      return;
    const Vec2 offset = get(crowd.position, agent) - target.anchor;
    if (length_sq(offset) > reach[band] * reach[band]) return;
    if (crowd.floor_of(agent) != target.floor && !level.holds(crowd.spot_of(agent))) {
      slot::kHeld.set(crowd.slot[agent], false);
    } else if (crowd.course_of(agent) == Course::kDirect) {
      near.push_back({static_cast<uint32_t>(agent), band, offset});
    } else if (crowd.course_of(agent) == Course::kRouted && crowd.passage.allocated() &&
               crowd.stalled[agent] > kSettleDelaySeconds / 2 && held_up.size() < kMostHeldUp &&
               level.passable(get(crowd.waypoint, agent), target.anchor, Level::kRayRadiusM)) {
      held_up.push_back(offset);
    }
  });
  if (near.empty()) return;
  apply_tiers(space, detail_, crowd);

  std::vector<SlotContest> contests;
  contests.reserve(bands_.size());
  for (const Band& band : bands_) {
    contests.emplace_back(step, target, band, layouts_.at(band.layout_round(target)), held_up);
  }
  for (const Contender& who : near) contests[who.band].keep_held(who);
  for (const Contender& who : near) {
    if (crowd.id[who.agent] % kTurns != turn) continue;
    if (!held_up.empty() && near.size() <= kMostWithoutLanes) clear_gangway(step, who, held_up);
    contests[who.band].choose(who);
  }
}

void SlotSolver::solve(const Step& step) {
  find_bands(step.profiles);
  if (bands_.empty()) return;
  const std::vector<uint16_t>& active = step.targets.active();
  if (layouts_.size() > kMaxLayoutsKept + active.size() * bands_.size()) layouts_.clear();
  for (const uint16_t target : active) {
    for (const Band& band : bands_) {
      const SlotLayout::Key key = band.layout_round(step.targets[target]);
      layouts_.try_emplace(key, key);
    }
  }
  const uint64_t period = std::lround(1 / (kContestsPerSecond * step.dt));
  workspaces_.resize(step.workers.threads());
  const auto solve_some = [&](Range range) {
    for (size_t i = range.begin; i < range.end; ++i) {
      const uint64_t staggered = step.number + active[i];
      if (staggered % period == 0)
        solve_for(step, active[i], staggered / period % kTurns, workspaces_[range.worker]);
    }
  };
  step.workers.for_ranges(active.size(), solve_some, 8);
}

namespace {

void adopt_slot(Crowd& crowd, size_t agent, const Profile& profile, AgentEvents& /*events*/) {
  if (!profile.takes_slots()) crowd.slot[agent] = slot::fallback(crowd.id[agent]);
  traits::kSlotBlocked.set(crowd.traits[agent], false);
}

}  // namespace

constinit const Behavior kSurround{.adopt_profile = adopt_slot};

}  // namespace hordewire
