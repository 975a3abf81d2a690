// What only a room on a server does.

#include "check.h"

static const char* const kCrowd =
    "{'spawns': [{'count': 500, 'area': {'circle': {'radius': 20}}}, {'positions': [[500, 0]]}]}";

static void the_stream_comes_by_udp_or_tcp_and_follows_the_view(void) {
  hw_room* room = host_scene("stream", kCrowd);
  const hw_departure* departed;
  uint64_t hash;
  const void* bytes;
  POLL_UNTIL(room, crowd_of(room).count == 501 && status_of(room).transport == HW_TRANSPORT_UDP);
  CHECK(!strcmp(status_of(room).room, "stream") && status_of(room).bytes_received > 501);
  CHECK(hw_set_view(room, json("{'center': [0, 0], 'radius': 60}")) == HW_OK);
  POLL_UNTIL(room, hw_get_departures(room, &departed) > 0);
  CHECK(departed[0].cause == HW_DEPARTED_LEFT_VIEW && is_near(departed[0].agent.x, 500, 1));
  CHECK_FAILS(hw_state_hash(room, &hash), HW_ERROR_CONFLICT, "only a local room");
  CHECK_FAILS(hw_save(room, &bytes), HW_ERROR_CONFLICT, "only a local room");
  hw_close(room);

  room = hw_connect(
      json("{'server': '%s', 'room': 'stream', 'transport': 'tcp'}", setting("TEST_SERVER")));
  CHECK(status_of(room).state == HW_STATE_CONNECTING);
  CHECK_FAILS(hw_slide(room, &(hw_vec3){0}, &(hw_vec3){0}, 1, &(hw_vec3){0}), HW_ERROR_UNAVAILABLE,
              "has not come yet");
  POLL_UNTIL(room, crowd_of(room).count == 501);
  CHECK(status_of(room).transport == HW_TRANSPORT_TCP);
  hw_close(room);
}

static hw_room* join_by_tls(const char* more_options) {
  return hw_connect(json("{'server': 'localhost%s', 'token': '%s', %s}",
                         strrchr(setting("TEST_TLS_SERVER"), ':'), setting("TEST_TOKEN"),
                         more_options));
}

static void a_player_joins_by_name_over_tls_and_moves_by_udp(void) {
  hw_room* room = join_by_tls(json("'ca_file': '%s/own.pem'", setting("TEST_FOLDER")));
  const hw_target* targets;
  POLL_UNTIL(room, crowd_of(room).count == 50 && status_of(room).transport == HW_TRANSPORT_UDP);
  CHECK(!strcmp(status_of(room).own_target, "hero"));
  POLL_UNTIL(room, hw_report_move(room, NULL, &(hw_move){{1, 0}}) == HW_OK &&
                       hw_get_targets(room, &targets) == 1 && targets[0].x == 1);
  CHECK(hw_set_token(room, setting("TEST_TOKEN")) == HW_OK);
  CHECK(strstr(hw_call(room, "pause", ""), "permission_denied"));
  hw_close(room);

  room = join_by_tls(json("'ca_file': '%s/other.pem'", setting("TEST_FOLDER")));
  POLL_UNTIL(room, status_of(room).state == HW_STATE_ENDED);
  CHECK_FAILS(hw_poll(room, 0), HW_ERROR_UNAUTHENTICATED, "is not trusted");
  hw_close(room);
}

// run.sh has put the server's certificate among the system's.
static void the_systems_certificates_are_trusted(void) {
  hw_room* room = join_by_tls("'tls': true");
  POLL_UNTIL(room, status_of(room).state != HW_STATE_CONNECTING);
  CHECK(status_of(room).state == HW_STATE_READY);
  hw_close(room);
}

static void a_lost_server_ends_the_room_and_answers_every_ticket(void) {
  const char* server = setting("TEST_DOOMED_SERVER");
  hw_room* room = hw_connect(json("{'server': '%s', 'reconnect_timeout': 0.5}", server));
  const hw_reply* replies;
  POLL_UNTIL(room, crowd_of(room).count == 50);
  // run.sh kills the server when it sees this file.
  FILE* sign = fopen(json("%s/kill", setting("TEST_FOLDER")), "w");
  CHECK(sign && fclose(sign) == 0);
  POLL_UNTIL(room, status_of(room).state == HW_STATE_RECONNECTING);
  CHECK(status_of(room).error == HW_ERROR_UNAVAILABLE && *status_of(room).error_message);
  CHECK(hw_send(room, "pause", "") == 1);
  POLL_UNTIL(room, hw_get_replies(room, &replies) > 0);
  CHECK(replies[0].ticket == 1 && replies[0].result == HW_ERROR_UNAVAILABLE);
  CHECK(hw_send(room, "pause", "") == 2);
  CHECK_FAILS(hw_poll(room, 0), HW_ERROR_UNAVAILABLE, server);
  CHECK(hw_get_replies(room, &replies) == 1 && replies[0].ticket == 2);
  CHECK(status_of(room).state == HW_STATE_ENDED && crowd_of(room).count == 50);
  CHECK(strstr(hw_call(room, "status", ""), "unavailable"));
  CHECK_FAILS(hw_report_move(room, "hero", &(hw_move){0}), HW_ERROR_UNAVAILABLE, server);
  hw_close(room);

  room = hw_connect(json("{'server': '%s'}", server));
  POLL_UNTIL(room, status_of(room).state == HW_STATE_ENDED);
  CHECK_FAILS(hw_poll(room, 0), HW_ERROR_UNAVAILABLE, "cannot connect to");
  hw_close(room);
}

static void a_game_may_load_a_level_between_connecting_and_polling(void) {
  hw_room* host = host_scene("patient", kCrowd);
  hw_room* room = hw_connect(
      json("{'server': '%s', 'room': 'patient', 'connect_timeout': 2}", setting("TEST_SERVER")));
  sleep_ms(2200);
  POLL_UNTIL(room, status_of(room).state != HW_STATE_CONNECTING);
  CHECK(status_of(room).state == HW_STATE_READY);
  hw_close(room);
  hw_close(host);
}

const Test kRemoteTests[] = {TEST(a_game_may_load_a_level_between_connecting_and_polling),
                             TEST(the_stream_comes_by_udp_or_tcp_and_follows_the_view),
                             TEST(a_player_joins_by_name_over_tls_and_moves_by_udp),
                             TEST(the_systems_certificates_are_trusted),
                             TEST(a_lost_server_ends_the_room_and_answers_every_ticket),
                             {0}};
