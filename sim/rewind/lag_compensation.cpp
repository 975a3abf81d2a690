#include "sim/rewind/lag_compensation.h"

#include <algorithm>

namespace hordewire {
namespace {

/// Smoothing adds up to half the stream's error, and rounding to 1/64 m adds half of that step.
double drawn_error_of(const World& world) {
  const double error = world.settings().stream_error_m;
  return error == 0 ? 0 : 1.5 * error + 1.0 / 128;
}

}  // namespace

void RewoundState::find(const Capsule& region, std::vector<AgentSample>& found) const {
  found.clear();
  other ? find_between(region, found) : base->find(region, found);
  if (target_numbers.empty()) return;
  for (AgentSample& agent : found) {
    // A target that has been removed since may have left its index to another.
    if (world.targets()[agent.target].number != target_numbers[agent.target])
      agent.target = Targets::kNone;
  }
}

void RewoundState::find_between(const Capsule& region, std::vector<AgentSample>& found) const {
  // Whoever is in the region between the two is within a move of it in both.
  const Capsule wide{region.a, region.b, region.radius + longest_move_m};
  base->find(wide, found);
  std::vector<AgentSample> then;
  then.reserve(found.size() + found.size() / 4);
  other->find(wide, then);
  std::vector<uint64_t> by_id(then.size());
  for (size_t i = 0; i < then.size(); ++i) by_id[i] = uint64_t{then[i].id} << 32 | i;
  std::ranges::sort(by_id);

  const auto base_tick = static_cast<double>(base->tick());
  const double share = (tick - base_tick) / (static_cast<double>(other->tick()) - base_tick);
  for (AgentSample& agent : found) {
    const auto match = std::ranges::lower_bound(by_id, uint64_t{agent.id} << 32);
    if (match == by_id.end() || *match >> 32 != agent.id) continue;
    const Spot later = then[static_cast<uint32_t>(*match)].position;
    const Vec2 move = later - agent.position;
    if (length_sq(move) > longest_move_m * longest_move_m) continue;
    agent.position = {agent.position + move * share, std::lerp(agent.position.z, later.z, share)};
    agent.velocity = move * (1 / seconds);
  }
  std::erase_if(found,
                [&](const AgentSample& agent) { return !region.within(agent.position, 1e-9); });
}

void LagCompensation::remember(const World& world) {
  if (!frames_.empty() && frames_.back()->revision == world.revision()) return;
  if (frames_.empty() || frames_.back()->poses.tick() != world.tick()) {
    std::unique_ptr<Frame> spare;
    while (frames_.size() > 1 &&
           frames_[1]->poses.tick() + world.settings().tick_hz <= world.tick()) {
      spare = std::move(frames_.front());
      frames_.pop_front();
    }
    frames_.push_back(spare ? std::move(spare) : std::make_unique<Frame>());
  }
  Frame& frame = *frames_.back();
  frame.poses.copy(world.crowd(), world.tick());
  frame.revision = world.revision();
  frame.agents_removed = world.agents_removed();
  frame.odometer_m = world.odometer_m();
  frame.target_numbers.resize(world.targets().span());
  for (size_t i = 0; i < world.targets().span(); ++i)
    frame.target_numbers[i] = world.targets()[i].number;
}

const Poses& LagCompensation::present(const World& world) {
  if (std::exchange(present_revision_, world.revision()) == world.revision()) return present_;
  const std::optional<double> drift = world.drift_from_rows();
  drift ? present_.look_at(world.crowd(), world.tick(), world.pipeline().rows(), *drift)
        : present_.look_at(world.crowd(), world.tick());
  return present_;
}

RewoundState LagCompensation::at(const World& world, std::optional<double> tick) {
  const auto now = static_cast<double>(world.tick());
  const auto tick_of = [](const auto& frame) { return static_cast<double>(frame->poses.tick()); };
  if (!tick || frames_.empty() || (*tick >= now && tick_of(frames_.back()) < now))
    return {.world = world,
            .tick = now,
            .base = &present(world),
            .agents_removed = world.agents_removed(),
            .drawn_error_m = tick ? drawn_error_of(world) : 0};

  RewoundState state{.world = world,
                     .tick = std::clamp(*tick, tick_of(frames_.front()), now),
                     .drawn_error_m = drawn_error_of(world)};
  const auto next = std::ranges::upper_bound(frames_, state.tick, {}, tick_of);
  const Frame& frame = *next[-1];
  state.base = &frame.poses;
  state.agents_removed = frame.agents_removed;
  state.target_numbers = frame.target_numbers;
  if (frame.poses.tick() < world.tick()) {
    const bool is_newest = next == frames_.end();
    state.other = is_newest ? &present(world) : &(*next)->poses;
    state.longest_move_m =
        (is_newest ? world.odometer_m() : (*next)->odometer_m) - frame.odometer_m;
  } else if (frames_.size() > 1) {  // The frame before is needed only for velocities.
    state.other = &next[-2]->poses;
    state.longest_move_m = frame.odometer_m - next[-2]->odometer_m;
  } else {
    return state;
  }
  state.seconds =
      (static_cast<double>(state.other->tick()) - tick_of(next[-1])) / world.settings().tick_hz;
  return state;
}

}  // namespace hordewire
