#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/result.h"
#include "sim/commands/checkpoint.h"
#include "sim/commands/damage.h"
#include "sim/commands/script.h"
#include "sim/rewind/lag_compensation.h"

namespace hordewire {

using Commands = google::protobuf::RepeatedPtrField<v1::Command>;

/// A world behind its command boundary: built from a scene, and changed only by commands and ticks.
class Simulation {
 public:
  /// The scene's level must have been turned into obstacles or a surface. A fault's field is a path
  /// in the scene.
  static Result<std::unique_ptr<Simulation>> create(const v1::Scene& scene,
                                                    const ExecutorOptions& options = {});

  /// Reuses the storage of what `out` holds.
  void save(stored::Simulation& out) const;
  /// The result goes on exactly as the saved one does, if that was of this simulation version. It
  /// has no past for `at_tick`.
  static Result<std::unique_ptr<Simulation>> restore(const stored::Simulation& in,
                                                     const ExecutorOptions& options = {});

  /// Applies validated edits or queries in order, or none of them, and adds each one's outcome or
  /// else an error to `reply`. Controls are the room's business, and do nothing here. `hits` is as
  /// for a `DamageDealer`.
  void execute(const Commands& commands, v1::Reply& reply, ReplyAllowance::Reserve reserve = {},
               RewoundHits* hits = nullptr);
  /// Runs one tick, and then what the script has for it.
  void step();
  /// Keeps the crowd as it stands for a second, for queries with `at_tick`.
  void remember() { lag_compensation_.remember(world_); }
  void note_client(const std::string& subject, bool joined);
  void skip_events_to(uint64_t seq) { registry_.event_seq = std::max(registry_.event_seq, seq); }
  void observe_phases(std::function<void(Phase)> observer) {
    world_.observe_phases(std::move(observer));
  }

  const World& world() const { return world_; }
  const NameRegistry& registry() const { return registry_; }
  const Script& script() const { return script_; }
  Changes take_changes() { return std::exchange(registry_.changes, {}); }
  /// Replaces the changes with the whole scene, for clients that have been told nothing yet.
  void count_all_as_changed();
  /// Returns what went less than well and stopped nothing, each with its path in the scene.
  std::vector<Fault> take_warnings() { return std::exchange(warnings_, {}); }
  std::string state_hash() const;
  /// This is the number that the hash spells.
  uint64_t state_digest() const;

  Simulation(const WorldSettings& settings, const ExecutorOptions& options)
      : world_(settings, options) {}

 private:
  void answer(const v1::Command& in, ReplyAllowance& allowance, v1::Outcome& out);
  void status(v1::StatusResult& result) const;

  World world_;
  NameRegistry registry_;
  Script script_;
  LagCompensation lag_compensation_;
  std::vector<Fault> warnings_;
};

}  // namespace hordewire
