#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/result.h"
#include "hordewire/store/v1/store.pb.h"
#include "hordewire/v1/commands.pb.h"
#include "sim/commands/name_registry.h"
#include "sim/commands/reply_allowance.h"
#include "sim/rewind/lag_compensation.h"
#include "sim/world/world.h"

namespace hordewire {

namespace stored = store::v1;

/// Raise it with any change that gives the same commands another state hash, or that changes what a
/// `serialize` function lists.
inline constexpr uint32_t kSimulationVersion = 4;

using Commands = google::protobuf::RepeatedPtrField<v1::Command>;

/// A world behind its command boundary: built from a scene, and changed only by commands and ticks.
class Simulation {
 public:
  /// Requires a scene whose level has been turned into obstacles. A fault's field is a path in it.
  static Result<std::unique_ptr<Simulation>> create(const v1::Scene& scene,
                                                    ExecutorOptions executor_options = {});

  /// Reuses the storage of what `out` holds.
  void save(stored::Simulation& out) const;
  /// It goes on exactly as the saved one does, if that was of this version. It has no past for
  /// `at_tick`.
  static Result<std::unique_ptr<Simulation>> restore(const stored::Simulation& in,
                                                     ExecutorOptions executor_options = {});

  /// Applies validated edits or queries in order, or none of them, and adds each one's outcome or
  /// else an error to `reply`. Controls are the room's business, and do nothing here.
  void execute(const Commands& commands, v1::Reply& reply, ReplyAllowance::Reserve reserve = {});
  /// Runs one tick, then what the script has for it.
  void step();

  /// Keeps the crowd as it stands for a second, for queries with `at_tick`.
  void remember() { lag_compensation_.remember(world_); }
  /// Makes a new simulation count on as an old one would.
  void age(uint64_t ticks, uint64_t ids_used) {
    world_.start_at(ticks);
    registry_.ids_used = ids_used;
  }
  void note_client(const std::string& subject, bool joined);
  void skip_events_to(uint64_t seq) { registry_.event_seq = std::max(registry_.event_seq, seq); }
  void on_phase_end(std::function<void(Phase)> call) { world_.on_phase_end = std::move(call); }

  /// The commands of the script that are still to come, of which the next is last.
  size_t script_size() const { return script_.size(); }
  const v1::Command& scripted(size_t index) const { return script_[index].command; }

  const World& world() const { return world_; }
  const NameRegistry& registry() const { return registry_; }
  Changes take_changes() { return std::exchange(registry_.changes, {}); }
  /// For clients that have been told nothing yet. It drops the events.
  void count_all_as_changed();
  /// Things that went less than well and stopped nothing, each with its path in the scene.
  std::vector<Fault> take_warnings() { return std::exchange(warnings_, {}); }
  std::string state_hash() const;

  Simulation(WorldSettings settings, ExecutorOptions executor_options)
      : world_(settings, executor_options) {}

 private:
  struct ScriptItem {
    v1::Command command;
    size_t place_in_scene = 0;
  };

  MaybeFault set_up(const v1::Scene& scene);
  MaybeFault load_script(const v1::Scene& scene);
  /// Applies a checked command that stands at `path` in the scene.
  void apply_from_scene(const v1::Command& command, const std::string& path);
  void run_script();
  void remove_idle_targets();
  /// Adds what is still to come, with its ticks counted from now.
  void export_script(ReplyAllowance& allowance, v1::Scene& scene) const;
  void apply(const v1::Command& command, ReplyAllowance& allowance, v1::Outcome& outcome);
  void status(v1::StatusResult& result) const;

  World world_;
  NameRegistry registry_;
  LagCompensation lag_compensation_;
  /// The next command is last.
  std::vector<ScriptItem> script_;
  std::vector<Fault> warnings_;
};

}  // namespace hordewire
