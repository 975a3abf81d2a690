#include "sim/nav/traffic.h"

#include <algorithm>

#include "sim/nav/crowd_pricing.h"

namespace hordewire {
namespace {

/// Each page is priced, and each jam flooded, about this often.
constexpr float kRefreshSeconds = 1.067F;
/// A page stays part of a jam for this long after anybody was held up there.
constexpr float kJamKeptSeconds = 3;
/// Fields that the budget has not let be checked for this long are no longer followed.
constexpr float kStaleSeconds = 10;
constexpr float kLaneTimeoutSeconds = 45;
// These bound the memory: a survey takes 24 KiB for a page, and a jam keeps at most 16 KiB.
constexpr size_t kMostFloodedPages = 1024;
constexpr size_t kMostJams = 256;

uint64_t steps_in(float seconds, const Step& step) { return std::lround(seconds / step.dt); }

/// The jam's pages and their neighbours, on every floor, as far as the plain field goes.
std::vector<Cell> pages_round(const std::map<Cell, uint64_t>& jammed, const FlowField& field,
                              size_t floors) {
  std::vector<Cell> pages;
  for (const auto& [page, when] : jammed) {
    if (pages.size() >= 9 * kMostFloodedPages) break;
    for (int32_t i = 0; i < 9; ++i) {
      for (size_t floor = 0; floor < floors; ++floor) {
        const Cell near = page_on_floor(page + Cell{i % 3 - 1, i / 3 - 1}, floor);
        if (field.pages.find(near)) pages.push_back(near);
      }
    }
  }
  std::ranges::sort(pages);
  pages.erase(std::unique(pages.begin(), pages.end()), pages.end());
  pages.resize(std::min(pages.size(), kMostFloodedPages));
  return pages;
}

/// The bodies of the targets that stand still on those pages and are not where the field leads.
std::vector<WeightedGrid::Blocker> blockers_of(const Step& step, FlowFieldKey key,
                                               std::span<const Cell> pages) {
  std::vector<WeightedGrid::Blocker> blockers;
  if (key.is_to_the_nearest()) return blockers;
  for (const uint16_t index : step.targets.active()) {
    const Target& target = step.targets[index];
    if (index == key.target || !step.targets.is_still(index) ||
        !std::ranges::binary_search(pages, page_of(cell_at(target.position, target.floor)))) {
      continue;
    }
    blockers.push_back(
        {{target.position, target.position, target.radius + key.radius()}, target.floor});
  }
  return blockers;
}

/// How far from a source the widest band of the field's followers reaches.
double widest_band_m(const Step& step, FlowFieldKey key) {
  if (key.is_to_a_place()) return Rect::kInfinity;
  double band = 0;
  for (const size_t index : step.profiles.in_use()) {
    const Profile& profile = step.profiles[index];
    if (FlowFieldKey::size_of(profile) == key.size)
      band = std::max<double>(band, profile.surround.standoff + profile.surround.width);
  }
  double body = 0;
  for (const uint16_t index : step.targets.active()) {
    if (key.is_to_the_nearest() || key.target == index)
      body = std::max(body, step.targets[index].radius);
  }
  return body + key.radius() + band;
}

}  // namespace

void Traffic::demand(std::span<const FlowFieldDemand> demands, uint64_t now) {
  // Agents report row by row, so the same few pages come up again and again.
  std::array<const FlowFieldDemand*, 32> noted{};
  for (const FlowFieldDemand& demand : demands) {
    if (!demand.jammed) continue;
    const Cell page = page_of(demand.cell);
    const FlowFieldDemand*& last = noted[static_cast<uint32_t>(page.x) % noted.size()];
    if (last && page_of(last->cell) == page && last->key == demand.key) continue;
    last = &demand;
    if (jams_.size() < kMostJams || jams_.contains(demand.key)) jams_[demand.key].pages[page] = now;
  }
}

int64_t Traffic::advance(const Step& step, const FlowFieldCache& flow_fields) {
  drop_unused(step, flow_fields);
  int64_t work = 0;
  price(step, flow_fields, work);
  while (work < kBudgetCells) {
    const std::optional<FlowFieldKey> key =
        surveying_ ? surveying_ : most_overdue(step, flow_fields);
    if (!key) break;
    const TieredFlowField& flow = *flow_fields.find(*key);
    if (!surveying_) {
      start_survey(step, *key, flow, work);
    } else if (survey_.advance(step.level.view(key->view()), flow, *costs(key->size), work,
                               kBudgetCells)) {
      end_survey(step, jams_.at(*key));
    }
  }
  return work;
}

void Traffic::drop_unused(const Step& step, const FlowFieldCache& flow_fields) {
  for (auto& [key, jam] : jams_) {
    if (step.number % FlowFieldCache::kPlanPeriod != 0) break;
    const auto is_old = [&](const auto& page) {
      return page.second + steps_in(kJamKeptSeconds, step) < step.number;
    };
    // A body in a doorway is remembered for as long as anybody is on the way round it.
    if (!jam.has_blockers || std::ranges::all_of(jam.pages, is_old))
      std::erase_if(jam.pages, is_old);
    if (key != surveying_ && jam.fields &&
        *jam.checked_at + steps_in(kStaleSeconds, step) < step.number) {
      jam.fields.reset();
      jam.inputs = 0;
    }
  }
  std::erase_if(jams_, [&](const auto& jam) {
    return jam.second.pages.empty() || !flow_fields.find(jam.first);
  });
  if (surveying_ && !jams_.contains(*surveying_)) surveying_.reset();
  std::erase_if(pricings_, [&](const auto& item) { return !flow_fields.grid_in_use(item.first); });
}

// Half of the budget is left for floods, however large the crowd is.
void Traffic::price(const Step& step, const FlowFieldCache& flow_fields, int64_t& work) {
  const uint64_t period = steps_in(kRefreshSeconds, step);
  const std::vector<uint16_t> sizes = flow_fields.sizes_in_use();
  for (const uint16_t size : sizes)
    pricings_.try_emplace(size, Pricing{.round_began = step.number});
  for (size_t turn = 0; turn < sizes.size(); ++turn) {
    const uint16_t size = sizes[(step.number + turn) % sizes.size()];
    const NavGrid& grid = *flow_fields.grid_in_use(size);
    Pricing& pricing = pricings_.at(size);
    const uint64_t elapsed = std::min(step.number + 1 - pricing.round_began, period);
    for (; pricing.next_page * period < grid.page_count() * elapsed; ++pricing.next_page) {
      if (work >= kBudgetCells / 2) return;
      work += price_crowd(step, grid, grid.page_at(pricing.next_page), pricing.costs);
    }
    if (elapsed < period) continue;
    pricing.next_page = 0;
    pricing.round_began = step.number + 1;
  }
}

// A jam whose plain field has just learnt of a change in the walls does not wait for its time.
std::optional<FlowFieldKey> Traffic::most_overdue(const Step& step,
                                                  const FlowFieldCache& flow_fields) const {
  std::optional<FlowFieldKey> chosen;
  uint64_t earliest = step.number + 1;
  for (const auto& [key, jam] : jams_) {
    const TieredFlowField& flow = *flow_fields.find(key);
    if (!flow.has_distances()) continue;
    const uint64_t wait =
        flow.walls_version() == jam.walls_version ? steps_in(kRefreshSeconds, step) : 2;
    const uint64_t due = jam.checked_at ? *jam.checked_at + wait : 0;
    if (due >= earliest) continue;
    earliest = due;
    chosen = key;
  }
  return chosen;
}

void Traffic::start_survey(const Step& step, FlowFieldKey key, const TieredFlowField& flow,
                           int64_t& work) {
  Jam& jam = jams_.at(key);
  jam.checked_at = step.number;
  const bool walls_changed =
      std::exchange(jam.walls_version, flow.walls_version()) != flow.walls_version();
  const auto is_moving_source = [&](uint16_t index) {
    return (key.is_to_the_nearest() || key.target == index) && !step.targets.is_still(index);
  };
  if (walls_changed || std::ranges::any_of(step.targets.active(), is_moving_source)) jam.drain = {};
  JamSurvey::Job job{pages_round(jam.pages, flow.field, step.level.floor_count())};
  job.blockers = blockers_of(step, key, job.pages);
  jam.has_blockers = !job.blockers.empty();
  job.nearest_lane_end_m = widest_band_m(step, key);
  if (jam.fields) job.doorways = jam.fields->doorways;
  work += std::ssize(job.pages) + std::ssize(step.targets.active());

  Hasher inputs;
  inputs.add(flow.passes());
  inputs.add_bytes(std::as_bytes(std::span(job.pages)));
  for (const Cell at : job.pages) {
    const CellCosts::Page* page = costs(key.size)->pages.find(at);
    inputs.add(page ? page->changed_at : 0);
  }
  inputs.add_bytes(std::as_bytes(std::span(job.blockers)));
  // A lane must close in time even if nothing changes, or those near it would be woken for ever.
  if (std::exchange(jam.inputs, inputs.digest()) == inputs.digest())
    return jam.close_idle_lanes(step);
  survey_.start(std::move(job));
  surveying_ = key;
}

// Only a record counts as a change, so a crowd that merely churns runs out of them.
bool Traffic::Drain::goes_on(uint32_t held_back, uint64_t now, uint64_t timeout) {
  constexpr uint32_t kNoise = 10;
  const bool open = changed_at + timeout >= now;
  if (held_back > most || (open && held_back + kNoise < least)) {
    most = std::max(most, held_back + kNoise);
    least = held_back;
    changed_at = now;
    return true;
  }
  if (!open && least > 0) {
    most = held_back + held_back / 2 + kNoise;
    least = 0;
  }
  return open;
}

void Traffic::end_survey(const Step& step, Jam& jam) {
  surveying_.reset();
  CrowdFields& fields = jam.fields ? *jam.fields : jam.fields.emplace();
  survey_.finish(fields);
  ++surveys_;
  if (std::exchange(fields.walls_version, jam.walls_version) != jam.walls_version)
    fields.walls_known_at = *jam.checked_at;
  jam.close_idle_lanes(step);
}

void Traffic::Jam::close_idle_lanes(const Step& step) {
  if (fields && !drain.goes_on(fields->held_back, step.number, steps_in(kLaneTimeoutSeconds, step)))
    fields->lanes = {};
}

}  // namespace hordewire
