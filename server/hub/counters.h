#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>

#include "base/result.h"
#include "hordewire/v1/commands.pb.h"

namespace hordewire {

/// What the sessions' thread counts for the metrics.
struct Counters {
  struct Traffic {
    uint64_t received_bytes = 0;
    uint64_t sent_bytes = 0;
  };

  /// `reason` must be a literal.
  void drop(std::string_view reason) { ++drops[reason]; }
  void note_success() { ++replies[0]; }
  void note_refusal(const Fault& fault) { ++replies[size_t(fault.code)]; }

  Traffic tcp;
  Traffic udp;
  size_t connections = 0;
  /// Datagrams and connections that were let go, by reason.
  std::map<std::string_view, uint64_t> drops;
  /// Replies are counted by `v1::ErrorCode`, where 0 is success.
  std::array<uint64_t, v1::ErrorCode_ARRAYSIZE> replies{};
};

}  // namespace hordewire
