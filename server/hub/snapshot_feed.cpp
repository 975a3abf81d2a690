#include "server/hub/snapshot_feed.h"

namespace hordewire {
namespace {

/// A snapshot with fewer records is sorted in well under a millisecond.
constexpr size_t kLargeSnapshotRecords = 16'384;

}  // namespace

void SnapshotFeed::offer(Snapshot& snapshot) {
  const std::lock_guard lock(mutex_);
  std::swap(snapshot, waiting_);
  for (size_t layer = 0; layer < kLayerCount && has_waiting_; ++layer) {
    const std::vector<Death>& unsent = snapshot.layers[layer].deaths;
    std::vector<Death>& deaths = waiting_.layers[layer].deaths;
    deaths.insert(deaths.end(), unsent.begin(), unsent.end());
  }
  has_waiting_ = true;
  if (is_due() && !std::exchange(busy_, true)) schedule();
}

void SnapshotFeed::skip_through(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  skipped_through_ = sequence;
}

void SnapshotFeed::schedule() {
  const auto self = shared_from_this();
  if (waiting_[Layer::kAgents].records.size() < kLargeSnapshotRecords) {
    return host_.run(Executor::kSessions, [self] {
      self->sort_into_chunks();
      self->deliver();
    });
  }
  host_.run(Executor::kStreams, [self] {
    self->sort_into_chunks();
    self->host_.run(Executor::kSessions, [self] { self->deliver(); });
  });
}

void SnapshotFeed::sort_into_chunks() {
  {
    const std::lock_guard lock(mutex_);
    std::swap(current_, waiting_);
    has_waiting_ = false;
  }
  table_.update(current_);
}

void SnapshotFeed::deliver() {
  deliver_(table_);
  const std::lock_guard lock(mutex_);
  busy_ = is_due();
  busy_ ? schedule() : release_if_idle();
}

void SnapshotFeed::set_watched(bool watched) {
  const std::lock_guard lock(mutex_);
  watched_ = watched;
  if (watched) return;
  // What a large room's watchers leave behind takes a while to free.
  host_.run(Executor::kStreams, [self = shared_from_this()] {
    const std::lock_guard relock(self->mutex_);
    self->release_if_idle();
  });
}

void SnapshotFeed::release_if_idle() {
  if (busy_ || watched_) return;
  waiting_ = current_ = {};
  has_waiting_ = false;
  table_.clear();
}

}  // namespace hordewire
