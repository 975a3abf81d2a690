#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/prefetch.h"
#include "hordewire/v1/stream.pb.h"
#include "server/access/grant.h"
#include "server/room/event_batch.h"

namespace hordewire {

/// The ground that a client is shown.
struct Disc {
  static Disc everything() { return {{}, Rect::kInfinity}; }
  static Disc nothing() { return {{}, -1}; }
  bool contains(Vec2 point) const { return length(point - center) <= radius; }

  Vec2 center;
  double radius = 0;
};

/// Gives null for a target that does not exist.
using FindTarget = std::function<const TargetPlace*(const std::string& id)>;

/// What a client has asked to see, within what its token allows.
class AreaOfInterest {
 public:
  void ask(v1::View view) { asked_ = std::move(view); }
  Disc resolve(const Grant& grant, const FindTarget& find) const;
  /// It stays where it is while what it follows only sways, so that tiles do not flicker in and
  /// out.
  Disc steady(const Grant& grant, const FindTarget& find);
  /// Starts to fetch the name of what it follows.
  void prefetch() const { prefetch_object(asked_.follow()); }

 private:
  v1::View asked_;
  std::optional<Vec2> held_center_;
};

}  // namespace hordewire
