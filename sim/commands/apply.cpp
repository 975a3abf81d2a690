#include "sim/commands/apply.h"

#include <fmt/format.h>

#include "sim/commands/convert.h"
#include "sim/commands/describe.h"
#include "sim/commands/edits.h"
#include "sim/commands/spawners.h"

namespace hordewire {
namespace {

void dispatch_edit(Editor& editor, const v1::Command& in, v1::Outcome& out) {
  World& world = editor.world;
  NameRegistry& registry = editor.registry;
  using v1::Command;
  switch (in.command_case()) {
    case Command::kSetTarget: return set_target(world, registry, in.set_target());
    case Command::kMoveTarget: return move_target(world, editor.lag_compensation, in.move_target());
    case Command::kRemoveTarget:
      return world.remove_target(world.targets().find(in.remove_target().id()));
    case Command::kSetObstacle: return set_obstacle(world, registry, in.set_obstacle());
    case Command::kRemoveObstacle:
      return remove_obstacle(world, registry, in.remove_obstacle().id());
    case Command::kSetProfile:
      return set_profile(world, registry, in.set_profile(), *out.mutable_set_profile());
    case Command::kSpawn: return spawn(world, registry, in.spawn(), *out.mutable_spawn());
    case Command::kDespawn:
      return despawn(world, registry, in.despawn(), editor.allowance, *out.mutable_despawn());
    case Command::kImpulse: return impulse(world, registry, in.impulse());
    case Command::kUpdateAgents: return update_agents(world, registry, in.update_agents());
    case Command::kDamage:
      return editor.damage.deal(world, registry, in.damage(), editor.allowance,
                                *out.mutable_damage());
    case Command::kFire: return out.mutable_fire()->set_id(world.fire(to_shot(in.fire())));
    case Command::kSetSpawner: return set_spawner(registry, in.set_spawner());
    case Command::kRemoveSpawner: return remove_spawner(world, registry, in.remove_spawner().id());
    case Command::kSetLink: return set_link(world, registry, in.set_link());
    case Command::kRemoveLink: return remove_link(world, registry, in.remove_link().id());
    default: contract_broken("every edit has a case", __FILE__, __LINE__);
  }
}

}  // namespace

void Editor::apply(const v1::Command& edit, v1::Outcome& outcome) {
  dispatch_edit(*this, edit, outcome);
  collect_events(world, registry);
}

void apply_scene_edit(World& world, NameRegistry& registry, const v1::Command& edit,
                      const std::string& path, std::vector<Fault>& warnings) {
  v1::Outcome outcome;
  ReplyAllowance allowance;
  LagCompensation no_past;
  RewoundHits hits;
  Editor{world, registry, no_past, allowance, hits}.apply(edit, outcome);
  if (outcome.spawn().shortfall() == 0) return;
  const v1::Spawn& spawn = edit.spawn();
  const bool needs_route = spawn.area().ring().has_around_target() || spawn.reachable();
  warnings.push_back(invalid(
      path, fmt::format("{} of {} agents found no free {}ground{}", outcome.spawn().shortfall(),
                        outcome.spawn().shortfall() + outcome.spawn().ids_size(),
                        spawn.hidden() ? "hidden " : "",
                        needs_route ? " with a route to the target" : "")));
}

}  // namespace hordewire
