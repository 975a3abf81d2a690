// What a game sees of a room. Most of these run the same code on a local room and on a server's.

#include <math.h>
#include <pthread.h>

#include "check.h"

static void in_both_modes(const char* name, const char* scene, void (*play)(hw_room*)) {
  for (int is_remote = 0; is_remote < 2; ++is_remote) {
    hw_room* room = is_remote ? host_scene(name, scene) : open_scene(scene);
    play(room);
    hw_close(room);
  }
}

static void play_lives(hw_room* room) {
  const hw_appearance* appeared;
  const hw_departure* departed;
  const hw_reply* replies;
  const hw_event* event;
  POLL_UNTIL(room, hw_get_appearances(room, &appeared) > 0);
  CHECK(appeared[0].cause == HW_APPEARED_IN_VIEW && is_near(appeared[0].agent.x, 5, 0.1));
  const uint32_t first = appeared[0].agent.id;

  CHECK(hw_send(room, "spawn", json("{'positions': [[0, 9]], 'user_data': 7}")) == 1);
  POLL_UNTIL(room, hw_get_appearances(room, &appeared) > 0);
  CHECK(appeared[0].cause == HW_APPEARED_SPAWNED && appeared[0].agent.user_data == 7);
  CHECK(crowd_of(room).count == 2);
  const uint32_t second = appeared[0].agent.id;

  must(room, "damage", json("{'agents': {'ids': [%u]}, 'amount': 1000}", first));
  POLL_UNTIL(room, hw_get_departures(room, &departed) > 0);
  CHECK(departed[0].agent.id == first && departed[0].cause == HW_DEPARTED_KILLED);

  must(room, "damage", json("{'agents': {'ids': [%u]}, 'amount': 50}", second));
  POLL_UNTIL(room, is_near(crowd_of(room).health[0], 0.5, 0.01));
  must(room, "fire", "{'origin': [0, 0], 'velocity': [0, 30], 'damage': 1, 'user_data': 4}");
  POLL_UNTIL(room, (event = find_event(room, HW_EVENT_PROJECTILE_ENDED)));
  CHECK(event->id_count == 1 && event->ids[0] == second && event->killed_count == 0);
  CHECK(event->user_data == 4 && event->flag == HW_PROJECTILE_SPENT && !*event->target);

  must(room, "despawn", "{'agents': {'all': true}, 'reason': 3}");
  POLL_UNTIL(room, hw_get_departures(room, &departed) > 0);
  CHECK(departed[0].cause == HW_DEPARTED_DESPAWNED && departed[0].reason == 3);
  CHECK(crowd_of(room).count == 0);

  CHECK(hw_send(room, "remove_target", json("{'id': 'q'}")) == 2);
  POLL_UNTIL(room, hw_get_replies(room, &replies) > 0);
  CHECK(replies[0].ticket == 2 && replies[0].result == HW_ERROR_NOT_FOUND);
  CHECK(replies[0].json_bytes == strlen(replies[0].json) && strstr(replies[0].json, "not_found"));
}

static void agents_appear_are_hurt_and_depart_with_their_causes(void) {
  in_both_modes("lives",
                "{'profiles': {'default': {'health': {'max': 100}}},"
                " 'spawns': [{'positions': [[5, 0]]}]}",
                play_lives);
}

static void play_chase(hw_room* room) {
  const hw_target* targets;
  const hw_event* strike;
  const hw_move move = {{-3, 2}, .facing_deg = 450, .flags = HW_MOVE_FACING};
  POLL_UNTIL(room, hw_report_move(room, "hero", &move) == HW_OK &&
                       hw_get_targets(room, &targets) == 1 && targets[0].x == -3);
  CHECK(!strcmp(targets[0].id, "hero") && !strcmp(targets[0].team, "players"));
  CHECK(is_near(targets[0].facing_deg, 90, 2) && targets[0].active && targets[0].radius == 0.5F);
  POLL_UNTIL(room, (strike = find_event(room, HW_EVENT_STRIKE_LANDED)));
  CHECK(!strcmp(strike->target, "hero") && hypotf(strike->x + 3, strike->y - 2) < 3);
  CHECK(strike->agent == crowd_of(room).id[0] && strike->seq > 0 && strike->tick > 0);
  const hw_status status = status_of(room);
  CHECK(status.state == HW_STATE_READY && status.tick_hz == 30 && status.max_x == 40);
  CHECK(status.has_whole_view == 1);
}

