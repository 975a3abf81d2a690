#include "sim/world/pipeline.h"

#include <algorithm>

#include "sim/behaviors/fighting.h"
#include "sim/behaviors/group_pace.h"
#include "sim/behaviors/obeying.h"
#include "sim/behaviors/pressing.h"
#include "sim/behaviors/right_of_way.h"
#include "sim/behaviors/steering.h"
#include "sim/behaviors/strike.h"
#include "sim/behaviors/wedging.h"
#include "sim/motion/collisions.h"
#include "sim/motion/wall_contacts.h"

namespace hordewire {

Pipeline::Pipeline(WorldState& state, const ExecutorOptions& options)
    : state_(state),
      simd_(*options.simd),
      workers_(options.threads, options.host),
      slots_(state.settings.detail),
      heading_sums_(workers_.threads()),
      contact_spaces_(workers_.threads()) {}

Step Pipeline::next_step() {
  return {state_.crowd,
          scratch_,
          rows_,
          state_.profiles,
          state_.targets,
          target_table_,
          state_.level,
          state_.patrols,
          fronts_,
          workers_,
          simd_,
          state_.removals,
          state_.settings.step_seconds(),
          steps_,
          hashed_seed()};
}

void Pipeline::run_step() {
  const Step step = next_step();
  const std::vector<Rect> level_changes = state_.level.take_changes();
  flow_fields_.level_changed(step.level, level_changes);
  if (step.number % FlowFieldCache::kFullPlanPeriod == 0)
    flow_fields_.free_unused_grids(step.profiles);
  state_.targets.advance(step.dt, step.level, !level_changes.empty());
  rows_hold_ = step.crowd.size() > 0 && level_changes.empty();
  ++steps_;
  if (step.crowd.size() == 0) return;

  sort();
  on_phase_end(Phase::kSort);

  eject_from_solids(step, level_changes);
  const bool fights = may_fight(step);
  if (fights) survey_fronts(step);
  flow_fields_.advance(step, traffic_.advance(step, flow_fields_));
  on_phase_end(Phase::kRoute);

  target_table_.fill(step.targets);
  measure_patrol_leads(step);
  notice_arrivals(step, state_.agent_events);
  if (fights) {
    choose_enemies(step, step.number < all_look_until_, state_.agent_events);
    track_enemies(step);
  }
  planner_.plan(step, flow_fields_, traffic_, state_.agent_events);
  planner_.report_demands(step, flow_fields_, traffic_);
  on_phase_end(Phase::kPlan);

  sense(step);
  settle_right_of_way(step);
  stop_futile_pressing(step, flow_fields_);
  free_the_wedged(step);
  on_phase_end(Phase::kSense);

  slots_.solve(step);
  on_phase_end(Phase::kSlots);
  steer_crowd(step);
  crossings_.begin(step, state_.agent_events);
  on_phase_end(Phase::kSteer);
  move_crowd(step, level_changes);
  on_phase_end(Phase::kMove);
  collide(step);
  run_timers(step);
  on_phase_end(Phase::kCollide);
}

void Pipeline::end_tick() {
  run_strikes(next_step(), {static_cast<uint32_t>(state_.tick), state_.settings.tick_hz},
              state_.agent_events, state_.blows);
  on_phase_end(Phase::kStrikes);
  const double seconds = 1.0 / state_.settings.tick_hz;
  fly_projectiles(next_step(), seconds, state_.projectiles, state_.projectile_ends);
  zones_.apply(next_step(), static_cast<float>(seconds), state_.crossings);
  on_phase_end(Phase::kRules);
}

void Pipeline::sort() {
  state_.profiles.refresh();
  scratch_.fit(state_.crowd);
  rows_.sort(state_.crowd, state_.profiles.row_height(), scratch_.columns(), simd_, workers_);
  scratch_.pad(state_.crowd);
}

void Pipeline::survey_fronts(const Step& step) {
  const bool begins = !step.crowd.quarry.allocated();
  if (begins || step.number % Fronts::kPeriodSteps == 0)
    fronts_.survey_teams(step.crowd, step.profiles);
  if (begins || step.targets.set_changed() || step.number % FlowFieldCache::kFullPlanPeriod == 0)
    fronts_.survey_bases(step.crowd, rows_, step.targets, step.level);
}

void Pipeline::steer_crowd(const Step& step) {
  for (std::vector<HeadingSum>& sums : heading_sums_) sums.assign(step.targets.span(), {});
  workers_.for_ranges(step.crowd.size(),
                      [&](Range range) { steer(step, range, heading_sums_[range.worker].data()); });
  target_table_.set_mean_headings(heading_sums_, step.targets);
}

void Pipeline::move_crowd(const Step& step, std::span<const Rect> level_changes) {
  find_large_pairs(step, large_pairs_);
  sleep_.survey(step, large_pairs_, level_changes);
  std::vector<float> longest(Workers::range_count(step.crowd.size()));
  workers_.for_ranges(step.crowd.size(), [&](Range range) {
    longest[range.number] = move_agents(step, range, large_pairs_, contact_spaces_[range.worker]);
  });
  scratch_.longest_move_m = std::ranges::max(longest);
}

void Pipeline::collide(const Step& step) {
  const double longest_shove_m = collide_with_targets(step);
  keep_out_of_hazards(step);
  collide_with_walls(step);
  follow_ground(step);
  rows_hold_ &= Crossings::carry(step);
  longest_move_m_ = std::max<double>(scratch_.longest_move_m, longest_shove_m);
  fastest_in_tick_ = std::max(fastest_in_tick_, longest_move_m_ / step.dt);
  scratch_.commit(step.crowd);
}

double Pipeline::speed_bound() const {
  constexpr double kRounding = 0.01;
  const double usual = state_.profiles.top_speed() + kMaxPushSpeed;
  return std::max(usual, fastest_in_tick_ + kRounding);
}

std::optional<double> Pipeline::drift_from_rows() const {
  if (!rows_hold_) return {};
  constexpr double kRoundingM = 0.001;
  const double off_walls =
      state_.level.blocks_anything() ? 2 * state_.profiles.largest_radius() : 0;
  return longest_move_m_ + off_walls + kRoundingM;
}

void Pipeline::prepare_navigation() {
  const Profiles& profiles = state_.profiles;
  state_.level.take_changes();  // No agent has been placed where those obstacles are.
  std::vector<uint16_t> sizes;
  for (const bool populated : {true, false}) {
    for (size_t i = 0; i < profiles.size(); ++i) {
      if (!profiles[i].routing.enabled || (profiles.population(i) > 0) != populated) continue;
      sizes.push_back(FlowFieldKey::size_of(profiles[i]));
    }
  }
  flow_fields_.prepare(state_.level, sizes);
}

Reachability Pipeline::reachability(uint16_t size, const Reachability::Question& question) {
  HORDEWIRE_REQUIRE(state_.level.blocks_anything());
  flow_fields_.free_unused_grids(state_.profiles);  // A paused room takes no step that would.
  return flow_fields_.reachability(state_.level, size, question);
}

}  // namespace hordewire
