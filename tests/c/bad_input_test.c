#include <math.h>

#include "check.h"

static const char* const kYard =
    "{'paused': true, 'targets': [{'id': 'p'}],"
    " 'spawns': [{'count': 20, 'area': {'circle': {'center': [9, 0], 'radius': 4}}}]}";

#define CHECK_BAD_HANDLE(call) CHECK_FAILS(call, HW_ERROR_BAD_HANDLE, "null or closed")
#define CHECK_NO_LIST(function, type)           \
  do {                                          \
    const type* items = &(type){0};             \
    CHECK_BAD_HANDLE(function(handle, &items)); \
    CHECK(!items);                              \
  } while (0)
#define CHECK_INVALID(call, words) CHECK_FAILS(call, HW_ERROR_INVALID_ARGUMENT, words)

static void check_every_function_refuses(hw_room* handle) {
  hw_crowd crowd = {.count = 1};
  hw_status status = {.tick = 1};
  hw_surface surface = {.vertex_count = 1};
  hw_vec3 point = {1, 1, 1};
  uint64_t hash = 1;
  const void* bytes = &hash;
  CHECK(strstr(hw_call(handle, "status", ""), "null or closed"));
  CHECK_BAD_HANDLE(hw_send(handle, "status", ""));
  CHECK_BAD_HANDLE(hw_poll(handle, 0));
  CHECK_BAD_HANDLE(hw_get_status(handle, &status));
  CHECK_BAD_HANDLE(hw_get_crowd(handle, &crowd));
  CHECK_BAD_HANDLE(hw_get_surface(handle, &surface));
  CHECK_BAD_HANDLE(hw_fill_instances(handle, &(hw_instance_format){0}, NULL, 0));
  CHECK_BAD_HANDLE(hw_report_move(handle, "p", &(hw_move){0}));
  CHECK_BAD_HANDLE(hw_slide(handle, &point, &point, 1, &point));
  CHECK_BAD_HANDLE(hw_set_view(handle, "{}"));
  CHECK_BAD_HANDLE(hw_set_token(handle, ""));
  CHECK_BAD_HANDLE(hw_state_hash(handle, &hash));
  CHECK_BAD_HANDLE(hw_save(handle, &bytes));
  CHECK(!crowd.count && !status.tick && !surface.vertex_count && point.x == 0 && !hash && !bytes);
  CHECK_NO_LIST(hw_get_replies, hw_reply);
  CHECK_NO_LIST(hw_get_targets, hw_target);
  CHECK_NO_LIST(hw_get_appearances, hw_appearance);
  CHECK_NO_LIST(hw_get_departures, hw_departure);
  CHECK_NO_LIST(hw_get_events, hw_event);
  CHECK_NO_LIST(hw_get_obstacles, hw_obstacle);
  CHECK_NO_LIST(hw_get_links, hw_link);
  CHECK_NO_LIST(hw_get_profiles, hw_profile);
  CHECK(!hw_open(NULL));
  hw_close(handle);
  CHECK(hw_last_error_code() == HW_ERROR_BAD_HANDLE);
}

static void a_null_closed_or_made_up_handle_is_an_error(void) {
  hw_room* closed = open_scene(kYard);
  hw_close(closed);
  hw_room* newer = open_scene(kYard);
  check_every_function_refuses(NULL);
  check_every_function_refuses(closed);
  check_every_function_refuses((hw_room*)&closed);
  CHECK(hw_poll(newer, 0) == HW_OK);
  hw_close(newer);
}

static void a_bad_scene_or_option_names_its_place(void) {
  static const struct {
    hw_room* (*open)(const char*);
    const char* text;
    hw_result code;
    const char* words;
  } kCases[] = {
      {hw_open, "", HW_ERROR_INVALID_ARGUMENT, "scene_json: is empty"},
      {hw_open, "{'spawns': [", HW_ERROR_INVALID_ARGUMENT, "not valid JSON"},
      {hw_open, "{'room': '\xff'}", HW_ERROR_INVALID_ARGUMENT, "not valid JSON"},
      {hw_open, "{'spawn': []}", HW_ERROR_INVALID_ARGUMENT, "did you mean spawns?"},
      {hw_open, "{'tick_hz': 0}", HW_ERROR_INVALID_ARGUMENT, "tick_hz: must be from"},
      {hw_open, "{'spawns': [{'profile': 'x', 'positions': [[0, 0]]}]}", HW_ERROR_NOT_FOUND,
       "spawns[0].profile"},
      {hw_open, "{'scene': 'nowhere'}", HW_ERROR_NOT_FOUND, "under scene_dir"},
      {hw_open, "{'level': {'file': '../x.map'}}", HW_ERROR_PERMISSION_DENIED, "level.file"},
      {hw_connect, "[]", HW_ERROR_INVALID_ARGUMENT, "must be a JSON object"},
      {hw_connect, "{'sever': 'a:1'}", HW_ERROR_INVALID_ARGUMENT, "did you mean server?"},
      {hw_connect, "{'server': 'a'}", HW_ERROR_INVALID_ARGUMENT, "server: \"a\" is not HOST:PORT"},
      {hw_connect, "{'tls': 1}", HW_ERROR_INVALID_ARGUMENT, "tls: must be true or false"},
      {hw_connect, "{'events': ['fire']}", HW_ERROR_INVALID_ARGUMENT, "events[0]: unknown event"},
      {hw_connect, "{'view': {'radius': -1}}", HW_ERROR_INVALID_ARGUMENT, "view.radius"},
      {hw_connect, "{'transport': 'quic'}", HW_ERROR_INVALID_ARGUMENT, "transport"},
      {hw_connect, "{'max_kbps': 1}", HW_ERROR_INVALID_ARGUMENT, "max_kbps: must be from 32"},
      {hw_connect, "{'connect_timeout': -1}", HW_ERROR_INVALID_ARGUMENT, "connect_timeout"},
      {hw_connect, "{'ca_file': 'README.md'}", HW_ERROR_INVALID_ARGUMENT, "ca_file: README.md"}};
  for (size_t i = 0; i < COUNT(kCases); ++i) {
    CHECK_REFUSED(kCases[i].open(json("%s", kCases[i].text)), kCases[i].code, kCases[i].words);
    CHECK(!strstr(hw_last_error(), "commands["));
  }
  CHECK_REFUSED(hw_connect(NULL), HW_ERROR_INVALID_ARGUMENT, "options_json: is null");
  CHECK_REFUSED(hw_open_with("{}", &(hw_local_options){.threads = 257}), HW_ERROR_INVALID_ARGUMENT,
                "options.threads");
}

