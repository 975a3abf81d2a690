#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "sim/behaviors/ranged.h"
#include "sim/behaviors/slots.h"

namespace hordewire {

/// Assigns the slots of one band round one target, greedily, for one step.
class SlotContest {
 public:
  using Contender = SlotSolver::Contender;

  static constexpr float kSlotGapM = 0.15F;
  // A slot this near to an agent that is held up on its route costs this much more, so that the
  // first through a door move on and do not plug it.
  static constexpr double kGangwayM = 3;

  SlotContest(const Step& step, const Target& target, const SlotSolver::Band& band,
              const SlotLayout& layout, std::span<const Vec2> held_up)
      : step_(step),
        level_(step.level.view(band.view).on_floor(target.floor)),
        target_(target),
        layout_(layout),
        rear_(band.trail > 0 ? trail_direction(target) : Vec2{}),
        centre_(rear_ * band.trail),
        lure_m_(band.layout_round(target).pitch + kFirstRingLureM),
        slots_(layout.slots.size()),
        widest_claims_(layout.ring_starts.size() - 1) {
    const double inner = band.layout_round(target).inner_edge;
    const double trailing = length(rear_);
    for (int slot = 0; slot < std::ssize(slots_); ++slot) {
      const SlotLayout::Slot& of = layout.slots[slot];
      const Vec2 at = centre_ + of.direction * (inner + of.depth);
      const auto is_near = [&](Vec2 other) {
        return length_sq(other - at) < kGangwayM * kGangwayM;
      };
      SlotState& state = slots_[slot];
      state.in_the_way = of.ring > 0 && std::ranges::any_of(held_up, is_near);
      state.rank_in_radii =
          kRingCost * of.ring + kFrontCost * (trailing - dot(of.direction, rear_)) / 2;
      state.rank_m = (state.in_the_way ? kGangwayCostM : 0) +
                     (slot < layout.stand_ins ? kStandInCostM : 0) + (of.ring > 0 ? lure_m_ : 0);
    }
  }

  void keep_held(const Contender& who) {
    int32_t& word = step_.crowd.slot[who.agent];
    if (!slot::kHeld.get(word)) return;
    const int slot = layout_.find(word);
    if (slot < 0 || slots_[slot].holder) return slot::kHeld.set(word, false);
    take(slot, who);
  }

  // Inner rings fill first. A clearly nearer agent takes a slot over, so that nobody has to cross
  // a full ring.
  void choose(const Contender& who) {
    const Profile& profile = step_.profile_of(who.agent);
    int held = slot::kHeld.get(step_.crowd.slot[who.agent])
                   ? layout_.find(step_.crowd.slot[who.agent])
                   : -1;
    if (held >= 0 && is_shut(who, held)) release(std::exchange(held, -1));
    const double inner = inner_edge(who);
    const double range = length(who.offset - centre_);
    if (!who.full_tier || range - inner - profile.surround.width > profile.surround.near_band)
      return;

    const bool settled =
        step_.crowd.stalled[who.agent] >= kSettleDelaySeconds + kSettleRampSeconds &&
        !(held >= 0 && slots_[held].in_the_way);
    const double reach =
        settled ? kSettledRange * (2 * profile.body.radius + kSlotGapM) : Rect::kInfinity;
    double best = held < 0
                      ? Rect::kInfinity
                      : travel(who, held) + rank(held, inner) - profile.surround.reassign_threshold;
    if (range - inner - layout_.slots.back().depth > reach) return;
    const bool is_in_second_ring = held >= 0 && layout_.slots[held].ring == 1;
    const bool keeps_bank =
        profile.is_ranged() && shoots_across(level_, ground_at(who.offset), target_);
    int pick = -1;
    const auto try_slots = [&](int first, int last, double within) __attribute__((always_inline)) {
      for (int slot = first; slot < last; ++slot) {
        const SlotLayout::Slot& candidate = layout_.slots[slot];
        const double most =
            std::min(std::min(within, best - rank(slot, inner)), slots_[slot].claim);
        const Vec2 way = centre_ + candidate.direction * (inner + candidate.depth) - who.offset;
        if (length_sq(way) >= most * std::abs(most)) continue;
        if (is_shut(who, slot) || (keeps_bank && !is_across(who, slot)) || !can_reach(who, slot))
          continue;
        best = length(way) + rank(slot, inner);
        pick = slot;
      }
    };
    for (int ring = 0; ring < std::ssize(widest_claims_); ++ring) {
      const double least_rank = kRingCost * inner * ring + (ring > 0 ? lure_m_ : 0);
      if (least_rank >= best) break;
      const double within = is_in_second_ring && ring == 0 ? Rect::kInfinity : reach;
      if (ring == 0 && is_cramped(who)) try_slots(0, layout_.ring_starts[0], within);
      // No slot of a ring is nearer than the ring itself is.
      const int first = layout_.ring_starts[ring];
      const double to_ring = std::abs(range - inner - layout_.slots[first].depth) - kRoundingM;
      if (to_ring < std::min(within, best - least_rank) && to_ring < widest_claim(ring))
        try_slots(first, layout_.ring_starts[ring + 1], within);
    }
    if (pick < 0) return;
    if (held >= 0) release(held);
    release(pick);
    take(pick, who);
    step_.crowd.slot[who.agent] = layout_.slots[pick].word;
  }

