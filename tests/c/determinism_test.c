#include <fenv.h>
#include <inttypes.h>
#include <pthread.h>

#include "check.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/// The keep is baked from raw geometry. Its horde climbs after a runner and drops off a ledge, and
/// meets guards on the tower and on the ground.
static const char* const kBattle =
    "{'scene': 'keep', 'paused': true, 'profiles': {"
    " 'default': {'targeting': {'team': 'red', 'hostile_to': ['blue', 'players']},"
    "  'health': {'max': 60}, 'strike': {'enabled': true, 'damage': 20}},"
    " 'guard': {'targeting': {'team': 'blue', 'hostile_to': ['red']},"
    "  'health': {'max': 90}, 'strike': {'enabled': true, 'damage': 20}}},"
    " 'spawns': ["
    "  {'profile': 'guard', 'count': 30, 'area': {'circle': {'center': [16, -6, 4], 'radius': 3}}},"
    "  {'profile': 'guard', 'count': 30, 'area': {'circle': {'center': [0, -16, 0], 'radius': "
    "4}}}]}";

static void play_first_half(hw_room* room) {
  must(room, "step", "{'ticks': 120}");
  must(room, "fire", "{'origin': [-19, 20, 1], 'velocity': [0, -30], 'damage': 70, 'pierce': 5}");
  must(room, "set_obstacle",
       "{'id': 'cart', 'box': {'center': [-10, 9], 'size': [3, 2], 'angle_deg': 20}}");
  must(room, "step", "{'ticks': 180}");
}

static void play_second_half(hw_room* room) {
  must(room, "impulse", "{'agents': {'all': true}, 'velocity': [1, -2]}");
  must(room, "step", "{'ticks': 300}");
}

static uint64_t hash_after_battle(hw_room* room) {
  play_first_half(room);
  play_second_half(room);
  const uint64_t hash = hash_of(room);
  hw_close(room);
  return hash;
}

static uint64_t servers_hash(void) {
  static uint64_t hash;
  if (hash == 0) hash = hash_after_battle(host_scene("battle", kBattle));
  return hash;
}

static void a_battle_on_floors_gives_the_servers_hash(void) {
  hw_room* room = open_scene(kBattle);
  play_first_half(room);
  hw_poll(room, 0);
  const hw_crowd crowd = crowd_of(room);
  int upstairs = 0;
  for (uint32_t i = 0; i < crowd.count; ++i) upstairs += crowd.z[i] > 3;
  CHECK(upstairs > 0 && crowd.count < 350 && find_event(room, HW_EVENT_DESPAWNED)->flag == 1);
  play_second_half(room);
  uint64_t hash;
  CHECK(hw_state_hash(room, &hash) == HW_OK && hash == hash_of(room));
  printf("  here %016" PRIx64 ", on the server %016" PRIx64 "\n", hash, servers_hash());
  CHECK(hash == servers_hash());
  hw_close(room);
}

// Between them these have a Tiled map, a Moving AI map, behaviours, orders, zones and spawners.
static void the_example_scenes_give_the_servers_hashes(void) {
  static const char* const kScenes[] = {"crypt",
                                        "demo",
                                        "depot",
                                        "siege",
                                        "behaviors/avoid_bounds",
                                        "behaviors/cohesion",
                                        "behaviors/idle",
                                        "behaviors/orbit",
                                        "behaviors/prediction",
                                        "behaviors/trail",
                                        "rules/ambush",
                                        "rules/fear",
                                        "rules/march",
                                        "rules/mud",
                                        "rules/volley"};
  for (size_t i = 0; i < COUNT(kScenes); ++i) {
    const char* scene = json("{'scene': '%s', 'paused': true}", kScenes[i]);
    hw_room* const rooms[] = {open_scene(scene), host_scene(json("example%d", (int)i), scene)};
    uint64_t hashes[2];
    for (int side = 0; side < 2; ++side) {
      must(rooms[side], "step", "{'ticks': 120}");
      hashes[side] = hash_of(rooms[side]);
      hw_close(rooms[side]);
    }
    if (hashes[0] != hashes[1]) check_failed(kScenes[i], __FILE__, __LINE__);
  }
}

