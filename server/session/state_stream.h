#pragma once

#include <functional>
#include <optional>

#include "server/hub/hub.h"
#include "server/replication/replicator.h"
#include "server/session/udp_path.h"

namespace hordewire {

/// The part of a session that may be lost: frames of state going down, and datagrams coming up.
class StateStream {
 public:
  using SendDatagram = std::function<void(const Address&, std::string_view)>;

  struct Sent {
    Vec2 view_center;
    /// The frames that must go over the reliable connection, or null.
    SharedBlock reliable;
  };

  /// It sends no frames unless the hello has a `watch`.
  StateStream(Hub& hub, const v1::Hello& hello, const v1::Welcome& welcome, SendDatagram send);

  bool watches() const { return replicator_.has_value(); }
  AreaOfInterest& interest() { return interest_; }

  /// Reads a datagram into `message`, answers its probe, echo and ack, and returns its counter. One
  /// that is forged, malformed or over the rate gives nothing.
  std::optional<uint64_t> handle_datagram(const Address& from, std::string_view bytes,
                                          const Grant& grant, v1::ClientDatagram& message);
  void acknowledge(const v1::Ack& ack);
  /// Requires a stream that `watches`.
  Sent send_snapshot(ChunkTable& table, const Channel& channel, const Grant& grant);

  void prefetch_for_datagram() const;
  void prefetch_for_snapshot() const;

 private:
  Instant now() const { return hub_.host().now(); }

  Hub& hub_;
  SendDatagram send_;
  Instant opened_at_;
  v1::Transport transport_;
  Seal seal_;
  UdpPath path_;
  RateLimit datagram_rate_{kGuestMessagesPerSecond};
  AreaOfInterest interest_;
  std::optional<Replicator> replicator_;
};

}  // namespace hordewire
