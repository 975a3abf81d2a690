// Usage: hordewire-c-reload LIBRARY, through run.sh. As an editor does, it loads the library, plays
// a local room and one over TLS, and unloads it. On Linux, nothing may have grown after 100 rounds.

#include <hordewire/hordewire.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct Usage {
  long heap_bytes;
  /// Files, sockets and threads.
  long handles;
} Usage;

#ifdef _WIN32
#include <windows.h>

/// MinGW's runtime for threads has no way to give back what it takes at each load. That is 3,328
/// bytes and four handles, and a little more in some rounds.
static const Usage kKeptByEachLoad = {3700, 5};

static void* load(const char* path) { return LoadLibraryA(path); }
static void (*find(void* library, const char* name))(void) {
  return (void (*)(void))GetProcAddress(library, name);
}
static bool unload(void* library, const char* path) {
  return FreeLibrary(library) && !GetModuleHandleA(path);
}
static Usage usage(void) {
  Usage used = {0};
  HANDLE heaps[64];
  for (DWORD i = GetProcessHeaps(64, heaps); i-- > 0;) {
    for (PROCESS_HEAP_ENTRY entry = {0}; HeapWalk(heaps[i], &entry);)
      used.heap_bytes += entry.wFlags & PROCESS_HEAP_ENTRY_BUSY ? entry.cbData : 0;
  }
  DWORD flags;
  for (uintptr_t handle = 4; handle < 8192; handle += 4)
    used.handles += GetHandleInformation((HANDLE)handle, &flags) != 0;
  return used;
}
#else
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>

static const Usage kKeptByEachLoad = {0, 0};

static void* load(const char* path) { return dlopen(path, RTLD_NOW); }
static void* find(void* library, const char* name) { return dlsym(library, name); }
static bool unload(void* library, const char* path) {
  return dlclose(library) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD);
}
static long entries_in(const char* path) {
  DIR* folder = opendir(path);
  long count = 0;
  while (folder && readdir(folder)) ++count;
  if (folder) closedir(folder);
  return count;
}
static Usage usage(void) {
  const struct mallinfo2 heap = mallinfo2();
  return (Usage){(long)(heap.uordblks + heap.hblkhd),
                 entries_in("/proc/self/fd") + entries_in("/proc/self/task")};
}
#endif

#define REQUIRE(...)       \
  ((__VA_ARGS__) ? (void)0 \
                 : (fprintf(stderr, "line %d: failed: %s\n", __LINE__, #__VA_ARGS__), exit(1)))
#define CALL(function) ((__typeof__(&(function)))find(library, #function))

static void play(void* library) {
  char options[2048];
  snprintf(options, sizeof options,
           "{\"server\": \"localhost%s\", \"token\": \"%s\", \"ca_file\": \"%s/own.pem\"}",
           strrchr(getenv("TEST_TLS_SERVER"), ':'), getenv("TEST_SPECTATOR_TOKEN"),
           getenv("TEST_FOLDER"));
  hw_room* const rooms[] = {
      CALL(hw_open_with)(
          "{\"scene\": \"behaviors/skirmish\", \"targets\": [{\"id\": \"p\"}],"
          " \"spawns\": [{\"count\": 13000, \"area\": {\"circle\": {\"radius\": 90}}}]}",
          &(hw_local_options){.scene_dir = "scenes", .threads = 2}),
      CALL(hw_connect)(options)};
  for (int i = 0; i < 2; ++i) {
    hw_crowd crowd = {0};
    while (crowd.count == 0) {
      REQUIRE(CALL(hw_poll)(rooms[i], 0.04) == HW_OK &&
              CALL(hw_get_crowd)(rooms[i], &crowd) == HW_OK);
      nanosleep(&(struct timespec){0, 1000000}, NULL);
    }
    REQUIRE(strstr(CALL(hw_call)(rooms[i], "spwan", ""), "error"));
    CALL(hw_close)(rooms[i]);
  }
}

int main(int argc, char** argv) {
  // The system's own caches fill in the first rounds. One leaked block in each later round would
  // come to more than the slack.
  enum { kFirstRounds = 10, kRounds = 100, kSlackBytes = 16 * kRounds };
  REQUIRE(argc == 2 && getenv("TEST_TLS_SERVER"));
  Usage before = {0};
  for (int round = -kFirstRounds; round < kRounds; ++round) {
    if (round == 0) before = usage();
    void* library = load(argv[1]);
    REQUIRE(library);
    play(library);
    REQUIRE(unload(library, argv[1]));
  }
  const Usage after = usage();
  printf("After %d more loads the heap has grown by %ld bytes, and the handles by %ld.\n", kRounds,
         after.heap_bytes - before.heap_bytes, after.handles - before.handles);
  REQUIRE(before.heap_bytes > 0);
  REQUIRE(after.heap_bytes - before.heap_bytes <
          kRounds * kKeptByEachLoad.heap_bytes + kSlackBytes);
  REQUIRE(after.handles - before.handles <= kRounds * kKeptByEachLoad.handles);
  return 0;
}
