#include "sim/nav/crowd_pricing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace hordewire {
namespace {

using Occupancy = CellCosts::Occupancy;

// Densities are in agents of the default size to a square metre.
/// Others begin to slow an agent at the first of these, and set its speed from the second on.
constexpr float kSparseDensity = 0.15F;
constexpr float kDenseDensity = 0.7F;
// A cell keeps its occupancy until the density falls to a share of what earned it.
constexpr float kStandingDensity = 0.6F;
constexpr float kOccupiedDensity = 0.45F;
constexpr float kKeptShare = 0.7F;
/// At this share of its top speed an agent holds nobody up.
constexpr float kFreeFlowShare = 0.8F;
/// The gap between the surfaces of packed bodies.
constexpr float kPackedGapM = 0.087F;
constexpr float kDefaultRadiusM = 0.4F;
/// A page with less than this on it changes no cell's cost.
constexpr float kLeastLoad = 1.5F;
/// A wider body is spread over the cells that it covers.
constexpr double kWidestPointM = 0.75;

constexpr int64_t kPricingWork = 600;
constexpr int64_t kAgentsForOneWork = 2;

/// Blurring reaches two cells, and the third spares the loops a test at the border.
constexpr int32_t kApron = 3;
constexpr int32_t kPatchSide = kPageM + 2 * kApron;
constexpr size_t kPatchCells = size_t{kPatchSide} * kPatchSide;

// These loops are written in vectors, because GCC leaves overlapping reads and choices scalar.
constexpr size_t kAtOnce = 4;
using Floats = float __attribute__((vector_size(kAtOnce * sizeof(float))));
using Ints = decltype(Floats{} < Floats{});

template <class Vector>
Vector load(const void* first) {
  Vector lanes;
  std::memcpy(&lanes, first, sizeof lanes);
  return lanes;
}
void store(void* first, auto lanes) { std::memcpy(first, &lanes, sizeof lanes); }

/// Takes a node that has been copied into a word, or a vector of them.
auto edges_of(auto node) {
  static_assert(std::endian::native == std::endian::little && sizeof(NavGrid::Node) == 4);
  return node >> 8 * offsetof(NavGrid::Node, edges) & UINT8_MAX;
}

/// The crowd's density on one page and a little way round it.
class DensityPatch {
 public:
  DensityPatch(const NavGrid& grid, Cell page)
      : origin_(first_cell_of(page) + Cell{-kApron, -kApron}) {
    for (int32_t y = 0; y < kPatchSide; ++y) {
      copy_nodes<kApron>(grid, {0, y});
      copy_nodes<kPageM>(grid, {kApron, y});
      copy_nodes<kApron>(grid, {kApron + kPageM, y});
    }
  }

  /// Shares `weight` among the four nearest cells that a body can stand in.
  void add(Vec2 position, float weight, float pace) {
    const Vec2 local = position - centre_of(origin_);
    const Cell low = cell_at(local);
    if (std::min(low.x, low.y) < 0 || std::max(low.x, low.y) >= kPatchSide - 1) return;
    const auto right = static_cast<float>(local.x - low.x);
    const auto up = static_cast<float>(local.y - low.y);
    const int32_t first = low.y * kPatchSide + low.x;
    const std::array cells{first, first + 1, first + kPatchSide, first + kPatchSide + 1};
    std::array shares{(1 - right) * (1 - up), right * (1 - up), (1 - right) * up, right * up};
    float total = 1e-6F;
    for (size_t i = 0; i < cells.size(); ++i)
      total += shares[i] *= edges_of(nodes_[cells[i]]) != 0 ? 1 : 0;
    for (size_t i = 0; i < cells.size(); ++i) {
      all_[cells[i]] += shares[i] * (weight / total);
      moving_[cells[i]] += shares[i] * (weight / total) * pace;
    }
  }

  void add_disc(Vec2 centre, double radius, float pace) {
    const Cell first = cell_at(centre - Vec2{radius, radius});
    const Cell last = cell_at(centre + Vec2{radius, radius});
    for (int32_t y = first.y; y <= last.y; ++y) {
      for (int32_t x = first.x; x <= last.x; ++x) {
        const Vec2 point{x + 0.5, y + 0.5};
        if (length_sq(point - centre) < radius * radius) add(point, kPackedDensity, pace);
      }
    }
  }

