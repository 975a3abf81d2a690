#include "sim/commands/simulation.h"

#include <fmt/format.h>

#include "proto/schema/patch.h"
#include "sim/commands/describe.h"
#include "sim/commands/edits.h"
#include "sim/commands/queries.h"
#include "sim/commands/searches.h"
#include "sim/commands/validator.h"

namespace hordewire {

void Simulation::execute(const Commands& commands, v1::Reply& reply,
                         ReplyAllowance::Reserve reserve) {
  reply.set_tick(world_.tick());
  Validator validator(world_, registry_);
  for (int i = 0; i < commands.size(); ++i) {
    if (const MaybeFault fault = validator.check(commands[i])) {
      *reply.mutable_error() = to_error(fault->within("commands", i));
      return;
    }
  }
  ReplyAllowance allowance(std::move(reserve));
  for (int i = 0; i < commands.size(); ++i) {
    apply(commands[i], allowance, *reply.add_results());
    // Only queries can be refused here, so nothing is half done.
    if (const MaybeFault& fault = allowance.refusal()) {
      reply.clear_results();
      *reply.mutable_error() =
          to_error(fault->within(field_of(commands[i])->name()).within("commands", i));
      return;
    }
  }
}

void Simulation::step() {
  world_.step();
  lag_compensation_.note_tick(world_);
  collect_events(world_, registry_);
  remove_idle_targets();
  run_script();
}

void Simulation::remove_idle_targets() {
  for (const std::string& id : count_idle_tick(world_)) {
    v1::Command removal;
    v1::Outcome ignored;
    removal.mutable_remove_target()->set_id(id);
    ReplyAllowance allowance;
    apply(removal, allowance, ignored);
  }
}

void Simulation::apply(const v1::Command& in, ReplyAllowance& allowance, v1::Outcome& out) {
  using v1::Command;
  if (in.has_spawn() || in.has_despawn() || in.has_update_agents()) lag_compensation_.note_edit();
  const Search search{world_, registry_, lag_compensation_, allowance};
  switch (in.command_case()) {
    case Command::kSetTarget: return set_target(world_, registry_, in.set_target());
    case Command::kMoveTarget: return move_target(world_, in.move_target());
    case Command::kRemoveTarget:
      lag_compensation_.note_target_gone(world_.targets.find(in.remove_target().id()));
      return remove_target(world_, registry_, in.remove_target());
    case Command::kSetObstacle: return set_obstacle(world_, registry_, in.set_obstacle());
    case Command::kRemoveObstacle:
      return remove_obstacle(world_, registry_, in.remove_obstacle().id());
    case Command::kSetProfile:
      return set_profile(world_, registry_, in.set_profile(), *out.mutable_set_profile());
    case Command::kSpawn: return spawn(world_, registry_, in.spawn(), *out.mutable_spawn());
    case Command::kDespawn:
      for (const uint32_t id :
           despawn(world_, registry_, in.despawn(), allowance, *out.mutable_despawn()))
        lag_compensation_.note_death(id);
      return;
    case Command::kImpulse: return impulse(world_, registry_, in.impulse());
    case Command::kUpdateAgents: return update_agents(world_, registry_, in.update_agents());
    case Command::kExplain:
      if (allowance.take(2)) explain(world_, registry_, in.explain(), *out.mutable_explain());
      return;
    case Command::kLineOfSight:
      return line_of_sight(world_, in.line_of_sight(), *out.mutable_line_of_sight());
    case Command::kStatus: return status(*out.mutable_status());
    case Command::kListAgents:
      return list_agents(world_, registry_, in.list_agents(), allowance,
                         *out.mutable_list_agents());
    case Command::kListTargets: return list_targets(world_, allowance, *out.mutable_list_targets());
    case Command::kRaycast: return search.raycast(in.raycast(), *out.mutable_raycast());
    case Command::kOverlap: return search.overlap(in.overlap(), *out.mutable_overlap());
    case Command::kNearest: return search.nearest(in.nearest(), *out.mutable_nearest());
    case Command::kGetScene:
      get_scene(world_, registry_, in.get_scene(), allowance, *out.mutable_get_scene());
      return export_script(allowance, *out.mutable_get_scene()->mutable_scene());
    case Command::kKick:
    case Command::kCreateRoom:
    case Command::kCloseRoom:
    case Command::kListRooms:
    case Command::kPause:
    case Command::kResume:
    case Command::kStep:
    case Command::COMMAND_NOT_SET: return;
  }
}

void Simulation::note_client(const std::string& subject, bool joined) {
  v1::Event& event = registry_.add_event(world_.tick());
  (joined ? event.mutable_client_joined() : event.mutable_client_left())->set_subject(subject);
}

void Simulation::status(v1::StatusResult& result) const {
  result.set_tick(world_.tick());
  result.set_tick_hz(world_.settings().tick_hz);
  result.set_agents(static_cast<uint32_t>(world_.crowd.size()));
  result.set_event_seq(registry_.event_seq);
  result.set_state_hash(state_hash());
}

std::string Simulation::state_hash() const {
  Hasher hasher;
  world_.hash(hasher);
  hasher.add(registry_.obstacle_digest);
  hasher.add(registry_.ids_used);
  for (const auto& [name, message, version, original] : registry_.profiles) {
    hasher.add_text(name);
    hasher.add_text(without_defaults(message).SerializeAsString());
  }
  return fmt::format("{:016x}", hasher.digest());
}

}  // namespace hordewire
