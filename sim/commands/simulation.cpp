#include "sim/commands/simulation.h"

#include <fmt/format.h>

#include "proto/schema/patch.h"
#include "proto/schema/validate.h"
#include "sim/commands/apply.h"
#include "sim/commands/describe.h"
#include "sim/commands/queries.h"
#include "sim/commands/scene_setup.h"
#include "sim/commands/spawners.h"
#include "sim/commands/validator.h"

namespace hordewire {

Result<std::unique_ptr<Simulation>> Simulation::create(const v1::Scene& scene,
                                                       const ExecutorOptions& options) {
  if (const auto fault = validate(scene)) return *fault;
  const Result<WorldSettings> settings = settings_of(scene);
  if (!settings) return settings.fault();
  auto made = std::make_unique<Simulation>(*settings, options);
  if (const auto fault = set_up_scene(scene, made->world_, made->registry_, made->warnings_))
    return *fault;
  if (const auto fault = made->script_.load(scene, made->world_, made->registry_)) return *fault;
  made->script_.run(made->world_, made->registry_, made->warnings_);
  return made;
}

void Simulation::save(stored::Simulation& out) const {
  out.Clear();
  save_world(world_, registry_, out);
  script_.save(out);
}

Result<std::unique_ptr<Simulation>> Simulation::restore(const stored::Simulation& in,
                                                        const ExecutorOptions& options) {
  if (in.profiles().empty() || std::cmp_greater(in.profiles_size(), kMaxProfiles))
    return invalid("", "holds no whole room");
  const Result<WorldSettings> settings = settings_of(in);
  if (!settings) return settings.fault();
  auto made = std::make_unique<Simulation>(*settings, options);
  if (const auto fault = restore_world(in, made->world_, made->registry_)) return *fault;
  if (const auto fault = made->script_.restore(in)) return *fault;
  return made;
}

void Simulation::execute(const Commands& commands, v1::Reply& reply,
                         ReplyAllowance::Reserve reserve, RewoundHits* hits) {
  reply.set_tick(world_.tick());
  Validator validator(world_, registry_);
  for (int i = 0; i < commands.size(); ++i) {
    if (const MaybeFault fault = validator.check(commands[i])) {
      *reply.mutable_error() = to_error(fault->within("commands", i));
      return;
    }
  }
  ReplyAllowance allowance(std::move(reserve));
  RewoundHits unkept;
  Editor editor{world_, registry_, lag_compensation_, allowance, hits ? *hits : unkept};
  for (int i = 0; i < commands.size(); ++i) {
    v1::Outcome& outcome = *reply.add_results();
    const v1::CommandKind kind = kind_of(commands[i]);
    if (kind == v1::COMMAND_KIND_EDIT) editor.apply(commands[i], outcome);
    if (kind == v1::COMMAND_KIND_QUERY) answer(commands[i], allowance, outcome);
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
  collect_events(world_, registry_);
  run_spawners(world_, registry_);
  script_.run(world_, registry_, warnings_);
}

void Simulation::answer(const v1::Command& in, ReplyAllowance& allowance, v1::Outcome& out) {
  using v1::Command;
  const Search search{world_, registry_, lag_compensation_, allowance};
  switch (in.command_case()) {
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
    case Command::kListOrders: return list_orders(world_, allowance, *out.mutable_list_orders());
    case Command::kRaycast: return search.raycast(in.raycast(), *out.mutable_raycast());
    case Command::kOverlap: return search.overlap(in.overlap(), *out.mutable_overlap());
    case Command::kNearest: return search.nearest(in.nearest(), *out.mutable_nearest());
    case Command::kGetScene:
      get_scene(world_, registry_, in.get_scene(), allowance, *out.mutable_get_scene());
      return script_.export_to(*out.mutable_get_scene()->mutable_scene(), world_.tick(), allowance);
    default: contract_broken("every query has a case", __FILE__, __LINE__);
  }
}

void Simulation::count_all_as_changed() {
  Changes& changes = registry_.changes = {};
  for (const auto& [id, entry] : registry_.obstacles)
    changes.obstacles.insert(changes.obstacles.end(), id);
  for (const auto& [id, entry] : registry_.links) changes.links.insert(changes.links.end(), id);
  changes.has_surface = !registry_.surface.empty();
  for (size_t i = 0; i < registry_.profiles.size(); ++i) changes.profiles.insert(i);
  for (const auto& [id, index] : world_.targets().by_id()) changes.targets.insert(index);
}

void Simulation::note_client(const std::string& subject, bool joined) {
  v1::Event& event = registry_.add_event(world_.tick());
  (joined ? event.mutable_client_joined() : event.mutable_client_left())->set_subject(subject);
}

void Simulation::status(v1::StatusResult& result) const {
  result.set_tick(world_.tick());
  result.set_tick_hz(world_.settings().tick_hz);
  result.set_agents(static_cast<uint32_t>(world_.crowd().size()));
  result.set_event_seq(registry_.event_seq);
  result.set_state_hash(state_hash());
}

uint64_t Simulation::state_digest() const {
  Hasher hasher;
  world_.hash(hasher);
  hasher.add(registry_.level_digest);
  hasher.add(world_.ids_used());
  for (const auto& [name, message, version, original] : registry_.profiles) {
    hasher.add_text(name);
    hasher.add_text(without_defaults(message).SerializeAsString());
  }
  for (const auto& [id, spawner] : registry_.spawners) hasher.add_text(spawner.SerializeAsString());
  return hasher.digest();
}

std::string Simulation::state_hash() const { return fmt::format("{:016x}", state_digest()); }

}  // namespace hordewire
