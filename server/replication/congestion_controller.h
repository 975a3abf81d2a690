#pragma once

#include <optional>

#include "base/time.h"
#include "base/vec2.h"

namespace hordewire {

/// Decides how fast one client may be sent state, from loss and delay. The rate starts low, so that
/// a join is spread out; grows while it is used up; and is cut when loss or the round trip rises.
class CongestionController {
 public:
  /// Rates are in bytes a second.
  static constexpr double kFirstRate = 256'000;
  static constexpr double kLeastRate = 4000;

  explicit CongestionController(double ceiling)
      : ceiling_(ceiling), rate_(std::min(kFirstRate, ceiling)) {}

  /// Both are in bytes. The nearest chunks have an account of their own, so that a large block of a
  /// far one never makes them wait.
  struct Budget {
    double all = 0;
    double nearest = 0;
  };

  /// Returns what a snapshot may spend, which may be nothing after one that overdrew.
  Budget grant(Instant now, Duration interval, double nearest_share);
  /// `limited` is whether there was more to send.
  void spend(Budget spent, bool limited);
  /// `round_trip` is that of the newest frame among the acknowledged `bytes`.
  void note_ack(Instant now, Duration round_trip, size_t bytes);
  /// What became of a frame, once it has had `loss_timeout()` to be acknowledged.
  void note_delivery(Instant sent_at, size_t bytes, bool arrived);

  Duration loss_timeout() const;
  /// A frame that has gone unacknowledged for this long is worth repairing, though it may yet come.
  Duration repair_timeout() const;
  double ceiling() const { return ceiling_; }
  /// The rate that a client can count on. Until the first cut that is its ceiling.
  double lasting_rate() const { return joining_ ? ceiling_ : rate_; }
  /// The share of frames that the path loses however little is sent, as a radio link does.
  double usual_loss() const { return usual_loss_; }

 private:
  /// What has been learnt since the rate was last reviewed.
  struct Measurement {
    Instant began;
    double acknowledged_bytes = 0;
    double judged_bytes = 0;
    double lost_bytes = 0;
    size_t judged_frames = 0;
    std::optional<Duration> quickest_trip;
    bool limited = false;
  };

  /// Cuts in a row for loss, and how things stood before them.
  struct Trial {
    double rate = 0;
    bool joining = false;
    int cuts = 0;
    double last_loss = 0;
  };

  void review(Instant now);
  bool finds_queue(const Measurement& seen);
  bool finds_congestion_loss(double loss, size_t frames);
  void cut(Instant now, double delivered_rate);
  void raise(Instant now, bool limited);

  double ceiling_;
  double rate_;
  Budget credit_;
  std::optional<Instant> granted_at_;
  Measurement measurement_;
  /// Until the first cut, the rate grows with every snapshot.
  bool joining_ = true;
  Instant cut_at_;
  /// These two are as of the last acknowledgement.
  std::optional<Instant> heard_at_;
  double rate_when_heard_ = 0;
  Instant silence_ended_at_;
  Duration interval_{};
  std::optional<Trial> trial_;
  /// The most that has lately got through: since the last cut, and before it.
  double clean_rate_ = 0;
  double rate_before_cut_ = 0;
  /// The queuing delay: how much longer than usual the last measurement's quickest trip was.
  Duration queue_{};
  double usual_loss_ = 0;
  std::optional<Duration> usual_trip_;
  Duration recent_trip_ = std::chrono::milliseconds(200);
  /// How far a trip usually is from `recent_trip_`.
  Duration trip_spread_{};
};

}  // namespace hordewire
