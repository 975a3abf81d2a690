#pragma once

#include <string>
#include <vector>

#include "clients/load/arena.h"
#include "clients/load/swarm.h"
#include "clients/load/tally.h"

namespace hordewire {

/// One room's bots. Each has its own connection, and one more plays the game's backend, which
/// shoots for the players, shuts doors and changes a profile.
class Match {
 public:
  struct Player {
    Bot* bot = nullptr;
    /// The one that it moves or watches.
    size_t target = 0;
  };

  /// Requires that the room exists. Bots join over the ramp from now.
  Match(const LoadPlan& plan, Swarm& swarm, Tally& tally, std::string room);
  Match(const Match&) = delete;
  Match& operator=(const Match&) = delete;

  const std::string& room() const { return room_; }
  /// Returns the players who have joined.
  const std::vector<Player>& players() const { return players_; }
  /// Pauses the room, and has every bot that decodes catch up with it.
  void stop();
  bool has_converged() const { return stopped_ && lagging_ == 0; }
  size_t lagging() const { return lagging_; }

 private:
  void join(size_t number);
  void move(const Player& player, Instant planned);
  void shoot(const Player& player, Instant planned);
  void replace_the_dead(Instant planned);
  void sample_age(const Player& player);
  void check(const Player& player, bool last);
  /// Sends a request whose latency counts from `planned`, so that a stall of either side shows.
  void command(Instant planned, v1::Request request,
               std::function<void(const v1::Reply&)> then = {});
  /// Repeats `task` until the match stops.
  void every(double seconds, std::function<void(Instant)> task);
  Vec2 position(const Player& player, Instant time) const {
    return arena_.position(player.target, to_seconds(time - began_));
  }

  const LoadPlan& plan_;
  Swarm& swarm_;
  Tally& tally_;
  std::string room_;
  Arena arena_;
  Instant began_ = Clock::now();
  Bot& backend_;
  std::vector<Player> players_;
  std::vector<uint32_t> dead_;
  uint64_t edits_ = 0;
  double quickest_reply_seconds_ = Rect::kInfinity;
  bool stopped_ = false;
  uint64_t last_tick_ = 0;
  size_t lagging_ = 0;
};

}  // namespace hordewire
