#include "clients/c/src/event_list.h"

#include "proto/schema/patch.h"

namespace hordewire::capi {
namespace {

static_assert(int{HW_EVENT_SPAWNED} == v1::Event::kSpawned &&
              int{HW_EVENT_SPAWNER_BLOCKED} == v1::Event::kSpawnerBlocked &&
              int{HW_PROJECTILE_HIT_TARGET} == v1::PROJECTILE_END_TARGET);

void set_place(const v1::Vec2& point, hw_event& out) {
  out.x = static_cast<float>(point.x());
  out.y = static_cast<float>(point.y());
  out.z = static_cast<float>(point.z());
}

}  // namespace

EventList::EventList() {
  constexpr size_t kUsualEvents = 128;
  events_.reserve(kUsualEvents);
  offsets_.reserve(kUsualEvents);
  text_.reserve(32 * kUsualEvents);
  ids_.reserve(32 * kUsualEvents);
}

void EventList::add(const v1::Event& event) {
  if (events_.size() >= kMostEvents || ids_.size() >= kMostIds) {
    clear();
    add_gap();
  }
  offsets_.emplace_back();
  describe(event, events_.emplace_back(hw_event{
                      .seq = event.seq(), .tick = event.tick(), .kind = event.kind_case()}));
}

void EventList::add_gap() {
  offsets_.emplace_back();
  events_.push_back({.kind = HW_EVENT_GAP});
}

void EventList::clear() {
  events_.clear();
  offsets_.clear();
  text_.resize(1);
  ids_.clear();
}

void EventList::seal() {
  for (size_t i = 0; i < events_.size(); ++i) {
    events_[i].target = text_.data() + offsets_[i].target;
    events_[i].name = text_.data() + offsets_[i].name;
    events_[i].ids = ids_.data() + offsets_[i].ids;
    events_[i].killed = ids_.data() + offsets_[i].killed;
  }
}

void EventList::describe(const v1::Event& event, hw_event& out) {
  using v1::Event;
  switch (event.kind_case()) {
    case Event::kSpawned:
      set_name(event.spawned().spawner());
      return set_ids(event.spawned().ids());
    case Event::kDespawned:
      out.number = event.despawned().reason();
      out.flag = event.despawned().killed();
      return set_ids(event.despawned().ids());
    case Event::kStrikeStarted: return describe(event.strike_started(), out);
    case Event::kStrikeLanded: return describe(event.strike_landed(), out);
    case Event::kStrikeCancelled: return describe(event.strike_cancelled(), out);
    case Event::kTargetSeen: return describe(event.target_seen(), out);
    case Event::kTargetLost: return describe(event.target_lost(), out);
    case Event::kProfileChanged:
      out.number = event.profile_changed().version();
      return set_name(event.profile_changed().name());
    case Event::kClientJoined: return set_name(event.client_joined().subject());
    case Event::kClientLeft: return set_name(event.client_left().subject());
    case Event::kObstacleBroken: return set_name(event.obstacle_broken().id());
    case Event::kArrived:
      out.flag = event.arrived().unreachable();
      return set_ids(event.arrived().ids());
    case Event::kZoneEntered: return describe(event.zone_entered());
    case Event::kZoneLeft: return describe(event.zone_left());
    case Event::kFired: return describe(event.fired(), out);
    case Event::kProjectileEnded: return describe(event.projectile_ended(), out);
    case Event::kSpawnerCleared: return set_name(event.spawner_cleared().id());
    case Event::kSpawnerBlocked: return set_name(event.spawner_blocked().id());
    case Event::KIND_NOT_SET: return;  // A newer server has sent it.
  }
}

void EventList::describe(const v1::AgentEvent& event, hw_event& out) {
  out.agent = event.agent();
  out.victim = event.victim();
  out.user_data = event.user_data();
  set_place(event.position(), out);
  set_name(event.obstacle());
  offsets_.back().target = keep(event.target());
}

void EventList::describe(const v1::Fired& event, hw_event& out) {
  const v1::Fire& shot = event.projectile();
  out.number = event.id();
  out.user_data = shot.user_data();
  set_place(shot.origin(), out);
  out.velocity_x = static_cast<float>(shot.velocity().x());
  out.velocity_y = static_cast<float>(shot.velocity().y());
  out.velocity_z = static_cast<float>(shot.velocity().z());
  out.seconds = or_default(shot, &v1::Fire::has_seconds).seconds();
  set_name(or_default(shot, &v1::Fire::has_team).team());
}

void EventList::describe(const v1::ProjectileEnded& event, hw_event& out) {
  out.number = event.id();
  out.user_data = event.user_data();
  out.flag = event.cause();
  out.killed_count = event.killed_size();
  set_place(event.position(), out);
  set_name(event.obstacle());
  set_ids(event.hit());
  offsets_.back().target = keep(event.target());
  offsets_.back().killed = keep(event.killed());
}

void EventList::describe(const v1::ZoneEvent& event) {
  set_name(event.id());
  set_ids(event.ids());
}

void EventList::set_ids(const Ids& ids) {
  offsets_.back().ids = keep(ids);
  events_.back().id_count = ids.size();
}

size_t EventList::keep(const std::string& text) {
  if (text.empty()) return 0;
  text_.insert(text_.end(), text.c_str(), text.c_str() + text.size() + 1);
  return text_.size() - text.size() - 1;
}

size_t EventList::keep(const Ids& ids) {
  ids_.insert(ids_.end(), ids.begin(), ids.end());
  return ids_.size() - ids.size();
}

}  // namespace hordewire::capi
