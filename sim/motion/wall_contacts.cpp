#include "sim/motion/wall_contacts.h"

#include "sim/level/wall_survey.h"
#include "sim/motion/move.h"
#include "sim/state/agent.h"

namespace hordewire {
namespace {

/// A body that rests against a wall is moved by less than this.
constexpr float kPressedInM = 0.01F;

struct WallContact {
  uint32_t agent;
  /// No wall but this one is within `slack` of the body. It is null if there may be several.
  const Wall* wall;
  float slack;
};

Vec2 slide(const Step& step, const WallContact& contact, Vec2 from, Vec2 to) {
  const Profile& profile = step.profile_of(contact.agent);
  const double radius = profile.body.radius;
  if (contact.wall && profile.view == 0) {
    if (const auto along = Level::slide_along(*contact.wall, from, to, radius, contact.slack))
      return *along;
  }
  return Agent(step, contact.agent).level.slide(from, to, radius);
}

void resolve(const Step& step, const WallContact& contact) {
  Crowd& crowd = step.crowd;
  const size_t agent = contact.agent;
  const Vec2 position = get(crowd.position, agent);
  const Vec2 wanted = get(step.scratch.next_position, agent);
  const Vec2 reached = slide(step, contact, position, wanted);
  if (reached == wanted) return;
  step.deflect(agent, reached);
  crowd.wall_clearance[agent] = 0;
}

/// Measures each agent's clearance at its next position, and moves those that touch a wall.
void collide_batch(const Step& step, std::span<const uint32_t> agents, WallSurvey& survey) {
  Crowd& crowd = step.crowd;
  std::array<float, WallSurvey::kMostPoints> radii;
  std::array<float, WallSurvey::kMostPoints> strides;
  survey.run(agents.size(), [&](size_t i) {
    const Vec2 wanted = get(step.scratch.next_position, agents[i]);
    const Vec2 way = wanted - get(crowd.position, agents[i]);
    strides[i] = static_cast<float>(std::abs(way.x) + std::abs(way.y));
    radii[i] = step.profiles.table().body.radius[crowd.profile_of(agents[i])];
    return WallSurvey::Query{&step.level.on_floor(crowd.floor_of(agents[i])).walls(), wanted,
                             radii[i] + strides[i] + kPressedInM};
  });
  std::array<WallContact, WallSurvey::kMostPoints> contacts;
  std::array<uint8_t, WallSurvey::kMostPoints> numbers;
  size_t count = 0;
  for (size_t i = 0; i < agents.size(); ++i) {
    numbers[count] = static_cast<uint8_t>(i);
    const auto [clearance, only] = survey[i];
    crowd.wall_clearance[agents[i]] = clearance;
    contacts[count] = {agents[i], only, strides[i] + kPressedInM};
    // A long step is slid in parts, which would move it even where its end is clear.
    count += clearance <= std::max(radii[i], strides[i]) ? 1 : 0;
  }
  for (const uint8_t number : std::span(numbers).first(count)) survey.prefetch_walls(number);
  for (const WallContact& contact : std::span(contacts).first(count)) resolve(step, contact);
}

}  // namespace

void collide_with_walls(const Step& step) {
  if (!step.level.blocks_anything()) return;
  step.crowd.enable(step.crowd.wall_clearance);
  step.workers.for_ranges(step.crowd.size(), [&](Range range) {
    std::array<uint32_t, Workers::kRangeSize + Words::kInLine> listed;
    const size_t count = spend_clearance(step, range, listed.data());
    WallSurvey survey;
    for (size_t first = 0; first < count; first += WallSurvey::kMostPoints) {
      const size_t size = std::min(WallSurvey::kMostPoints, count - first);
      collide_batch(step, std::span(listed).subspan(first, size), survey);
    }
  });
}

}  // namespace hordewire