  void blur() {
    for (Values* values : {&all_, &moving_}) {
      for (int round = 0; round < 2; ++round) {
        blur_along<1, 0>(*values);
        blur_along<kPatchSide, 2>(*values);
      }
    }
  }

  /// All agents, and the same weighted by how freely each moves, from a cell of the page on.
  std::pair<Floats, Floats> at(size_t index) const {
    const size_t own = (index / kPageM + kApron) * kPatchSide + index % kPageM + kApron;
    return {load<Floats>(&all_[own]), load<Floats>(&moving_[own])};
  }

 private:
  using Values = std::array<float, kPatchCells>;

  template <size_t kCount>
  void copy_nodes(const NavGrid& grid, Cell first) {
    const Cell cell = origin_ + first;
    if (const NavGrid::Page* page = grid.find(page_of(cell))) {
      std::memcpy(&nodes_[first.y * kPatchSide + first.x], &page->nodes[index_of(cell)],
                  kCount * sizeof(NavGrid::Node));
    }
  }

  /// Blurs with the weights 1, 2 and 1, and never across a closed edge.
  template <int32_t kStride, int kStep>
  void blur_along(Values& values) const {
    constexpr size_t kCount = (kPatchCells - kPatchSide) / 8 * 8;
    std::array<float, kCount + kStride> flux;
    std::fill_n(flux.begin(), kStride, 0.F);
    for (size_t i = 0; i < kCount; i += kAtOnce) {
      const Floats open =
          __builtin_convertvector(edges_of(load<Ints>(&nodes_[i])) >> kStep & 1, Floats);
      const Floats rise = load<Floats>(&values[i + kStride]) - load<Floats>(&values[i]);
      store(&flux[i + kStride], rise * (0.25F * open));
    }
    for (size_t i = 0; i < kCount; i += kAtOnce) {
      const Floats gain = load<Floats>(&flux[i + kStride]) - load<Floats>(&flux[i]);
      store(&values[i], load<Floats>(&values[i]) + gain);
    }
  }

