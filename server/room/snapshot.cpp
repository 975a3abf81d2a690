#include "server/room/snapshot.h"

#include "sim/commands/describe.h"

namespace hordewire {
namespace {

int32_t to_wire(int32_t units) {
  constexpr int kShift = 10;
  static_assert(kWireUnitsPerMeter << kShift == kUnitsPerMeter);
  return (units + (1 << (kShift - 1))) >> kShift;
}

int32_t to_wire_height(double z) {
  return static_cast<int32_t>(std::lround(z * kWireUnitsPerMeter));
}

int32_t to_wire_facing(double turns) { return static_cast<int32_t>(turns * 256 + 256.5) % 256; }

int32_t to_wire_jumps(uint32_t jumps) { return static_cast<int32_t>(jumps % kJumpsModulus); }

/// An agent that is hurt and alive is shown neither as whole nor as dead.
int32_t to_wire_wounds(float wounds, float max) {
  return std::clamp(static_cast<int32_t>(std::lround(wounds / max * kWoundSteps)), 1,
                    kWoundSteps - 1);
}

Record record_of(const Crowd& crowd, size_t i) {
  Record record{crowd.id[i]};
  auto& values = record.values;
  values[Record::kX] = to_wire(crowd.position.x[i]);
  values[Record::kY] = to_wire(crowd.position.y[i]);
  values[Record::kFacing] = to_wire_facing(crowd.facing[i]);
  values[Record::kState] = static_cast<int32_t>(crowd.state_of(i));
  values[Record::kProfile] = static_cast<int32_t>(crowd.profile_of(i));
  values[Record::kUserData] = static_cast<int32_t>(crowd.user_data_of(i));
  values[Record::kActionTick] =
      static_cast<int32_t>(crowd.action_of(i) == Action::kNone ? 0 : crowd.action_began[i]);
  values[Record::kJumps] = crowd.jumps.allocated() ? to_wire_jumps(crowd.jumps[i]) : 0;
  return record;
}

Record record_of(const Target& target) {
  Record record{target.number};
  auto& values = record.values;
  values[Record::kX] = to_wire(to_units(target.position.x));
  values[Record::kY] = to_wire(to_units(target.position.y));
  values[Record::kFacing] = to_wire_facing(target.facing_turns);
  values[Record::kState] = target.active ? 0 : 1;
  values[Record::kUserData] = static_cast<int32_t>(target.user_data);
  values[Record::kJumps] = to_wire_jumps(target.jumps);
  values[Record::kZ] = to_wire_height(target.feet().z);
  return record;
}

}  // namespace

TargetPlaces places_of(const Targets& targets) {
  TargetPlaces places;
  for (const auto& [id, index] : targets.by_id()) {
    const Target& target = targets[index];
    places.push_back({target.number, static_cast<float>(target.position.x),
                      static_cast<float>(target.position.y), target.active});
  }
  std::ranges::sort(places, {}, &TargetPlace::number);
  return places;
}

void capture(const World& world, Snapshot& snapshot) {
  snapshot.tick = world.tick();
  snapshot.error_bound = to_error_bound(world.settings().stream_error_m);
  snapshot.targets = places_of(world.targets());
  const Crowd& crowd = world.crowd();
  std::vector<Record>& agents = snapshot[Layer::kAgents].records;
  agents.resize(crowd.size());
  for (size_t i = 0; i < crowd.size(); ++i) agents[i] = record_of(crowd, i);
  for (size_t i = 0; crowd.wounds.allocated() && i < crowd.size(); ++i) {
    if (crowd.wounds[i] > 0)
      agents[i].values[Record::kWounds] =
          to_wire_wounds(crowd.wounds[i], world.profiles()[crowd.profile_of(i)].health.max);
  }
  for (size_t i = 0; crowd.z.allocated() && i < crowd.size(); ++i)
    agents[i].values[Record::kZ] = to_wire_height(crowd.z[i]);

  std::vector<Record>& targets = snapshot[Layer::kTargets].records;
  targets.clear();
  for (const auto& [id, index] : world.targets().by_id())
    targets.push_back(record_of(world.targets()[index]));
}

void add_deaths(const Changes& changes, Snapshot& snapshot) {
  std::vector<Death>& agents = snapshot[Layer::kAgents].deaths;
  for (const v1::Event& event : changes.events) {
    for (const uint32_t id : event.despawned().ids())
      agents.push_back({id, event.despawned().killed() ? kKilled : event.despawned().reason()});
  }
  for (const uint32_t number : changes.removed_target_numbers) {
    snapshot[Layer::kTargets].deaths.push_back({number, 0});
  }
}

std::optional<v1::SceneUpdate> describe_changes(const Simulation& simulation,
                                                const Changes& changes) {
  const NameRegistry& registry = simulation.registry();
  v1::SceneUpdate update;
  for (const std::string& id : changes.obstacles) {
    const auto found = registry.obstacles.find(id);
    if (found == registry.obstacles.end()) {
      update.add_removed_obstacles(id);
    } else {
      *update.add_obstacles() = found->second.message;
    }
  }
  if (changes.has_surface)
    HORDEWIRE_REQUIRE(update.mutable_surface()->ParseFromString(registry.surface));
  for (const std::string& id : changes.links) {
    const auto found = registry.links.find(id);
    found == registry.links.end() ? update.add_removed_links(id)
                                  : void(*update.add_links() = found->second.message);
  }
  for (const size_t index : changes.profiles)
    describe_profile(simulation.world(), registry, index, *update.add_profiles());
  for (const uint16_t index : changes.targets) {
    const Target& target = simulation.world().targets()[index];
    v1::TargetInfo& info = *update.add_targets();
    info.set_number(target.number);
    info.set_id(target.id);
    info.set_team(target.team_name);
    info.set_radius(static_cast<float>(target.radius));
  }
  for (const uint32_t number : changes.removed_target_numbers) update.add_removed_targets(number);
  if (update.ByteSizeLong() == 0) return {};
  return update;
}

}  // namespace hordewire
