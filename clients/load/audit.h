#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/vec2.h"
#include "clients/cpp/src/peer.h"

namespace hordewire {

/// What one bot has decoded round its target at one tick, to be held against the server's answer.
class Audit {
 public:
  struct Verdict {
    uint64_t checked = 0;
    uint64_t wrong = 0;
  };

  /// Returns nothing if the bot has not seen its target in the newest snapshot.
  static std::optional<Audit> of(const Peer& peer, const std::string& target, double view_radius);

  uint64_t tick() const { return tick_; }
  v1::Request question() const;
  /// Agents whose news was lost are let off, unless it must be `exact`.
  Verdict judge(const v1::FoundAgents& answer, bool exact) const;

 private:
  uint64_t tick_ = 0;
  Vec2 center_;
  double radius_ = 0;
  /// The agents are in order of id.
  std::vector<Client::Agent> held_;
};

}  // namespace hordewire
