#pragma once

#include <optional>
#include <vector>

#include "base/assert.h"
#include "server/store/room_folder.h"

namespace hordewire {

/// A room's entries from some position on, across its segments. It changes no file.
class JournalReader {
 public:
  JournalReader(RoomFolder folder, std::vector<uint64_t> segments, uint64_t from)
      : folder_(std::move(folder)), segments_(std::move(segments)), position_(from) {}

  /// Returns false at the end. Entries that are missing before others are a fault.
  Result<bool> next(stored::Entry& entry);
  /// Returns the position of the next entry.
  uint64_t position() const { return position_; }
  /// Requires an entry to have been read.
  const RecordReader& segment() const {
    HORDEWIRE_REQUIRE(segment_.has_value());
    return *segment_;
  }
  /// Once the end is reached, returns the bytes after the last sound entry.
  std::string_view torn_tail() const { return segment_ ? segment_->torn_tail() : ""; }
  /// Once the end is reached, says whether the last segment lacks even its header, which no crash
  /// leaves.
  bool ends_in_an_emptied_segment() const {
    return segment_ && segment_->header().format_version() == 0;
  }
  /// Once the end is reached, says what was torn or missing there, if anything was.
  const std::optional<std::string>& warning() const { return warning_; }

 private:
  Result<bool> reach_end(std::optional<uint64_t> next_segment);

  RoomFolder folder_;
  std::vector<uint64_t> segments_;
  uint64_t position_;
  std::optional<RecordReader> segment_;
  uint64_t segment_start_ = 0;
  uint64_t segment_position_ = 0;
  std::optional<std::string> warning_;
};

}  // namespace hordewire
