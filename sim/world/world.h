#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "sim/behaviors/explanation.h"
#include "sim/crowd/id_index.h"
#include "sim/state/target_move.h"
#include "sim/world/agent_edits.h"
#include "sim/world/agent_filter.h"
#include "sim/world/pipeline.h"
#include "sim/world/spawning.h"
#include "sim/world/world_events.h"

namespace hordewire {

/// One room's simulation, behind typed operations that keep its invariants. It knows no protobuf,
/// clock or file, and one thread at a time may use it.
///
/// Operations name agents by index. An index is good until the next `step` or `despawn`, and
/// `find_agent` gives the present one for an id. An operation cannot fail: an argument that names
/// nothing breaks a contract.
class World {
 public:
  /// What a checkpoint holds of a world, beside its profiles and obstacles.
  struct Saved {
    uint64_t tick = 0;
    uint64_t ids_used = 0;
    Crowd crowd;
    Targets targets;
    Patrols patrols;
    std::vector<Projectile> projectiles;
    uint32_t projectiles_fired = 0;
  };

  explicit World(const WorldSettings& settings, const ExecutorOptions& options = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  /// Does at once what navigation would spread over the first seconds. Call it before the first
  /// tick.
  void prepare_navigation() { pipeline_.prepare_navigation(); }
  /// Runs one tick.
  void step();
  /// Has `observer` called as each phase of a tick ends. It may read the world, and `despawn`.
  void observe_phases(std::function<void(Phase)> observer) {
    pipeline_.on_phase_end = std::move(observer);
  }
  /// Returns what has happened since the last call, in order.
  std::vector<WorldEvent> take_events();

  /// Replaces a profile, or adds one if `index` is the next.
  void set_profile(size_t index, const Profile& profile);
  /// Returns the obstacle's handle.
  uint32_t add_obstacle(Obstacle obstacle);
  /// A base whose outline it was becomes an ordinary target.
  void remove_obstacle(uint32_t handle);

  /// `number` is from 1, and no link may have it.
  void add_link(uint32_t number, OffMeshLink link);
  void remove_link(uint32_t number);

  /// Returns the target's index. It starts inactive, at the origin.
  uint16_t add_target(const std::string& id);
  /// The caller may change all but the target's `id`, `number` and `outline`. Walls do not stop
  /// such a change.
  Target& edit_target(uint16_t index);
  /// Makes the target a base, or with no obstacle, an ordinary target again.
  void set_outline(uint16_t target, std::optional<uint32_t> obstacle);
  void move_target(uint16_t index, const TargetMove& move);
  void remove_target(uint16_t index);

  /// Returns the new agents' ids. There are fewer than were asked for if an area has too little
  /// free ground.
  std::vector<uint32_t> spawn(const SpawnRequest& request);
  /// These two are the halves of `spawn`. `work` grows by what the search took, in flooded cells.
  std::vector<Footing> find_ground(const SpawnRequest& request, int64_t& work);
  std::vector<uint32_t> spawn_at(const SpawnRequest& request, std::span<const Footing> points);
  /// Has a spawner's agents belong to none.
  void disown_agents(uint32_t spawner);
  /// Returns the projectile's id.
  uint32_t fire(Shot shot);
  /// `agents` must be in ascending order. During a tick, they go when the present step ends.
  void despawn(std::span<const uint32_t> agents, uint32_t reason);
  void update_agents(std::span<const uint32_t> agents, const AgentUpdate& update);
  /// Removes those that have no health left, and returns their ids in ascending order. No agent may
  /// be named twice.
  std::vector<uint32_t> damage_agents(std::span<const uint32_t> agents, float amount);
  void push_agents(std::span<const uint32_t> agents, const Impulse& impulse);

  std::optional<size_t> find_agent(uint32_t id) const { return ids_.find(crowd(), id); }
  bool has_agent(uint32_t id) const { return ids_.contains(crowd(), id); }
  /// Returns indices in ascending order. A filter that has ids looks at no other agent.
  std::vector<uint32_t> select(const AgentFilter& filter) const;
  Explanation explain(size_t agent) const;
  /// Whether no active target sees the agent. `work` is as for `find_ground`.
  bool is_unseen(size_t agent, int64_t& work) const;

  const WorldSettings& settings() const { return state_.settings; }
  uint64_t tick() const { return state_.tick; }
  uint64_t ids_used() const { return state_.ids_used; }
  const Crowd& crowd() const { return state_.crowd; }
  const Profiles& profiles() const { return state_.profiles; }
  const Targets& targets() const { return state_.targets; }
  const Level& level() const { return state_.level; }
  const Patrols& patrols() const { return state_.patrols; }
  const std::vector<Projectile>& projectiles() const { return state_.projectiles; }
  uint32_t projectiles_fired() const { return state_.projectiles_fired; }
  const Pipeline& pipeline() const { return pipeline_; }

  // Lag compensation reads these four, to tell what has changed since it last looked.
  /// Rises with every tick, and with every operation that may change an agent.
  uint64_t revision() const { return revision_; }
  uint64_t agents_removed() const { return agents_removed_; }
  /// Between two readings, no agent has gone further than their difference, unless it was
  /// teleported.
  double odometer_m() const { return odometer_m_; }
  /// Returns how far any agent may be from where the pipeline's rows have it, if that is known.
  std::optional<double> drift_from_rows() const { return drift_from_rows_; }

  void hash(Hasher& hasher) const;
  /// Appends what one step leaves for the next. Only the same simulation version can read it.
  void save_working_state(std::string& out) const;
  /// Fills a new world whose profiles, obstacles and links have been set. With no working state,
  /// every agent plans afresh. Returns false if the parts do not fit together, and the world is
  /// then of no use.
  bool restore(Saved saved, std::optional<std::string_view> working_state);

 private:
  void begin_edit();
  void begin_edit(std::span<const uint32_t> agents);
  void name_agent_events();
  void publish(WorldEvent event);
  void announce_removal(std::span<const uint32_t> agents, uint32_t reason);
  void erase_agents(std::span<const uint32_t> agents);
  void remove_queued_agents();
  void remove_obstacles(std::span<const uint32_t> handles, bool are_broken);
  void land_blows();
  void publish_ends_and_crossings();
  void remove_idle_targets();

  WorldState state_;
  Pipeline pipeline_;
  mutable IdIndex ids_;
  std::vector<WorldEvent> events_;
  bool is_in_a_tick_ = false;

  uint64_t revision_ = 0;
  uint64_t agents_removed_ = 0;
  double odometer_m_ = 0;
  std::optional<double> drift_from_rows_;
};

}  // namespace hordewire
