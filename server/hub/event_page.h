#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/replication/area_of_interest.h"
#include "server/room/event_batch.h"

namespace hordewire {

/// What one reader is to be told next. Choosing it is cheap; any thread may then encode it.
struct EventPage {
  struct Part {
    std::shared_ptr<const EventBatch> batch;
    /// What a player could see at that time.
    Disc view;
  };
  struct Text {
    std::string json;
    bool has_news = false;
  };

  /// Whether encoding it takes less time than handing it to another thread.
  bool is_light(EventFormat format) const;
  /// Returns the page as a `ServerMessage`, or null if it has neither an event nor a gap.
  SharedBlock framed() const;
  Text text() const;

  uint32_t epoch = 0;
  bool gap = false;
  /// It has the events of these kinds whose `seq` is over `after` and up to `next_after`.
  uint64_t kinds = 0;
  uint64_t after = 0;
  uint64_t next_after = 0;
  /// A player's own. It is told only what concerns that, or happens in its view.
  std::optional<std::string> target;
  std::vector<Part> parts;
  /// The sum of the weights of the page's batches.
  size_t weight = 0;

 private:
  bool is_one_whole_batch() const;
  void append_events(EventFormat format, std::string& out) const;
};

}  // namespace hordewire
