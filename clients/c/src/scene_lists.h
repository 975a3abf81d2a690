#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "clients/c/src/room_source.h"

namespace hordewire::capi {

/// A room's scene as flat structs. Each list is made when it is first asked for, and stays as it is
/// until this is replaced.
class SceneLists {
 public:
  const std::vector<hw_obstacle>& obstacles(const RoomSource& source);
  const std::vector<hw_link>& links(const RoomSource& source);
  const std::vector<hw_profile>& profiles(const RoomSource& source);
  hw_surface surface(const RoomSource& source);

 private:
  hw_obstacle flatten(const v1::Obstacle& obstacle);
  const char* keep(std::string text) { return texts_.emplace_back(std::move(text)).c_str(); }

  std::optional<std::vector<hw_obstacle>> obstacles_;
  std::optional<std::vector<hw_link>> links_;
  std::optional<std::vector<hw_profile>> profiles_;
  std::optional<v1::Surface> surface_;
  /// The lists point into these two, whose items never move.
  std::deque<std::string> texts_;
  std::deque<std::vector<float>> outlines_;
};

}  // namespace hordewire::capi
