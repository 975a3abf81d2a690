#include "sim/import/navmesh/drop_links.h"

#include <fmt/format.h>

#include "proto/schema/reflect.h"

namespace hordewire {
namespace {

/// A body needs about this much ground round its centre.
constexpr double kRoomM = 0.45;
constexpr size_t kWidestLinkM = 4;

struct Drop {
  Spot from;
  Spot to;
};

std::optional<Spot> ground_near(const Floors& floors, Vec2 point, double z) {
  for (const Footing& ground : floors.all_at(point)) {
    if (std::abs(ground.z - z) <= floors.max_step()) return ground;
  }
  return {};
}

bool has_room(const Floors& floors, Spot at, Vec2 axis) {
  return std::ranges::all_of(
      std::array{axis, axis * -1, left_of(axis), left_of(axis) * -1},
      [&](Vec2 way) { return ground_near(floors, at + way * (0.9 * kRoomM), at.z).has_value(); });
}

std::optional<Spot> highest_below(const Floors& floors, Vec2 point, double z) {
  std::optional<Spot> found;
  for (const Footing& ground : floors.all_at(point)) {
    if (ground.z < z) found = ground;
  }
  return found;
}

std::optional<Drop> drop_at(const Floors& floors, Spot edge, Vec2 outwards, double max_drop) {
  // A railing stops a drop, though one can see over it.
  constexpr double kKneeM = 0.1;
  const std::optional<Spot> from = ground_near(floors, edge - outwards * kRoomM, edge.z);
  if (!from || !has_room(floors, *from, outwards)) return {};
  for (const double out : {0.8, 1.3, 1.8}) {
    const std::optional<Spot> to =
        highest_below(floors, edge + outwards * out, edge.z + kLeastHeadroomM);
    if (to && to->z >= edge.z - floors.max_step()) break;
    if (!to || edge.z - to->z > max_drop + kKneeM) continue;
    const double knee = std::max(edge.z, from->z) + floors.max_step() + kKneeM;
    if (floors.first_hit({*from, knee}, {*to, knee}, true)) break;
    if (has_room(floors, *to, outwards)) return Drop{*from, *to};
  }
  return {};
}

/// `run` has a drop for each metre of a ledge.
void add_link(std::span<const Drop> run, std::vector<v1::Link>& links) {
  if (run.empty()) return;
  const auto middle = [&](Spot Drop::* end) {
    const Spot& first = run.front().*end;
    const Spot& last = run.back().*end;
    return Spot{(first + last) * 0.5, (first.z + last.z) / 2};
  };
  v1::Link& link = links.emplace_back();
  link.set_id(fmt::format("drop#{}", links.size() - 1));
  assign(*link.mutable_from(), middle(&Drop::from), true);
  assign(*link.mutable_to(), middle(&Drop::to), true);
  link.set_width(static_cast<float>(run.size()));
  link.set_kind(v1::LINK_KIND_DROP);
}

}  // namespace

std::vector<v1::Link> drop_links(const Floors& floors, double max_drop) {
  std::vector<v1::Link> links;
  // A curved ledge has many short edges, which share out their metres.
  double owed_m = 0.5;
  for (const FloorEdge& edge : floors.edges().of_surface) {
    owed_m += length(edge.to - edge.from);
    const auto count = static_cast<int>(owed_m);
    owed_m -= count;
    std::vector<Drop> run;
    for (int i = 0; i < count && links.size() <= kMaxLinkLanes; ++i) {
      const std::optional<Drop> drop =
          drop_at(floors, edge.at((i + 0.5) / count), edge.outwards(), max_drop);
      const bool goes_on =
          drop && !run.empty() && run.size() < kWidestLinkM &&
          length((drop->to - drop->from) - (run.back().to - run.back().from)) < kRoomM / 2 &&
          std::abs(drop->to.z - run.back().to.z) < floors.max_step();
      if (!goes_on) add_link(std::exchange(run, {}), links);
      if (drop) run.push_back(*drop);
    }
    add_link(run, links);
  }
  return links;
}

}  // namespace hordewire
