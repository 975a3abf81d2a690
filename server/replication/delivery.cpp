#include "server/replication/delivery.h"

#include <bit>

namespace hordewire {
namespace {

/// Returns the snapshot of the oldest of some steps, of which there must be one.
uint64_t oldest_of(uint32_t steps, uint64_t newest) { return newest + 1 - std::bit_width(steps); }

uint32_t aged(uint32_t steps, uint64_t by) { return by < 32 ? steps << by : 0; }

}  // namespace

void Delivery::update(const ChunkTable::Listing* listing, uint64_t sequence, uint64_t before) {
  right_until_ = is_up_to_date() ? before : right_until();
  listing_ = listing;
  if (is_gone_ != !listing) {
    is_gone_ = !listing;
    form_.reset();
    since_ = changed_at_ = sequence;
  }
  if (listing && form_) changed_at_ = listing->tips[size_t(*form_)].stepped_at;
}

uint64_t Delivery::right_until() const {
  if (!form_ || !has_whole_) return right_until_;
  return std::max(right_until_, unacked_ == 0 ? sent_as_of_ : oldest_of(unacked_, sent_as_of_) - 1);
}

uint32_t Delivery::steps_due(Form form, uint64_t sequence, unsigned copies) const {
  const Chain::Tip& chain = listing_->tips[size_t(form)];
  const uint64_t newest = chain.stepped_at;
  if (form_ != form || is_whole_lost_ || newest == whole_as_of_) return kNeedsKey;
  const uint64_t unconfirmed = unacked_ == 0 ? sent_as_of_ : oldest_of(unacked_, sent_as_of_) - 1;
  if (!chain.goes_on_from(unconfirmed)) return kNeedsKey;
  const uint64_t ahead = newest - sent_as_of_;
  const uint32_t unsent = chain.steps & ~aged(UINT32_MAX, ahead);
  // The newest goes again until it is acknowledged, so that a client that has all the frames of a
  // snapshot can tell whether it lacks a step.
  const uint32_t repeated = aged(unacked_, ahead) & ((1U << copies) - 1);
  const uint32_t needed = unsent | aged(unacked_, ahead);
  if (needed != 0 && oldest_of(needed, newest) + kMaxStepAge < sequence) return kNeedsKey;
  // A repair goes twice, since to lose that too would hold the chunk up for another round trip.
  return unsent | repeated | aged(lost_ | (repaired_ & unacked_), ahead);
}

void Delivery::note_steps_sent(uint32_t steps, uint64_t sequence) {
  const uint64_t ahead = changed_at_ - sent_as_of_;
  unacked_ = aged(unacked_, ahead) | steps;
  repaired_ = aged(std::exchange(lost_, 0), ahead);
  sent_as_of_ = changed_at_;
  last_sent_ = sequence;
}

Delivery::Receipt Delivery::note_whole_sent(Form form, uint64_t sequence) {
  right_until_ = right_until();
  if (std::exchange(form_, form) != form) since_ = sequence;
  if (listing_) changed_at_ = listing_->tips[size_t(form)].stepped_at;
  whole_as_of_ = sent_as_of_ = changed_at_;
  unacked_ = lost_ = repaired_ = 0;
  has_whole_ = is_whole_lost_ = false;
  last_sent_ = sequence;
  return {whole_as_of_, true};
}

uint32_t Delivery::bit_of(Receipt receipt) const {
  return receipt.is_whole || receipt.as_of <= whole_as_of_ ? 0
                                                           : aged(1, sent_as_of_ - receipt.as_of);
}

void Delivery::note_arrival(Receipt receipt, uint64_t sent_in) {
  if (sent_in < since_) return;
  unacked_ &= ~bit_of(receipt);
  lost_ &= unacked_;
  if (!receipt.is_whole) return;
  right_until_ = std::max(right_until_, sent_in);
  if (receipt.as_of != whole_as_of_) return;
  has_whole_ = true;
  is_whole_lost_ = false;
}

void Delivery::note_loss(Receipt receipt, uint64_t sent_in) {
  if (sent_in < since_) return;
  lost_ |= unacked_ & bit_of(receipt);
  is_whole_lost_ |= receipt.is_whole && receipt.as_of == whole_as_of_ && !has_whole_;
}

void Delivery::forget() {
  form_.reset();
  right_until_ = 0;
}

}  // namespace hordewire
