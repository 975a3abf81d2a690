#include "check.h"

#include <stdarg.h>
#include <time.h>

const char* json(const char* format, ...) {
  static char texts[8][4096];
  static unsigned made;
  char* text = texts[made++ % COUNT(texts)];
  va_list values;
  va_start(values, format);
  const int length = vsnprintf(text, sizeof texts[0], format, values);
  va_end(values);
  CHECK(length >= 0 && (size_t)length < sizeof texts[0]);
  for (char* quote = text; (quote = strchr(quote, '\''));) *quote = '"';
  return text;
}

void check_failed(const char* condition, const char* file, int line) {
  fprintf(stderr, "%s:%d: failed: %s\nThe last error was: %s\n", file, line, condition,
          hw_last_error());
  exit(1);
}

bool failed_with(hw_result code, const char* words) {
  return hw_last_error_code() == code && strstr(hw_last_error(), words);
}

bool is_near(double value, double wanted, double within) {
  return value >= wanted - within && value <= wanted + within;
}

void sleep_ms(int milliseconds) {
  nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

const char* setting(const char* name) {
  const char* value = getenv(name);
  if (!value) check_failed(name, "tests/c/run.sh sets this", 0);
  return value;
}

const char* must(hw_room* room, const char* command, const char* body) {
  const char* reply = hw_call(room, command, json("%s", body));
  if (strstr(reply, "{\"error\"") == reply) check_failed(reply, command, 0);
  return reply;
}

hw_room* open_scene(const char* scene) {
  hw_room* room = hw_open_with(json("%s", scene), &(hw_local_options){.scene_dir = "scenes"});
  CHECK(room);
  return room;
}

hw_room* host_scene(const char* name, const char* scene) {
  hw_room* lobby = hw_connect(json("{'server': '%s', 'room': '*'}", setting("TEST_SERVER")));
  must(lobby, "create_room", json("{'room': '%s', %s", name, scene + 1));
  hw_close(lobby);
  hw_room* room = hw_connect(json("{'server': '%s', 'room': '%s'}", setting("TEST_SERVER"), name));
  CHECK(room);
  return room;
}

hw_status status_of(hw_room* room) {
  hw_status status;
  CHECK(hw_get_status(room, &status) == HW_OK);
  return status;
}

hw_crowd crowd_of(hw_room* room) {
  hw_crowd crowd;
  CHECK(hw_get_crowd(room, &crowd) == HW_OK);
  return crowd;
}

uint64_t hash_of(hw_room* room) {
  const char* reply = must(room, "status", "");
  const char* key = "\"state_hash\":\"";
  CHECK(strstr(reply, key));
  return strtoull(strstr(reply, key) + strlen(key), NULL, 16);
}

const hw_event* find_event(hw_room* room, int32_t kind) {
  const hw_event* events;
  const int32_t count = hw_get_events(room, &events);
  for (int32_t i = 0; i < count; ++i) {
    if (events[i].kind == kind) return &events[i];
  }
  return NULL;
}
