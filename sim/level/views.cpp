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
  copy.entries_.resize(entries_.size());
  copy.free_handles_ = free_handles_;
  copy.indexed_ = indexed_;
  copy.ground_ = ground_;
  for (const uint32_t handle : handles_in_order()) copy.insert(handle, made.seen(obstacle(handle)));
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
  for (const View& view : views_) {
    view.level->bounds_ = bounds_;
    view.level->changes_.clear();
  }
}

}  // namespace hordewire
