#include "server/store/state_dir.h"

#include <fmt/format.h>

#include <charconv>

#include "base/file.h"
#include "base/hash.h"

namespace hordewire {
namespace {

/// Leaves room in a file name's 255 bytes for a closed room's number.
constexpr size_t kMostFolderNameBytes = 200;
/// The root of a mounted volume has this folder, which only root may read.
constexpr std::string_view kLostAndFound = "lost+found";

/// The room's own name, unless that would mean something else to the file system.
std::string folder_name_of(const std::string& room) {
  std::string name;
  for (const char letter : room) {
    const bool special = letter == '/' || letter == '%' || static_cast<uint8_t>(letter) < ' ' ||
                         (name.empty() && (letter == '.' || room == kLostAndFound));
    special ? name += fmt::format("%{:02X}", static_cast<uint8_t>(letter)) : name += letter;
  }
  if (name.size() <= kMostFolderNameBytes) return name;
  Hasher hasher;
  hasher.add_text(room);
  return fmt::format("%-{:016x}", hasher.digest());
}

}  // namespace

Result<std::unique_ptr<StateDir>> StateDir::open(Disk& disk, const FilePath& path,
                                                 bool keeps_history) {
  auto dir = std::make_unique<StateDir>(disk, path, keeps_history);
  if (auto fault = disk.make_folder(path)) return *fault;
  const Result<std::shared_ptr<File>> lock = disk.lock(path / ".lock");
  if (!lock) return lock.fault();
  dir->lock_ = *lock;
  // The lock may be a file that is still writable in a folder that no longer is.
  if (auto fault = disk.check_writable(path)) return *fault;
  if (auto fault = disk.make_folder(dir->closed_path())) return *fault;
  const Result<std::vector<std::string>> closed = disk.list(dir->closed_path());
  if (!closed) return closed.fault();
  for (const std::string& name : *closed) {
    if (std::from_chars(name.data(), name.data() + name.size(), dir->last_closed_).ec ==
        std::errc())
      dir->closed_.push_back(name);
  }
  return dir;
}

RoomFolder StateDir::folder_of(const std::string& room) const {
  return {disk_, path_ / folder_name_of(room)};
}

Result<std::vector<RoomFolder>> StateDir::rooms() const {
  const Result<std::vector<std::string>> names = disk_.list(path_);
  if (!names) return names.fault();
  std::vector<RoomFolder> folders;
  for (const std::string& name : *names) {
    if (name.starts_with('.') || name == kLostAndFound) continue;
    const RoomFolder folder(disk_, path_ / name);
    const Result<RoomFolder::Contents> contents = folder.contents();
    if (!contents) return contents.fault();
    if (contents->checkpoints.empty() && contents->segments.empty()) {
      // A room that is being made has a drafted segment before it has answers.
      if (!contents->has_answers || !contents->drafted_segments.empty()) continue;
      return Fault{FaultCode::kUnavailable, printable_path(folder.path()),
                   "has lost its checkpoint and its journal; put them back, or to start without "
                   "the room, delete the folder"};
    }
    if (auto fault = disk_.check_writable(folder.path())) return *fault;
    folders.push_back(folder);
  }
  return folders;
}

Result<stored::Answers> StateDir::answers() const {
  const Result<std::vector<RoomFolder>> open_rooms = rooms();
  if (!open_rooms) return open_rooms.fault();
  std::vector<RoomFolder> folders;
  for (const std::string& name : closed_) folders.emplace_back(disk_, closed_path() / name);
  const size_t closed_count = folders.size();
  folders.insert(folders.end(), open_rooms->begin(), open_rooms->end());
  stored::Answers all;
  for (size_t i = 0; i < folders.size(); ++i) {
    Result<stored::Answers> some = folders[i].read_answers();
    if (!some) return some.fault();
    // An open room's second is the answer to a closing that never came about.
    if (i >= closed_count && some->answers_size() > 1) some->mutable_answers()->RemoveLast();
    all.MergeFrom(*some);
  }
  return all;
}

MaybeFault StateDir::prepare(const std::string& room, const stored::Answers& answers) {
  const RoomFolder folder = folder_of(room);
  const Result<RoomFolder::Contents> contents = folder.contents();
  if (!contents) return contents.fault();
  // Closing a room deletes its folder, so it must not be given one that holds anything else.
  if (contents->has_foreign_files || !contents->checkpoints.empty() ||
      !contents->segments.empty()) {
    return Fault{FaultCode::kConflict, printable_path(folder.path()),
                 "is there already, and holds other files"};
  }
  if (auto fault = disk_.make_folder(folder.path())) return fault;
  if (const auto draft = folder.draft_segment(0, 0); !draft) return draft.fault();
  if (auto fault = keeps_history_ ? folder.mark_history() : MaybeFault()) return fault;
  return folder.write_answers(answers);
}

void StateDir::tidy(const RoomFolder& folder) {
  const Result<RoomFolder::Contents> contents = folder.contents();
  if (!contents) return;
  // This draft is all that shows that no entry followed the checkpoint.
  const std::string needed =
      folder.segment_path(contents->checkpoints.back()).filename().string() + ".";
  for (const std::string& draft : contents->drafts) {
    if (!draft.starts_with(needed)) disk_.remove(folder.path() / draft);
  }
  if (!contents->segments.empty()) disk_.sync(folder.segment_path(contents->segments.back()));
}

void StateDir::delete_all_but_answers(const RoomFolder& folder) {
  const Result<RoomFolder::Contents> contents = folder.contents();
  if (!contents) return;
  for (const uint64_t position : contents->checkpoints)
    disk_.remove(folder.checkpoint_path(position));
  for (const uint64_t position : contents->segments) disk_.remove(folder.segment_path(position));
}

// The rename is the moment at which the room closes.
MaybeFault StateDir::retire(const std::string& room, const stored::Answers& more) {
  const RoomFolder folder = folder_of(room);
  Result<stored::Answers> answers = folder.read_answers();
  if (!answers) answers = stored::Answers();
  if (answers->answers_size() > 1) answers->mutable_answers()->RemoveLast();
  answers->MergeFrom(more);
  // Closing a room is how space is made on a full disk, so that must not stop it.
  const bool has_answers = !folder.write_answers(*answers);
  const std::lock_guard lock(mutex_);
  const std::string name = fmt::format("{:012}-{}", ++last_closed_, folder_name_of(room));
  if (auto fault = disk_.rename(folder.path(), closed_path() / name)) return fault;
  closed_.push_back(name);
  const RoomFolder closed(disk_, closed_path() / name);
  if (const auto contents = closed.contents();
      keeps_history_ || !contents || contents->keeps_history)
    return {};
  delete_all_but_answers(closed);
  if (!has_answers) closed.write_answers(*answers);
  for (; closed_.size() > kMostClosedRooms; closed_.pop_front()) {
    const RoomFolder oldest(disk_, closed_path() / closed_.front());
    if (const auto contents = oldest.contents(); contents && contents->checkpoints.empty())
      disk_.remove(oldest.path());
  }
  return {};
}

}  // namespace hordewire
