#include "check.h"

#ifdef __GLIBC__
#include "heap_meter.h"

static const char* const kLongName = "a player with a long name";
static const char* const kSiege =
    "{'targets': [{'id': 'a player with a long name'}],"
    " 'obstacles': [{'wall': {'points': [[2, -5], [2, 5]]}}],"
    " 'spawns': [{'count': 1000, 'area': {'circle': {'radius': 30}}}]}";

/// Does all that a game does in a frame, and returns how many bytes that allocated.
static size_t play_frame(hw_room* room, const char* player, double elapsed_seconds) {
  static float transforms[1000 * 16];
  static int frame;
  const hw_instance_format format = {.flags = HW_INSTANCES_CUSTOM_DATA};
  hw_move move = {.flags = HW_MOVE_FACING | HW_MOVE_HEIGHT | HW_MOVE_VELOCITY};
  const hw_target* targets;
  const hw_event* events;
  const hw_appearance* appeared;
  const hw_departure* departed;
  const hw_reply* replies;
  const hw_obstacle* obstacles;
  const size_t before = bytes_allocated();
  CHECK(hw_poll(room, elapsed_seconds) == HW_OK && status_of(room).state == HW_STATE_READY);
  CHECK(hw_slide(room, &move.position, &(hw_vec3){3, ++frame % 9 / 9.F}, 0.5F, &move.position) ==
        0);
  CHECK(hw_report_move(room, player, &move) == HW_OK);
  CHECK(crowd_of(room).count == 1000 && hw_fill_instances(room, &format, transforms, 1000) == 1000);
  CHECK(hw_get_targets(room, &targets) == 1 && hw_get_obstacles(room, &obstacles) == 1);
  CHECK(hw_get_events(room, &events) >= 0 && hw_get_replies(room, &replies) == 0);
  CHECK(hw_get_appearances(room, &appeared) >= 0 && hw_get_departures(room, &departed) == 0);
  return bytes_allocated() - before;
}

static void a_local_frame_allocates_only_inside_its_ticks(void) {
  hw_room* room = open_scene(kSiege);
  CHECK(play_frame(room, kLongName, 1.0 / 120) > 0);
  for (int frame = 0; frame < 200; ++frame) {
    const uint64_t tick = status_of(room).tick;
    const size_t bytes = play_frame(room, kLongName, 1.0 / 120);
    CHECK(bytes == 0 || status_of(room).tick != tick);
  }
  hw_close(room);
}

/// Plays until a run of 60 ticks has allocated nothing, and returns how many events came in that
/// run. Buffers grow now and then for as long as the stream sets new records, so the first 60 will
/// not do.
static int play_until_nothing_is_allocated(hw_room* room, const char* player, int32_t transport) {
  const hw_event* events;
  POLL_UNTIL(room, crowd_of(room).count == 1000 && status_of(room).transport == transport);
  CHECK(play_frame(room, player, 0) > 0);
  uint64_t clean_since = status_of(room).tick;
  int heard = 0;
  for (int frame = 0; status_of(room).tick < clean_since + 60; ++frame) {
    CHECK(frame < 3000);
    const bool has_allocated = play_frame(room, player, 0) > 0;
    heard = has_allocated ? 0 : heard + hw_get_events(room, &events);
    if (has_allocated) clean_since = status_of(room).tick;
    sleep_ms(16);
  }
  hw_close(room);
  return heard;
}

static void a_remote_frame_allocates_nothing(void) {
  play_until_nothing_is_allocated(host_scene("siege", kSiege), kLongName, HW_TRANSPORT_UDP);
}

static void a_frame_that_comes_by_tcp_with_events_allocates_nothing(void) {
  hw_close(host_scene("strikes",
                      "{'targets': [{'id': 'hero'}],"
                      " 'profiles': {'default': {'strike': {'enabled': true}}},"
                      " 'obstacles': [{'wall': {'points': [[2, -5], [2, 5]]}}],"
                      " 'spawns': [{'count': 1000, 'area': {'circle': {'radius': 20}}}]}"));
  hw_room* room = hw_connect(
      json("{'server': '%s', 'room': 'strikes', 'transport': 'tcp'}", setting("TEST_SERVER")));
  CHECK(play_until_nothing_is_allocated(room, "hero", HW_TRANSPORT_TCP) > 0);
}

static void a_room_that_runs_out_of_memory_ends_with_an_error(void) {
  const hw_reply* replies;
  int ended = 0;
  for (long granted = 0; granted < 40; ++granted) {
    hw_room* room = open_scene(kSiege);
    must(room, "pause", "");
    CHECK(hw_send(room, "step", json("{'ticks': 100}")) == 1);
    fail_allocation_after(granted);
    const hw_result result = hw_poll(room, 0);
    fail_allocation_after(-1);
    // A sort can do without the memory that it asks for.
    if (result == HW_OK) {
      hw_close(room);
      continue;
    }
    ++ended;
    CHECK_FAILS(result, HW_ERROR_INTERNAL, "out of memory");
    CHECK(hw_get_replies(room, &replies) == 1 && replies[0].result == HW_ERROR_INTERNAL);
    CHECK(status_of(room).state == HW_STATE_ENDED);
    CHECK_FAILS(hw_poll(room, 0), HW_ERROR_INTERNAL, "close it");
    CHECK(strstr(hw_call(room, "status", ""), "close it"));
    hw_close(room);
  }
  CHECK(ended > 30);
}

const Test kMemoryTests[] = {TEST(a_local_frame_allocates_only_inside_its_ticks),
                             TEST(a_remote_frame_allocates_nothing),
                             TEST(a_frame_that_comes_by_tcp_with_events_allocates_nothing),
                             TEST(a_room_that_runs_out_of_memory_ends_with_an_error),
                             {0}};
#else
// Only glibc lets a program stand in for the allocator of the libraries that it loads.
const Test kMemoryTests[] = {{0}};
#endif
