#include "server/store/room_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/file.h"
#include "base/hash.h"

namespace hordewire {
namespace {

constexpr std::string_view kCheckpointEnding = ".checkpoint";
constexpr std::string_view kSegmentEnding = ".journal";
constexpr std::string_view kDraftEnding = ".draft";
constexpr std::string_view kAnswersName = "answers";

std::string numbered(uint64_t position, std::string_view ending) {
  return fmt::format("{:012}{}", position, ending);
}

std::optional<uint64_t> number_in(std::string_view name, std::string_view ending) {
  uint64_t position = 0;
  std::from_chars(name.data(), name.data() + name.size(), position);
  return name == numbered(position, ending) ? std::optional(position) : std::nullopt;
}

FilePath draft_of(FilePath path) { return path += kDraftEnding; }

}  // namespace

FilePath RoomFolder::checkpoint_path(uint64_t position) const {
  return path_ / numbered(position, kCheckpointEnding);
}

FilePath RoomFolder::segment_path(uint64_t position) const {
  return path_ / numbered(position, kSegmentEnding);
}

Result<RoomFolder::Contents> RoomFolder::contents() const {
  const Result<std::vector<std::string>> names = disk_->list(path_);
  if (!names) return names.fault();
  Contents found;
  for (const std::string& whole_name : *names) {
    std::string_view name = whole_name;
    const bool is_draft = name.ends_with(kDraftEnding);
    if (is_draft) name.remove_suffix(kDraftEnding.size());
    const std::optional<uint64_t> checkpoint = number_in(name, kCheckpointEnding);
    const std::optional<uint64_t> segment = number_in(name, kSegmentEnding);
    if (is_draft && segment) found.drafted_segments.push_back(*segment);
    if (whole_name == kHistoryMark || whole_name == kLossMark) {
      (name == kHistoryMark ? found.keeps_history : found.accepts_loss) = true;
    } else if (!checkpoint && !segment && name != kAnswersName) {
      found.has_foreign_files = true;
    } else if (is_draft) {
      found.drafts.push_back(whole_name);
    } else if (checkpoint || segment) {
      (checkpoint ? found.checkpoints : found.segments)
          .push_back(checkpoint ? *checkpoint : *segment);
    } else {
      found.has_answers = true;
    }
  }
  std::ranges::sort(found.checkpoints);
  std::ranges::sort(found.segments);
  return found;
}

Result<RecordReader> RoomFolder::open(const FilePath& path, uint64_t position) const {
  Result<std::string> bytes = disk_->read(path);
  if (!bytes) return bytes.fault();
  return RecordReader::open(path, std::move(*bytes), position);
}

MaybeFault RoomFolder::read_whole(const FilePath& path, uint64_t position,
                                  google::protobuf::MessageLite& message) const {
  Result<RecordReader> reader = open(path, position);
  if (!reader) return reader.fault();
  const Result<bool> found = reader->next(message);
  if (!found) return found.fault();
  return *found ? MaybeFault() : reader->fault_here("a record is cut short, or fails its checksum");
}

Result<stored::Checkpoint> RoomFolder::read_checkpoint(uint64_t position) const {
  stored::Checkpoint checkpoint;
  if (auto fault = read_whole(checkpoint_path(position), position, checkpoint)) return *fault;
  return checkpoint;
}

Result<RecordReader> RoomFolder::read_segment(uint64_t position) const {
  return open(segment_path(position), position);
}

Result<stored::Answers> RoomFolder::read_answers() const {
  const Result<Contents> found = contents();
  if (!found) return found.fault();
  stored::Answers answers;
  if (!found->has_answers) return answers;
  if (auto fault = read_whole(path_ / kAnswersName, 0, answers)) return *fault;
  return answers;
}

Result<std::shared_ptr<File>> RoomFolder::draft(const FilePath& path, std::string_view bytes,
                                                size_t more_space) const {
  Result<std::shared_ptr<File>> file = disk_->create(draft_of(path));
  if (!file) return file;
  MaybeFault fault = (*file)->reserve(bytes.size() + more_space);
  if (!fault) fault = (*file)->append(bytes);
  if (!fault) fault = (*file)->sync();
  if (!fault) return file;
  disk_->remove(draft_of(path));
  return *fault;
}

MaybeFault RoomFolder::write_whole(const FilePath& path, uint64_t position,
                                   const google::protobuf::MessageLite& message) const {
  const size_t size = message.ByteSizeLong();
  if (size > INT32_MAX)
    return Fault{FaultCode::kUnavailable, printable_path(path), "would be over 2 GiB"};
  std::string bytes = start_of_file(position);
  bytes.reserve(bytes.size() + kRecordHeadBytes + size);
  append_record(bytes, message);
  if (const auto file = draft(path, bytes, 0); !file) return file.fault();
  return disk_->rename(draft_of(path), path);
}

MaybeFault RoomFolder::write_checkpoint(uint64_t position,
                                        const stored::Checkpoint& checkpoint) const {
  return write_whole(checkpoint_path(position), position, checkpoint);
}

MaybeFault RoomFolder::write_answers(const stored::Answers& answers) const {
  return write_whole(path_ / kAnswersName, 0, answers);
}

Result<std::shared_ptr<File>> RoomFolder::draft_segment(uint64_t position, size_t space) const {
  return draft(segment_path(position), start_of_file(position), space);
}

MaybeFault RoomFolder::publish_segment(uint64_t position) const {
  return disk_->rename(draft_of(segment_path(position)), segment_path(position));
}

MaybeFault RoomFolder::mark_history() const {
  const auto file = disk_->create(path_ / kHistoryMark);
  return file ? (*file)->sync() : file.fault();
}

Result<FilePath> RoomFolder::keep_torn_tail(uint64_t position, std::string_view bytes) const {
  Hasher hasher;
  hasher.add_text(bytes);
  const FilePath path = path_ / numbered(position, fmt::format("-{:016x}.torn", hasher.digest()));
  if (const auto file = draft(path, bytes, 0); !file) return file.fault();
  if (auto fault = disk_->rename(draft_of(path), path)) return *fault;
  return path;
}

// Checkpoints go first, so that a crash leaves none without the journal that follows it.
MaybeFault RoomFolder::prune(uint64_t position) const {
  const Result<Contents> found = contents();
  if (!found) return found.fault();
  if (found->keeps_history) return {};
  std::vector<FilePath> needless;
  for (const uint64_t checkpoint : found->checkpoints) {
    if (checkpoint < position) needless.push_back(checkpoint_path(checkpoint));
  }
  const std::vector<uint64_t>& segments = found->segments;
  for (size_t i = 1; i < segments.size() && segments[i] <= position; ++i)
    needless.push_back(segment_path(segments[i - 1]));
  for (const FilePath& path : needless) {
    if (auto fault = disk_->remove(path)) return fault;
  }
  return {};
}

}  // namespace hordewire
