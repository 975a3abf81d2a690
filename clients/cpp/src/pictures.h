#pragma once

// A peer's entities as the arrays that a game reads.

#include <vector>

#include "clients/cpp/src/peer.h"

namespace hordewire {

Client::Agent to_agent(const Replica::Entity& entity);

/// It keeps its memory from one filling to the next.
struct PictureBuffer {
  /// As they are in the newest snapshot, or else at `time`.
  void fill(const Peer& peer, std::optional<ShownTime> time);

  std::vector<Client::Agent> agents;
  std::vector<Client::Target> targets;
};

}  // namespace hordewire
