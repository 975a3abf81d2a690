#pragma once

#include <deque>
#include <functional>

#include "server/room/event_batch.h"
#include "server/stream/outlook.h"

namespace hordewire {

/// One reader's place in a room's events, and which of them it wants.
struct EventCursor {
  bool wants(const v1::Event& event) const { return (kinds >> event.kind_case() & 1) != 0; }

  /// A bit for each number in `Event.kind`.
  uint64_t kinds = UINT64_MAX;
  uint64_t after = 0;
  bool gap = false;
  /// What it has gone through, whether or not it was told.
  size_t events_passed = 0;
  size_t ids_passed = 0;
};

/// A player, who is told only what happens in its view.
struct Witness {
  std::string target;
  std::function<Disc(const TargetPlaces&)> view;
};

/// A room's recent events.
class EventLog {
 public:
  static constexpr size_t kMaxEvents = 65'536;
  static constexpr size_t kMaxBytes = 32 * kMiB;
  /// A reading ends with the batch that reaches so many events and ids.
  static constexpr size_t kPageItems = 4096;

  /// Its first event will be the one after `newest`.
  EventLog(uint32_t epoch, uint64_t newest) : epoch_(epoch), dropped_(newest), newest_(newest) {}

  void append(EventBatch batch);
  /// A filter with no `after` starts from now if it is `live`, and else from the oldest.
  Result<EventCursor> open(const v1::EventFilter& filter, bool live) const;
  bool has_news(const EventCursor& cursor) const { return cursor.gap || cursor.after < newest_; }
  /// The next page, which is empty only if the cursor has reached the end.
  v1::Events read(EventCursor& cursor, const Witness* witness) const;

 private:
  struct Kept : EventBatch {
    size_t bytes = 0;
  };

  uint32_t epoch_;
  std::deque<Kept> batches_;
  size_t bytes_ = 0;
  /// Those after the first number and up to the second are kept.
  uint64_t dropped_;
  uint64_t newest_;
};

}  // namespace hordewire
