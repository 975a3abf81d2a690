#pragma once

#include <vector>

#include "clients/c/src/turnover.h"
#include "sim/world/world.h"

namespace hordewire::capi {

/// Follows a world in this process, and draws it between its last two ticks.
class LocalPicture {
 public:
  /// Notes why agents have gone, for the next `follow`.
  void note_removal(const v1::Despawned& removal);
  /// Takes in the world's agents and targets as they now are. What has moved in a single tick since
  /// the last call glides there, and what a command has moved is put there.
  void follow(const World& world, Turnover& turnover);
  /// Returns the moment `share` of the way through the last tick. It is valid until the next call.
  Client::Picture at(float share);
  /// Ends the last tick's glide, for a room that has been paused.
  void hold() { glides_ = false; }
  /// Returns the tick at which it last followed the world.
  std::optional<uint64_t> tick() const { return tick_; }

 private:
  struct Pose {
    float x, y, z, facing_deg;
  };
  template <class Entity>
  struct Track {
    Entity now;
    Pose before;
    uint32_t jumps;

    void move_on(uint64_t ticks);
    void show(float share, Entity& out) const;
  };
  struct Removal {
    uint32_t id;
    int32_t cause;
    uint32_t reason;
  };

  void follow_agents(const World& world, uint64_t ticks, Turnover& turnover);
  void follow_targets(const World& world, uint64_t ticks);
  void note_departure(const Client::Agent& agent, Turnover& turnover) const;

  /// This is empty until the world has been followed once.
  std::optional<uint64_t> tick_;
  bool glides_ = false;
  uint32_t newest_id_ = 0;
  std::vector<Track<Client::Agent>> agents_;
  /// A target is at its index in the world, and `target_numbers_` says which it is, or 0 for none.
  std::vector<Track<Client::Target>> targets_;
  std::vector<uint32_t> target_numbers_;
  std::vector<Removal> removals_;
  std::vector<bool> is_tracked_;
  std::vector<Client::Agent> shown_agents_;
  std::vector<Client::Target> shown_targets_;
};

}  // namespace hordewire::capi
