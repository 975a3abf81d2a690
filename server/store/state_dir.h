#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "server/store/room_folder.h"

namespace hordewire {

/// A server's state directory: a folder for each room, and what is left of those that have closed.
/// Every call may block, and may come from any thread.
class StateDir {
 public:
  /// So many closed rooms keep the answers to their requests. Those with a history all stay.
  static constexpr size_t kMostClosedRooms = 1024;

  /// Makes the directory if need be, and keeps other servers out of it.
  static Result<std::unique_ptr<StateDir>> open(Disk& disk, const FilePath& path,
                                                bool keeps_history);
  StateDir(Disk& disk, FilePath path, bool keeps_history)
      : disk_(disk), path_(std::move(path)), keeps_history_(keeps_history) {}

  RoomFolder folder_of(const std::string& room) const;
  /// The folders that hold a room. One that is read-only is a fault.
  Result<std::vector<RoomFolder>> rooms() const;
  /// Returns the answers to the requests that created and closed rooms.
  Result<stored::Answers> answers() const;

  /// Makes the folder of a new room, which exists once it has a checkpoint.
  MaybeFault prepare(const std::string& room, const stored::Answers& answers);
  /// Deletes what a crash left half written, and syncs what it left of the journal. Requires a
  /// folder that has a checkpoint.
  void tidy(const RoomFolder& folder);
  /// A later loss is not accepted by the same mark.
  void forget_accepted_loss(const RoomFolder& folder) {
    disk_.remove(folder.path() / RoomFolder::kLossMark);
  }
  /// Deletes a room that was prepared, and could not be stored.
  void abandon(const std::string& room) { disk_.remove(folder_of(room).path()); }
  /// The room will not come back. Requires that nothing writes to its folder.
  MaybeFault retire(const std::string& room, const stored::Answers& more);

 private:
  FilePath closed_path() const { return path_ / ".closed"; }
  void delete_all_but_answers(const RoomFolder& folder);

  Disk& disk_;
  FilePath path_;
  bool keeps_history_;
  std::shared_ptr<File> lock_;

  std::mutex mutex_;
  /// The folders of closed rooms, oldest first. Each name starts with a number that rises.
  std::deque<std::string> closed_;
  uint64_t last_closed_ = 0;
};

}  // namespace hordewire
