#include "sim/behaviors/group_pace.h"

#include <cmath>
#include <vector>

namespace hordewire {
namespace {

constexpr uint64_t kMeasuredEverySteps = 16;

struct GroupProgress {
  /// The others are measured from the first member that is met, since a loop has no start.
  double first_m = 0;
  double summed_leads_m = 0;
  size_t members = 0;
};

bool marches(const Step& step, size_t agent) {
  const Crowd& crowd = step.crowd;
  return AgentState(traits::kState.get(crowd.traits[agent])) == AgentState::kPatrolling &&
         get(crowd[kPatrolOffset], agent) != Vec2{} && crowd[kPatrolPoint][agent] > 0 &&
         crowd[kPatrolPoint][agent] <= step.patrols[crowd[kPatrol][agent]].points.size();
}

}  // namespace

void measure_patrol_leads(const Step& step) {
  Crowd& crowd = step.crowd;
  if (!crowd[kPatrolOffset].allocated() || step.number % kMeasuredEverySteps != 0) return;
  crowd.enable(crowd[kPatrolLead]);
  std::vector<GroupProgress> groups(step.patrols.all().size());
  for (size_t i = 0; i < crowd.size(); ++i) {
    if (!marches(step, i)) continue;
    const Path& path = step.patrols[crowd[kPatrol][i]];
    const std::span<const double> distances = step.patrols.distances(crowd[kPatrol][i]);
    const size_t next = crowd[kPatrolPoint][i] - 1;
    const Vec2 place = path.points[next].position + get(crowd[kPatrolOffset], i);
    const double progress = distances[next] - length(place - get(crowd.position, i));
    GroupProgress& group = groups[crowd[kPatrol][i]];
    if (group.members++ == 0) group.first_m = progress;
    double lead = progress - group.first_m;
    if (const double lap = distances.back(); path.loop && lap > 0)
      lead = wrap_turns(lead / lap) * lap;
    group.summed_leads_m += lead;
    crowd[kPatrolLead][i] = static_cast<float>(lead);
  }
  for (size_t i = 0; i < crowd.size(); ++i) {
    const GroupProgress& group = groups[crowd[kPatrol][i]];
    crowd[kPatrolLead][i] =
        marches(step, i)
            ? crowd[kPatrolLead][i] -
                  static_cast<float>(group.summed_leads_m / static_cast<double>(group.members))
            : 0;
  }
}

}  // namespace hordewire
