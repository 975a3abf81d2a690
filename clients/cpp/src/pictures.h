#pragma once

// A peer's entities as the arrays that a game reads.

#include <vector>

#include "clients/cpp/src/peer.h"

namespace hordewire {

Client::Agent to_agent(const Replica::Entity& entity);

/// One picture of a peer's entities, whose memory is reused from one filling to the next.
struct PictureBuffer {
  /// Fills in the entities as they are at `time`, or else in the newest snapshot.
  void fill(const Peer& peer, std::optional<ShownTime> time);

  std::vector<Client::Agent> agents;
  std::vector<Client::Target> targets;
};

}  // namespace hordewire