static void a_bad_call_changes_nothing(void) {
  hw_room* room = open_scene(kYard);
  const uint64_t before = hash_of(room);
  hw_vec3 point = {0};
  CHECK(strstr(hw_call(room, "spwan", ""), "did you mean spawn?"));
  CHECK(strstr(hw_call(room, NULL, NULL), "is null"));
  CHECK(strstr(hw_call(room, "spawn", "{"), "not valid JSON"));
  CHECK(strstr(hw_call(room, "batch",
                       json("{'commands': [{'despawn': {'agents': {'all': true}}},"
                            " {'remove_target': {'id': 'q'}}]}")),
               "not_found"));
  CHECK(failed_with(HW_ERROR_NOT_FOUND, "commands[1].remove_target.id"));
  CHECK(strstr(hw_call(room, "batch", "{}"), "commands"));
  CHECK(strstr(hw_call(room, "list_rooms", ""), "needs a server"));
  CHECK_INVALID(hw_send(room, "spawn", json("{'cont': 1}")), "did you mean count?");
  CHECK_INVALID(hw_poll(room, NAN), "elapsed_seconds");
  CHECK_INVALID(hw_poll(room, -1), "elapsed_seconds");
  CHECK_INVALID(hw_get_crowd(room, NULL), "crowd: is null");
  CHECK_INVALID(hw_get_events(room, NULL), "events: is null");
  CHECK_INVALID(hw_report_move(room, "p", NULL), "move: is null");
  CHECK_INVALID(hw_report_move(room, NULL, &(hw_move){0}), "target: is needed");
  CHECK_INVALID(hw_report_move(room, "\xff", &(hw_move){0}), "target: is not UTF-8");
  CHECK_INVALID(hw_report_move(room, "p", &(hw_move){.position.x = NAN}), "move.position.x");
  CHECK_INVALID(hw_report_move(room, "p", &(hw_move){.flags = 8}), "move.flags");
  CHECK_FAILS(hw_report_move(room, "q", &(hw_move){0}), HW_ERROR_NOT_FOUND, "target: ");
  CHECK_INVALID(hw_slide(room, &point, &(hw_vec3){INFINITY}, 1, &point), "to.x");
  CHECK_INVALID(hw_slide(room, &point, &point, -1, &point), "radius");
  CHECK_INVALID(hw_set_view(room, json("{'radus': 1}")), "view.radus");
  CHECK_INVALID(hw_fill_instances(room, &(hw_instance_format){.layout = 5}, NULL, 0), "layout");
  CHECK_INVALID(hw_fill_instances(room, &(hw_instance_format){.stride_floats = 11}, NULL, 0),
                "from 12");
  CHECK_INVALID(hw_fill_instances(room, &(hw_instance_format){.turn_deg = NAN}, NULL, 0),
                "turn_deg");
  CHECK(hash_of(room) == before && hw_poll(room, 1e300) == HW_OK);
  hw_close(room);
}

static void a_damaged_saved_room_is_refused(void) {
  hw_room* room = open_scene(kYard);
  must(room, "step", "{'ticks': 10}");
  const void* saved;
  const int64_t size = hw_save(room, &saved);
  CHECK(size > 0);
  unsigned char* copy = memcpy(calloc(size + 1, 1), saved, size);
  for (int64_t at = 0; at < size; ++at) {
    copy[at] ^= 1 << at % 8;
    CHECK_REFUSED(hw_load(copy, size, NULL), HW_ERROR_INVALID_ARGUMENT, "saved room: ");
    copy[at] ^= 1 << at % 8;
    CHECK_REFUSED(hw_load(copy, at, NULL), HW_ERROR_INVALID_ARGUMENT, "saved room: ");
  }
  CHECK_REFUSED(hw_load(copy, size + 1, NULL), HW_ERROR_INVALID_ARGUMENT, "bytes after its header");
  CHECK_REFUSED(hw_load(NULL, size, NULL), HW_ERROR_INVALID_ARGUMENT, "bytes: is null");
  hw_room* whole = hw_load(copy, size, NULL);
  CHECK(hash_of(whole) == hash_of(room));
  free(copy);
  hw_close(whole);
  hw_close(room);
}

const Test kBadInputTests[] = {TEST(a_null_closed_or_made_up_handle_is_an_error),
                               TEST(a_bad_scene_or_option_names_its_place),
                               TEST(a_bad_call_changes_nothing),
                               TEST(a_damaged_saved_room_is_refused),
                               {0}};
