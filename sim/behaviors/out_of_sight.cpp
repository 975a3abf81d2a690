#include "sim/behaviors/out_of_sight.h"

namespace hordewire {
namespace {

constexpr double kMinLeaderSpeed = 0.1;
constexpr uint32_t kLedPeriodSteps = 4;
constexpr size_t kMostSamples = 64;

struct Leaders {
  std::array<uint32_t, kMostSamples + 1> indices;
  size_t count = 0;
  std::span<const uint32_t> all() const { return std::span(indices).first(count); }
};

/// Where an agent looks for leaders. It starts somewhere else in every step, so that in a dense
/// crowd no side is favoured.
struct Window {
  Window(const Step& step, size_t agent)
      : region(step.rows.region(Rect::around(get(step.crowd.position, agent),
                                             step.profile_of(agent).out_of_sight.follow_radius))),
        rows(static_cast<uint32_t>(region.last_row - region.first_row + 1)),
        chance(scramble(step.number << 32 | step.crowd.id[agent])) {}
  uint32_t starting_row() const {
    return static_cast<uint32_t>((chance & UINT32_MAX) * rows >> 32);
  }

  Rows::Region region;
  uint32_t rows;
  uint64_t chance;
};

/// Examines neighbours in the order of the rows.
Leaders search(const Agent& self) {
  Leaders found;
  const Crowd& crowd = self.crowd;
  const double radius = self.profile.out_of_sight.follow_radius;
  const Window window(self.step, self.index);
  const auto& [region, rows, chance] = window;
  size_t samples = std::min<size_t>(self.profile.out_of_sight.neighbor_samples, kMostSamples);
  // Those in the window's corners are no samples, but must not make the search long either.
  size_t tries = 4 * samples;
  constexpr int32_t kLeaderBits = traits::kTarget.mask() | traits::kAwareness.mask();
  const int32_t leader = self.traits & traits::kTarget.mask();
  uint32_t row = window.starting_row();
  for (uint32_t done = 0; done < rows && samples > 0; ++done, row = row + 1 == rows ? 0 : row + 1) {
    const auto [first, last] = self.step.rows.run(region, region.first_row + row);
    size_t other = first + ((chance >> 32) * (last - first) >> 32);
    for (size_t left = std::min(last - first, tries); left > 0 && samples > 0; --left, --tries) {
      const size_t near = static_cast<size_t>(other != self.index) &
                          static_cast<size_t>(length_sq(get(crowd.position, other) -
                                                        self.position) <= radius * radius) &
                          static_cast<size_t>(self.is_level_with(other));
      samples -= near;
      found.indices[found.count] = static_cast<uint32_t>(other);
      found.count += near & static_cast<size_t>((crowd.traits[other] & kLeaderBits) == leader);
      other = other + 1 == last ? first : other + 1;
    }
  }
  return found;
}

void follow(const Agent& self) {
  Vec2 sum;
  size_t leaders = 0;
  const bool lost = self.crowd.awareness_of(self.index) == Awareness::kLost;
  if (lost) {
    const Leaders found = search(self);
    for (const uint32_t leader : found.all()) sum = sum + get(self.crowd.moved, leader);
    leaders = found.count;
  }
  float& memory = self.crowd[kLeadMemory][self.index];
  if (leaders > 0 && length(sum) >= kMinLeaderSpeed * static_cast<double>(leaders)) {
    set(self.crowd[kLeadDirection], self.index, unit(sum));
    memory = 1;
  } else {
    const float time = self.profile.out_of_sight.memory_time;
    // One that was led has not looked for a while, and on average lost them halfway through that.
    const float steps = memory == 1 ? (kLedPeriodSteps + 1) / 2.F : 1;
    memory = lost && time > 0 ? std::max(memory - steps * self.step.dt / time, 0.F) : 0;
  }
}

/// Has each lost agent look for leaders, and keeps up its memory of them.
void find_leaders(const Step& step) {
  const auto follows = [](const Profile& profile) { return profile.out_of_sight.enabled; };
  if (!step.profiles.any_in_use(follows)) return;
  Crowd& crowd = step.crowd;
  crowd.enable_all(crowd[kLeadDirection], crowd[kLeadMemory]);
  // One that has a leader is already going the right way, and need not look in every step.
  const auto is_due = [&](size_t i) {
    const float memory = crowd[kLeadMemory][i];
    const int lost = traits::kAwareness.get(crowd.traits[i]) == int{uint8_t(Awareness::kLost)};
    return (lost | static_cast<int>(memory > 0)) &
           (static_cast<int>(memory < 1) |
            static_cast<int>(step.beat_of(i) % kLedPeriodSteps == 0));
  };
  for_each_agent(
      step, follows, is_due, follow,
      {&crowd.id, &crowd.position.x, &crowd.position.y, &crowd[kLeadDirection].x,
       &crowd[kLeadDirection].y},
      [&](size_t i) {
        const Window window(step, i);
        if (window.rows == 0) return;
        step.rows.prefetch_run(
            window.region, window.region.first_row + window.starting_row(),
            {&crowd.traits, &crowd.position.x, &crowd.position.y, &crowd.moved.x, &crowd.moved.y});
      });
}

void forget_leaders(Crowd& crowd, size_t agent, const Profile& profile, AgentEvents& /*events*/) {
  if (!profile.out_of_sight.enabled && crowd[kLeadMemory].allocated())
    crowd[kLeadMemory][agent] = 0;
}

void explain_leaders(const Agent& self, Explanation& explanation) {
  if (self.crowd.awareness_of(self.index) != Awareness::kLost) return;
  const Leaders found = search(self);
  std::vector<uint32_t> ids;
  for (const uint32_t leader : found.all()) ids.push_back(self.crowd.id[leader]);
  std::ranges::sort(ids);
  explanation.add("leaders", std::move(ids));
}

}  // namespace

constinit const Behavior kOutOfSight{.sense = find_leaders,
                                     .sense_radius = [](const Profile& profile) -> double {
                                       return profile.out_of_sight.follow_radius;
                                     },
                                     .adopt_profile = forget_leaders,
                                     .explain = explain_leaders};

}  // namespace hordewire
