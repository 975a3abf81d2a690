#include "clients/godot/extension/records.h"

namespace hordewire::godot {
namespace {

Variant record() { return Variant::empty(kDictionary); }

template <typename Item, typename Source>
Variant packed(Type type, size_t count, Source item_at) {
  Variant array = Variant::sized(type, count);
  size_t index = 0;
  for (Item& item : array.items<Item>()) item = item_at(index++);
  return array;
}

template <typename Integer>
Variant ints(const Integer* values, size_t count) {
  return packed<int64_t>(kInts, count, [values](size_t i) { return values[i]; });
}

Variant floats(const float* values, size_t count) {
  return packed<float>(kFloats, count, [values](size_t i) { return values[i]; });
}

Variant agent_record(const hw_agent& agent) {
  return record()
      .with("id", agent.id)
      .with("position", to_godot({agent.x, agent.y, agent.z}))
      .with("facing_deg", agent.facing_deg)
      .with("health", agent.health)
      .with("state", agent.state)
      .with("profile", agent.profile)
      .with("user_data", agent.user_data);
}

}  // namespace

Variant record_of(const hw_reply& reply) {
  return record()
      .with("ticket", reply.ticket)
      .with("result", reply.result)
      .with("json", reply.json);
}

Variant record_of(const hw_status& status, const hw_crowd& crowd) {
  return record()
      .with("room", status.room)
      .with("own_target", status.own_target)
      .with("trouble", status.error_message)
      .with("warnings", status.warnings)
      .with("state", status.state)
      .with("transport", status.transport)
      .with("tick", status.tick)
      .with("tick_hz", status.tick_hz)
      .with("epoch", status.epoch)
      .with("scene_revision", status.scene_revision)
      .with("bytes_received", status.bytes_received)
      .with("frames_received", status.frames_received)
      .with("frames_lost", status.frames_lost)
      .with("reconnects", status.reconnects)
      .with("has_whole_view", status.has_whole_view != 0)
      .with("agents", crowd.count)
      .with("shown_tick", crowd.tick);
}

Variant record_of(const hw_crowd& crowd) {
  const auto place = [&crowd](size_t i) { return to_godot({crowd.x[i], crowd.y[i], crowd.z[i]}); };
  return record()
      .with("id", ints(crowd.id, crowd.count))
      .with("position", packed<Vector3>(kVector3s, crowd.count, place))
      .with("facing_deg", floats(crowd.facing_deg, crowd.count))
      .with("health", floats(crowd.health, crowd.count))
      .with("state", ints(crowd.state, crowd.count))
      .with("profile", ints(crowd.profile, crowd.count))
      .with("user_data", ints(crowd.user_data, crowd.count))
      .with("action_tick", ints(crowd.action_tick, crowd.count));
}

Variant record_of(const hw_target& target) {
  return record()
      .with("id", target.id)
      .with("team", target.team)
      .with("position", to_godot({target.x, target.y, target.z}))
      .with("facing_deg", target.facing_deg)
      .with("radius", target.radius)
      .with("active", target.active != 0)
      .with("user_data", target.user_data)
      .with("jumps", target.jumps);
}

Variant record_of(const hw_appearance& appearance) {
  return agent_record(appearance.agent).with("cause", appearance.cause);
}

Variant record_of(const hw_departure& departure) {
  return agent_record(departure.agent)
      .with("cause", departure.cause)
      .with("reason", departure.reason);
}

Variant record_of(const hw_event& event) {
  return record()
      .with("kind", event.kind)
      .with("seq", event.seq)
      .with("tick", event.tick)
      .with("target", event.target)
      .with("name", event.name)
      .with("ids", ints(event.ids, event.id_count))
      .with("killed", ints(event.killed, event.killed_count))
      .with("agent", event.agent)
      .with("victim", event.victim)
      .with("user_data", event.user_data)
      .with("number", event.number)
      .with("flag", event.flag)
      .with("position", to_godot({event.x, event.y, event.z}))
      .with("velocity", to_godot({event.velocity_x, event.velocity_y, event.velocity_z}))
      .with("seconds", event.seconds);
}

Variant record_of(const hw_obstacle& obstacle) { return Variant(obstacle.json); }

Variant record_of(const hw_link& link) {
  return record()
      .with("id", link.id)
      .with("from", to_godot(link.from))
      .with("to", to_godot(link.to))
      .with("kind", link.kind)
      .with("both_ways", link.both_ways != 0);
}

Variant record_of(const hw_profile& profile) {
  return record()
      .with("name", profile.name)
      .with("team", profile.team)
      .with("number", profile.number)
      .with("radius", profile.radius)
      .with("max_speed", profile.max_speed)
      .with("max_health", profile.max_health);
}

Variant record_of(const hw_surface& surface) {
  const auto place = [&surface](size_t i) { return to_godot(surface.vertices[i]); };
  return record()
      .with("vertices", packed<Vector3>(kVector3s, surface.vertex_count, place))
      .with("triangles", ints(surface.triangles, size_t{3} * surface.triangle_count));
}

}  // namespace hordewire::godot
