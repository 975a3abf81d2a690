#include "sim/commands/routing_review.h"

#include <fmt/format.h>

#include <map>

#include "sim/nav/grid_audit.h"

namespace hordewire {
namespace {

/// Each size takes a search of the whole level. The smallest bodies come first.
constexpr size_t kMostSizesReviewed = 8;
/// Any level has a few nooks between the grid's points, which agents walk straight out of.
constexpr size_t kLeastMissedCells = 4;
constexpr double kLeastMissedShare = 0.005;
constexpr double kNarrowestInACrowdM = 0.35;
constexpr int64_t kLeastCrowd = 100;

/// The first profile of each body size that routes. If the scene has agents, only theirs count.
std::map<uint16_t, size_t> profiles_by_size(const World& world) {
  std::map<uint16_t, size_t> found;
  for (size_t i = 0; i < world.profiles().size(); ++i) {
    const Profile& profile = world.profiles()[i];
    if (profile.routing.enabled &&
        (world.crowd().size() == 0 || world.profiles().population(i) > 0))
      found.try_emplace(FlowFieldKey::size_of(profile), i);
  }
  while (found.size() > kMostSizesReviewed) found.erase(std::prev(found.end()));
  return found;
}

}  // namespace

std::vector<Fault> review_routing(const World& world, const NameRegistry& registry) {
  std::vector<Fault> warnings;
  if (!world.level().blocks_anything() || world.level().floors()) return warnings;
  const std::optional<size_t> open =
      largest_island(world.level(), FlowFieldKey{.size = 1}.radius());
  for (const auto& [size, index] : profiles_by_size(world)) {
    const std::optional<GridAudit> audit =
        audit_grid(world.level().view(FlowFieldKey{size}.view()), FlowFieldKey{size}.radius());
    if (!audit || !open) break;
    const std::string field = fmt::format("profiles.{}", registry.profiles[index].name);
    const double width = 2 * world.profiles()[index].body.radius;
    if (audit->missed >= kLeastMissedCells &&
        audit->missed > kLeastMissedShare * audit->largest_island) {
      warnings.push_back(invalid(
          field + ".routing",
          fmt::format("finds no way out of about {} m² that this body could leave, as at ({:.1f}, "
                      "{:.1f}): routes have one point in each square metre, and the passages here "
                      "lie closer together; scale the level and the bodies up, as with "
                      "level.meters_per_tile",
                      audit->missed, audit->missed_passage.x, audit->missed_passage.y)));
    } else if (width < kNarrowestInACrowdM && world.profiles().population(index) >= kLeastCrowd) {
      warnings.push_back(invalid(
          field + ".body.radius",
          fmt::format(
              "makes a body {:.3g} m wide, and a crowd of those under {} m may set behind a "
              "corner or a door: jams are measured by the square metre; scale the level and "
              "the bodies up, as with level.meters_per_tile",
              width, kNarrowestInACrowdM)));
    } else if (2 * audit->largest_island < *open) {
      warnings.push_back(invalid(
          field + ".body.radius",
          fmt::format("makes a body {:.3g} m wide, which can walk within at most {}% of the level, "
                      "since its passages are narrower; lower it, or raise level.meters_per_tile",
                      width, 100 * audit->largest_island / *open)));
    }
  }
  return warnings;
}

}  // namespace hordewire
