#include "server/replication/congestion_controller.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hordewire {
namespace {

using namespace std::chrono_literals;

constexpr Duration kReviewPeriod = 500ms;
constexpr size_t kFewestFramesToJudge = 24;
constexpr double kLossThatCounts = 0.12;
constexpr Duration kQueueThatCounts = 100ms;
constexpr Duration kSilenceThatCounts = 250ms;
/// A cut comes down to this share of what got through. It is below 1, so that the queue which has
/// built up drains.
constexpr double kCutShare = 0.8;
/// A client that is sent little has not shown that its path carries no more, so cuts come down to
/// this rate at once and below it only by halves.
constexpr double kModestRate = 16'000;
constexpr double kJoinGrowth = 1.25;
/// The rate grows by the first of these in each review just after a cut, and by the second once the
/// path has long been clear.
constexpr double kWaryGrowth = 1.025;
constexpr double kGrowth = 1.1;
constexpr Duration kWaryFor = 8s;

}  // namespace

CongestionController::Budget CongestionController::grant(Instant now, Duration interval,
                                                         double nearest_share) {
  interval_ = interval;
  if (!granted_at_) measurement_.began = now;
  if (now - measurement_.began >= kReviewPeriod) review(now);
  const Duration elapsed = now - std::exchange(granted_at_, now).value_or(now - interval);
  const auto earn = [&](double& credit, double rate) {
    credit = std::min(credit + rate * to_seconds(elapsed), 1.5 * rate * to_seconds(interval));
  };
  earn(credit_.all, rate_);
  earn(credit_.nearest, nearest_share * rate_);
  return credit_;
}

void CongestionController::spend(Budget spent, bool limited) {
  credit_.all -= spent.all;
  credit_.nearest -= spent.nearest;
  measurement_.limited |= limited;
  if (joining_ && limited && credit_.all <= 0) rate_ = std::min(rate_ * kJoinGrowth, ceiling_);
}

// A full path still delivers something. Where nothing came at all, the client had stalled or the
// link was out, and what was sent meanwhile says nothing of the rate.
void CongestionController::note_ack(Instant now, Duration round_trip, size_t bytes) {
  if (now - std::exchange(heard_at_, now).value_or(now) > kSilenceThatCounts + 2 * interval_) {
    rate_ = rate_when_heard_;
    trial_.reset();
    measurement_ = {now};
    cut_at_ = silence_ended_at_ = now;
  }
  rate_when_heard_ = rate_;
  if (now - round_trip < silence_ended_at_) return;
  measurement_.acknowledged_bytes += static_cast<double>(bytes);
  measurement_.quickest_trip =
      std::min(measurement_.quickest_trip.value_or(round_trip), round_trip);
  if (!usual_trip_) recent_trip_ = round_trip;
  usual_trip_ = std::min(usual_trip_.value_or(round_trip), round_trip);
  trip_spread_ += (std::chrono::abs(round_trip - recent_trip_) - trip_spread_) / 8;
  recent_trip_ += (round_trip - recent_trip_) / 8;
}

void CongestionController::note_delivery(Instant sent_at, size_t bytes, bool arrived) {
  if (sent_at < cut_at_) return;  // It says nothing of the present rate.
  ++measurement_.judged_frames;
  measurement_.judged_bytes += static_cast<double>(bytes);
  if (!arrived) measurement_.lost_bytes += static_cast<double>(bytes);
}

Duration CongestionController::loss_timeout() const {
  return std::min<Duration>(2 * recent_trip_ + 150ms, 2s);
}

Duration CongestionController::repair_timeout() const {
  return std::min<Duration>(recent_trip_ + 2 * trip_spread_ + 5ms, loss_timeout());
}

void CongestionController::review(Instant now) {
  const Measurement seen = std::exchange(measurement_, {now});
  const bool judged = seen.judged_frames >= kFewestFramesToJudge;
  if (!judged) {  // They are too few to tell loss from chance, so the next review counts them.
    measurement_.judged_frames = seen.judged_frames;
    measurement_.judged_bytes = seen.judged_bytes;
    measurement_.lost_bytes = seen.lost_bytes;
  }
  const double loss = judged ? seen.lost_bytes / seen.judged_bytes : usual_loss_;
  const double delivered_rate =
      seen.acknowledged_bytes / to_seconds(now - seen.began) / (1 - usual_loss_);
  const bool loses = judged && finds_congestion_loss(loss, seen.judged_frames);
  const bool queues = finds_queue(seen) && now - cut_at_ > recent_trip_;
  if (loses || queues) return cut(now, delivered_rate);
  if (trial_ || queue_ > kQueueThatCounts) return;
  // The window in which trouble starts looks clean, since a loss is known only later.
  clean_rate_ = std::max(delivered_rate, 0.95 * clean_rate_);
  raise(now, seen.limited);
}

// Jitter alone seldom slows every trip of two windows in a row.
bool CongestionController::finds_queue(const Measurement& seen) {
  const Duration queue = seen.quickest_trip ? *seen.quickest_trip - *usual_trip_ : Duration();
  // So that a path which has become longer is not taken for a queue for ever.
  if (usual_trip_) *usual_trip_ += std::min<Duration>(queue / 16, 10ms);
  const Duration before = std::exchange(queue_, queue);
  const bool drains = queue < before - kQueueThatCounts / 4;
  return !drains && queue > (before > kQueueThatCounts ? 1 : 3) * kQueueThatCounts;
}

// A cut cures the loss that comes from sending too much. If two have not, it is the path's own,
// and they are undone. One is not enough, since its window may have seen only the start.
bool CongestionController::finds_congestion_loss(double loss, size_t frames) {
  constexpr int kCutsInATrial = 2;
  constexpr double kMostUsualLoss = 0.5;
  const double noise_margin =
      2 * std::sqrt(usual_loss_ * (1 - usual_loss_) / static_cast<double>(frames));
  if (loss <= usual_loss_ + (trial_ ? kLossThatCounts / 2 : kLossThatCounts + noise_margin)) {
    usual_loss_ += (std::min(loss, usual_loss_ + 0.02) - usual_loss_) / 16;
    trial_.reset();
    return false;
  }
  if (!trial_) trial_ = {rate_, joining_};
  const double mean = (loss + std::exchange(trial_->last_loss, loss)) / 2;
  if (trial_->cuts++ < kCutsInATrial || mean > kMostUsualLoss) return true;
  usual_loss_ = mean;
  rate_ = trial_->rate;
  joining_ = trial_->joining;
  trial_.reset();
  return false;
}

void CongestionController::cut(Instant now, double delivered_rate) {
  rate_ = std::max({kCutShare * std::min(rate_, delivered_rate), std::min(rate_ / 2, kModestRate),
                    std::min(kLeastRate, ceiling_)});
  if (clean_rate_ > 0) rate_before_cut_ = std::exchange(clean_rate_, 0);
  measurement_ = {now};
  cut_at_ = now;
  joining_ = false;
}

// The rate rises quickly to near where it was, so that a moment's outage costs little.
void CongestionController::raise(Instant now, bool limited) {
  if (!limited && rate_ >= kFirstRate) return;
  const double growth = rate_ * kJoinGrowth < rate_before_cut_ ? kJoinGrowth
                        : now - cut_at_ < kWaryFor             ? kWaryGrowth
                                                               : kGrowth;
  rate_ = std::min(rate_ * growth, ceiling_);
}

}  // namespace hordewire
