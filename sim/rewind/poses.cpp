#include "sim/rewind/poses.h"

#include <algorithm>
#include <bit>

namespace hordewire {
namespace {

/// This is further than an agent moves in a step, and than a row is tall.
constexpr int32_t kRunBreakUnits = 4 * kUnitsPerMeter;

double to_meters(int32_t units) { return units * (1.0 / kUnitsPerMeter); }

}  // namespace

void Poses::look_at(const Crowd& crowd, uint64_t tick) {
  const auto span_of = [&](const Words& column) {
    return std::span(column.words(), column.allocated() ? crowd.size() : 0);
  };
  tick_ = tick;
  live_ = &crowd;
  rows_ = nullptr;
  columns_ = {span_of(crowd.id),        span_of(crowd.position.x), span_of(crowd.position.y),
              span_of(crowd.traits),    span_of(crowd.facing),     span_of(crowd.action),
              span_of(crowd.user_data), span_of(crowd.wounds),     span_of(crowd.z)};
  find_runs();
}

void Poses::look_at(const Crowd& crowd, uint64_t tick, const Rows& rows, double drift) {
  tick_ = tick;
  live_ = &crowd;
  rows_ = &rows;
  drift_ = drift;
  const Extent& all = rows.extent();
  bounds_ = Rect{{to_meters(all.min_x), to_meters(all.min_y)},
                 {to_meters(all.max_x), to_meters(all.max_y)}}
                .grown(drift);
}

void Poses::copy(const Crowd& crowd, uint64_t tick) {
  look_at(crowd, tick);
  live_ = nullptr;
  for (size_t i = 0; i < kCount; ++i) {
    if (storage_[i].capacity() > 4 * columns_[i].size()) storage_[i] = std::vector<uint32_t>();
    storage_[i].assign(columns_[i].begin(), columns_[i].end());
    columns_[i] = storage_[i];
  }
}

void Poses::find_runs() {
  runs_.clear();
  bounds_ = {};
  for (uint32_t i = 0; i < size();) {
    Run run{.begin = i, .low_y = word(kY, i), .high_y = word(kY, i)};
    const int32_t first_x = word(kX, i);
    const int32_t first_y = word(kY, i);
    int32_t high_x = first_x;
    for (; i < size(); ++i) {
      const int32_t x = word(kX, i);
      const int32_t y = word(kY, i);
      if (high_x - x > kRunBreakUnits || std::abs(y - first_y) > kRunBreakUnits) break;
      run.disorder = std::max(run.disorder, high_x - x);
      run.low_y = std::min(run.low_y, y);
      run.high_y = std::max(run.high_y, y);
      high_x = std::max(high_x, x);
    }
    run.end = i;
    run.high_so_far = runs_.empty() ? run.high_y : std::max(run.high_y, runs_.back().high_so_far);
    runs_.push_back(run);
    bounds_.add(Rect{{to_meters(first_x - run.disorder), to_meters(run.low_y)},
                     {to_meters(high_x), to_meters(run.high_y)}});
  }
  signs_.resize((size() + kSignEvery - 1) / kSignEvery);
  for (size_t i = 0; i < signs_.size(); ++i) signs_[i] = word(kX, i * kSignEvery);
  int32_t low = INT32_MAX;
  for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
    run->low_from_here = low = std::min(low, run->low_y);
  }
}

void Poses::find(const Capsule& region, std::vector<AgentSample>& found) const {
  if (rows_) return find_by_rows(region, found);
  const int32_t low = to_units(region.bounds().min.y) - 1;
  const int32_t high = to_units(region.bounds().max.y) + 1;
  auto run = std::ranges::lower_bound(runs_, low, {}, &Run::high_so_far);
  const auto more = [&] { return run != runs_.end() && run->low_from_here <= high; };
  while (more()) {
    // Several are found before any is read, so that they wait for memory together.
    std::array<Stretch, 16> stretches;
    size_t count = 0;
    for (; more() && count < stretches.size(); ++run) {
      if (run->high_y >= low && run->low_y <= high) stretches[count++] = stretch_of(*run, region);
    }
    for (const auto& [begin, end, left, right] : std::span(stretches).first(count)) {
      for (size_t i = begin; i < end && word(kX, i) <= right; ++i) {
        if (word(kX, i) < left) continue;
        const Vec2 position{to_meters(word(kX, i)), to_meters(word(kY, i))};
        if (region.within(position, 1e-9)) found.push_back(sample(i, position));
      }
    }
  }
}

