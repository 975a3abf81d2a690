// The exported functions that begin a frame and read it.

#include <cmath>

#include "clients/c/src/boundary.h"
#include "clients/c/src/instances.h"

namespace hordewire::capi {
namespace {

/// Points `*out` at `list_of(room)`, and returns its length.
template <class Item>
int32_t get_list(hw_room* handle, const char* name, const Item** out, auto list_of) noexcept {
  return fill_in(handle, name, out, [&](OpenRoom& room, const Item*& first) {
    const std::span<const Item> items = list_of(room);
    first = items.data();
    return static_cast<int32_t>(items.size());
  });
}

/// The same for a list that may first have to be made from the room's source.
template <class Item>
int32_t get_scene_list(hw_room* handle, const char* name, const Item** out,
                       const std::vector<Item>& (SceneLists::*list)(const RoomSource&)) noexcept {
  return fill_in(handle, name, out, [&](OpenRoom& room, const Item*& first) {
    return unless_broken(room, [&](OpenRoom& sound) {
      const std::vector<Item>& items = (sound.frame.scene().*list)(*sound.source);
      first = items.data();
      return static_cast<int32_t>(items.size());
    });
  });
}

}  // namespace
}  // namespace hordewire::capi

using namespace hordewire;
using namespace hordewire::capi;

hw_result hw_poll(hw_room* room, double elapsed_seconds) {
  return with_frame(room, [&](OpenRoom& open) -> hw_result {
    if (!std::isfinite(elapsed_seconds) || elapsed_seconds < 0)
      return fail(invalid("elapsed_seconds", "must be a finite number, and at least 0"));
    const hw_result outcome = guarded([&] {
      return unless_broken(open, [&](OpenRoom& sound) -> hw_result {
        sound.frame.begin(*sound.source, elapsed_seconds);
        return HW_OK;
      });
    });
    if (outcome != HW_OK) {
      open.frame.begin_ended(outcome, last_error());
      open.mailbox.abandon(last_error());
    }
    open.mailbox.publish();
    const hw_status status = open.frame.status();
    return status.state == HW_STATE_ENDED ? fail(status.error, status.error_message) : HW_OK;
  });
}

hw_result hw_get_status(hw_room* room, hw_status* status) {
  return fill_in(room, "status", status, [](OpenRoom& open, hw_status& out) -> hw_result {
    out = open.frame.status();
    return HW_OK;
  });
}

hw_result hw_get_crowd(hw_room* room, hw_crowd* crowd) {
  return fill_in(room, "crowd", crowd, [](OpenRoom& open, hw_crowd& out) -> hw_result {
    out = open.frame.crowd();
    return HW_OK;
  });
}

int32_t hw_get_replies(hw_room* room, const hw_reply** replies) {
  return get_list(room, "replies", replies,
                  [](OpenRoom& open) { return std::span(open.mailbox.replies()); });
}

int32_t hw_get_targets(hw_room* room, const hw_target** targets) {
  return get_list(room, "targets", targets, [](OpenRoom& open) { return open.frame.targets(); });
}

int32_t hw_get_appearances(hw_room* room, const hw_appearance** appearances) {
  return get_list(room, "appearances", appearances,
                  [](OpenRoom& open) { return open.frame.appearances(); });
}

int32_t hw_get_departures(hw_room* room, const hw_departure** departures) {
  return get_list(room, "departures", departures,
                  [](OpenRoom& open) { return open.frame.departures(); });
}

int32_t hw_get_events(hw_room* room, const hw_event** events) {
  return get_list(room, "events", events, [](OpenRoom& open) { return open.frame.events(); });
}

int32_t hw_fill_instances(hw_room* room, const hw_instance_format* format, float* buffer,
                          uint32_t capacity) {
  return with_frame(room, [&](OpenRoom& open) {
    if (!format) return fail_null("format");
    if (const MaybeFault fault = check_format(*format)) return fail(*fault);
    return static_cast<int32_t>(fill_instances(open.frame.picture(), open.frame.status().tick_hz,
                                               *format, buffer, capacity));
  });
}

int32_t hw_get_obstacles(hw_room* room, const hw_obstacle** obstacles) {
  return get_scene_list(room, "obstacles", obstacles, &SceneLists::obstacles);
}

int32_t hw_get_links(hw_room* room, const hw_link** links) {
  return get_scene_list(room, "links", links, &SceneLists::links);
}

int32_t hw_get_profiles(hw_room* room, const hw_profile** profiles) {
  return get_scene_list(room, "profiles", profiles, &SceneLists::profiles);
}

hw_result hw_get_surface(hw_room* room, hw_surface* surface) {
  return fill_in(room, "surface", surface, [](OpenRoom& open, hw_surface& out) {
    return unless_broken(open, [&](OpenRoom& sound) -> hw_result {
      out = sound.frame.scene().surface(*sound.source);
      return HW_OK;
    });
  });
}
