#include "clients/c/src/local_picture.h"

#include <algorithm>

namespace hordewire::capi {
namespace {

/// Requires an angle that is within a turn of the range from -180 up to 180.
float wrap_degrees(float angle) {
  return angle >= 180 ? angle - 360 : angle < -180 ? angle + 360 : angle;
}

void place(auto& out, Spot spot, double facing_turns) {
  out.x = static_cast<float>(spot.x);
  out.y = static_cast<float>(spot.y);
  out.z = static_cast<float>(spot.z);
  out.facing_deg = wrap_degrees(static_cast<float>(360 * wrap_turns(facing_turns)));
}

Client::Agent agent_at(const World& world, size_t i) {
  constexpr float kNearlyWhole = 1 - 0x1p-24F;
  const Crowd& crowd = world.crowd();
  Client::Agent agent{.id = crowd.id[i],
                      .state = static_cast<v1::AgentState>(crowd.state_of(i)),
                      .profile = static_cast<uint32_t>(crowd.profile_of(i)),
                      .user_data = crowd.user_data_of(i),
                      .tick = world.tick()};
  place(agent, crowd.spot_of(i), crowd.facing[i]);
  if (crowd.action_of(i) != Action::kNone)
    agent.action_tick = agent.tick - static_cast<uint32_t>(agent.tick - crowd.action_began[i]);
  if (const float wounds = crowd.wounds_of(i); wounds > 0)
    agent.health =
        std::clamp(1 - wounds / world.profiles()[agent.profile].health.max, 0.F, kNearlyWhole);
  return agent;
}

uint32_t jumps_at(const Crowd& crowd, size_t i) {
  return crowd.jumps.allocated() ? crowd.jumps[i] : 0;
}

void read_target(const Target& target, Client::Target& out) {
  out.id = target.id;
  out.team = target.team_name;
  out.radius = static_cast<float>(target.radius);
  out.active = target.active;
  out.user_data = target.user_data;
  out.jumps = target.jumps % kJumpsModulus;
  place(out, target.feet(), target.facing_turns);
}

}  // namespace

template <class Entity>
void LocalPicture::Track<Entity>::move_on(uint64_t ticks) {
  if (ticks > 0) before = {now.x, now.y, now.z, now.facing_deg};
}

template <class Entity>
void LocalPicture::Track<Entity>::show(float share, Entity& out) const {
  const float left = 1 - share;
  out = now;
  out.x += (before.x - now.x) * left;
  out.y += (before.y - now.y) * left;
  out.z += (before.z - now.z) * left;
  out.facing_deg =
      wrap_degrees(now.facing_deg + wrap_degrees(before.facing_deg - now.facing_deg) * left);
}

void LocalPicture::note_removal(const v1::Despawned& removal) {
  const int32_t cause = removal.killed() ? HW_DEPARTED_KILLED : HW_DEPARTED_DESPAWNED;
  for (const uint32_t id : removal.ids()) {
    // Those that are newer were never shown. Ids wrap round, so it is their difference that tells.
    if (static_cast<int32_t>(newest_id_ - id) >= 0)
      removals_.push_back({id, cause, removal.killed() ? 0 : removal.reason()});
  }
}

void LocalPicture::follow(const World& world, Turnover& turnover) {
  const uint64_t ticks = world.tick() - tick_.value_or(world.tick());
  if (ticks > 0) glides_ = ticks == 1;
  follow_agents(world, ticks, turnover);
  follow_targets(world, ticks);
  tick_ = world.tick();
  newest_id_ = static_cast<uint32_t>(world.ids_used());
}

void LocalPicture::follow_agents(const World& world, uint64_t ticks, Turnover& turnover) {
  const Crowd& crowd = world.crowd();
  std::ranges::sort(removals_, {}, &Removal::id);
  is_tracked_.assign(crowd.size(), false);
  size_t kept = 0;
  for (Track<Client::Agent> track : agents_) {
    const std::optional<size_t> i = world.find_agent(track.now.id);
    if (!i) {
      note_departure(track.now, turnover);
      continue;
    }
    is_tracked_[*i] = true;
    track.move_on(ticks);
    track.now = agent_at(world, *i);
    if (std::exchange(track.jumps, jumps_at(crowd, *i)) != jumps_at(crowd, *i)) track.move_on(1);
    agents_[kept++] = track;
  }
  agents_.resize(kept);
  removals_.clear();
  for (size_t i = 0; i < crowd.size(); ++i) {
    if (is_tracked_[i]) continue;
    agents_.push_back({agent_at(world, i), {}, jumps_at(crowd, i)});
    agents_.back().move_on(1);
    turnover.note_appearance(agents_.back().now, tick_ ? HW_APPEARED_SPAWNED : HW_APPEARED_IN_VIEW);
  }
}

void LocalPicture::note_departure(const Client::Agent& agent, Turnover& turnover) const {
  const auto found = std::ranges::lower_bound(removals_, agent.id, {}, &Removal::id);
  const bool is_known = found != removals_.end() && found->id == agent.id;
  turnover.note_departure(agent, is_known ? found->cause : HW_DEPARTED_LOST,
                          is_known ? found->reason : 0);
}

void LocalPicture::follow_targets(const World& world, uint64_t ticks) {
  targets_.resize(world.targets().span());
  target_numbers_.resize(targets_.size());
  for (size_t i = 0; i < targets_.size(); ++i) {
    const Target& target = world.targets()[i];
    Track<Client::Target>& track = targets_[i];
    const bool is_new = std::exchange(target_numbers_[i], target.number) != target.number;
    track.move_on(ticks);
    read_target(target, track.now);
    if (std::exchange(track.jumps, target.jumps) != target.jumps || is_new) track.move_on(1);
  }
}

Client::Picture LocalPicture::at(float share) {
  if (!glides_) share = 1;
  shown_agents_.resize(agents_.size());
  for (size_t i = 0; i < agents_.size(); ++i) agents_[i].show(share, shown_agents_[i]);
  shown_targets_.resize(targets_.size() - std::ranges::count(target_numbers_, 0U));
  for (size_t i = 0, shown = 0; i < targets_.size(); ++i) {
    if (target_numbers_[i] != 0) targets_[i].show(share, shown_targets_[shown++]);
  }
  return {static_cast<double>(tick_.value_or(0)) - (1 - share), shown_agents_, shown_targets_};
}

}  // namespace hordewire::capi
