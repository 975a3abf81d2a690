#include "server/store/journal.h"

#include <spdlog/spdlog.h>

#include "base/file.h"

namespace hordewire {
namespace {

/// This is half the promised second, which leaves the sync itself the other half.
constexpr auto kSyncPeriod = std::chrono::milliseconds(500);
constexpr auto kShortageRetryPeriod = std::chrono::milliseconds(500);

/// Clients are told the cause, and not the server's paths.
Fault cannot_store(const Fault& cause) {
  return {FaultCode::kUnavailable, "",
          "nothing was changed, because the room's journal " + cause.message};
}

}  // namespace

Journal::Journal(RoomFolder folder, uint64_t position, bool keeps_history, DiskExecutors executors)
    : folder_(std::move(folder)),
      keeps_history_(keeps_history),
      executors_(std::move(executors)),
      appended_(position),
      written_(position) {}

Journal::~Journal() {
  for (const auto& [position, news] : held_) news.tell(false);
  segment_.reset();
  if (on_end_) on_end_();
}

MaybeFault Journal::start(std::shared_ptr<stored::Checkpoint> checkpoint) {
  spare_ = std::move(checkpoint);
  return broken_ = mend(*spare_, appended_);
}

void Journal::notify_on_end(bool with_checkpoint, std::function<void()> then) {
  const std::lock_guard lock(mutex_);
  last_checkpoint_ = with_checkpoint;
  on_end_ = std::move(then);
}

Result<bool> Journal::has_space(size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (broken_) return cannot_store(*broken_);
  if (behind_) return cannot_store(invalid("", "is waiting for a disk that has fallen behind"));
  if (kRecordHeadBytes + bytes + kMarginBytes <= credit_bytes_) return true;
  if (shortage_) return cannot_store(*shortage_);
  wanted_bytes_ = bytes;
  start_work();
  return false;
}

void Journal::append(const stored::Entry& entry) {
  const std::lock_guard lock(mutex_);
  // If it has broken since, the entry still counts, so that its reply waits for the checkpoint.
  broken_ ? void(++appended_) : enqueue(entry);
}

bool Journal::try_append(const stored::Entry& entry) {
  const std::lock_guard lock(mutex_);
  if (broken_ || kRecordHeadBytes + entry.ByteSizeLong() > credit_bytes_) return false;
  enqueue(entry);
  return true;
}

void Journal::enqueue(const stored::Entry& entry) {
  HORDEWIRE_ASSERT(kRecordHeadBytes + entry.ByteSizeLong() <= credit_bytes_);
  if (queue_.empty() || queue_.back().checkpoint) queue_.emplace_back();
  Batch& batch = queue_.back();
  const size_t before = batch.bytes.size();
  append_record(batch.bytes, entry);
  credit_bytes_ -= batch.bytes.size() - before;
  batch.end = ++appended_;
}

void Journal::commit(std::vector<News> news) {
  const std::lock_guard lock(mutex_);
  for (News& item : news) held_.emplace_back(appended_, std::move(item));
  tell_what_is_due();
  start_work();
}

void Journal::tell_what_is_due() {
  for (; !held_.empty() && held_.front().first <= written_; held_.pop_front())
    held_.front().second.tell(true);
  if (!broken_ && !behind_) return;
  for (auto& item : std::exchange(held_, {})) {
    item.second.acknowledges ? held_.push_back(std::move(item)) : item.second.tell(true);
  }
}

void Journal::handle_time(Instant now) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(progressed_, false) || !working_) progressed_at_ = now;
  const bool behind =
      now - progressed_at_ > kSlowDiskAfter || (syncing_ && now - synced_at_ > kSlowDiskAfter);
  if (std::exchange(behind_, behind) != behind && behind) {
    spdlog::warn("{}: the disk has fallen behind, so edits are refused",
                 printable_path(folder_.path()));
  }
  if (now - retried_at_ >= kShortageRetryPeriod) {
    retried_at_ = now;
    shortage_.reset();
  }
  if (unsynced_ && !syncing_ && segment_ && now - synced_at_ >= kSyncPeriod) {
    unsynced_ = false;
    syncing_ = true;
    synced_at_ = now;
    executors_.syncs([self = shared_from_this(), segment = segment_] { self->sync(*segment); });
  }
  tell_what_is_due();
  start_work();
}

std::shared_ptr<stored::Checkpoint> Journal::lend_checkpoint() {
  const std::lock_guard lock(mutex_);
  return std::move(spare_);
}

void Journal::store(std::shared_ptr<stored::Checkpoint> checkpoint) {
  const std::lock_guard lock(mutex_);
  queue_.push_back({.checkpoint = std::move(checkpoint), .end = appended_});
  start_work();
}

bool Journal::is_broken() const {
  const std::lock_guard lock(mutex_);
  return broken_.has_value();
}

bool Journal::is_failing() const {
  const std::lock_guard lock(mutex_);
  return broken_ || behind_ || told_of_shortage_ || checkpoint_failed_;
}

bool Journal::wants_last_checkpoint() const {
  const std::lock_guard lock(mutex_);
  return last_checkpoint_;
}

bool Journal::needs_space() const {
  return !broken_ && !shortage_ && credit_bytes_ < kReservedBytes / 2 + wanted_bytes_;
}

