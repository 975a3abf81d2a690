#include "tests/support/scenario.h"

#include <stdexcept>

#include "base/file.h"
#include "proto/schema/call.h"
#include "proto/schema/toml_writer.h"
#include "proto/schema/validate.h"
#include "server/report/tick_times.h"
#include "sim/import/scene/scene_file.h"

namespace hordewire {
namespace {

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.fault().text());
  return std::move(*result);
}

std::string point(Vec2 p) { return fmt::format("[{}, {}]", p.x, p.y); }

}  // namespace

Scenario::Scenario(std::string_view toml, ExecutorOptions executor_options)
    : simulation_(must(load_scene_text(toml, HORDEWIRE_ROOT "/scenes/test.toml", executor_options))
                      .simulation) {}

v1::Reply Scenario::attempt(std::string_view command, std::string_view json) {
  const Result<v1::Request> request = parse_call(command, json);
  v1::Reply reply;
  if (const MaybeFault fault = request ? validate_request(*request) : request.fault()) {
    *reply.mutable_error() = to_error(*fault);
  } else {
    simulation_->execute(request->commands(), reply);
  }
  return reply;
}

v1::Outcome Scenario::call(std::string_view command, std::string_view json) {
  const v1::Reply reply = attempt(command, json);
  if (reply.has_error()) throw std::runtime_error(to_fault(reply.error()).text());
  return reply.results(0);
}

void Scenario::run_ticks(uint64_t ticks) {
  while (ticks-- > 0) simulation_->step();
}

void Scenario::run(double seconds) { run_ticks(std::lround(seconds * world().settings().tick_hz)); }

double Scenario::run_until(double limit, const std::function<bool()>& done) {
  while (!done() && seconds() < limit) simulation_->step();
  return seconds();
}

double Scenario::seconds() const {
  return static_cast<double>(world().tick()) / world().settings().tick_hz;
}

Bodies Scenario::bodies() const {
  const Crowd& crowd = world().crowd();
  Bodies all;
  for (size_t i = 0; i < crowd.size(); ++i) {
    all.push_back({crowd.id[i], get(crowd.position, i), get(crowd.moved, i),
                   crowd.facing[i] * 360.0, world().profiles()[crowd.profile_of(i)].body.radius,
                   crowd.state_of(i), simulation_->registry().profiles[crowd.profile_of(i)].name,
                   world().targets()[crowd.target_of(i)].id,
                   slot::kHeld.get(crowd.slot[i]) ? crowd.slot[i] : 0, crowd.z_of(i)});
  }
  std::ranges::sort(all, {}, &Body::id);
  return all;
}

Body Scenario::body(uint32_t id) const {
  for (Body& found : bodies()) {
    if (found.id == id) return found;
  }
  throw std::runtime_error(fmt::format("no agent {}", id));
}

std::vector<std::string> Scenario::take_events() {
  std::vector<std::string> lines;
  for (const v1::Event& event : simulation_->take_changes().events) {
    const Field* kind = v1::Event::descriptor()->FindFieldByNumber(event.kind_case());
    lines.push_back(fmt::format("{} {}", event.tick(), kind->name()));
    const Message& content = v1::Event::GetReflection()->GetMessage(event, kind);
    if (const auto* about = dynamic_cast<const v1::AgentEvent*>(&content)) {
      lines.back() += fmt::format(" {} {}", about->agent(), about->target());
    }
  }
  return lines;
}

Scenario Scenario::saved_and_loaded() {
  return Scenario(to_toml(call("get_scene", R"({"agents": true})").get_scene().scene()));
}

Vec2 Scenario::target(std::string_view id) const {
  return world().targets()[world().targets().find(id)].position;
}

std::unique_ptr<Simulation> aged(const Simulation& simulation, uint64_t ticks, uint64_t ids_used) {
  stored::Simulation saved;
  simulation.save(saved);
  saved.set_tick(ticks);
  saved.set_ids_used(ids_used);
  saved.clear_version();  // The working state would still count the old steps.
  std::unique_ptr<Simulation> copy = must(Simulation::restore(saved));
  copy->count_all_as_changed();
  return copy;
}

std::string example_scene(std::string_view name) {
  return must(read_text_file(fmt::format("{}/scenes/{}", HORDEWIRE_ROOT, name), kMaxSceneBytes));
}

std::string manual_block(std::string_view page, const std::string& heading,
                         const std::string& language) {
  const std::string text =
      must(read_text_file(fmt::format("{}/docs/{}", HORDEWIRE_ROOT, page), kMaxSceneBytes));
  const size_t start =
      text.find('\n', text.find("```" + language, text.find("## " + heading + "\n")));
  return text.substr(start, text.find("```", start) - start);
}

std::string manual_command(std::string_view page, const std::string& heading) {
  const std::string line = manual_block(page, heading, "sh");
  return line.substr(line.find('{'), line.rfind('}') + 1 - line.find('{'));
}

std::string target_at(Vec2 position, std::string_view id, std::string_view more) {
  return fmt::format("\n[[targets]]\nid = '{}'\nposition = {}\n{}\n", id, point(position), more);
}

std::string agent_at(Vec2 position, std::string_view more) {
  return fmt::format("\n[[spawns]]\npositions = [{}]\n{}\n", point(position), more);
}

std::string horde_in(size_t count, Vec2 center, double radius, std::string_view more) {
  return fmt::format("\n[[spawns]]\ncount = {}\narea.circle = {{center = {}, radius = {}}}\n{}\n",
                     count, point(center), radius, more);
}

std::string wall_from(Vec2 from, Vec2 to, std::string_view more, double thickness) {
  return fmt::format("\n[[obstacles]]\nwall = {{points = [{}, {}], thickness = {}}}\n{}\n",
                     point(from), point(to), thickness, more);
}

std::string box_at(Vec2 center, Vec2 size, std::string_view more) {
  return fmt::format("\n[[obstacles]]\nbox = {{center = {}, size = {}}}\n{}\n", point(center),
                     point(size), more);
}

std::string profile(std::string_view groups, std::string_view name) {
  return fmt::format("\n[profiles.{}]\n{}\n", name, groups);
}

double mean(const Bodies& bodies, const std::function<double(const Body&)>& value) {
  double sum = 0;
  for (const Body& body : bodies) sum += value(body);
  return sum / static_cast<double>(bodies.size());
}

size_t count(const Bodies& bodies, const std::function<bool(const Body&)>& test) {
  return std::ranges::count_if(bodies, test);
}

double mean_speed(const Bodies& bodies) {
  return mean(bodies, [](const Body& body) { return length(body.velocity); });
}

// By a sweep along x, which shares nothing with the product's own search.
double overlap(const Bodies& bodies, double quantile) {
  Bodies sorted = bodies;
  std::ranges::sort(sorted, {}, [](const Body& body) { return body.position.x; });
  const double widest = std::ranges::max(sorted, {}, &Body::radius).radius;
  std::vector<double> deepest(sorted.size());
  for (size_t i = 0; i < sorted.size(); ++i) {
    for (size_t j = i + 1; j < sorted.size(); ++j) {
      const Vec2 offset = sorted[j].position - sorted[i].position;
      if (offset.x > 2 * widest) break;
      const double depth = 1 - length(offset) / (sorted[i].radius + sorted[j].radius);
      deepest[i] = std::max(deepest[i], depth);
      deepest[j] = std::max(deepest[j], depth);
    }
  }
  return TickTimes::quantile_of(deepest, quantile);
}

}  // namespace hordewire
