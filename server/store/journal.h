#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "base/time.h"
#include "server/store/room_folder.h"

namespace hordewire {

/// Where the work on the disk runs, so that one room's sync or checkpoint delays no other's writes.
struct DiskExecutors {
  using Run = std::function<void(std::function<void()>)>;
  Run writes;
  Run syncs;
  /// This executor must keep its tasks in order.
  Run checkpoints;
};

/// Takes one room's entries and checkpoints to the disk, and holds back what must not be told until
/// they are there. Only `start` blocks. Must be held by a `shared_ptr`.
///
/// After a write or a sync has failed, what the segment holds is unknown. The journal is then
/// broken: it takes no entries until a checkpoint has been written, which covers all before it.
class Journal : public std::enable_shared_from_this<Journal> {
 public:
  static constexpr size_t kReservedBytes = kMiB;
  /// Requests leave this much of the reserve for the entries that cannot be refused.
  static constexpr size_t kMarginBytes = 64 * kKiB;
  /// A disk that takes longer over one write or sync is behind.
  static constexpr auto kSlowDiskAfter = std::chrono::seconds(3);

  /// Something to be told to clients, on whichever thread finds that its time has come.
  struct News {
    /// An acknowledgement waits for the disk however long that takes. Other news waits only for a
    /// disk that is well.
    bool acknowledges = false;
    /// `stored` is false if the journal has ended without storing what came before.
    std::function<void(bool stored)> tell;
  };

  Journal(RoomFolder folder, uint64_t position, bool keeps_history, DiskExecutors executors);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  /// Writes the room as it stands, and opens a segment. After a fault the journal is broken.
  MaybeFault start(std::shared_ptr<stored::Checkpoint> checkpoint);
  /// `then` is called when the room has let go of the journal, and all its work is done.
  void notify_on_end(bool with_checkpoint, std::function<void()> then);

  // The rest is for the room's thread.

  /// Whether space is reserved for an entry of this size. False asks for it, and a fault refuses.
  Result<bool> has_space(size_t bytes);
  /// Requires that `has_space` has just said so.
  void append(const stored::Entry& entry);
  /// Leaves the entry out if there is no space.
  bool try_append(const stored::Entry& entry);
  /// Starts writing what has been appended, and tells the news in order once that is done.
  void commit(std::vector<News> news);
  /// Call this several times a second.
  void handle_time(Instant now);

  /// The storage of the last checkpoint, or null while that is being written.
  std::shared_ptr<stored::Checkpoint> lend_checkpoint();
  /// Requires the room as it is after the last entry.
  void store(std::shared_ptr<stored::Checkpoint> checkpoint);
  bool is_broken() const;
  /// It refuses edits, or will once the reserve is used, or its last checkpoint failed.
  bool is_failing() const;
  bool wants_last_checkpoint() const;

 private:
  /// Entries, or else a checkpoint.
  struct Batch {
    std::string bytes;
    std::shared_ptr<stored::Checkpoint> checkpoint;
    uint64_t end = 0;
  };

  // These need the mutex.
  void enqueue(const stored::Entry& entry);
  bool needs_space() const;
  void start_work();
  void end_work(const MaybeFault& fault);
  void break_down(const Fault& fault);
  void tell_what_is_due();

  // These block. Of the first five, only one runs at a time.
  void work();
  void reserve_more(size_t bytes);
  void write(const Batch& batch);
  void roll(const Batch& batch);
  MaybeFault mend(const stored::Checkpoint& checkpoint, uint64_t position);
  void write_checkpoint(const Batch& batch, const MaybeFault& obstacle);
  void sync(File& segment);
  void prune(uint64_t position) const;

  const RoomFolder folder_;
  const bool keeps_history_;
  const DiskExecutors executors_;

  mutable std::mutex mutex_;
  /// Only the work changes these two, so it may read them without the mutex.
  std::shared_ptr<File> segment_;
  size_t segment_space_ = 0;

  std::deque<Batch> queue_;
  std::deque<std::pair<uint64_t, News>> held_;
  std::shared_ptr<stored::Checkpoint> spare_;
  /// These two are positions in the journal.
  uint64_t appended_;
  uint64_t written_;
  /// This many bytes are reserved, and not yet taken by any entry.
  size_t credit_bytes_ = 0;
  size_t wanted_bytes_ = 0;

  MaybeFault broken_;
  MaybeFault shortage_;
  bool told_of_shortage_ = false;
  bool checkpoint_failed_ = false;
  bool working_ = false;
  bool progressed_ = false;
  bool unsynced_ = false;
  bool syncing_ = false;
  bool behind_ = false;
  Instant progressed_at_;
  Instant synced_at_;
  Instant retried_at_;

  bool last_checkpoint_ = true;
  std::function<void()> on_end_;
};

}  // namespace hordewire