static void the_horde_strikes_a_player_where_it_was_reported(void) {
  in_both_modes(
      "chase",
      "{'profiles': {'default': {'strike': {'enabled': true}}}, 'targets': [{'id': 'hero'}],"
      " 'bounds': {'min': [-40, -40], 'max': [40, 40]}, 'spawns': [{'positions': [[-3, 7]]}]}",
      play_chase);
}

static void play_doors(hw_room* room) {
  const hw_obstacle* obstacles;
  const hw_profile* profiles;
  hw_vec3 reached;
  POLL_UNTIL(room, hw_get_obstacles(room, &obstacles) == 2);
  CHECK(!strcmp(obstacles[0].id, "door") && obstacles[0].shape == HW_SHAPE_WALL);
  CHECK(obstacles[0].point_count == 2 && obstacles[0].points[3] == 5 && obstacles[0].radius == 0.5);
  CHECK(obstacles[1].shape == HW_SHAPE_BOX && obstacles[1].point_count == 4);
  CHECK(obstacles[1].flags == HW_OBSTACLE_IS_ZONE && isinf(obstacles[1].max_z));
  CHECK(hw_get_profiles(room, &profiles) == 1 && !strcmp(profiles[0].name, "default"));
  CHECK(profiles[0].radius > 0 && strstr(profiles[0].json, "max_speed"));
  CHECK(hw_slide(room, &(hw_vec3){0, 0}, &(hw_vec3){4, 1}, 0.5F, &reached) == HW_OK);
  CHECK(is_near(reached.x, 1, 0.05) && is_near(reached.y, 1, 0.05));

  const uint64_t revision = status_of(room).scene_revision;
  must(room, "remove_obstacle", "{'id': 'door'}");
  CHECK(hw_get_obstacles(room, &obstacles) == 2);
  POLL_UNTIL(room, status_of(room).scene_revision != revision);
  CHECK(hw_get_obstacles(room, &obstacles) == 1);
  CHECK(hw_slide(room, &(hw_vec3){0, 0}, &(hw_vec3){4, 1}, 0.5F, &reached) == HW_OK);
  CHECK(reached.x == 4);
}

static void a_player_slides_along_a_door_until_it_is_removed(void) {
  in_both_modes(
      "doors",
      "{'obstacles': [{'id': 'door', 'wall': {'points': [[2, -5], [2, 5]], 'thickness': 1}},"
      " {'id': 'mud', 'box': {'size': [9, 9]}, 'zone': {}}]}",
      play_doors);
}

static void play_stairs(hw_room* room) {
  hw_surface surface;
  const hw_link* links;
  const hw_target* targets;
  POLL_UNTIL(room, hw_get_surface(room, &surface) == HW_OK && surface.triangle_count > 0);
  CHECK(surface.triangles[3 * surface.triangle_count - 1] < surface.vertex_count);
  CHECK(hw_get_links(room, &links) > 0 && links[0].kind == HW_LINK_DROP);
  CHECK(links[0].from.z > links[0].to.z);
  hw_move move = {{-19, 13, 0}};
  for (int step = 0; step < 38; ++step) {
    const hw_vec3 wanted = {move.position.x, move.position.y - 0.5F};
    CHECK(hw_slide(room, &move.position, &wanted, 0.5F, &move.position) == HW_OK);
    must(room, "move_target",
         json("{'id': 'runner', 'position': [%.9g, %.9g]}", wanted.x, wanted.y));
  }
  CHECK(is_near(move.position.y, -6, 0.01) && is_near(move.position.z, 4, 0.3));
  POLL_UNTIL(room, hw_get_targets(room, &targets) == 1 &&
                       is_near(targets[0].y, move.position.y, 0.02) &&
                       is_near(targets[0].z, move.position.z, 0.02));
}

