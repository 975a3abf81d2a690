// The level as bodies that pass some of its obstacles find it.

#include <algorithm>

#include "sim/level/level.h"

namespace hordewire {

Obstacle Level::View::seen(Obstacle obstacle) const {
  if (passed.share_any(obstacle.tags)) obstacle.blocks_movement = obstacle.blocks_sight = false;
  return obstacle;
}

Level::View Level::make_view(const Tags& passed) const {
  View made{passed, std::make_unique<Level>()};
  Level& copy = *made.level;
  copy.ground_ = ground_;
  copy.links_ = links_;
  if (floors_) copy.set_floors(floors_);
  for (const BoundsType type : indexed_) copy.index_bounds(type);
  const auto fill = [&](Level& level) {
    level.entries_.resize(entries_.size());
    level.free_handles_ = free_handles_;
    level.blocking_count_ += level.link_count_ = link_count_;
    for (const uint32_t handle : handles_in_order())
      level.insert(handle, made.seen(obstacle(handle)));
  };
  fill(copy);
  copy.for_each_copy(fill);
  return made;
}

void Level::set_views(const std::vector<Tags>& passed) {
  if (std::ranges::equal(views_, passed, {}, &View::passed)) return;
  std::vector<View> old = std::exchange(views_, {});
  // Navigation knows views by their numbers, which may now mean others.
  Rect everywhere = bounds_;
  for (const Rect& change : changes_) everywhere.add(change);
  if (!everywhere.empty()) changes_ = {everywhere};
  for (const Tags& tags : passed) {
    const auto kept = std::ranges::find(old, tags, &View::passed);
    views_.push_back(kept == old.end() ? make_view(tags) : View{tags, std::move(kept->level)});
  }
  share_bounds();
}

// Routes reach as far in a view as in the level, and only the level's own changes are read.
void Level::share_bounds() {
  for_each_copy([&](Level& copy) {
    copy.bounds_ = bounds_;
    copy.changes_.clear();
    copy.share_bounds();
  });
}

}  // namespace hordewire
