#pragma once

#include <optional>
#include <string>

#include "base/prefetch.h"
#include "base/time.h"
#include "hordewire/v1/stream.pb.h"
#include "proto/wire/protocol.h"
#include "proto/wire/seal.h"

namespace hordewire {

/// A socket address, as opaque bytes.
using Address = std::string;

/// Whether, and where, a client can be reached by UDP. State goes only to an address that has
/// echoed a challenge, so that nobody can aim a stream at somebody else.
class UdpPath {
 public:
  static constexpr auto kSilence = std::chrono::seconds(1);

  /// The answer to a probe of `probe_bytes`, never longer than it. Nothing if none would fit.
  std::optional<std::string> challenge(const Address& from, size_t probe_bytes);
  /// Opens the path if this is the echo that was asked of `from`. Returns whether it is a new one.
  bool handle_echo(const Address& from, uint64_t echo);
  void prefetch() const {
    if (address_) prefetch_span<char>(*address_);
  }
  void note_ack(const Address& from);
  /// Returns where to send a snapshot now. There is no such address once frames have gone
  /// unanswered for `kSilence`.
  const std::optional<Address>& use(Instant now);

 private:
  std::optional<Address> address_;
  Address challenged_;
  uint64_t challenge_ = 0;
  std::optional<Instant> unanswered_since_;
};

}  // namespace hordewire
