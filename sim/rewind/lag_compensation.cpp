#include "sim/rewind/lag_compensation.h"

#include <algorithm>

namespace hordewire {

void RewoundState::find(const Capsule& region, std::vector<AgentSample>& found) const {
  found.clear();
  other ? find_between(region, found) : base->find(region, found);
  for (AgentSample& agent : found) {
    if (agent.target < gone_targets.size() && gone_targets[agent.target] != 0)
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
    const Vec2 move = then[static_cast<uint32_t>(*match)].position - agent.position;
    if (length_sq(move) > longest_move_m * longest_move_m) continue;
    agent.position = agent.position + move * share;
    agent.velocity = move * (1 / seconds);
  }
  std::erase_if(found,
                [&](const AgentSample& agent) { return !region.within(agent.position, 1e-9); });
}

void LagCompensation::remember(const World& world) {
  if (newest_is_present_) return;
  if (frames_.empty() || frames_.back()->poses.tick() != world.tick()) {
    std::unique_ptr<Frame> frame;
    while (frames_.size() > 1 &&
           frames_[1]->poses.tick() + world.settings().tick_hz <= world.tick()) {
      frame = std::move(frames_.front());
      frames_.pop_front();
    }
    if (!frame) frame = std::make_unique<Frame>();
    frame->longest_move_m = 0;
    frame->died_since = {};
    frames_.push_back(std::move(frame));
  }
  frames_.back()->poses.copy(world.crowd, world.tick());
  frames_.back()->gone_targets.clear();
  newest_is_present_ = true;
}

void LagCompensation::note_tick(const World& world) {
  note_edit();
  drift_from_rows_ = world.drift_from_rows();
  if (frames_.empty()) return;
  frames_.back()->longest_move_m += world.speed_bound() / world.settings().tick_hz;
}

void LagCompensation::note_death(uint32_t id) {
  if (frames_.empty()) return;
  frames_.back()->died_since.push_back(id);
  frames_.back()->deaths_sorted = false;
}

void LagCompensation::note_target_gone(uint16_t index) {
  newest_is_present_ = false;
  for (const std::unique_ptr<Frame>& frame : frames_) {
    frame->gone_targets.resize(std::max<size_t>(frame->gone_targets.size(), index + 1));
    frame->gone_targets[index] = 1;
  }
}

bool LagCompensation::has_died(uint32_t id) {
  return std::ranges::any_of(frames_, [&](const std::unique_ptr<Frame>& frame) {
    if (!std::exchange(frame->deaths_sorted, true)) std::ranges::sort(frame->died_since);
    return std::ranges::binary_search(frame->died_since, id);
  });
}

const Poses& LagCompensation::present(const World& world) {
  if (std::exchange(present_is_indexed_, true)) return present_;
  drift_from_rows_ ? present_.look_at(world.crowd, world.tick(), world.rows(), *drift_from_rows_)
                   : present_.look_at(world.crowd, world.tick());
  return present_;
}

RewoundState LagCompensation::at(const World& world, std::optional<double> tick) {
  const auto now = static_cast<double>(world.tick());
  const auto tick_of = [](const auto& frame) { return static_cast<double>(frame->poses.tick()); };
  if (!tick || frames_.empty() || (*tick >= now && tick_of(frames_.back()) < now)) {
    return {.tick = now, .base = &present(world)};
  }
  RewoundState rewound{.tick = std::clamp(*tick, tick_of(frames_.front()), now)};
  const auto next = std::ranges::upper_bound(frames_, rewound.tick, {}, tick_of);
  const Frame& frame = *next[-1];
  rewound.base = &frame.poses;
  rewound.gone_targets = frame.gone_targets;
  rewound.longest_move_m = frame.longest_move_m;
  if (frame.poses.tick() < world.tick()) {
    rewound.other = next == frames_.end() ? &present(world) : &(*next)->poses;
  } else if (frames_.size() > 1) {  // Only for velocities.
    rewound.other = &next[-2]->poses;
    rewound.longest_move_m = next[-2]->longest_move_m;
  } else {
    return rewound;
  }
  rewound.seconds =
      (static_cast<double>(rewound.other->tick()) - tick_of(next[-1])) / world.settings().tick_hz;
  return rewound;
}

}  // namespace hordewire
