// Lists who thinks. These loops have no branch, so that they compile to this instruction set's
// vectors.

HWY_INLINE int dozes(const Agenda& agenda, size_t agent) {
  constexpr int32_t kMinded =
      traits::kAsleep.mask() | traits::kAwareness.mask() | traits::kReplan.mask();
  const int32_t word = agenda.step.crowd.traits[agent];
  return static_cast<int>(agenda.sleepers_may_doze) &
         static_cast<int>((word & kMinded) == traits::kAsleep.mask()) &
         static_cast<int>((word & traits::kTarget.mask()) != 0) &
         static_cast<int>(!agenda.turns.is_on_beat(agent, FlowFieldCache::kFullPlanPeriod));
}

/// There is a loop for each reason, so that a room pays only for those that it has.
void flag_thinkers(const Agenda& agenda, size_t first, LineFlags& flags) {
  const Step& step = agenda.step;
  const Crowd& crowd = step.crowd;
  LineFlags due{};
  const auto add = [&](auto reason) HWY_ATTR __attribute__((always_inline)) {
    for (size_t i = 0; i < due.size(); ++i) due[i] |= static_cast<int32_t>(reason(first + i));
  };
  add([&](size_t i) HWY_ATTR { return agenda.has_turn(i) & ~dozes(agenda, i); });
  if (agenda.has_routes) add([&](size_t i) HWY_ATTR { return reached_waypoint(crowd, i); });
  if (const Column<int32_t>& orders = crowd[kOrder]; orders.allocated()) {
    add([&](size_t i) HWY_ATTR {
      return (agenda.has_turn(i) & static_cast<int>(orders[i] != 0)) |
             static_cast<int>(turns_on_the_spot(orders[i]));
    });
  }
  if (crowd.quarry.allocated()) {
    add([&](size_t i) HWY_ATTR {
      return agenda.has_turn(i) & static_cast<int>(crowd.quarry[i] != quarry::kNone);
    });
  }
  flags = due;
  if (agenda.has_watchers) flag_news(agenda, first, flags);
  // On open ground a quarry leaves nothing to plan.
  if (!crowd.quarry.allocated() || step.level.blocks_anything() || step.targets.has_bases()) return;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (crowd.quarry[first + i] != quarry::kNone)
      flags[i] = traits::kReplan.get(crowd.traits[first + i]);
  }
}
