#include "sim/commands/checkpoint.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "proto/schema/patch.h"
#include "proto/schema/reflect.h"
#include "proto/schema/validate.h"
#include "sim/commands/convert.h"
#include "sim/commands/describe.h"
#include "sim/commands/edits.h"
#include "sim/commands/surface.h"
#include "sim/world/restore_checks.h"

namespace hordewire {
namespace {

void save_path(const Path& path, stored::Path& out) {
  out.set_speed(path.speed);
  out.set_loop(path.loop);
  for (const Path::Point& point : path.points) {
    stored::Path::Point& saved = *out.add_points();
    assign(*saved.mutable_position(), point.position);
    saved.set_wait_seconds(point.wait_seconds);
    if (point.facing_turns) saved.set_facing_turns(*point.facing_turns);
  }
}

Path restore_path(const stored::Path& in) {
  Path path{.speed = in.speed(), .loop = in.loop()};
  for (const stored::Path::Point& saved : in.points()) {
    path.points.push_back({to_location(saved.position()), saved.wait_seconds()});
    if (saved.has_facing_turns()) path.points.back().facing_turns = saved.facing_turns();
  }
  return path;
}

void save_target(const Target& target, stored::Target& out) {
  out.set_id(target.id);
  out.set_number(target.number);
  assign(*out.mutable_position(), target.position);
  assign(*out.mutable_velocity(), target.velocity);
  assign(*out.mutable_anchor(), target.anchor, false);
  out.set_lift(target.lift);
  out.set_room(target.clearance);
  out.set_radius(target.radius);
  out.set_facing_turns(target.facing_turns);
  out.set_user_data(target.user_data);
  out.set_jumps(target.jumps);
  out.set_active(target.active);
  save_path(target.path, *out.mutable_path());
  out.set_next_point(target.next_point);
  out.set_wait_left(target.wait_left);
  out.set_velocity_given(target.velocity_given);
  out.set_position_reported(target.position_reported);
  assign(*out.mutable_last_reported(), target.last_reported);
  out.set_since_report(target.since_report);
  out.set_report_interval(target.report_interval);
  out.set_move_credit(target.move_credit);
  out.set_idle_timeout(target.idle_timeout);
  out.set_idle_ticks(target.idle_ticks);
  if (target.team_name != Target::kDefaultTeam) out.set_team(target.team_name);
  if (target.mass != 1) out.set_mass(target.mass);
  out.set_obstacle(target.obstacle);
  out.set_sight_distance(target.sight_distance);
  out.set_blocked_by_agents(target.blocked_by_agents);
}

Target restore_target(const stored::Target& in) {
  Target target{.id = in.id(),
                .number = in.number(),
                .position = to_vec2(in.position()),
                .velocity = to_vec2(in.velocity()),
                .anchor = to_spot(in.anchor()),
                .lift = in.lift(),
                .clearance = in.room(),
                .radius = in.radius(),
                .facing_turns = in.facing_turns(),
                .user_data = in.user_data(),
                .jumps = in.jumps(),
                .active = in.active(),
                .path = restore_path(in.path()),
                .next_point = in.next_point(),
                .wait_left = in.wait_left(),
                .velocity_given = in.velocity_given(),
                .position_reported = in.position_reported(),
                .last_reported = to_vec2(in.last_reported()),
                .since_report = in.since_report(),
                .report_interval = in.report_interval(),
                .move_credit = in.move_credit(),
                .idle_timeout = in.idle_timeout(),
                .idle_ticks = in.idle_ticks()};
  if (in.has_team()) target.set_team(in.team());
  if (in.has_mass()) target.mass = in.mass();
  target.obstacle = in.obstacle();
  target.sight_distance = in.sight_distance();
  target.blocked_by_agents = in.blocked_by_agents();
  return target;
}

void save_entities(const World& world, stored::Simulation& out) {
  for (size_t i = 0; i < world.targets().span(); ++i)
    save_target(world.targets()[i], *out.add_targets());
  out.set_next_target_number(world.targets().next_number());
  for (const Path& path : world.patrols().all()) save_path(path, *out.add_patrols());
  for (const auto& [id, shot, ticks_flown, hit, killed] : world.projectiles()) {
    stored::Projectile& saved = *out.add_projectiles();
    saved.set_id(id);
    describe_shot(shot, *saved.mutable_shot());
    saved.set_ticks_flown(ticks_flown);
    saved.mutable_hit()->Add(hit.begin(), hit.end());
    saved.mutable_killed()->Add(killed.begin(), killed.end());
  }
  out.set_projectiles_fired(world.projectiles_fired());
  out.set_agents(static_cast<uint32_t>(world.crowd().size()));
  for (const auto& [name, column] : world.crowd().named_columns()) {
    stored::Column& saved = *out.add_columns();
    saved.set_name(name);
    saved.mutable_words()->assign(reinterpret_cast<const char*>(column->words()),
                                  world.crowd().size() * sizeof(uint32_t));
  }
}

/// Whether every real number in a message and its parts is finite.
bool is_finite(const Message& message) {
  const auto& in = *message.GetReflection();
  return std::ranges::all_of(fields_of(*message.GetDescriptor()), [&](const Field* field) {
    if (field->cpp_type() == Field::CPPTYPE_DOUBLE)
      return std::isfinite(in.GetDouble(message, field));
    if (field->cpp_type() != Field::CPPTYPE_MESSAGE) return true;
    const int count = field->is_repeated() ? in.FieldSize(message, field) : 1;
    return std::ranges::all_of(std::views::iota(0, count),
                               [&](int i) { return is_finite(child_of(message, *field, i)); });
  });
}

MaybeFault check_target(const stored::Target& saved) {
  if (!is_finite(saved)) return invalid("", "has a number that is not finite");
  v1::Target body;
  body.set_id("stored");
  body.set_radius(static_cast<float>(std::clamp(saved.radius(), -1.0, kMaxCoordinateM)));
  return validate(body);
}

// A muzzle is put at the height of eyes, which may be higher than a command can say.
MaybeFault check_shot(v1::Fire shot) {
  if (!is_in_the_world(to_spot(shot.origin()))) return invalid("origin", "is outside the world");
  shot.mutable_origin()->Clear();
  return validate(shot);
}

Result<World::Saved> read_entities(const stored::Simulation& in) {
  if (in.targets().empty() || in.patrols().empty() || in.agents() > kMaxAgents)
    return invalid("", "holds no whole room");
  for (const stored::Target& saved : in.targets()) {
    if (const auto fault = check_target(saved)) return fault->within("targets");
  }
  if (!std::ranges::all_of(in.patrols(), is_finite))
    return invalid("patrols", "has a number that is not finite");
  std::vector<Target> targets;
  std::ranges::transform(in.targets(), std::back_inserter(targets), restore_target);
  std::vector<Path> patrols;
  std::ranges::transform(in.patrols(), std::back_inserter(patrols), restore_path);

  std::vector<Projectile> projectiles;
  for (const stored::Projectile& saved : in.projectiles()) {
    if (const auto fault = check_shot(saved.shot())) return fault->within("projectiles");
    projectiles.push_back({saved.id(),
                           to_shot(saved.shot()),
                           saved.ticks_flown(),
                           {saved.hit().begin(), saved.hit().end()},
                           {saved.killed().begin(), saved.killed().end()}});
  }

  Crowd crowd;
  crowd.grow(in.agents());
  for (const stored::Column& saved : in.columns()) {
    Words* column = crowd.enable_by_name(saved.name());
    if (!column || saved.words().size() != crowd.size() * sizeof(uint32_t)) {
      return invalid("", "has a column that is unknown, or not as long as the crowd");
    }
    saved.words().copy(reinterpret_cast<char*>(column->words()), saved.words().size());
  }
  return World::Saved{in.tick(),
                      in.ids_used(),
                      std::move(crowd),
                      Targets(std::move(targets), in.next_target_number()),
                      Patrols(std::move(patrols)),
                      std::move(projectiles),
                      in.projectiles_fired()};
}

void save_registry(const World& world, const NameRegistry& registry, stored::Simulation& out) {
  for (const auto& [name, message, version, original] : registry.profiles) {
    stored::Profile& saved = *out.add_profiles();
    saved.set_name(name);
    *saved.mutable_parameters() = message;
    saved.set_version(version);
    if (original) *saved.mutable_original() = *original;
  }
  for (const auto& [id, entry] : registry.obstacles) {
    stored::Obstacle& saved = *out.add_obstacles();
    entry.message.SerializeToString(saved.mutable_message());
    saved.set_order(world.level().order_of(entry.handle));
  }

  out.set_surface(registry.surface);
  for (const auto& [id, entry] : registry.links) {
    stored::Link& saved = *out.add_links();
    *saved.mutable_settings() = entry.message;
    saved.set_number(entry.number);
  }
  for (const auto& [id, spawner] : registry.spawners) *out.add_spawners() = spawner;
  out.set_event_seq(registry.event_seq);
  out.mutable_events()->Add(registry.changes.events.begin(), registry.changes.events.end());
}

// Through the commands' own code, so that a parameter that is newer than the file gets its default.
MaybeFault restore_registry(const stored::Simulation& in, World& world, NameRegistry& registry) {
  std::set<std::set<std::string>> passing_sets{{}};
  for (const stored::Profile& saved : in.profiles()) {
    const auto& passed = saved.parameters().body().passes_tags();
    passing_sets.emplace(passed.begin(), passed.end());
    if (passing_sets.size() - 1 > kMaxPassingSets)
      return invalid("profiles", "has too many different lists in body.passes_tags");
    if (const auto fault = validate(saved.parameters())) return fault->within("profiles");
    if (registry.find_profile(saved.name())) return invalid("", "has two profiles of one name");
    v1::SetProfile patch;
    v1::SetProfileResult ignored;
    patch.set_name(saved.name());
    *patch.mutable_profile() = saved.parameters();
    set_profile(world, registry, patch, ignored);
    registry.profiles.back().version = saved.version();
    if (saved.has_original()) registry.profiles.back().original = with_defaults(saved.original());
  }
  const auto is_a_profile = [&](const std::string& name) {
    return registry.find_profile(name).has_value();
  };
  if (v1::Surface surface; world.level().floors() && surface.ParseFromString(in.surface()))
    set_surface(registry, surface);
  for (std::set<uint32_t> numbers; const stored::Link& saved : in.links()) {
    const v1::Link& link = saved.settings();
    if (saved.number() - 1 >= kMaxLinkLanes || !numbers.insert(saved.number()).second ||
        validate(link) || registry.links.contains(link.id()) ||
        !std::ranges::all_of(link.profiles(), is_a_profile))
      return invalid("", "has a link that cannot be read");
    add_link(world, registry, link, saved.number());
  }
  std::vector<const stored::Obstacle*> obstacles(in.obstacles().pointer_begin(),
                                                 in.obstacles().pointer_end());
  std::ranges::sort(obstacles, {}, &stored::Obstacle::order);
  for (v1::Obstacle obstacle; const stored::Obstacle* saved : obstacles) {
    if (!obstacle.ParseFromString(saved->message()) ||
        obstacle.shape_case() == v1::Obstacle::SHAPE_NOT_SET)
      return invalid("", "has an obstacle that cannot be read");
    if (const auto fault = validate(obstacle)) return fault->within("obstacles");
    if (!std::ranges::all_of(obstacle.zone().profiles(), is_a_profile))
      return invalid("", "has a zone for a profile that is not there");
    set_obstacle(world, registry, obstacle);
  }
  for (const stored::Spawner& saved : in.spawners()) {
    const v1::Spawn& spawn = saved.settings().spawn();
    if (saved.number() - 1 >= kMaxSpawners || validate(saved.settings()) ||
        !is_a_profile(spawn.profile()) || spawn.has_area() == !spawn.positions().empty())
      return invalid("", "has a spawner that cannot be read");
    registry.spawners[saved.settings().id()] = saved;
  }

  registry.event_seq = in.event_seq();
  registry.changes.events.assign(in.events().begin(), in.events().end());
  return {};
}

}  // namespace

void save_world(const World& world, const NameRegistry& registry, stored::Simulation& out) {
  const WorldSettings& settings = world.settings();
  out.set_tick_hz(settings.tick_hz);
  out.set_seed(settings.seed);
  out.set_agent_strike_events(settings.agent_strike_events);
  out.set_stream_error(settings.stream_error_m);
  out.set_full_agents(settings.detail.full_agents);
  out.set_reduced_agents(settings.detail.reduced_agents);
  assign(*out.mutable_ground_min(), settings.ground.min);
  assign(*out.mutable_ground_max(), settings.ground.max);
  out.set_tick(world.tick());
  out.set_ids_used(world.ids_used());
  save_registry(world, registry, out);
  save_entities(world, out);
  out.set_version(kSimulationVersion);
  world.save_working_state(*out.mutable_working_state());
}

Result<WorldSettings> settings_of(const stored::Simulation& in) {
  WorldSettings settings{in.tick_hz(),
                         in.seed(),
                         {in.full_agents(), in.reduced_agents()},
                         {to_vec2(in.ground_min()), to_vec2(in.ground_max())},
                         in.agent_strike_events()};
  v1::Scene scene;
  scene.set_tick_hz(in.tick_hz());
  if (in.has_stream_error()) scene.set_stream_error(in.stream_error());
  if (const MaybeFault fault = validate(scene)) return *fault;
  if (!is_in_the_world({settings.ground.min}) || !is_in_the_world({settings.ground.max}))
    return invalid("", "has bounds that are outside the world");
  settings.stream_error_m = with_defaults(scene).stream_error();
  if (in.surface().empty()) return settings;
  v1::Surface surface;
  Result<Floors> floors =
      surface.ParseFromString(in.surface()) ? to_floors(surface) : invalid("", "cannot be read");
  if (!floors) return floors.fault().within("surface");
  settings.floors = std::make_shared<Floors>(std::move(*floors));
  return settings;
}

MaybeFault restore_world(const stored::Simulation& in, World& world, NameRegistry& registry) {
  if (auto fault = restore_registry(in, world, registry)) return fault;
  Result<World::Saved> saved = read_entities(in);
  if (!saved) return saved.fault();
  std::optional<std::string_view> working_state;
  if (in.version() == kSimulationVersion) working_state = in.working_state();
  if (!world.restore(std::move(*saved), working_state))
    return invalid("", "has agents, targets or working state that do not fit the rest of it");
  for (const auto& [id, index] : world.targets().by_id()) {
    if (!world.targets()[index].obstacle.empty()) link_outline(world, registry, index);
  }
  return {};
}

}  // namespace hordewire
