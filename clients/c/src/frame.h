#pragma once

#include <optional>
#include <vector>

#include "clients/c/src/crowd_columns.h"
#include "clients/c/src/room_source.h"
#include "clients/c/src/scene_lists.h"

namespace hordewire::capi {

/// What a game reads between two polls. No command in between changes it.
class Frame {
 public:
  /// The frame before the first has a status, and nothing else.
  explicit Frame(RoomSource& source) { source.describe(status_); }

  /// Polls the source, and takes all that has gathered there.
  void begin(RoomSource& source, double elapsed_seconds);
  /// Begins a frame that is as the last was, but ended and with no news.
  void begin_ended(hw_result error, const std::string& message);

  hw_status status() const;
  const Client::Picture& picture() const { return picture_; }
  /// The columns are made only for a game that asks for them.
  const hw_crowd& crowd();
  std::span<const hw_target> targets() const { return targets_; }
  std::span<const hw_event> events() const { return events_.items(); }
  std::span<const hw_appearance> appearances() const { return appearances_; }
  std::span<const hw_departure> departures() const { return departures_; }
  SceneLists& scene() { return scene_; }

 private:
  RoomStatus status_;
  Client::Picture picture_;
  CrowdColumns columns_;
  std::optional<hw_crowd> crowd_;
  std::vector<hw_target> targets_;
  EventList events_;
  std::span<const hw_appearance> appearances_;
  std::span<const hw_departure> departures_;
  SceneLists scene_;
};

}  // namespace hordewire::capi
