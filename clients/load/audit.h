#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/histogram.h"
#include "base/vec2.h"
#include "clients/cpp/src/peer.h"

namespace hordewire {

/// What one bot has decoded round its target at one tick, and what it would draw there, to be held
/// against the server's answer.
class Audit {
 public:
  struct Verdict {
    uint64_t checked = 0;
    uint64_t wrong = 0;
  };

  /// Returns nothing if the bot has not seen its target in the newest snapshot.
  static std::optional<Audit> of(Peer& peer, const std::string& target, double view_radius,
                                 Instant now);

  uint64_t tick() const { return tick_; }
  /// The first result of its reply is for `judge`, and the second for `measure_drawing`.
  v1::Request question() const;
  /// Each agent must be within its track's bound, and those whose news was lost are let off. If it
  /// must be `exact`, neither is allowed.
  Verdict judge(const v1::FoundAgents& answer, bool exact) const;
  /// Adds how far from the truth each agent was drawn, in metres.
  void measure_drawing(const v1::FoundAgents& answer, Histogram& errors_m) const;

 private:
  struct Held {
    Client::Agent agent;
    double bound_m = 0;
    Vec2 drawn;
    double drawn_z = 0;
  };

  /// Returns null if the bot does not have the agent.
  const Held* find(uint32_t id) const;

  uint64_t tick_ = 0;
  double drawn_tick_ = 0;
  Vec2 center_;
  double radius_ = 0;
  /// The agents are in order of id.
  std::vector<Held> held_;
};

}  // namespace hordewire
