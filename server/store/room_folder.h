#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/store/records.h"

namespace hordewire {

/// One room's files. Each checkpoint and each segment of the journal is named by a position: how
/// many entries the journal had before it. Every call may block.
class RoomFolder {
 public:
  static constexpr std::string_view kHistoryMark = "keep-history";
  static constexpr std::string_view kLossMark = "accept-loss";

  struct Contents {
    /// These two hold positions, in ascending order.
    std::vector<uint64_t> checkpoints;
    std::vector<uint64_t> segments;
    /// What a crash left half written.
    std::vector<std::string> drafts;
    /// The segments among those. Each is drafted before its checkpoint is written.
    std::vector<uint64_t> drafted_segments;
    bool has_answers = false;
    /// Nothing is deleted from a folder that has the file `kHistoryMark`.
    bool keeps_history = false;
    /// Somebody has made the file `kLossMark`, to start without a journal that is lost.
    bool accepts_loss = false;
    bool has_foreign_files = false;
  };

  RoomFolder(Disk& disk, FilePath path) : disk_(&disk), path_(std::move(path)) {}

  const FilePath& path() const { return path_; }
  FilePath checkpoint_path(uint64_t position) const;
  FilePath segment_path(uint64_t position) const;
  Result<Contents> contents() const;

  Result<stored::Checkpoint> read_checkpoint(uint64_t position) const;
  Result<RecordReader> read_segment(uint64_t position) const;
  Result<stored::Answers> read_answers() const;

  /// These two replace a file whole or not at all, and have synced it when they return.
  MaybeFault write_checkpoint(uint64_t position, const stored::Checkpoint& checkpoint) const;
  MaybeFault write_answers(const stored::Answers& answers) const;
  /// A segment with space for so many bytes of entries. Nobody reads it until it is published.
  Result<std::shared_ptr<File>> draft_segment(uint64_t position, size_t space) const;
  MaybeFault publish_segment(uint64_t position) const;

  MaybeFault mark_history() const;
  /// Keeps the bytes that followed the last sound entry, and returns where.
  Result<FilePath> keep_torn_tail(uint64_t position, std::string_view bytes) const;

  /// Deletes the checkpoints and segments that the checkpoint at `position` has made needless.
  MaybeFault prune(uint64_t position) const;

 private:
  Result<RecordReader> open(const FilePath& path, uint64_t position) const;
  MaybeFault read_whole(const FilePath& path, uint64_t position,
                        google::protobuf::MessageLite& message) const;
  MaybeFault write_whole(const FilePath& path, uint64_t position,
                         const google::protobuf::MessageLite& message) const;
  Result<std::shared_ptr<File>> draft(const FilePath& path, std::string_view bytes,
                                      size_t more_space) const;

  Disk* disk_;
  FilePath path_;
};

}  // namespace hordewire
