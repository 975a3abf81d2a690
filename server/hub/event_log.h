#pragma once

#include <deque>
#include <functional>

#include "server/hub/event_page.h"

namespace hordewire {

/// One reader's place in a room's events, and which of them it wants.
struct EventCursor {
  /// A bit for each number in `Event.kind`.
  uint64_t kinds = UINT64_MAX;
  uint64_t after = 0;
  bool gap = false;
};

/// Limits a player to the events that concern its own target or happen in its view.
struct RelevancyFilter {
  std::string target;
  std::function<Disc(const TargetPlaces&)> view;
};

/// A room's recent events.
class EventLog {
 public:
  using Batch = std::shared_ptr<const EventBatch>;
  static constexpr size_t kMaxEvents = 65'536;
  static constexpr size_t kMaxBytes = 32 * kMiB;
  /// A page ends with the batch that brings it to this weight.
  static constexpr size_t kPageWeight = 4096;

  /// The log's first event will be the one after `newest`.
  EventLog(uint32_t epoch, uint64_t newest) : epoch_(epoch), dropped_(newest), newest_(newest) {}

  /// Returns the batches that it has no more room for.
  std::vector<Batch> append(Batch batch);
  /// A filter with no `after` starts from now if it is `live`, and else from the oldest.
  Result<EventCursor> open(const v1::EventFilter& filter, bool live) const;
  bool has_news(const EventCursor& cursor) const { return cursor.gap || cursor.after < newest_; }
  EventPage read(EventCursor& cursor, const RelevancyFilter* relevancy) const;
  /// A page that leaves the cursor where it is.
  EventPage blank_page(const EventCursor& cursor) const {
    return {
        .epoch = epoch_, .kinds = cursor.kinds, .after = cursor.after, .next_after = cursor.after};
  }

 private:
  uint32_t epoch_;
  std::deque<Batch> batches_;
  size_t bytes_ = 0;
  /// The log has the events after `dropped_` and up to `newest_`.
  uint64_t dropped_;
  uint64_t newest_;
};

}  // namespace hordewire