// A piece at a time, since the box round a long diagonal holds far more than the diagonal does.
void Poses::find_by_rows(const Capsule& region, std::vector<AgentSample>& found) const {
  const Vec2 way = region.b - region.a;
  const double pieces = std::floor(1 + length(way) / (4 * (region.radius + drift_)));
  const Vec2 per_piece = way * (pieces / std::max(length_sq(way), 1e-18));
  for (int piece = 0; piece < pieces; ++piece) {
    const Capsule part{region.a + way * (piece / pieces), region.a + way * ((piece + 1) / pieces),
                       region.radius + drift_};
    if (!part.bounds().overlaps(bounds_)) continue;
    rows_->prefetch(part.bounds(),
                    {&live_->position.x, &live_->position.y, &live_->id, &live_->traits});
    rows_->for_each_in(part.bounds(), [&](size_t i) {
      const Vec2 position = get(live_->position, i);
      if (!region.within(position, 1e-9)) return;
      const double own =
          std::clamp(std::floor(dot(position - region.a, per_piece)), 0.0, pieces - 1);
      if (own == piece) found.push_back(AgentSample::partial(*live_, i));
    });
  }
}

Poses::Stretch Poses::stretch_of(const Run& run, const Capsule& region) const {
  // The part of the region's spine that is level with the run.
  const Vec2 way = region.b - region.a;
  const auto x_at = [&](double y, double if_flat) {
    return region.a.x +
           way.x * (way.y == 0 ? if_flat : std::clamp((y - region.a.y) / way.y, 0.0, 1.0));
  };
  const double one_end = x_at(to_meters(run.low_y) - region.radius, 0);
  const double other_end = x_at(to_meters(run.high_y) + region.radius, 1);
  const int32_t left = to_units(std::min(one_end, other_end) - region.radius) - run.disorder - 1;
  const int32_t right = to_units(std::max(one_end, other_end) + region.radius) + run.disorder + 1;

  size_t sign = run.begin / kSignEvery;
  for (size_t count = (run.end - 1) / kSignEvery + 1 - sign; count > 1; count -= count / 2)
    sign += signs_[sign + count / 2] < left ? count / 2 : 0;
  const size_t i = std::max<size_t>(sign * kSignEvery, run.begin);
  for (const Name column : {kX, kY, kId, kTraits}) prefetch_lines<2>(&columns_[column][i]);
  return {static_cast<uint32_t>(i), run.end, left, right};
}

AgentSample Poses::sample(size_t i, Vec2 position) const {
  if (live_) return AgentSample::partial(*live_, i);
  const auto optional = [&](Name column) { return columns_[column].empty() ? 0 : word(column, i); };
  const int32_t bits = word(kTraits, i);
  return {.id = columns_[kId][i],
          .position = {position, std::bit_cast<float>(optional(kZ))},
          .state = shown_state(bits, Action(action::kPhase.get(optional(kAction)))),
          .profile = static_cast<uint16_t>(traits::kProfile.get(bits)),
          .target = static_cast<uint16_t>(traits::kTarget.get(bits)),
          .user_data = static_cast<uint32_t>(optional(kUserData)),
          .index = static_cast<uint32_t>(i)};
}

AgentSample Poses::completed(AgentSample agent) const {
  if (live_) return AgentSample::of(*live_, agent.index);
  agent.facing_turns = std::bit_cast<float>(word(kFacing, agent.index));
  if (!columns_[kWounds].empty()) agent.wounds = std::bit_cast<float>(word(kWounds, agent.index));
  return agent;
}

}  // namespace hordewire
