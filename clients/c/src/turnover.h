#pragma once

#include <vector>

#include "hordewire/client.h"
#include "hordewire/hordewire.h"

namespace hordewire::capi {

/// Gathers who has joined and left the crowd, and tells a game the sum of that once a frame.
class Turnover {
 public:
  void note_appearance(const Client::Agent& agent, int32_t cause);
  void note_departure(const Client::Agent& agent, int32_t cause, uint32_t reason);
  /// Replaces the two lists with all that has been noted since the last call.
  void publish();

  const std::vector<hw_appearance>& appearances() const { return appearances_; }
  const std::vector<hw_departure>& departures() const { return departures_; }

 private:
  struct Change {
    hw_agent agent;
    uint64_t order;
    bool has_appeared;
    int32_t cause;
    uint32_t reason;
  };

  void note(const Client::Agent& agent, bool has_appeared, int32_t cause, uint32_t reason);
  /// Leaves each agent's last change, and for one that came and went, its first too or neither.
  void sum_up(bool keeps_passers_by);

  std::vector<Change> changes_;
  uint64_t noted_ = 0;
  /// Summing up at this size bounds the memory of a game that never polls.
  size_t limit_ = 0;
  std::vector<hw_appearance> appearances_;
  std::vector<hw_departure> departures_;
};

}  // namespace hordewire::capi
