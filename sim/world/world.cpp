#include "sim/world/world.h"

#include <algorithm>

#include "base/serializer.h"
#include "sim/behaviors/avoid_bounds.h"
#include "sim/behaviors/strike.h"
#include "sim/state/crossing.h"
#include "sim/state/health.h"
#include "sim/world/explain.h"
#include "sim/world/restore_checks.h"

namespace hordewire {

World::World(const WorldSettings& settings, const ExecutorOptions& options)
    : state_{.settings = settings}, pipeline_(state_, options) {
  HORDEWIRE_REQUIRE(settings.tick_hz > 0);
  state_.level.set_ground(settings.ground);
  if (settings.floors) state_.level.set_floors(settings.floors);
}

void World::step() {
  begin_edit();
  is_in_a_tick_ = true;
  pipeline_.begin_tick();
  for (uint32_t i = 0; i < settings().steps_in_tick(); ++i) {
    remove_queued_agents();
    pipeline_.run_step();
  }
  ++state_.tick;
  pipeline_.end_tick();
  odometer_m_ += pipeline_.speed_bound() / settings().tick_hz;
  drift_from_rows_ = pipeline_.drift_from_rows();
  publish_ends_and_crossings();
  remove_queued_agents();
  is_in_a_tick_ = false;
  land_blows();
  remove_idle_targets();
}

void World::remove_queued_agents() {
  const std::vector<Removals::Removal> removals = state_.removals.take();
  std::vector<uint32_t> agents;
  for (size_t i = 0, first = 0; i < removals.size(); ++i) {
    agents.push_back(removals[i].agent);
    if (i + 1 < removals.size() && removals[i + 1].reason == removals[i].reason) continue;
    announce_removal(std::span(agents).subspan(std::exchange(first, i + 1)), removals[i].reason);
  }
  std::ranges::sort(agents);
  erase_agents(agents);
}

void World::publish_ends_and_crossings() {
  for (ProjectileEnd& end : std::exchange(state_.projectile_ends, {})) {
    if (end.cause == ProjectileEnd::kTarget) end.target_id = targets()[end.struck].id;
    publish(std::move(end));
  }
  for (ZoneCrossing& crossing : std::exchange(state_.crossings, {})) {
    for (const uint32_t id : crossing.ids) {
      const std::optional<size_t> agent = find_agent(id);
      crossing.positions.push_back(agent ? get(crowd().position, *agent) : kNowhere);
    }
    publish(std::move(crossing));
  }
}

void World::land_blows() {
  std::vector<Blow> blows = std::exchange(state_.blows, {});
  std::ranges::stable_sort(blows, {},
                           [&](const Blow& blow) { return level().order_of(blow.obstacle); });
  std::vector<uint32_t> broken;
  for (size_t i = 0; i < blows.size();) {
    const uint32_t handle = blows[i].obstacle;
    float health = level().obstacle(handle).health;
    for (; i < blows.size() && blows[i].obstacle == handle; ++i) health -= blows[i].damage;
    health > 0 ? state_.level.set_health(handle, health) : broken.push_back(handle);
    publish(ObstacleDamaged{level().obstacle(handle).id, std::max(health, 0.F)});
  }
  if (!broken.empty()) remove_obstacles(broken, true);
}

void World::remove_idle_targets() {
  for (uint16_t index = 1; size_t{index} < targets().span(); ++index) {
    Target& target = state_.targets[index];
    if (target.idle_timeout == 0) continue;
    const double idle_seconds = static_cast<double>(++target.idle_ticks) / settings().tick_hz;
    if (idle_seconds >= target.idle_timeout) remove_target(index);
  }
}

void World::begin_edit() {
  HORDEWIRE_REQUIRE(!is_in_a_tick_);
  ++revision_;
}

void World::begin_edit(std::span<const uint32_t> agents) {
  HORDEWIRE_REQUIRE(std::ranges::all_of(agents, [&](uint32_t i) { return i < crowd().size(); }));
  begin_edit();
}

void World::name_agent_events() {
  AgentEvents arrivals;
  for (const AgentEvent& event : std::exchange(state_.agent_events, {})) {
    if (event.kind >= AgentEvent::kArrived) {
      arrivals.push_back(event);
      continue;
    }
    if (event.target == action::kAtEnemy && !settings().agent_strike_events) continue;
    NamedAgentEvent named{event};
    if (event.target < action::kAtEnemy) named.target_id = targets()[event.target].id;
    if (event.target == action::kAtBarricade) {
      if (const auto handle = level().breakable_at(event.struck_point))
        named.obstacle_id = level().obstacle(*handle).id;
    }
    events_.emplace_back(std::move(named));
  }
  std::ranges::sort(arrivals, {},
                    [](const AgentEvent& event) { return std::pair(event.kind, event.agent); });
  for (size_t i = 0; i < arrivals.size(); ++i) {
    if (i == 0 || arrivals[i].kind != arrivals[i - 1].kind)
      events_.emplace_back(AgentsArrived{arrivals[i].kind == AgentEvent::kStoppedShort});
    auto& arrived = std::get<AgentsArrived>(events_.back());
    arrived.ids.push_back(arrivals[i].agent);
    arrived.positions.push_back(arrivals[i].position);
  }
}

void World::publish(WorldEvent event) {
  name_agent_events();
  events_.push_back(std::move(event));
}

std::vector<WorldEvent> World::take_events() {
  name_agent_events();
  return std::exchange(events_, {});
}

void World::set_profile(size_t index, const Profile& profile) {
  begin_edit();
  const Profile before = index < profiles().size() ? profiles()[index] : profile;
  state_.profiles.set(index, profile);
  state_.level.set_views(profiles().passing_sets());
  if (profile.avoid_bounds.enabled) state_.level.index_bounds(bounds_type_of(profile));
  if (profiles().population(index) == 0) return;
  for (size_t i = 0; i < crowd().size(); ++i) {
    if (crowd().profile_of(i) == index) adopt_profile(state_, i, before);
  }
  pipeline_.request_replans();
  pipeline_.wake_all();
}

uint32_t World::add_obstacle(Obstacle obstacle) {
  HORDEWIRE_REQUIRE(!is_in_a_tick_);
  return state_.level.add(std::move(obstacle));
}

void World::remove_obstacle(uint32_t handle) {
  HORDEWIRE_REQUIRE(!is_in_a_tick_);
  remove_obstacles(std::array{handle}, false);
}

void World::remove_obstacles(std::span<const uint32_t> handles, bool are_broken) {
  std::vector<Rect> attacked;
  for (const uint32_t handle : handles) {
    const Obstacle& obstacle = level().obstacle(handle);
    const bool was_a_base = state_.targets.forget_outline(handle, are_broken);
    if (was_a_base || obstacle.health > 0) attacked.push_back(obstacle.shape.bounds());
  }
  release_obstacles(state_, attacked);
  name_agent_events();
  for (const uint32_t handle : handles) state_.level.remove(handle);
}

void World::add_link(uint32_t number, OffMeshLink link) {
  HORDEWIRE_REQUIRE(!is_in_a_tick_);
  state_.level.add_link(number, std::move(link));
}

void World::remove_link(uint32_t number) {
  HORDEWIRE_REQUIRE(!is_in_a_tick_);
  state_.level.remove_link(number);
}

void World::set_outline(uint16_t target, std::optional<uint32_t> obstacle) {
  HORDEWIRE_REQUIRE(!is_in_a_tick_ && targets().exists(target));
  state_.targets.set_outline(target, obstacle);
}

uint16_t World::add_target(const std::string& id) {
  HORDEWIRE_REQUIRE(!is_in_a_tick_);
  return state_.targets.add(id);
}

Target& World::edit_target(uint16_t index) {
  HORDEWIRE_REQUIRE(!is_in_a_tick_ && targets().exists(index));
  state_.targets[index].idle_ticks = 0;
  return state_.targets[index];
}

void World::move_target(uint16_t index, const TargetMove& move) {
  apply_move(edit_target(index), level(), move);
}

void World::remove_target(uint16_t index) {
  HORDEWIRE_REQUIRE(targets().exists(index));
  begin_edit();
  release_target(state_, index);
  pipeline_.request_replans();
  publish(TargetRemoved{index, targets()[index].number});
  state_.targets.remove(index);
}

std::vector<uint32_t> World::spawn(const SpawnRequest& request) {
  int64_t work = 0;
  return spawn_at(request, find_ground(request, work));
}

std::vector<Footing> World::find_ground(const SpawnRequest& request, int64_t& work) {
  HORDEWIRE_REQUIRE(!is_in_a_tick_);
  HORDEWIRE_REQUIRE(request.profile < profiles().size());
  return find_spawn_points(state_, pipeline_, request, work);
}

std::vector<uint32_t> World::spawn_at(const SpawnRequest& request,
                                      std::span<const Footing> points) {
  HORDEWIRE_REQUIRE(request.profile < profiles().size());
  HORDEWIRE_REQUIRE(request.target == Targets::kNone || targets().exists(request.target));
  HORDEWIRE_REQUIRE(request.order.kind != Order::kFollow || targets().exists(request.order.target));
  begin_edit();
  if (points.empty()) return {};

  const size_t first = crowd().size();
  std::vector<uint32_t> ids = append_agents(state_, request, points);
  for (size_t i = first; i < crowd().size(); ++i) flag_for_replan(state_.crowd, i);
  pipeline_.request_replans();
  ids_.note_added(crowd(), first);
  drift_from_rows_.reset();
  publish(AgentsSpawned{ids, {points.begin(), points.end()}, request.spawner});
  return ids;
}

void World::disown_agents(uint32_t spawner) {
  begin_edit();
  Column<uint32_t>& column = state_.crowd[kSpawner];
  if (column.allocated()) std::replace(column.data(), column.data() + crowd().size(), spawner, 0U);
}

uint32_t World::fire(Shot shot) {
  HORDEWIRE_REQUIRE(!is_in_a_tick_ && projectiles().size() < kMaxProjectiles && shot.pierce > 0);
  if (level().floors() || shot.origin.z) shot.origin.z = level().eye_at(shot.origin).z;
  const uint32_t id = ++state_.projectiles_fired;
  state_.projectiles.push_back({id, shot});
  publish(ProjectileFired{id, shot});
  return id;
}

void World::despawn(std::span<const uint32_t> agents, uint32_t reason) {
  if (agents.empty()) return;
  HORDEWIRE_REQUIRE(std::ranges::is_sorted(agents) && agents.back() < crowd().size());
  if (is_in_a_tick_) {
    for (const uint32_t agent : agents) state_.removals.add(agent, reason);
    return;
  }
  announce_removal(agents, reason);
  erase_agents(agents);
}

void World::announce_removal(std::span<const uint32_t> agents, uint32_t reason) {
  std::vector<uint32_t> by_id(agents.begin(), agents.end());
  order_by_id(crowd(), by_id);
  AgentsRemoved event{reason};
  for (const uint32_t agent : by_id) {
    event.ids.push_back(crowd().id[agent]);
    event.positions.push_back(get(crowd().position, agent));
    cancel_strike(state_.crowd, agent, state_.agent_events);
  }
  publish(std::move(event));
}

void World::erase_agents(std::span<const uint32_t> agents) {
  if (agents.empty()) return;
  for (const uint32_t agent : agents) state_.profiles.count_agents(crowd().profile_of(agent), -1);
  ids_.note_removing(crowd(), agents);
  state_.crowd.erase(agents);
  ++revision_;
  agents_removed_ += agents.size();
  drift_from_rows_.reset();
}

void World::update_agents(std::span<const uint32_t> agents, const AgentUpdate& update) {
  if (agents.empty()) return;
  HORDEWIRE_REQUIRE(!update.profile || *update.profile < profiles().size());
  HORDEWIRE_REQUIRE(update.target.value_or(Targets::kNone) == Targets::kNone ||
                    targets().exists(*update.target));
  HORDEWIRE_REQUIRE(!update.order || update.order->kind != Order::kFollow ||
                    targets().exists(update.order->target));
  begin_edit(agents);
  apply_update(state_, agents, update);
  const auto replans = [&](uint32_t i) { return traits::kReplan.get(crowd().traits[i]) != 0; };
  if (std::ranges::any_of(agents, replans)) pipeline_.request_replans();
  if (update.position) drift_from_rows_.reset();
}

std::vector<uint32_t> World::damage_agents(std::span<const uint32_t> agents, float amount) {
  if (agents.empty()) return {};
  begin_edit(agents);
  std::vector<uint32_t> dead;
  for (const uint32_t agent : agents) {
    if (wound(state_.crowd, agent, profiles()[crowd().profile_of(agent)], amount))
      dead.push_back(agent);
  }
  std::ranges::sort(dead);
  std::vector<uint32_t> ids(dead.size());
  std::ranges::transform(dead, ids.begin(), [&](uint32_t agent) { return crowd().id[agent]; });
  std::ranges::sort(ids);
  despawn(dead, kKilled);
  return ids;
}

void World::push_agents(std::span<const uint32_t> agents, const Impulse& impulse) {
  if (agents.empty()) return;
  begin_edit(agents);
  apply_impulse(state_, agents, impulse);
}

std::vector<uint32_t> World::select(const AgentFilter& filter) const {
  std::vector<uint32_t> selected;
  const auto offer = [&](size_t i) {
    if (filter.admits(AgentSample::partial(crowd(), i), profiles()))
      selected.push_back(static_cast<uint32_t>(i));
  };
  if (!filter.ids) {
    for (size_t i = 0; i < crowd().size(); ++i) offer(i);
    return selected;
  }
  HORDEWIRE_REQUIRE(std::ranges::is_sorted(*filter.ids));
  for (const uint32_t id : *filter.ids) {
    if (const std::optional<size_t> index = find_agent(id)) offer(*index);
  }
  std::ranges::sort(selected);
  selected.erase(std::ranges::unique(selected).begin(), selected.end());
  return selected;
}

Explanation World::explain(size_t agent) const {
  HORDEWIRE_REQUIRE(agent < crowd().size());
  return explain_agent(state_, pipeline_, agent);
}

bool World::is_unseen(size_t agent, int64_t& work) const {
  return is_hidden(state_, crowd().spot_of(agent),
                   profiles()[crowd().profile_of(agent)].body.radius, work);
}

void World::hash(Hasher& hasher) const {
  hasher.add(tick());
  crowd().hash(hasher);
  targets().hash(hasher);
  for (const auto& [id, shot, ticks_flown, hit, killed] : projectiles()) {
    for (const double value :
         {shot.origin.x, shot.origin.y, shot.velocity.x, shot.velocity.y, double{shot.damage}})
      hasher.add_number(value);
    hasher.add(uint64_t{id} << 32 | ticks_flown);
    hasher.add(hit.size());
    if (shot.origin.z || shot.velocity.z != 0) hasher.add_number(shot.after(1).z);
  }
}

void World::save_working_state(std::string& out) const { Serializer{out}(pipeline_); }

bool World::restore(Saved saved, std::optional<std::string_view> working_state) {
  HORDEWIRE_REQUIRE(tick() == 0 && crowd().size() == 0);
  begin_edit();
  state_.tick = saved.tick;
  state_.ids_used = saved.ids_used;
  state_.crowd = std::move(saved.crowd);
  state_.targets = std::move(saved.targets);
  state_.patrols = std::move(saved.patrols);
  state_.projectiles = std::move(saved.projectiles);
  state_.projectiles_fired = saved.projectiles_fired;
  ids_ = {};
  if (crowd().crossing.allocated()) enable_crossing(state_.crowd);
  if (level().floors() && crowd().size() > 0)
    state_.crowd.enable_all(state_.crowd.z, state_.crowd.floor);
  if (!are_columns_paired(crowd()) || !are_places_in_the_world(state_)) return false;
  for (size_t i = 0; i < crowd().size(); ++i) {
    if (!is_agent_whole(state_, i)) return false;
    // Another version may have cut the surface into other floors.
    if (level().floors() && !working_state)
      state_.crowd.floor[i] = level().locate(crowd().spot_of(i)).floor;
    if (crowd().floor_of(i) >= level().floor_count()) return false;
    state_.profiles.count_agents(crowd().profile_of(i), 1);
  }
  state_.profiles.refresh();

  if (working_state) {
    Deserializer deserializer(*working_state);
    deserializer(pipeline_);
    return deserializer.succeeded() && targets().are_indices_in_range() &&
           patrols().are_free_handles_in_range();
  }
  pipeline_.resume();
  for (size_t i = 0; i < crowd().size(); ++i) flag_for_replan(state_.crowd, i);
  pipeline_.request_replans();
  prepare_navigation();
  return true;
}

}  // namespace hordewire
