#include <map>
#include <numeric>
#include <tuple>

#include "proto/schema/reflect.h"
#include "sim/commands/describe.h"
#include "sim/commands/queries.h"

namespace hordewire {
namespace {

constexpr float kLeastHealth = 0.001F;

/// Adds one spawn for each kind of agent.
void export_agents(const World& world, const NameRegistry& registry, ReplyAllowance& allowance,
                   v1::Scene& scene) {
  const Crowd& crowd = world.crowd();
  if (!allowance.take(0, crowd.size())) return;
  std::vector<uint32_t> order(crowd.size());
  std::iota(order.begin(), order.end(), 0);
  order_by_id(crowd, order);
  std::map<std::tuple<size_t, int32_t, uint32_t, uint32_t, double, float, std::string, uint32_t>,
           v1::Spawn*>
      spawns;
  for (const uint32_t i : order) {
    const int32_t target = crowd.assigned_target.allocated() ? crowd.assigned_target[i] : 0;
    const uint32_t patrol = crowd[kPatrol].allocated() ? crowd[kPatrol][i] : Patrols::kNone;
    // Those who share a patrol or an order stay one group, and turn to their way at once.
    const uint32_t spawner = crowd[kSpawner].allocated() ? crowd[kSpawner][i] : 0;
    v1::Order under;
    describe_order(world, lasting_order_of(crowd, i, world.settings().step_seconds()), under);
    const bool is_ordered = order_kind(crowd, i) != Order::kNone;
    const double facing_deg =
        patrol == Patrols::kNone && !is_ordered ? std::round(crowd.facing[i] * 360.0) : 0;
    v1::Spawn*& spawn =
        spawns[{crowd.profile_of(i), target, crowd.user_data_of(i), patrol, facing_deg,
                crowd.wounds_of(i), under.SerializeAsString(), spawner}];
    if (!spawn) {
      if (!allowance.take(1, patrol == Patrols::kNone ? 0 : world.patrols()[patrol].points.size()))
        return;
      spawn = scene.add_spawns();
      spawn->set_profile(registry.profiles[crowd.profile_of(i)].name);
      spawn->set_target(world.targets()[target].id);
      spawn->set_user_data(crowd.user_data_of(i));
      spawn->set_facing_deg(facing_deg);
      if (spawner != 0) spawn->set_spawner(registry.spawner_id(spawner));
      if (is_ordered) *spawn->mutable_order() = under;
      if (crowd.wounds_of(i) > 0)
        spawn->set_health(std::max(
            world.profiles()[crowd.profile_of(i)].health.max - crowd.wounds[i], kLeastHealth));
      if (patrol != Patrols::kNone)
        describe_path(world.patrols()[patrol], 0, *spawn->mutable_patrol());
    }
    describe_spot(world.level(), crowd.spot_of(i), *spawn->add_positions());
  }
}

}  // namespace

void get_scene(const World& world, const NameRegistry& registry, const v1::GetScene& query,
               ReplyAllowance& allowance, v1::GetSceneResult& result) {
  constexpr size_t kRecordsInAProfile = 4;
  constexpr size_t kSurfaceBytesInAPoint = 48;
  if (!allowance.take(
          kRecordsInAProfile * registry.profiles.size() + registry.obstacles.size() +
              registry.links.size(),
          registry.obstacle_load.edges + registry.surface.size() / kSurfaceBytesInAPoint))
    return;
  result.set_format(query.format());
  v1::Scene& scene = *result.mutable_scene();
  scene.set_tick_hz(world.settings().tick_hz);
  scene.set_seed(world.settings().seed);
  scene.set_stream_error(world.settings().stream_error_m);
  if (world.settings().agent_strike_events) scene.set_agent_strike_events(true);
  scene.mutable_detail()->set_full_agents(world.settings().detail.full_agents);
  scene.mutable_detail()->set_reduced_agents(world.settings().detail.reduced_agents);
  describe_bounds(world.level().ground(), scene);
  for (const auto& [name, message, version, original] : registry.profiles) {
    (*scene.mutable_profiles())[name] = message;
    (*result.mutable_profile_versions())[name] = version;
  }
  for (const auto& [id, index] : world.targets().by_id()) {
    const Target& target = world.targets()[index];
    if (!allowance.take(1, target.path.points.size())) return;
    v1::Target& out = *scene.add_targets();
    describe_target(world, target, out);
    describe_spot(world.level(), world.level().floors() ? target.spot() : target.feet(),
                  *out.mutable_position());
    if (!target.velocity_given) out.clear_velocity();
    if (!target.path.points.empty())
      describe_path(target.path, target.next_point, *out.mutable_path());
  }
  for (const auto& [id, entry] : registry.obstacles) {
    if (!allowance.take(0, entry.message.tags_size())) return;
    *scene.add_obstacles() = entry.message;
  }
  if (!registry.surface.empty())
    HORDEWIRE_REQUIRE(scene.mutable_surface()->ParseFromString(registry.surface));
  for (const auto& [id, entry] : registry.links) {
    if (!allowance.take(0, entry.message.profiles_size())) return;
    *scene.add_links() = entry.message;
  }
  std::vector<uint32_t> saved_agents(kMaxSpawners + 1);
  for (size_t i = 0;
       query.agents() && world.crowd()[kSpawner].allocated() && i < world.crowd().size(); ++i)
    ++saved_agents[world.crowd()[kSpawner][i]];
  for (const auto& [id, spawner] : registry.spawners) {
    const v1::Spawner& settings = spawner.settings();
    const uint32_t total =
        settings.total() -
        static_cast<uint32_t>(std::min<uint64_t>(spawner.spawned(), settings.total())) +
        saved_agents[spawner.number()];
    if (settings.total() > 0 && total == 0) continue;
    if (!allowance.take(
            1, settings.spawn().positions_size() + settings.spawn().patrol().points_size()))
      return;
    v1::Spawner& out = *scene.add_spawners() = settings;
    if (settings.total() > 0) out.set_total(total);
  }
  if (query.agents()) export_agents(world, registry, allowance, scene);
}

}  // namespace hordewire
