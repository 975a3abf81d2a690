#include "sim/world/world.h"

#include "sim/behaviors/group_pace.h"
#include "sim/behaviors/pressing.h"
#include "sim/behaviors/right_of_way.h"
#include "sim/behaviors/senses.h"
#include "sim/behaviors/strike.h"
#include "sim/behaviors/wedging.h"
#include "sim/motion/collisions.h"

namespace hordewire {
namespace {

/// Slower ticks are split into steps, since contacts need this rate.
constexpr uint32_t kMinStepHz = 20;

}  // namespace

World::World(WorldSettings settings, ExecutorOptions executor_options)
    : settings_(settings),
      kernels_(*executor_options.kernels),
      workers_(executor_options.threads),
      slots_(settings.detail),
      flow_(executor_options.threads) {}

uint32_t World::steps_in_tick() const {
  return (kMinStepHz + settings_.tick_hz - 1) / settings_.tick_hz;
}

Step World::next_step() {
  return {crowd, scratch_, rows_,    profiles,       targets, target_table_,
          level, patrols,  workers_, step_seconds(), steps_,  hashed_seed()};
}

void World::step() {
  fastest_in_tick_ = 0;
  for (uint32_t i = 0; i < steps_in_tick(); ++i, ++steps_) substep();
  ++tick_;
  run_strikes(next_step(), {static_cast<uint32_t>(tick_), settings_.tick_hz}, events);
  on_phase_end(Phase::kStrike);
}

void World::substep() {
  const Step step = next_step();
  const std::vector<Rect> level_changes = level.take_changes();
  flow_fields_.level_changed(level, level_changes);
  if (steps_ % FlowFieldCache::kFullPlanPeriod == 0) flow_fields_.free_unused_grids(profiles);
  targets.advance(step.dt, level);
  rows_hold_ = crowd.size() > 0 && level_changes.empty();
  if (crowd.size() == 0) return;

  profiles.refresh();
  scratch_.fit(crowd);
  rows_.sort(crowd, profiles.row_height(), scratch_.columns(), kernels_, workers_);
  scratch_.pad(crowd);
  on_phase_end(Phase::kSort);
  eject_from_solids(step, level_changes);
  flow_fields_.advance(level, targets, traffic_.advance(step, flow_fields_));
  on_phase_end(Phase::kRoute);
  measure_patrol_leads(step);
  planner_.plan(step, flow_fields_, traffic_, events);
  planner_.report_demands(step, flow_fields_, traffic_);
  on_phase_end(Phase::kPlan);
  sense(step);
  settle_right_of_way(step);
  stop_futile_pressing(step, flow_fields_);
  free_the_wedged(step);
  on_phase_end(Phase::kSense);
  slots_.solve(step);
  on_phase_end(Phase::kSlots);
  steer(step);
  on_phase_end(Phase::kSteer);
  move(step);
  on_phase_end(Phase::kMove);
  furthest_pushed_m_ = collide_with_targets(step);
  const double longest_m = std::max<double>(scratch_.longest_move_m, furthest_pushed_m_);
  fastest_in_tick_ = std::max(fastest_in_tick_, longest_m / step.dt);
  collide_with_walls(step);
  scratch_.commit(crowd);
  on_phase_end(Phase::kCollide);
}

std::optional<double> World::drift_from_rows() const {
  if (!rows_hold_) return {};
  constexpr double kRoundingM = 0.001;
  const double off_walls = level.blocks_anything() ? 2 * profiles.largest_radius() : 0;
  return std::max<double>(scratch_.longest_move_m, furthest_pushed_m_) + off_walls + kRoundingM;
}

double World::speed_bound() const {
  const double usual = profiles.top_speed() + kMaxPushSpeed;
  constexpr double kRounding = 0.01;
  return std::max(usual, fastest_in_tick_ + kRounding);
}

void World::prepare_navigation() {
  level.take_changes();  // Nobody has been placed where they are.
  std::vector<uint16_t> sizes;
  for (const bool populated : {true, false}) {
    for (size_t i = 0; i < profiles.size(); ++i) {
      if (!profiles[i].routing.enabled || (profiles.population(i) > 0) != populated) continue;
      sizes.push_back(FlowFieldKey::size_of(profiles[i].body.radius));
    }
  }
  flow_fields_.prepare(level, sizes);
}

void World::adopt_profile(size_t agent) {
  const Profile& profile = profiles[crowd.profile_of(agent)];
  crowd.stalled[agent] = 0;  // A calm agent would not act on the change.
  if (!profile.takes_slots()) crowd.slot[agent] = slot::fallback(crowd.id[agent]);
  if (!profile.strike.enabled) cancel_strike(crowd, agent, events);
  if (!profile.line_of_sight.enabled) forget_sight(crowd, agent, events);
  if (!profile.out_of_sight.enabled && crowd.lead_memory.allocated()) crowd.lead_memory[agent] = 0;
  traits::kSlotBlocked.set(crowd.traits[agent], false);
  if (crowd.passage.allocated()) crowd.passage[agent] = 0;
  replan(agent);
}

void World::set_speed_scale(size_t agent, float scale) {
  crowd.enable(crowd.speed_scale_offset);
  crowd.speed_scale_offset[agent] = scale - 1;
}

void World::steer(const Step& step) {
  target_table_.fill(targets);
  for (std::vector<HeadingSum>& sums : flow_) sums.assign(targets.span(), {});
  workers_.for_ranges(
      crowd.size(), [&](Range range) { kernels_.steer(step, range, flow_[range.worker].data()); });
  target_table_.set_mean_headings(flow_, targets);
}

void World::move(const Step& step) {
  find_large_pairs(step, large_pairs_);
  std::vector<float> longest(Workers::range_count(crowd.size()));
  workers_.for_ranges(crowd.size(), [&](Range range) {
    longest[range.number] = kernels_.move(step, range, large_pairs_);
  });
  scratch_.longest_move_m = std::ranges::max(longest);
}

void World::hash(Hasher& hasher) const {
  hasher.add(tick_);
  crowd.hash(hasher);
  targets.hash(hasher);
}

}  // namespace hordewire
