#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "hordewire/client.h"
#include "sim/level/level.h"

namespace hordewire::capi {

/// A server's walls and floors as the simulation's own `Level`. It is built only for a game that
/// asks for it, and then follows each change to an obstacle.
class WallMirror {
 public:
  /// Call this for a connection's first update, which does not say what has gone.
  void forget();
  void note(const v1::SceneUpdate& update);
  /// Returns null if the client has a surface that makes no floors.
  const Level* level_of(const Client& client);

 private:
  bool build(const Client& client);
  void add(const v1::Obstacle& message);

  std::unique_ptr<Level> level_;
  std::map<std::string, uint32_t> handles_;
  std::set<std::string> stale_;
};

}  // namespace hordewire::capi
