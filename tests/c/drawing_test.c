#include <math.h>

#include "check.h"

static hw_room* open_two_agents(void) {
  hw_room* room = open_scene(
      "{'paused': true, 'profiles': {'tall': {}}, 'spawns': [{'positions': [[3, 4]], 'facing_deg': "
      "90},"
      " {'positions': [[30, 40]], 'profile': 'tall'}]}");
  CHECK(hw_poll(room, 0) == HW_OK && crowd_of(room).count == 2);
  return room;
}

// The agent faces the room's +y, and is drawn twice as large and a metre up.
static void each_layout_puts_a_model_where_its_engine_expects(void) {
  static const struct {
    int32_t layout;
    int floats;
    float wanted[16];
  } kCases[] = {{HW_LAYOUT_GODOT_3D, 12, {-2, 0, 0, 3, 0, 2, 0, 1, 0, 0, -2, 4}},
                {HW_LAYOUT_GODOT_2D, 8, {0, -2, 0, 3, 2, 0, 0, 4}},
                {HW_LAYOUT_UNITY_3D, 16, {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 3, 1, 4, 1}},
                {HW_LAYOUT_UNITY_2D, 16, {0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 3, 4, 0, 1}},
                {HW_LAYOUT_UNREAL, 16, {0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 300, 400, 100, 1}}};
  hw_room* room = open_two_agents();
  for (size_t i = 0; i < COUNT(kCases); ++i) {
    const hw_instance_format format = {kCases[i].layout, HW_INSTANCES_ONE_PROFILE, .scale = 2,
                                       .lift = 1};
    float buffer[32] = {0};
    CHECK(hw_fill_instances(room, &format, NULL, 0) == 1);
    CHECK(hw_fill_instances(room, &format, buffer, 2) == 1);
    for (int k = 0; k < 32; ++k)
      CHECK(is_near(buffer[k], k < kCases[i].floats ? kCases[i].wanted[k] : 0, 1e-5));
  }
  hw_close(room);
}

static void a_model_turns_by_any_angle(void) {
  hw_room* room = open_two_agents();
  for (int tenths = -8000; tenths <= 8000; tenths += 7) {
    const hw_instance_format format = {HW_LAYOUT_GODOT_2D, HW_INSTANCES_ONE_PROFILE,
                                       .turn_deg = tenths / 10.F};
    const double angle = (90.0 + format.turn_deg) * acos(-1) / 180;
    float buffer[8];
    CHECK(hw_fill_instances(room, &format, buffer, 1) == 1);
    CHECK(is_near(buffer[0], cos(angle), 2e-6) && is_near(buffer[4], sin(angle), 2e-6));
  }
  hw_close(room);
}

static void gaps_and_what_is_past_the_capacity_are_not_written(void) {
  hw_room* room = open_two_agents();
  must(room, "step", "{'ticks': 2}");
  must(room, "update_agents", "{'agents': {'all': true}, 'stun_seconds': 9}");
  must(room, "step", "{'ticks': 15}");
  hw_poll(room, 0);
  const hw_crowd crowd = crowd_of(room);
  const hw_instance_format format = {HW_LAYOUT_GODOT_3D, HW_INSTANCES_CUSTOM_DATA, 20};
  float buffer[40];
  for (int i = 0; i < 40; ++i) buffer[i] = -7;
  CHECK(hw_fill_instances(room, &format, buffer, 1) == 1);
  CHECK(buffer[3] == crowd.x[0] && buffer[12] == -7 && buffer[15] == -7 && buffer[20] == -7);
  CHECK(buffer[16] == HW_AGENT_STUNNED && buffer[17] == 1 && buffer[19] == crowd.id[0]);
  CHECK(crowd.action_tick[0] == 2 && is_near(buffer[18], 0.5, 1e-6));
  hw_close(room);
}

const Test kDrawingTests[] = {TEST(each_layout_puts_a_model_where_its_engine_expects),
                              TEST(a_model_turns_by_any_angle),
                              TEST(gaps_and_what_is_past_the_capacity_are_not_written),
                              {0}};