/// Turns on flush-to-zero and rounds upwards, or undoes that. Returns whether it flushed before.
static uint64_t set_an_engines_float_mode(bool is_wanted) {
  fesetround(is_wanted ? FE_UPWARD : FE_TONEAREST);
#ifdef __x86_64__
  const unsigned flush = 0x8040;
  const uint64_t before = _mm_getcsr();
  _mm_setcsr(is_wanted ? before | flush : before & ~flush);
#else
  const uint64_t flush = 1 << 24;
  uint64_t before;
  __asm__ volatile("mrs %0, fpcr" : "=r"(before));
  __asm__ volatile("msr fpcr, %0" : : "r"(is_wanted ? before | flush : before & ~flush));
#endif
  return before & flush;
}

static void an_engines_float_mode_changes_no_hash_and_is_left_as_it_was(void) {
  const uint64_t wanted = servers_hash();
  set_an_engines_float_mode(true);
  CHECK(hash_after_battle(open_scene(kBattle)) == wanted && fegetround() == FE_UPWARD);
  CHECK(set_an_engines_float_mode(false) != 0);
}

static void a_saved_room_goes_on_to_the_same_hash(void) {
  hw_room* room = open_scene(kBattle);
  const void* bytes;
  play_first_half(room);
  const int64_t size = hw_save(room, &bytes);
  hw_room* loaded = hw_load(bytes, size, NULL);
  const char* path = getenv("TEST_SAVE_TO");
  FILE* file = path ? fopen(path, "wb") : NULL;
  CHECK(!path || (file && fwrite(bytes, size, 1, file) == 1 && fclose(file) == 0));
  hw_close(room);
  play_second_half(loaded);
  CHECK(hash_of(loaded) == servers_hash());
  hw_close(loaded);

  // The checks of other platforms bring a room that was saved on this one.
  if (!(path = getenv("TEST_LOAD_FROM"))) return;
  void* foreign = malloc(2 * size);
  CHECK((file = fopen(path, "rb")));
  loaded = hw_load(foreign, fread(foreign, 1, 2 * size, file), NULL);
  fclose(file);
  free(foreign);
  play_second_half(loaded);
  CHECK(hash_of(loaded) == servers_hash());
  printf("  and so does one from another platform\n");
  hw_close(loaded);
}

typedef struct Job {
  hw_task* task;
  void* context;
  uint32_t index;
  pthread_t thread;
} Job;

static void* run_job(void* argument) {
  const Job* job = argument;
  set_an_engines_float_mode(true);
  job->task(job->index, job->context);
  return NULL;
}

/// Runs each task on a thread with the stack of an engine's job thread, the last first.
static void run_jobs(hw_task* task, void* context, uint32_t count, void* passes) {
  Job jobs[3];
  pthread_attr_t small;
  CHECK(count == COUNT(jobs) && pthread_attr_init(&small) == 0);
  CHECK(pthread_attr_setstacksize(&small, 128 << 10) == 0);
  for (uint32_t i = count; i-- > 0;) {
    jobs[i] = (Job){task, context, i};
    CHECK(pthread_create(&jobs[i].thread, &small, run_job, &jobs[i]) == 0);
  }
  for (uint32_t i = 0; i < count; ++i) pthread_join(jobs[i].thread, NULL);
  pthread_attr_destroy(&small);
  ++*(int*)passes;
}

static void threads_and_a_job_system_with_small_stacks_change_no_hash(void) {
  int passes = 0;
  const hw_local_options options[] = {
      {0}, {.threads = 2}, {.parallel_for = run_jobs, .user_context = &passes, .threads = 3}};
  uint64_t hashes[COUNT(options)];
  for (size_t i = 0; i < COUNT(options); ++i) {
    hw_room* room = hw_open_with(json("{'paused': true, 'targets': [{'id': 'p'}], 'spawns':"
                                      " [{'count': 20000, 'area': {'circle': {'radius': 80}}}]}"),
                                 &options[i]);
    must(room, "step", "{'ticks': 10}");
    hashes[i] = hash_of(room);
    hw_close(room);
  }
  CHECK(passes >= 10 && hashes[1] == hashes[0] && hashes[2] == hashes[0]);
}

const Test kDeterminismTests[] = {TEST(a_battle_on_floors_gives_the_servers_hash),
                                  TEST(the_example_scenes_give_the_servers_hashes),
                                  TEST(an_engines_float_mode_changes_no_hash_and_is_left_as_it_was),
                                  TEST(a_saved_room_goes_on_to_the_same_hash),
                                  TEST(threads_and_a_job_system_with_small_stacks_change_no_hash),
                                  {0}};