 private:
  static constexpr double kGangwayCostM = 12;
  /// A settled agent looks for a slot only this many pitches away, since it could not get any
  /// further.
  static constexpr double kSettledRange = 1.3;
  /// Each ring further out costs this many inner radii. Above 2, the far side of a ring beats the
  /// near side of the next.
  static constexpr double kRingCost = 2.3;
  /// With a pitch, this makes up for the way in and the cost of moving, so that the first ring
  /// fills.
  static constexpr double kFirstRingLureM = 0.5;
  /// With a trail, what a slot ahead of the target costs over one behind it, in inner radii.
  static constexpr double kFrontCost = 1;
  /// A ranged agent takes no slot in a narrower gap, where it would block a door or a bridge.
  static constexpr double kNarrowestStandInRadii = 10;
  static constexpr double kRoundingM = 0.01;
  static constexpr double kStandInCostM = 0.8;

  struct SlotState {
    const Contender* holder = nullptr;
    bool in_the_way = false;
    /// What it costs beside the way there, in inner radii and in metres.
    double rank_in_radii = 0;
    double rank_m = 0;
    /// A rival must be nearer to the slot than this.
    double claim = Rect::kInfinity;
    /// Each of these is worked out when first needed.
    std::optional<bool> shut;
    std::optional<bool> across;
  };

  Spot ground_at(Vec2 offset) const {
    return level_.footing_at(target_.anchor + offset, target_.anchor.z);
  }
  double inner_edge(const Contender& who) const {
    const Profile& profile = step_.profile_of(who.agent);
    return target_.radius + profile.body.radius + profile.surround.standoff;
  }
  Vec2 point(const Contender& who, int slot) const {
    return centre_ + layout_.slots[slot].direction * (inner_edge(who) + layout_.slots[slot].depth);
  }
  double travel(const Contender& who, int slot) const {
    return length(point(who, slot) - who.offset);
  }
  double rank(int slot, double inner) const {
    return inner * slots_[slot].rank_in_radii + slots_[slot].rank_m;
  }

  /// In a full ring it is short, which spares most agents a look at any slot.
  double widest_claim(int ring) {
    std::optional<double>& widest = widest_claims_[ring];
    if (widest) return *widest;
    widest = 0;
    for (int slot = layout_.ring_starts[ring]; slot < layout_.ring_starts[ring + 1]; ++slot)
      widest = std::max(*widest, slots_[slot].claim);
    return *widest;
  }
  void set_claim(int slot, double claim) {
    slots_[slot].claim = claim;
    widest_claims_[layout_.slots[slot].ring].reset();
  }

