#pragma once

#include <deque>
#include <functional>

#include "clients/cpp/src/peer.h"

namespace hordewire {

/// A client's end of the protocol, behind a link that loses and delays as the plan says.
class BotPeer final : public Peer {
 public:
  struct Conditions {
    /// Is called when the peer has been given something, and so needs to be served.
    std::function<void()> on_input;
    /// Is called with the time at which what is being held back must be flushed.
    std::function<void(Instant)> on_delay;
    /// Returns whether a datagram, going either way, is to be lost.
    std::function<bool()> loses = [] { return false; };
    /// Neither end can tell where on a round trip the time goes, and there is far less to hold on
    /// the way up. So all of it is spent there.
    Duration round_trip{};
  };

  BotPeer(const Client::Options& options, Instant now, Conditions conditions)
      : Peer(options, now), conditions_(std::move(conditions)) {}

  void handle_bytes(Instant now, std::string_view bytes) override;
  void handle_datagram(Instant now, std::string_view datagram) override;
  void handle_loss(Instant now, const Fault& fault) override;
  const std::string& take_bytes() override;
  std::span<const std::string> take_datagrams() override;

  /// Returns seconds, without the least time that a snapshot takes to come, or nothing before the
  /// first frame of an epoch.
  std::optional<double> age_of_newest_snapshot(Instant now) const {
    if (!playback_clock().has_snapshot()) return {};
    return playback_clock().room_time(now) - 1e-6 * static_cast<double>(replica.newest().time_us);
  }

  /// When this is false, frames are acknowledged unread, which lets one machine run many more bots.
  bool decodes = true;

 private:
  struct Held {
    Instant due;
    uint32_t link_number = 0;
    std::string bytes;
  };

  bool apply_frame(const v1::Frame& frame) override { return !decodes || Peer::apply_frame(frame); }
  /// Adds `fresh` to `queue`, and returns those in it that have waited for a round trip.
  std::vector<std::string> delay(std::deque<Held>& queue, std::vector<std::string> fresh) const;

  Conditions conditions_;
  std::deque<Held> held_bytes_;
  std::deque<Held> held_datagrams_;
  std::string due_bytes_;
  std::vector<std::string> due_datagrams_;
};

}  // namespace hordewire
