#include "server/replication/replicator.h"

#include <algorithm>

#include "base/prefetch.h"

namespace hordewire {

namespace {

constexpr size_t kMaxUnreadSnapshots = 8;
constexpr uint64_t kAckTimeoutSnapshots = 64;
/// With every snapshot of a fast room, empty frames alone would spend the least budget.
constexpr auto kEmptyFramePause = std::chrono::milliseconds(50);
/// This is enough for the largest room to die at once. A client that misses older deaths still sees
/// the agents go, without the reason.
constexpr size_t kMaxDeathBlocks = 16'384;
/// The nearest chunks can count on the first of these shares of the rate, and the others take turns
/// with the rest. While some chunk has waited too long, it is the second.
constexpr double kNearestShare = 0.85;
constexpr double kLeastNearestShare = 0.4;
constexpr auto kStarvesAfter = std::chrono::seconds(5);

/// A lost step holds up its chunk for a round trip, so a link that loses many gets each more than
/// once. Loss that comes from congestion does not count, since copies would add to it.
unsigned copies_for(double loss) { return loss > 0.14 ? 3 : loss > 0.07 ? 2 : 1; }

/// Returns about how often each step is sent, with its copies or its two repairs.
double sendings_for(double loss) { return std::max<double>(copies_for(loss), 1 + 2 * loss); }

/// Calls `visit` for each of some steps, from the oldest on.
void for_each_step(const Chain& chain, uint64_t newest, uint32_t steps, auto visit) {
  while (steps != 0) {
    const unsigned before = std::bit_width(steps) - 1;
    steps ^= 1U << before;
    visit(chain.step(newest - before));
  }
}

}  // namespace

void Replicator::note_deaths(const ChunkTable& table) {
  for (const auto& [tile, block] : table.deaths()) {
    if (deliveries_.has_tile(tile)) deaths_[next_death_++] = {block, table.header().sequence()};
  }
  while (deaths_.size() > kMaxDeathBlocks) deaths_.erase(deaths_.begin());
}

void Replicator::send_frames(Instant now, ChunkTable& table, const Disc& view, bool reliable,
                             const Send& send) {
  if (reliable && unread_.size() >= kMaxUnreadSnapshots) return;
  const uint64_t sequence = table.header().sequence();
  judge_old_frames(now);
  settle_frames(now, sequence);
  const bool starves =
      joined_at_ != 0 && interval_ * (sequence - std::max(settling_, joined_at_)) > kStarvesAfter;
  const CongestionController::Budget budget =
      congestion_.grant(now, interval_, starves ? kLeastNearestShare : kNearestShare);
  if (std::max(budget.all, budget.nearest) <= 0 && now - sent_at_ < kEmptyFramePause) return;
  sent_at_ = now;
  deliveries_.update(table, view, unread_.empty() ? sequence : unread_.front().sequence);
  thread_local Agenda agenda;  // It stays in the cache from client to client.
  const double lasting_bytes = congestion_.lasting_rate() * to_seconds(interval_) /
                               (is_plain_ ? 1 : sendings_for(congestion_.usual_loss()));
  agenda.draw_up(deliveries_.all(), view, {is_plain_, lasting_bytes, budget.nearest}, sequence);

  FramePacker packer(reliable);
  const bool has_deaths = pack_deaths(packer, (packer.spent() + budget.nearest) / 2);
  const std::span<Agenda::Item> waiting =
      pack_nearest(packer, agenda.items(), budget.nearest, sequence);
  const double spent_on_nearest = packer.spent();
  const bool has_chunks = pack_in_turn(packer, waiting, budget.all, sequence);
  const bool partial = !has_deaths || !has_chunks || agenda.holds_back();
  packer.finish(first_header(table), partial ? v1::COVERAGE_PARTIAL : v1::COVERAGE_COMPLETE);
  if (!reliable && pads_frames_) packer.even_out();

  for (const FramePacker::Frame& frame : packer.frames()) {
    send(frame.bytes);
    note_sent({next_frame_++, sequence, now, packer.cost_of(frame), reliable}, frame);
  }
  if (reliable) unread_.push_back({sequence, next_frame_ - 1});
  congestion_.spend({static_cast<double>(packer.cost()), spent_on_nearest},
                    partial || agenda.has_coarse());
}

void Replicator::prefetch_for_send() const {
  prefetch_span<SentFrame>(sent_);
  prefetch_span<Deliveries::Ticket>(tickets_);
  deliveries_.prefetch();
}

void Replicator::prefetch_for_ack() const {
  prefetch_span<SentFrame>(sent_);
  prefetch_object(congestion_);
}

bool Replicator::pack_deaths(FramePacker& packer, double budget_bytes) const {
  for (const auto& [number, deaths] : deaths_) {
    if (!packer.has_space(budget_bytes)) return false;
    packer.add(v1::Frame::kDeathsFieldNumber, *deaths.block).deaths.push_back(number);
  }
  return true;
}

std::span<Agenda::Item> Replicator::pack_nearest(FramePacker& packer, std::span<Agenda::Item> items,
                                                 double budget_bytes, uint64_t sequence) {
  size_t waiting = 0;
  for (const Agenda::Item& item : items) {
    if (packer.has_space(budget_bytes) && !item.delivery->is_only_unconfirmed()) {
      pack_chunk(packer, item, sequence);
    } else {
      items[waiting++] = item;
    }
  }
  return items.first(waiting);
}

bool Replicator::pack_in_turn(FramePacker& packer, std::span<Agenda::Item> items,
                              double budget_bytes, uint64_t sequence) {
  Agenda::sort_by_urgency(items, sequence);
  for (const Agenda::Item& item : items) {
    if (!packer.has_space(budget_bytes)) return false;
    pack_chunk(packer, item, sequence);
  }
  return true;
}

void Replicator::pack_chunk(FramePacker& packer, const Agenda::Item& item, uint64_t sequence) {
  Delivery& delivery = *item.delivery;
  const Form form = is_plain_ ? Form::kPlain : item.is_coarse ? Form::kCoarse : Form::kFine;
  if (is_plain_ || !delivery.listing()) return pack_whole(packer, delivery, form, sequence);
  const ChunkTable::Listing& listing = *delivery.listing();
  const uint32_t steps = delivery.steps_due(form, sequence, copies_for(congestion_.usual_loss()));
  if (steps == Delivery::kNeedsKey) return pack_whole(packer, delivery, form, sequence);
  listing.is_used[size_t(form)] = true;
  const Chain::Tip& tip = listing.tips[size_t(form)];
  // Nearly always the newest step is all that is due, and then the listing has all that it takes.
  if (steps == 1 && tip.stepped_at == sequence) {
    packer.add(v1::Frame::kCompactBlocksFieldNumber, tip.block())
        .chunks.push_back(deliveries_.ticket_for(delivery, {sequence}));
    return delivery.note_steps_sent(1, sequence);
  }
  const Chain& chain = *listing.chains[size_t(form)];
  if (steps > 1) {
    size_t bytes = 0;
    for_each_step(chain, tip.stepped_at, steps, [&](const Chain::Step& step) {
      prefetch_lines<2>(step.block.data());
      bytes += step.block.size() + 2;
    });
    if (bytes > kLateOverheadBytes + kKeyBytesPerRecord * listing.records)
      return pack_whole(packer, delivery, form, sequence);
  }
  for_each_step(chain, tip.stepped_at, steps, [&](const Chain::Step& step) {
    FramePacker::Frame& frame = step.of.sequence == sequence
                                    ? packer.add(v1::Frame::kCompactBlocksFieldNumber, step.block)
                                    : packer.add_late(step);
    frame.chunks.push_back(deliveries_.ticket_for(delivery, {step.of.sequence}));
  });
  delivery.note_steps_sent(steps, sequence);
}

void Replicator::pack_whole(FramePacker& packer, Delivery& delivery, Form form, uint64_t sequence) {
  const auto pack = [&](Form sent_as, std::string_view block) {
    const int field = sent_as == Form::kPlain ? v1::Frame::kPlainBlocksFieldNumber
                                              : v1::Frame::kCompactBlocksFieldNumber;
    packer.add(field, block)
        .chunks.push_back(
            deliveries_.ticket_for(delivery, delivery.note_whole_sent(sent_as, sequence)));
  };
  if (!delivery.listing()) {
    if (is_plain_) return pack(form, encode_plain(delivery.key(), {}).SerializeAsString());
    std::string empty;
    write_key({.key = delivery.key(), .is_key = true}, Tracks(), empty);
    return pack(form, empty);
  }
  Chunk& chunk = *delivery.listing()->chunk;
  if (!is_plain_) {
    const std::string& key = chunk.chain(form).key_block(sequence);
    if (key.size() <= kMaxBlockBytes) return pack(form, key);
  }
  pack(Form::kPlain, chunk.plain_block());
}

// A client that has every chunk up to some snapshot may have some only as they were later, when an
// agent that had crossed into one had crossed out again. So that snapshot is settled only once the
// client has every chunk up to what was then the newest.
v1::Frame Replicator::first_header(const ChunkTable& table) {
  v1::Frame header = table.header();
  const uint64_t sequence = header.sequence();
  const uint64_t right_until =
      deliveries_.right_until(deaths_.empty() ? sequence : deaths_.begin()->second.sequence - 1);
  if (right_until >= settles_at_) {
    settled_ = right_until == sequence ? sequence : settling_;
    settling_ = right_until;
    settles_at_ = sequence;
  }
  if (joined_at_ == 0) joined_at_ = sequence;
  is_joining_ &= right_until < joined_at_;
  header.set_synced_age(sequence - settled_);
  header.set_joining(is_joining_);
  header.set_number(next_frame_);
  return header;
}

void Replicator::note_sent(SentFrame sent, const FramePacker::Frame& frame) {
  if (sent.reliable) {
    credit(frame.chunks, frame.deaths, sent.sequence);
  } else {
    tickets_.insert(tickets_.end(), frame.chunks.begin(), frame.chunks.end());
    sent.tickets = static_cast<uint32_t>(frame.chunks.size());
    sent.deaths = frame.deaths;
  }
  sent_.push_back(std::move(sent));
}

void Replicator::judge_old_frames(Instant now) {
  const Instant overdue = now - congestion_.loss_timeout();
  for (const SentFrame& frame : sent_) {
    if (frame.number < first_unjudged_) continue;
    if (frame.sent_at > overdue) return;
    if (!frame.reliable) congestion_.note_delivery(frame.sent_at, frame.bytes, frame.acknowledged);
    first_unjudged_ = frame.number + 1;
  }
}

void Replicator::acknowledge(Instant now, const v1::Ack& ack) {
  std::optional<Instant> newest;
  size_t bytes = 0;
  // The runs of an honest client do not overlap, so this bounds the work of any other.
  size_t visits_left = sent_.size();
  for (int i = 0; i + 1 < ack.runs_size(); i += 2) {
    const auto covers = [&](uint64_t number) { return number - ack.runs(i) < ack.runs(i + 1); };
    for (auto frame = std::ranges::lower_bound(sent_, ack.runs(i), {}, &SentFrame::number);
         frame != sent_.end() && covers(frame->number) && visits_left > 0; ++frame, --visits_left) {
      if (std::exchange(frame->acknowledged, true)) continue;
      newest = std::max(newest.value_or(frame->sent_at), frame->sent_at);
      bytes += frame->bytes;
    }
    const auto read =
        std::ranges::find_if(unread_.rbegin(), unread_.rend(), covers, &Unread::last_frame);
    unread_.erase(unread_.begin(), read.base());
  }
  if (newest) congestion_.note_ack(now, now - *newest, bytes);
}

void Replicator::credit(std::span<const Deliveries::Ticket> chunks,
                        std::span<const uint64_t> deaths, uint64_t sequence) {
  for (const uint64_t number : deaths) deaths_.erase(number);
  for (const Deliveries::Ticket& ticket : chunks) {
    if (Delivery* delivery = deliveries_.find(ticket))
      delivery->note_arrival(ticket.receipt(), sequence);
  }
}

// This is done here and not as acknowledgements come, so that the deliveries are fetched only once.
void Replicator::settle_frames(Instant now, uint64_t sequence) {
  const Instant overdue = now - congestion_.repair_timeout();
  const auto is_done_with = [&](const SentFrame& frame) {
    return frame.number < first_unjudged_ &&
           (frame.acknowledged ||
            (frame.repaired && frame.sequence + kAckTimeoutSnapshots < sequence));
  };
  auto next = tickets_.begin();
  auto kept = next;
  for (SentFrame& frame : sent_) {
    const std::span chunks(std::exchange(next, next + frame.tickets), frame.tickets);
    if (frame.acknowledged) {
      credit(chunks, std::exchange(frame.deaths, {}), frame.sequence);
    } else if (frame.sent_at <= overdue && !std::exchange(frame.repaired, true)) {
      for (const Deliveries::Ticket& ticket : chunks) {
        if (Delivery* delivery = deliveries_.find(ticket))
          delivery->note_loss(ticket.receipt(), frame.sequence);
      }
    }
    if (frame.acknowledged || is_done_with(frame)) {
      frame.tickets = 0;
    } else {
      kept = kept == next - frame.tickets ? next : std::ranges::copy(chunks, kept).out;
    }
  }
  tickets_.erase(kept, tickets_.end());
  std::erase_if(sent_, is_done_with);
}

void Replicator::change_path() {
  congestion_ = CongestionController(congestion_.ceiling());
  for (Delivery& delivery : deliveries_.all()) delivery.forget();
  sent_.clear();
  tickets_.clear();
  unread_.clear();
}

}  // namespace hordewire
