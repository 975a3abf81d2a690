#pragma once

// The few tools that the C tests share.

#include <hordewire/hordewire.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// A failed check ends the program.
#define CHECK(...) ((__VA_ARGS__) ? (void)0 : check_failed(#__VA_ARGS__, __FILE__, __LINE__))
/// Checks that `call` returns the error `code`, and that the last error has `words` in it.
#define CHECK_FAILS(call, code, words) CHECK((call) == (code) && failed_with(code, words))
#define CHECK_REFUSED(call, code, words) CHECK((call) == NULL && failed_with(code, words))
/// Polls `room` until the condition holds, for at most a minute.
#define POLL_UNTIL(room, ...)                                             \
  for (int polls_ = 0; hw_poll(room, 1.0 / 60), !(__VA_ARGS__);) {        \
    if (++polls_ > 12000) check_failed(#__VA_ARGS__, __FILE__, __LINE__); \
    sleep_ms(5);                                                          \
  }
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/// JSON is written with single quotes, which this turns into double ones. It formats as `printf`
/// does, and its result lasts for the next seven calls.
const char* json(const char* format, ...) __attribute__((format(printf, 1, 2)));

_Noreturn void check_failed(const char* condition, const char* file, int line);
bool failed_with(hw_result code, const char* words);
bool is_near(double value, double wanted, double within);
void sleep_ms(int milliseconds);
/// Returns what run.sh has set.
const char* setting(const char* name);

/// Runs a command that must succeed. `body` has single quotes.
const char* must(hw_room* room, const char* command, const char* body);
/// Opens a scene that must be good, and may name the files in scenes/. `scene` has single quotes.
hw_room* open_scene(const char* scene);
/// Has the server that has no key make a room, and returns a connection to it.
hw_room* host_scene(const char* name, const char* scene);
hw_status status_of(hw_room* room);
hw_crowd crowd_of(hw_room* room);
uint64_t hash_of(hw_room* room);
/// Returns the first event of a kind that the last poll brought, or null.
const hw_event* find_event(hw_room* room, int32_t kind);

typedef struct Test {
  const char* name;
  void (*run)(void);
} Test;
#define TEST(name) {#name, name}

/// Each list ends with a test that has no name.
extern const Test kBadInputTests[], kDeterminismTests[], kDrawingTests[], kMemoryTests[],
    kRemoteTests[], kRoomTests[];