static void a_predicted_climb_ends_where_the_room_puts_the_player(void) {
  in_both_modes("stairs", "{'scene': 'keep', 'paused': true}", play_stairs);
}

static const char* const kRunner =
    "{'targets': [{'id': 'p', 'position': [900, 0]}], 'spawns': [{'positions': [[0, 0]]}]}";

static void a_local_room_glides_between_its_ticks(void) {
  hw_room* room = open_scene(kRunner);
  for (int frame = 0; frame < 120; ++frame) hw_poll(room, 1.0 / 60);
  CHECK(status_of(room).tick == 60 && is_near(crowd_of(room).tick, 59, 1e-3));
  double speed = 0;
  // The longer frames run two or three ticks.
  for (int frame = 0; frame < 60; ++frame) {
    const double seconds = frame % 4 == 3 ? 0.08 : 0.007;
    const float before = crowd_of(room).x[0];
    hw_poll(room, seconds);
    const double now = (crowd_of(room).x[0] - before) / seconds;
    CHECK(now > 1 && (frame == 0 || is_near(now, speed, 0.05)));
    speed = now;
  }
  must(room, "update_agents", "{'agents': {'all': true}, 'position': [0, 50]}");
  hw_poll(room, 0);
  CHECK(crowd_of(room).y[0] == 50);
  hw_close(room);
}

static void a_poll_runs_five_ticks_at_most(void) {
  hw_room* room = open_scene(kRunner);
  const hw_reply* replies;
  hw_poll(room, 10);
  hw_poll(room, 0);
  CHECK(status_of(room).tick == 5 && strstr(must(room, "status", ""), "\"dropped_ticks\":295"));
  must(room, "pause", "");
  hw_send(room, "step", json("{'ticks': 7}"));
  hw_poll(room, 1);
  CHECK(status_of(room).tick == 10 && hw_get_replies(room, &replies) == 0);
  hw_poll(room, 1);
  CHECK(crowd_of(room).tick == 12 && hw_get_replies(room, &replies) == 1);
  hw_close(room);
}

static void a_levels_path_may_be_in_any_script(void) {
  const hw_local_options options = {.scene_dir = json("%s/José", setting("TEST_FOLDER"))};
  const char* const scenes[] = {"{'scene': '日本/Höhle.tmx'}",
                                "{'level': {'file': '日本/Höhle.tmx'}}"};
  const hw_obstacle* obstacles;
  for (size_t i = 0; i < COUNT(scenes); ++i) {
    hw_room* room = hw_open_with(json("%s", scenes[i]), &options);
    CHECK(room && hw_get_obstacles(room, &obstacles) > 0);
    hw_close(room);
  }
}

static void* poll_until_closed(void* room) {
  hw_result result;
  while ((result = hw_poll(room, 0.1)) == HW_OK) sleep_ms(1);
  CHECK(result == HW_ERROR_BAD_HANDLE);
  return NULL;
}

static void a_room_can_be_closed_under_other_threads(void) {
  hw_room* room = open_scene(kRunner);
  pthread_t threads[3];
  for (size_t i = 0; i < COUNT(threads); ++i)
    CHECK(pthread_create(&threads[i], NULL, poll_until_closed, room) == 0);
  while (status_of(room).tick < 100) sleep_ms(1);
  CHECK(!hw_open(NULL));
  hw_close(room);
  for (size_t i = 0; i < COUNT(threads); ++i) pthread_join(threads[i], NULL);
  CHECK(failed_with(HW_ERROR_INVALID_ARGUMENT, "is null"));
}

const Test kRoomTests[] = {TEST(agents_appear_are_hurt_and_depart_with_their_causes),
                           TEST(the_horde_strikes_a_player_where_it_was_reported),
                           TEST(a_player_slides_along_a_door_until_it_is_removed),
                           TEST(a_predicted_climb_ends_where_the_room_puts_the_player),
                           TEST(a_local_room_glides_between_its_ticks),
                           TEST(a_poll_runs_five_ticks_at_most),
                           TEST(a_levels_path_may_be_in_any_script),
                           TEST(a_room_can_be_closed_under_other_threads),
                           {0}};
