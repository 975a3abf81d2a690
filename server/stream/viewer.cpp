#include "server/stream/viewer.h"

#include <algorithm>

#include "proto/base/prefetch.h"
#include "proto/wire/bytes.h"

namespace hordewire {

struct Allowance {
  size_t frame_bytes;
  double snapshot_bytes;
  /// What a frame costs beside its own bytes.
  size_t envelope_bytes;
};

namespace {

static_assert(int{v1::ServerMessage::kFrameFieldNumber} ==
              int{v1::ServerDatagram::kFrameFieldNumber});

/// A snapshot's datagrams leave together, so they must fit a client's receive buffer.
constexpr Allowance kDatagrams{kMaxDatagramBytes - kSealBytes - kFrameOverheadBytes, 160 * kKiB,
                               kSealBytes};
constexpr Allowance kReliable{16 * kKiB, 2 * kMiB, 2};
constexpr size_t kMaxUnreadSnapshots = 8;
constexpr uint64_t kAckPatienceSnapshots = 64;
/// Enough for the largest room to die at once. A client that misses older deaths still sees the
/// agents go, without the reason.
constexpr size_t kMaxDeathBlocks = 16'384;
/// A chunk this near the view's middle is sent with every snapshot, whatever the pressure.
constexpr double kNearM = 12;

double distance_to(const ChunkKey& key, Vec2 point) {
  const Vec2 corner = Vec2{1.0 * key.tile_x, 1.0 * key.tile_y} * kTileM;
  return length(Rect{corner, corner + Vec2{kTileM, kTileM}}.clamp(point) - point);
}

}  // namespace

/// Fills frames with blocks until the snapshot's allowance is spent.
class Viewer::Packer {
 public:
  struct Frame {
    std::string& blocks;
    SentFrame contents;
  };

  Packer(Allowance allowance, std::vector<Tickets>& spare_lists)
      : allowance_(allowance), spare_lists_(spare_lists) {
    frames_.reserve(kFramesTried);
    open_frame();
  }

  /// Returns where the block went: into the first of the last few frames that has room.
  SentFrame& add(const std::string& block) {
    auto frame = std::find_if(frames_.end() - std::min(std::ssize(frames_), kFramesTried),
                              frames_.end(), [&](const Frame& open) {
                                return open.blocks.size() + block.size() <= allowance_.frame_bytes;
                              });
    if (frame == frames_.end()) frame = open_frame();
    frame->blocks += block;
    bytes_ += block.size();
    return frame->contents;
  }
  /// False, and remembered as a cut, once `share` of the allowance is spent.
  bool has_room(double share) {
    const bool room = static_cast<double>(bytes_) < share * allowance_.snapshot_bytes;
    cut_ |= !room;
    return room;
  }
  bool cut() const { return cut_; }
  std::vector<Frame>& frames() { return frames_; }

  /// Makes each frame a whole message. `header` is the first one's.
  void finish(v1::Frame& header, v1::Coverage coverage) {
    for (Frame& frame : frames_) {
      if (&frame == &frames_.back()) header.set_coverage(coverage);
      header.AppendToString(&frame.blocks);
      frame.blocks.insert(0, field_head(v1::ServerMessage::kFrameFieldNumber, frame.blocks.size()));
      header.set_number(header.number() + 1);
      header.set_index(header.index() + 1);
    }
  }

  /// Pads datagrams to one length, but for the last, so that the socket can send them as one.
  void even_out() {
    constexpr size_t kFieldHeadBytes = 2;
    constexpr size_t kMostPadding = 127;
    const auto size_of = [](const Frame& frame) { return frame.blocks.size(); };
    const size_t even = size_of(*std::ranges::max_element(frames_, {}, size_of)) + kFieldHeadBytes;
    for (Frame& frame : std::span(frames_).first(frames_.size() - 1)) {
      const size_t padding = even - kFieldHeadBytes - size_of(frame);
      if (padding > kMostPadding || even > kMaxDatagramBytes - kSealBytes) continue;
      frame.blocks.append(field_head(v1::ServerDatagram::kPaddingFieldNumber, padding))
          .append(padding, 0);
    }
  }

 private:
  static constexpr ptrdiff_t kFramesTried = 4;
  static constexpr size_t kUsualChunksInAFrame = 12;

  // Allocating a frame would cost more than filling it, so all viewers use the same buffers in
  // turn.
  std::vector<Frame>::iterator open_frame() {
    thread_local std::deque<std::string> buffers;
    if (buffers.size() == frames_.size()) buffers.emplace_back();
    frames_.push_back({buffers[frames_.size()]});
    frames_.back().blocks.clear();
    Tickets& chunks = frames_.back().contents.chunks;
    if (!spare_lists_.empty()) {
      chunks.swap(spare_lists_.back());
      spare_lists_.pop_back();
    }
    chunks.clear();
    chunks.reserve(kUsualChunksInAFrame);
    return frames_.end() - 1;
  }

