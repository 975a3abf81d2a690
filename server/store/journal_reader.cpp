#include "server/store/journal_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/file.h"

namespace hordewire {

// An entry is read from the last segment that starts at or before it. So the torn tail that an
// earlier crash left in an older segment is never reached, and need not be cut off.
Result<bool> JournalReader::next(stored::Entry& entry) {
  const auto later = std::ranges::upper_bound(segments_, position_);
  if (later != segments_.begin() && (!segment_ || segment_start_ != later[-1])) {
    Result<RecordReader> opened = folder_.read_segment(later[-1]);
    if (!opened) return opened.fault();
    segment_ = std::move(*opened);
    segment_start_ = segment_position_ = later[-1];
  }
  while (segment_) {
    const Result<bool> found = segment_->next(entry);
    if (!found) return found.fault();
    if (!*found) break;
    if (segment_position_++ < position_) continue;
    ++position_;
    return true;
  }
  return reach_end(later == segments_.end() ? std::nullopt : std::optional(*later));
}

Result<bool> JournalReader::reach_end(std::optional<uint64_t> next_segment) {
  if (next_segment) {
    const std::string gap =
        fmt::format("entries {} to {} of the journal are missing", position_, *next_segment - 1);
    if (segment_) return segment_->fault_here(gap);
    return Fault{FaultCode::kUnavailable, printable_path(folder_.path()), gap};
  }
  if (!segment_ || segment_->header().format_version() == 0) {
    warning_ =
        fmt::format("{}: is missing or empty, so any edits after the checkpoint are lost",
                    printable_path(folder_.segment_path(segment_ ? segment_start_ : position_)));
  } else if (segment_->torn_bytes() > 0) {
    warning_ =
        fmt::format("{}: dropped a torn tail of {} bytes",
                    printable_path(folder_.segment_path(segment_start_)), segment_->torn_bytes());
  }
  return false;
}

}  // namespace hordewire
