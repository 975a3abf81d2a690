#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "hordewire/v1/stream.pb.h"

namespace hordewire {

/// Datagrams overtake each other, and the reliable connection. This picks out the moves that have
/// come out of turn, so that a player never snaps back.
class MoveOrder {
 public:
  void note_request(uint64_t number) { last_request_ = std::max(last_request_, number); }
  void note_teleport(uint64_t request) { last_teleport_ = request; }

  /// Whether the move has overtaken a request, or was sent before a teleport.
  bool crosses_a_request(const v1::ClientDatagram& datagram) const {
    return datagram.after_request() > last_request_ || datagram.after_request() < last_teleport_;
  }
  /// Returns false if a later datagram has moved the target already. Only `most_targets` are
  /// tracked.
  bool take(const std::string& target, uint64_t counter, size_t most_targets) {
    if (newest_moves_.size() > most_targets) newest_moves_.clear();
    uint64_t& newest = newest_moves_[target];
    newest = std::max(newest, counter);
    return newest == counter;
  }

 private:
  uint64_t last_request_ = 0;
  uint64_t last_teleport_ = 0;
  /// For each target, the counter of the newest datagram that moved it.
  std::map<std::string, uint64_t> newest_moves_;
};

}  // namespace hordewire