  Allowance allowance_;
  std::vector<Tickets>& spare_lists_;
  std::vector<Frame> frames_;
  size_t bytes_ = 0;
  bool cut_ = false;
};

void Viewer::note_deaths(const ChunkTable& table) {
  for (const auto& [tile, block] : table.deaths()) {
    if (holdings_.has_tile(tile)) deaths_[next_death_++] = {block, table.header().sequence()};
  }
  while (deaths_.size() > kMaxDeathBlocks) deaths_.erase(deaths_.begin());
}

// Under pressure a far chunk is due only in every second or fourth snapshot, on a phase that is the
// tile's own. So all clients that get it late get it together, against the same baselines, and its
// block is still encoded once.
bool Viewer::find_due(uint64_t sequence, const Disc& view) {
  const bool has_middle = view.radius < Rect::kInfinity;
  const double slow_from = kNearM + std::max(view.radius - kNearM, 0.0) * (1 - pressure_);
  bool held_back = false;
  due_.clear();
  for (Holding& holding : holdings_.all()) {
    if (holding.is_up_to_date()) continue;
    const ChunkKey& key = holding.key;
    const double distance = has_middle ? distance_to(key, view.center) : 0;
    const uint64_t waited = sequence - std::max(holding.last_sent, holding.held_since - 1);
    const bool slow =
        key.layer == Layer::kAgents && holding.chunk && pressure_ > 0 && distance > slow_from;
    const uint64_t period = !slow ? 1 : distance > 1.5 * slow_from ? 4 : 2;
    if ((sequence + key.tile_x + 2 * key.tile_y) % period != 0 && waited <= period) {
      held_back = true;
      continue;
    }
    // It grows for as long as a chunk waits, so none starves.
    const double urgency = static_cast<double>(waited) * (key.layer == Layer::kTargets ? 16 : 1) /
                           (1 + distance / kNearM);
    due_.emplace_back(static_cast<float>(-urgency), &holding);
  }
  std::ranges::sort(due_);
  return held_back;
}

void Viewer::send_frames(Instant now, ChunkTable& table, const Disc& view, bool reliable,
                         const std::function<void(std::string_view)>& send) {
  if (reliable && unread_.size() >= kMaxUnreadSnapshots) return;
  const uint64_t sequence = table.header().sequence();
  prefetch<SentFrame>(sent_);
  prefetch<Holding>(holdings_.all());
  credit_acknowledged();
  judge_old_frames(now, sequence);
  holdings_.update(table, view, unread_.empty() ? sequence : unread_.front().sequence);
  Allowance allowance = reliable ? kReliable : kDatagrams;
  allowance.snapshot_bytes = std::min(allowance.snapshot_bytes, budget_.grant(now, interval_));
  Packer packer(allowance, spare_lists_);
  for (const auto& [number, deaths] : deaths_) {
    if (!packer.has_room(0.5)) break;
    packer.add(*deaths.block).deaths.push_back(number);
  }
  const bool held_back = find_due(sequence, view);
  for (const auto& [priority, holding] : due_) {
    if (!packer.has_room(1)) break;
    SentFrame& frame = holding->chunk
                           ? packer.add(holding->chunk->block(encoding_, holding->receipts))
                           : packer.add(Chunk(holding->key).block(encoding_, {}));
    frame.chunks.push_back(holdings_.ticket_for(*holding));
    holding->last_sent = sequence;
  }
  pressure_ = std::clamp(pressure_ + (packer.cut() ? 0.04 : -0.02), 0.0, 1.0);

  v1::Frame header = table.header();
  header.set_synced_age(sequence - synced(sequence));
  header.set_number(next_frame_);
  packer.finish(header, packer.cut() || held_back ? v1::COVERAGE_PARTIAL : v1::COVERAGE_COMPLETE);
  if (!reliable && strain_ > 0) packer.even_out();
  size_t bytes = 0;
  for (auto& [blocks, contents] : packer.frames()) {
    send(blocks);
    SentFrame& sent = sent_.emplace_back(std::move(contents));
    sent.number = next_frame_++;
    sent.sequence = sequence;
    sent.sent_at = now;
    bytes += sent.bytes = blocks.size() + allowance.envelope_bytes;
    if ((sent.reliable = reliable)) credit(sent);
  }
  budget_.spend(bytes, packer.cut() || held_back);
  if (reliable) unread_.push_back({sequence, next_frame_ - 1});
}

uint64_t Viewer::synced(uint64_t sequence) const {
  return holdings_.synced(deaths_.empty() ? sequence : deaths_.begin()->second.sequence - 1);
}

void Viewer::judge_old_frames(Instant now, uint64_t sequence) {
  const Instant overdue = now - budget_.patience();
  std::erase_if(sent_, [&](const SentFrame& frame) {
    if (frame.number >= first_unjudged_) {
      if (frame.sent_at > overdue) return false;
      if (!frame.reliable) budget_.note_fate(frame.sent_at, frame.bytes, frame.acknowledged);
      first_unjudged_ = frame.number + 1;
    }
    return frame.acknowledged || frame.sequence + kAckPatienceSnapshots < sequence;
  });
}

void Viewer::acknowledge(Instant now, const v1::Ack& ack) {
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
  if (newest) budget_.note_ack(now, now - *newest, bytes);
}

// Done here and not as acknowledgements come, so that the holdings are fetched only once.
void Viewer::credit_acknowledged() {
  for (const SentFrame& frame : sent_) {
    if (frame.acknowledged) prefetch<Holdings::Ticket>(frame.chunks);
  }
  for (SentFrame& frame : sent_) {
    if (frame.acknowledged) credit(frame);
  }
}

void Viewer::credit(SentFrame& frame) {
  for (const uint64_t number : frame.deaths) deaths_.erase(number);
  frame.deaths.clear();
  holdings_.credit(frame.chunks, frame.sequence);
  if (frame.chunks.capacity() > 0) spare_lists_.push_back(std::exchange(frame.chunks, {}));
}

void Viewer::change_path() {
  budget_ = Budget(budget_.ceiling());
  holdings_.forget_receipts();
  sent_.clear();
  unread_.clear();
}

}  // namespace hordewire
