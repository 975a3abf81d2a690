#include "tests/support/walks.h"

#include "tests/support/files.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

constexpr double kShortestM = 5;
constexpr double kArrivedM = 1.5;

struct Trip {
  Vec2 start;
  Vec2 goal;
  double optimum = 0;
};

std::vector<Trip> read_trips(const std::string& path) {
  std::vector<Trip> trips;
  std::istringstream text(read_file(path));
  std::string skipped;
  std::getline(text, skipped);
  for (Trip trip; text >> skipped >> skipped >> skipped >> skipped >> trip.start.x >>
                  trip.start.y >> trip.goal.x >> trip.goal.y >> trip.optimum;) {
    const Vec2 half{0.5, 0.5};
    if (trip.optimum >= kShortestM)
      trips.push_back({trip.start + half, trip.goal + half, trip.optimum});
  }
  return trips;
}

/// The length of the walk, or nothing if it does not end beside the goal.
std::optional<double> walk(Scenario& s, const Trip& trip) {
  s.call("despawn", R"({"agents": {"all": true}})");
  s.call("set_target", fmt::format(R"({{"id": "p", "position": [{}, {}], "teleport": true}})",
                                   trip.goal.x, trip.goal.y));
  s.call("spawn", fmt::format(R"({{"positions": [[{}, {}]]}})", trip.start.x, trip.start.y));
  double walked = 0;
  Vec2 at = trip.start;
  for (const double limit = s.seconds() + 10 + trip.optimum; s.seconds() < limit;) {
    s.run_ticks(1);
    const Vec2 before = std::exchange(at, get(s.world().crowd().position, 0));
    walked += length(at - before);
    if (length(trip.goal - at) < kArrivedM &&
        s.world().level().passable(at, trip.goal, Level::kRayRadiusM)) {
      return walked + length(trip.goal - at);
    }
  }
  return {};
}

}  // namespace

Walks walk_published_pairs(const std::string& map, size_t stride) {
  const std::string level = public_data("movingai/" + map + ".map");
  if (level.empty()) return {};
  const std::vector<Trip> trips = read_trips(public_data("movingai/" + map + "-even-1.scen"));
  Walks walks;
  Scenario s(fmt::format("level.file = '{}'", level));
  for (size_t i = 0; i < trips.size(); i += stride) {
    ++walks.count;
    const std::optional<double> walked = walk(s, trips[i]);
    if (!walked) continue;
    const double ratio = *walked / trips[i].optimum;
    walks.mean_ratio += (ratio - walks.mean_ratio) / static_cast<double>(++walks.arrived);
    walks.worst_ratio = std::max(walks.worst_ratio, ratio);
  }
  return walks;
}

}  // namespace hordewire
