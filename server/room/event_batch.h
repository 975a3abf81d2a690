#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/vec2.h"
#include "hordewire/v1/events.pb.h"
#include "proto/wire/framing.h"
#include "sim/level/capsule.h"

namespace hordewire {

struct TargetPlace {
  uint32_t number = 0;
  float x = 0;
  float y = 0;
  bool active = false;
};

/// Where a room's targets stood at one time, by ascending number. Views follow them.
using TargetPlaces = std::vector<TargetPlace>;

enum class EventFormat : uint8_t { kProtobuf, kJson };

/// Appends an event as an item of `Events.events`. In JSON a comma follows it.
void append_event(const v1::Event& event, EventFormat format, std::string& out);

/// What one tick or one request caused, encoded once for all readers, and where it happened, so
/// that each player can be told only its part. Any thread may read it.
class EventBatch {
 public:
  /// An event that lists ids, and where those agents stood.
  struct Listing {
    /// Returns the event with only `some` as its ids.
    v1::Event with(const std::vector<uint32_t>& some) const;

    v1::Event bare;
    std::vector<uint32_t> ids;
    std::vector<Vec2> places;
  };
  struct Entry {
    uint64_t seq = 0;
    v1::Event::KindCase kind = v1::Event::KIND_NOT_SET;
    /// Where an `AgentEvent` happened, or the whole way of a projectile.
    std::optional<Capsule> place;
    std::string target;
    std::unique_ptr<const Listing> listing;
  };

  /// Requires an event. `places` is by `seq`.
  EventBatch(uint32_t epoch, std::vector<v1::Event> events,
             std::map<uint64_t, std::vector<Vec2>> places, TargetPlaces targets);

  const std::vector<Entry>& entries() const { return entries_; }
  uint64_t last_seq() const { return entries_.back().seq; }
  /// A bit for each number in `Event.kind` that it has.
  uint64_t kinds() const { return kinds_; }
  const TargetPlaces& targets() const { return targets_; }
  /// The work of going through it, in events.
  size_t weight() const { return entries_.size() + ids_ / kIdsForAnEvent; }
  /// Returns the most that the batch holds, once it has been read in every format.
  size_t memory_bytes() const;

  /// What `append_event` makes of an entry.
  std::string_view encoded(size_t entry, EventFormat format) const;
  /// The `ServerMessage` for a reader who is up to date and wants all of it.
  SharedBlock framed() const;

 private:
  static constexpr size_t kIdsForAnEvent = 8;

  struct Encoding {
    void add(const v1::Event& event, EventFormat format);
    std::string_view item(size_t entry) const;
    std::string bytes;
    std::vector<size_t> starts{0};
  };

  uint32_t epoch_;
  std::vector<Entry> entries_;
  uint64_t kinds_ = 0;
  size_t ids_ = 0;
  TargetPlaces targets_;
  Encoding protobuf_;
  // Each of these is made when it is first asked for.
  mutable std::once_flag json_made_;
  mutable Encoding json_;
  mutable std::once_flag framed_made_;
  mutable SharedBlock framed_;
};

}  // namespace hordewire