  Cell origin_;
  /// Each node is one word, so that rows are copied whole and read by vectors.
  std::array<int32_t, kPatchCells> nodes_{};
  Values all_{};
  Values moving_{};
};

/// The ground that a body takes up in a packed crowd, over what one of the default size does.
float weight_of(float radius) {
  const float pitch = (2 * radius + kPackedGapM) / (2 * kDefaultRadiusM + kPackedGapM);
  return pitch * pitch;
}

Floats least(Floats a, float b) { return a > b ? b : a; }

/// A cost changes only by a clear margin, so that a crowd that barely moves starts no flood.
Ints next_cost(Ints cost, Floats density, Floats moving) {
  constexpr float kMost = 1.F * CellCosts::kJammed / CellCosts::kOpen;
  const Floats share = (density - kSparseDensity) / (kDenseDensity - kSparseDensity);
  const Floats occupied = share < 0 ? 0 : least(share, 1);
  const Floats slowness = density < kMost * moving ? density / moving : kMost;
  const Floats price = least(1 + occupied * (slowness - 1) + density / kPackedDensity, kMost);
  const Ints wanted = __builtin_convertvector(price * CellCosts::kOpen + 0.01F, Ints);
  const Ints margin = 1 + (cost >> 2);
  const Ints at_an_end = (wanted == CellCosts::kOpen) | (wanted == CellCosts::kJammed);
  return (at_an_end | (wanted - cost > margin) | (cost - wanted > margin)) ? wanted : cost;
}

constexpr auto kEmpty = static_cast<int32_t>(Occupancy::kEmpty);
constexpr auto kMoving = static_cast<int32_t>(Occupancy::kMoving);
constexpr auto kStanding = static_cast<int32_t>(Occupancy::kStanding);

Ints next_occupancy(Ints before, Floats density, Floats moving) {
  const Floats whole = Floats{} + 1;
  const Ints stands =
      density - moving > kStandingDensity * (before == kStanding ? kKeptShare : whole);
  const Ints is_occupied = density > kOccupiedDensity * (before == kEmpty ? whole : kKeptShare);
  static_assert(kEmpty == 0);
  return stands ? kStanding : is_occupied & kMoving;
}

/// Returns whether any cell is other than open and empty.
bool update_page(const DensityPatch& patch, uint64_t now, CellCosts::Page& page) {
  constexpr float kTrace = 0.1F;
  std::array<int32_t, kCellsPerPage> costs;
  std::array<int32_t, kCellsPerPage> occupancy;
  for (size_t i = 0; i < kCellsPerPage; ++i) {
    costs[i] = page.costs[i];
    occupancy[i] = static_cast<int32_t>(page.occupancy[i]);
  }
  Ints changed{};
  Ints in_use{};
  for (size_t i = 0; i < kCellsPerPage; i += kAtOnce) {
    const auto [density, moving] = patch.at(i);
    const Ints bare = density < kTrace;
    const auto old_cost = load<Ints>(&costs[i]);
    const auto old_occupancy = load<Ints>(&occupancy[i]);
    const Ints cost = bare ? CellCosts::kOpen : next_cost(old_cost, density, moving);
    const Ints occupied = bare ? kEmpty : next_occupancy(old_occupancy, density, moving);
    changed |= (cost ^ old_cost) | (occupied ^ old_occupancy);
    in_use |= cost ^ CellCosts::kOpen;
    store(&costs[i], cost);
    store(&occupancy[i], occupied);
  }
  for (size_t i = 0; i < kCellsPerPage; ++i) {
    page.costs[i] = static_cast<uint8_t>(costs[i]);
    page.occupancy[i] = static_cast<Occupancy>(occupancy[i]);
  }
  const auto any = [](Ints lanes) { return (lanes[0] | lanes[1] | lanes[2] | lanes[3]) != 0; };
  if (any(changed)) page.changed_at = now;
  return any(in_use);
}

}  // namespace

int64_t price_crowd(const Step& step, const NavGrid& grid, Cell page, CellCosts& costs) {
  const Crowd& crowd = step.crowd;
  const Vec2 corner = corner_of(page);
  const Level& level = step.level.at(first_cell_of(page));
  const Rect area = Rect{corner, corner + Vec2{kPageM, kPageM}}.grown(
      kApron +
      (step.profiles.largest_radius() > kWidestPointM ? step.profiles.largest_radius() : 0));
  const auto forget = [&] {
    costs.pages.erase_if([&](Cell at, const auto&) { return at == page; });
  };
  int64_t agents = 0;
  step.rows.for_each_run(area, [&](size_t first, size_t last) { agents += last - first; });
  if (static_cast<float>(agents) * weight_of(step.profiles.largest_radius()) < kLeastLoad) {
    if (costs.pages.find(page)) forget();
    return 0;
  }
  DensityPatch patch(grid, page);
  step.rows.for_each_in(area, [&](size_t agent) {
    const Profile& profile = step.profile_of(agent);
    if (!profile.body.solid ||
        (crowd.floor_of(agent) != level.floor() && !level.holds(crowd.spot_of(agent))))
      return;
    const auto speed = static_cast<float>(length(get(crowd.moved, agent)));
    const float pace = std::min(speed / (kFreeFlowShare * profile.movement.max_speed + 1e-6F), 1.F);
    const Vec2 position = get(crowd.position, agent);
    profile.body.radius > kWidestPointM ? patch.add_disc(position, profile.body.radius, pace)
                                        : patch.add(position, weight_of(profile.body.radius), pace);
  });
  patch.blur();
  if (CellCosts::Page* known = costs.pages.find(page)) {
    if (!update_page(patch, step.number, *known)) forget();
  } else if (CellCosts::Page fresh; update_page(patch, step.number, fresh)) {
    costs.pages.obtain(page) = fresh;
  }
  return kPricingWork + agents / kAgentsForOneWork;
}

}  // namespace hordewire
