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
/// A chunk this near the view's middle is sent with every snapshot, whatever the pressure.
constexpr double kNearM = 12;
/// With more than so many moving in it, a view that follows a target has a rim: the tiles that come
/// no nearer than this share of its radius.
constexpr size_t kCrowdedView = 1000;
constexpr double kRimShare = 0.25;

/// How many snapshots apart a view's chunks are due, by their distance from its middle.
class Pace {
 public:
  Pace(const Disc& view, double pressure, bool has_rim) {
    if (pressure > 0) halved_from_ = kNearM + std::max(view.radius - kNearM, 0.0) * (1 - pressure);
    quartered_from_ = 1.5 * halved_from_;
    if (has_rim) halved_from_ = std::min(halved_from_, std::max(kNearM, kRimShare * view.radius));
  }
  uint64_t period_at(double distance) const {
    return distance > quartered_from_ ? 4 : distance > halved_from_ ? 2 : 1;
  }

 private:
  double halved_from_ = Rect::kInfinity;
  double quartered_from_;
};

double distance_to(const ChunkKey& key, Vec2 point) {
  const Vec2 corner = Vec2{1.0 * key.tile_x, 1.0 * key.tile_y} * kTileM;
  return length(Rect{corner, corner + Vec2{kTileM, kTileM}}.clamp(point) - point);
}

}  // namespace

void Replicator::note_deaths(const ChunkTable& table) {
  for (const auto& [tile, block] : table.deaths()) {
    if (baselines_.has_tile(tile)) deaths_[next_death_++] = {block, table.header().sequence()};
  }
  while (deaths_.size() > kMaxDeathBlocks) deaths_.erase(deaths_.begin());
}

// Under pressure a far chunk is due only in every second or fourth snapshot, on a phase that is the
// tile's own. So all clients that get it late get it together, against the same baselines, and its
// block is still encoded once. A crowded view's rim is due in every second one with no pressure.
const Replicator::Due& Replicator::find_due(uint64_t sequence, const Disc& view) {
  const bool has_middle = view.radius < Rect::kInfinity;
  const Pace pace(view, pressure_, following_ && baselines_.changing() > kCrowdedView);
  thread_local Due due;  // It stays in the cache from client to client.
  due.chunks.clear();
  due.held_back = false;
  for (ChunkBaseline& baseline : baselines_.all()) {
    if (baseline.is_up_to_date()) continue;
    const ChunkKey& key = baseline.key;
    const double distance = has_middle ? distance_to(key, view.center) : 0;
    const uint64_t waited = sequence - std::max(baseline.last_sent, baseline.held_since - 1);
    const bool may_wait = key.layer == Layer::kAgents && baseline.chunk;
    const uint64_t period = may_wait ? pace.period_at(distance) : 1;
    if ((sequence + key.tile_x + 2 * key.tile_y) % period != 0 && waited <= period) {
      due.held_back = true;
      continue;
    }
    // It grows for as long as a chunk waits, so none starves.
    const double urgency = static_cast<double>(waited) * (key.layer == Layer::kTargets ? 16 : 1) /
                           (1 + distance / kNearM);
    due.chunks.emplace_back(static_cast<float>(-urgency), &baseline);
  }
  std::ranges::sort(due.chunks);
  return due;
}

void Replicator::send_frames(Instant now, ChunkTable& table, const Disc& view, bool reliable,
                             const Send& send) {
  if (reliable && unread_.size() >= kMaxUnreadSnapshots) return;
  const uint64_t sequence = table.header().sequence();
  judge_old_frames(now);
  settle_frames(sequence);
  const double budget_bytes = congestion_.grant(now, interval_);
  if (budget_bytes <= 0 && now - sent_at_ < kEmptyFramePause) return;
  sent_at_ = now;
  baselines_.update(table, view, unread_.empty() ? sequence : unread_.front().sequence);
  const Due& due = find_due(sequence, view);

  FramePacker packer(reliable, budget_bytes);
  pack_deaths(packer);
  pack_chunks(packer, due, sequence, reliable);
  const bool partial = packer.cut() || due.held_back;
  packer.finish(first_header(table), partial ? v1::COVERAGE_PARTIAL : v1::COVERAGE_COMPLETE);
  if (!reliable && load_shedding_ > 0) packer.even_out();

  for (const FramePacker::Frame& frame : packer.frames()) {
    send(frame.bytes);
    note_sent({next_frame_++, sequence, now, packer.cost_of(frame), reliable}, frame);
  }
  if (reliable) unread_.push_back({sequence, next_frame_ - 1});
  congestion_.spend(packer.cost(), partial);
  pressure_ = std::clamp(pressure_ + (packer.cut() ? 0.04 : -0.02), 0.0, 1.0);
}

void Replicator::prefetch_for_send() const {
  prefetch_span<SentFrame>(sent_);
  prefetch_span<ClientBaselines::Ticket>(tickets_);
  baselines_.prefetch();
}

void Replicator::prefetch_for_ack() const { prefetch_span<SentFrame>(sent_); }

void Replicator::pack_deaths(FramePacker& packer) const {
  for (const auto& [number, deaths] : deaths_) {
    if (!packer.has_space(0.5)) return;
    packer.add(*deaths.block).deaths.push_back(number);
  }
}

void Replicator::pack_chunks(FramePacker& packer, const Due& due, uint64_t sequence,
                             bool reliable) {
  for (const auto& [priority, baseline] : due.chunks) {
    if (baseline->chunk) prefetch_object(*baseline->chunk);
  }
  for (const auto& [priority, baseline] : due.chunks) {
    if (baseline->chunk) baseline->chunk->prefetch_blocks();
  }
  for (const auto& [priority, baseline] : due.chunks) {
    if (!packer.has_space(1)) return;
    FramePacker::Frame& frame =
        baseline->chunk ? packer.add(baseline->chunk->block(encoding_, baseline->acks, reliable))
                        : packer.add(Chunk(baseline->key).block(encoding_, {}, reliable));
    frame.chunks.push_back(baselines_.ticket_for(*baseline));
    baseline->last_sent = sequence;
  }
}

v1::Frame Replicator::first_header(const ChunkTable& table) const {
  v1::Frame header = table.header();
  header.set_synced_age(header.sequence() - synced(header.sequence()));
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

uint64_t Replicator::synced(uint64_t sequence) const {
  return baselines_.synced(deaths_.empty() ? sequence : deaths_.begin()->second.sequence - 1);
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

void Replicator::credit(std::span<const ClientBaselines::Ticket> chunks,
                        std::span<const uint64_t> deaths, uint64_t sequence) {
  for (const uint64_t number : deaths) deaths_.erase(number);
  baselines_.credit(chunks, sequence);
}

// This is done here and not as acknowledgements come, so that the baselines are fetched only once.
void Replicator::settle_frames(uint64_t sequence) {
  const auto is_done_with = [&](const SentFrame& frame) {
    return frame.number < first_unjudged_ &&
           (frame.acknowledged || frame.sequence + kAckTimeoutSnapshots < sequence);
  };
  auto next = tickets_.begin();
  auto kept = next;
  for (SentFrame& frame : sent_) {
    const std::span chunks(std::exchange(next, next + frame.tickets), frame.tickets);
    if (frame.acknowledged) credit(chunks, std::exchange(frame.deaths, {}), frame.sequence);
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
  baselines_.forget_acks();
  sent_.clear();
  tickets_.clear();
  unread_.clear();
}

}  // namespace hordewire