void Journal::start_work() {
  if (working_ || (queue_.empty() && !needs_space())) return;
  working_ = progressed_ = true;
  executors_.writes([self = shared_from_this()] { self->work(); });
}

void Journal::end_work(const MaybeFault& fault) {
  if (fault) break_down(*fault);
  working_ = false;
  tell_what_is_due();
  start_work();
}

void Journal::break_down(const Fault& fault) {
  if (std::exchange(broken_, fault)) return;
  spdlog::error("{}; edits are refused until a checkpoint can be written", fault.text());
  for (const Batch& batch : std::exchange(queue_, {})) {
    if (batch.checkpoint) spare_ = batch.checkpoint;
  }
}

void Journal::work() {
  std::unique_lock lock(mutex_);
  if (needs_space()) {
    const size_t bytes = kReservedBytes + std::exchange(wanted_bytes_, 0) - credit_bytes_;
    lock.unlock();
    return reserve_more(bytes);
  }
  if (queue_.empty()) return end_work({});
  Batch batch = std::move(queue_.front());
  queue_.pop_front();
  if (!batch.checkpoint) {
    lock.unlock();
    return write(batch);
  }
  if (!broken_) return executors_.syncs([self = shared_from_this(), batch] { self->roll(batch); });
  executors_.checkpoints([this, self = shared_from_this(), batch] {
    const MaybeFault fault = mend(*batch.checkpoint, batch.end);
    const std::lock_guard relock(mutex_);
    spare_ = batch.checkpoint;
    if (!(broken_ = fault))
      spdlog::info("{}: edits are stored again", printable_path(folder_.path()));
    end_work({});
  });
}

void Journal::reserve_more(size_t bytes) {
  const MaybeFault fault = segment_->reserve(segment_space_ + bytes);
  const std::lock_guard lock(mutex_);
  shortage_ = fault;
  if (std::exchange(told_of_shortage_, fault.has_value()) != fault.has_value() && fault)
    spdlog::error("{}", fault->text());
  if (!fault) {
    segment_space_ += bytes;
    credit_bytes_ += bytes;
  }
  end_work({});
}

void Journal::write(const Batch& batch) {
  const MaybeFault fault = segment_->append(batch.bytes);
  const std::lock_guard lock(mutex_);
  if (!fault) written_ = batch.end;
  unsynced_ = true;
  end_work(fault);
}

// The old segment is synced first, so that after a power cut no later entry stands without it. With
// no space for a new one, the old one goes on, and the checkpoint is left out.
void Journal::roll(const Batch& batch) {
  const size_t space = segment_space_ - segment_->size();
  MaybeFault fault = segment_->sync();
  std::shared_ptr<File> next;
  const auto draft = fault ? *fault : folder_.draft_segment(batch.end, space);
  if (draft && !(fault = folder_.publish_segment(batch.end))) next = *draft;
  const std::lock_guard lock(mutex_);
  if (next) {
    segment_space_ = next->size() + space;
    std::swap(segment_, next);
  }
  const MaybeFault obstacle = draft ? fault : draft.fault();
  executors_.checkpoints(
      [self = shared_from_this(), batch, obstacle] { self->write_checkpoint(batch, obstacle); });
  end_work(fault);
}

void Journal::write_checkpoint(const Batch& batch, const MaybeFault& obstacle) {
  const MaybeFault fault =
      obstacle ? obstacle : folder_.write_checkpoint(batch.end, *batch.checkpoint);
  if (!fault) prune(batch.end);
  // An open segment takes writes even when its folder has been deleted.
  const Result<RoomFolder::Contents> left =
      fault ? folder_.contents() : RoomFolder::Contents{{batch.end}};
  const bool has_a_checkpoint = left && !left->checkpoints.empty();
  if (fault && has_a_checkpoint)
    spdlog::error("{}; the journal goes on from the last checkpoint", fault->text());
  const std::lock_guard lock(mutex_);
  spare_ = batch.checkpoint;
  checkpoint_failed_ = fault.has_value();
  if (!has_a_checkpoint) break_down(*fault);
}

MaybeFault Journal::mend(const stored::Checkpoint& checkpoint, uint64_t position) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<File> old = std::move(segment_);
  lock.unlock();
  old.reset();  // The checkpoint may need its reserve.
  // The draft shows that nothing has been lost, if a crash comes before it is published.
  const Result<std::shared_ptr<File>> draft = folder_.draft_segment(position, 0);
  if (!draft) return draft.fault();
  if (auto fault = folder_.write_checkpoint(position, checkpoint)) return fault;
  lock.lock();
  written_ = position;
  lock.unlock();
  if (auto fault = folder_.publish_segment(position)) return fault;
  prune(position);
  if (auto fault = (*draft)->reserve((*draft)->size() + kReservedBytes)) return fault;
  lock.lock();
  told_of_shortage_ = checkpoint_failed_ = false;
  segment_ = *draft;
  segment_space_ = segment_->size() + (credit_bytes_ = kReservedBytes);
  return {};
}

void Journal::sync(File& segment) {
  const MaybeFault fault = segment.sync();
  const std::lock_guard lock(mutex_);
  syncing_ = false;
  if (fault) break_down(*fault);
}

void Journal::prune(uint64_t position) const {
  if (keeps_history_) return;
  if (const MaybeFault fault = folder_.prune(position)) spdlog::warn("{}", fault->text());
}

}  // namespace hordewire
