// A game's loop: a player runs in a circle for five seconds, and shoots at the wave behind it.
// Usage: hordewire-example-player [HOST:PORT]

#include <hordewire/client.h>

#include <cmath>
#include <iostream>
#include <thread>

namespace {

namespace v1 = hordewire::v1;
using hordewire::Client;

/// In a real game the backend does this.
v1::Request join_and_spawn() {
  v1::Request request;
  v1::Target& me = *request.add_commands()->mutable_set_target();
  me.set_id("me");
  me.mutable_position()->set_x(6);
  v1::Spawn& wave = *request.add_commands()->mutable_spawn();
  wave.set_count(100);
  wave.set_target("me");
  wave.mutable_area()->mutable_ring()->set_around_target("me");
  wave.mutable_area()->mutable_ring()->set_inner_radius(10);
  wave.mutable_area()->mutable_ring()->set_outer_radius(15);
  return request;
}

/// And this, with the aim and the tick that the player's client sends it.
v1::Request shot(const v1::Vec2& from, const Client::Agent& aim, double tick) {
  v1::Request request;
  v1::Raycast& ray = *request.add_commands()->mutable_raycast();
  *ray.mutable_origin() = from;
  ray.mutable_direction()->set_x(aim.x - from.x());
  ray.mutable_direction()->set_y(aim.y - from.y());
  ray.set_at_tick(tick);
  return request;
}

}  // namespace

int main(int argc, char** argv) {
  Client client({.server = argc > 1 ? argv[1] : "127.0.0.1:7700"});
  int spawned = 0;
  int hits = 0;
  client.on_appear([&](const Client::Agent&, Client::Arrival) { ++spawned; });  // Make its sprite.
  client.on_disappear([](const Client::Agent&, Client::Departure) {});          // Play its death.
  client.send(join_and_spawn());

  auto next_frame = std::chrono::steady_clock::now();
  for (int frame = 0; frame < 300 && client.poll(); ++frame) {
    v1::MoveTarget move;
    move.set_id("me");
    move.mutable_position()->set_x(6 * std::cos(frame / 120.0));
    move.mutable_position()->set_y(6 * std::sin(frame / 120.0));
    client.report_move(move);

    const Client::Picture picture = client.interpolate();  // Draw `picture.agents`.
    if (frame % 30 == 29 && !picture.agents.empty()) {
      client.send(
          shot(move.position(), picture.agents.front(), picture.tick), [&](const v1::Reply& reply) {
            hits += !reply.has_error() && reply.results(0).raycast().hits_size() > 0 ? 1 : 0;
          });
    }
    std::this_thread::sleep_until(next_frame += std::chrono::microseconds(16'667));
  }
  if (client.error()) {
    std::cerr << client.error()->message() << '\n';
    return 1;
  }
  std::cout << "saw " << spawned << " agents, and hit with " << hits << " shots\n";
}