  void take(int slot, const Contender& who) {
    slots_[slot].holder = &who;
    set_claim(slot, travel(who, slot) - step_.profile_of(who.agent).surround.stickiness);
  }

  /// With a wall between, the way round the band would take it out of sight of its target.
  bool can_reach(const Contender& who, int slot) const {
    if (!level_.blocks_anything()) return true;
    const Vec2 from = who.offset - centre_;
    const Vec2 to = point(who, slot) - centre_;
    const Vec2 half_way = unit(unit(from) + unit(to)) * ((length(from) + length(to)) / 2);
    const Vec2 centre = target_.anchor + centre_;
    const double radius = step_.profile_of(who.agent).body.radius / 2;
    if (target_.has_clearance_for(centre + from, radius) &&
        target_.has_clearance_for(centre + half_way, radius) &&
        target_.has_clearance_for(centre + to, radius)) {
      return true;
    }
    return level_.passable(centre + from, centre + half_way, radius) &&
           level_.passable(centre + half_way, centre + to, radius);
  }

  /// A slot is shut behind or in a wall, inside its target's body, or nearer to another target.
  bool is_shut(const Contender& who, int slot) {
    std::optional<bool>& shut = slots_[slot].shut;
    if (shut) return *shut;
    if (slot < layout_.stand_ins && !is_needed(who, layout_.slots[slot])) {
      set_claim(slot, 0);
      return *(shut = true);
    }
    const double radius = step_.profile_of(who.agent).body.radius;
    const Vec2 offset = point(who, slot);
    const Vec2 at = target_.anchor + offset;
    const double range = length(offset);
    const auto is_anothers = [&] {
      const Spot other = step_.targets[step_.targets.nearest(at)].anchor;
      return length(other - at) < range - radius && level_.holds(other);
    };
    const auto is_walled_off = [&] {
      if (step_.profile_of(who.agent).is_ranged())
        return !level_.fits(at, radius / 2) ||
               !has_clear_shot(level_, ground_at(offset), target_) ||
               level_.is_doorway(at, kNarrowestStandInRadii * radius);
      return !target_.has_clearance_for(at, radius / 2) &&
             (!level_.passable(target_.anchor, at, Level::kRayRadiusM) ||
              level_.has_wall_within(at, radius / 2));
    };
    shut = range < target_.radius + radius - 0.01 || (2 * range > target_.apart && is_anothers()) ||
           is_walled_off();
    if (*shut) set_claim(slot, 0);
    return *shut;
  }

  bool is_across(const Contender& who, int slot) {
    std::optional<bool>& across = slots_[slot].across;
    if (!across) across = shoots_across(level_, ground_at(point(who, slot)), target_);
    return *across;
  }

  bool is_cramped(const Contender& who) const {
    return target_.clearance < std::min(2 * inner_edge(who), Target::kAmpleClearanceM);
  }
  bool is_needed(const Contender& who, const SlotLayout::Slot& stand_in) {
    const auto [before, after, halfway] = stand_in.replaces;
    return is_cramped(who) && !slots_[before].holder && !slots_[after].holder &&
           (halfway < 0 || is_shut(who, halfway));
  }

  void release(int slot) {
    SlotState& state = slots_[slot];
    if (state.holder) slot::kHeld.set(step_.crowd.slot[state.holder->agent], false);
    state.holder = nullptr;
    set_claim(slot, state.shut.value_or(false) ? 0 : Rect::kInfinity);
  }

  const Step& step_;
  const Level& level_;
  const Target& target_;
  const SlotLayout& layout_;
  Vec2 rear_;
  Vec2 centre_;
  double lure_m_;
  std::vector<SlotState> slots_;
  std::vector<std::optional<double>> widest_claims_;
};

}  // namespace hordewire
