#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "proto/schema/reflect.h"
#include "sim/commands/simulation.h"

namespace hordewire {

/// An agent, as tests look at it.
struct Body {
  uint32_t id = 0;
  Vec2 position;
  Vec2 velocity;
  double facing_deg = 0;
  double radius = 0;
  AgentState state = AgentState::kIdle;
  std::string profile;
  std::string target;
  /// The slot that it holds, or 0.
  int32_t slot = 0;
  double z = 0;
};
using Bodies = std::vector<Body>;

/// A simulation driven as users drive it: a TOML scene, and commands as JSON. Whatever goes wrong
/// unexpectedly throws.
class Scenario {
 public:
  explicit Scenario(std::string_view toml, ExecutorOptions executor_options = {});

  /// The reply, which may be an error.
  v1::Reply attempt(std::string_view command, std::string_view json);
  v1::Outcome call(std::string_view command, std::string_view json = "");
  void run_ticks(uint64_t ticks);
  void run(double seconds);
  /// Runs until `done`, or until the world is `limit` seconds old, and returns its age.
  double run_until(double limit, const std::function<bool()>& done);
  double seconds() const;

  /// In order of id.
  Bodies bodies() const;
  Body body(uint32_t id = 1) const;
  /// How many agents have this profile.
  size_t population(std::string_view profile) const {
    return world().profiles().population(
        simulation_->registry().find_profile(std::string(profile)).value());
  }
  /// Of an agent that is alive, as `list_agents` has it.
  double health(uint32_t id = 1) {
    return call("list_agents", fmt::format(R"({{"agents": {{"ids": [{}]}}}})", id))
        .list_agents()
        .agents()
        .at(0)
        .health();
  }
  v1::ExplainResult explain(uint32_t id = 1) {
    return call("explain", fmt::format(R"({{"id": {}}})", id)).explain();
  }
  /// Those since the last call, each as "tick kind", with " agent target" if it has them.
  std::vector<std::string> take_events();
  /// Takes all events, and returns those of one kind.
  std::vector<v1::Event> take_events(v1::Event::KindCase kind) {
    std::vector<v1::Event> events = simulation_->take_changes().events;
    std::erase_if(events, [&](const v1::Event& event) { return event.kind_case() != kind; });
    return events;
  }
  /// A new room, from this one's saved scene.
  Scenario saved_and_loaded();
  Vec2 target(std::string_view id = "p") const;
  const World& world() const { return simulation_->world(); }
  Simulation& simulation() { return *simulation_; }
  std::string hash() const { return simulation_->state_hash(); }
  std::unique_ptr<Simulation> release() { return std::move(simulation_); }

 private:
  std::unique_ptr<Simulation> simulation_;
};

/// Returns a copy that counts on from so many ticks and ids, as a long-lived room would.
std::unique_ptr<Simulation> aged(const Simulation& simulation, uint64_t ticks, uint64_t ids_used);

/// The text of a file under scenes/.
std::string example_scene(std::string_view name);

/// Returns the first block of `language` under a heading of one of the manual's pages.
std::string manual_block(std::string_view page, const std::string& heading,
                         const std::string& language);
/// Returns the JSON in the first shell block there.
std::string manual_command(std::string_view page, const std::string& heading);

// Pieces of TOML, to be joined with +.
std::string target_at(Vec2 position, std::string_view id = "p", std::string_view more = "");
std::string agent_at(Vec2 position, std::string_view more = "");
std::string horde_in(size_t count, Vec2 center, double radius, std::string_view more = "");
std::string wall_from(Vec2 from, Vec2 to, std::string_view more = "", double thickness = 0.1);
std::string box_at(Vec2 center, Vec2 size, std::string_view more = "");
std::string profile(std::string_view groups, std::string_view name = "default");

double mean(const Bodies& bodies, const std::function<double(const Body&)>& value);
size_t count(const Bodies& bodies, const std::function<bool(const Body&)>& test);
double mean_speed(const Bodies& bodies);
/// A quantile of each body's deepest overlap, as a share of the two radii.
double overlap(const Bodies& bodies, double quantile);

}  // namespace hordewire
