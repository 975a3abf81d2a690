#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/crowd/agent_sample.h"
#include "sim/crowd/rows.h"
#include "sim/level/capsule.h"

namespace hordewire {

/// A crowd at one tick, indexed by place.
///
/// A step leaves the crowd nearly sorted by row and then by x, so the index only notes where each
/// run of that order lies and how far it strays from sorted. It is right for any order.
class Poses {
 public:
  /// Reads the crowd in place, so it is good only until that changes.
  void look_at(const Crowd& crowd, uint64_t tick);
  /// The same, with no work: nobody is further than `drift` from where `rows` has them.
  void look_at(const Crowd& crowd, uint64_t tick, const Rows& rows, double drift);
  /// Keeps a copy, which has no velocities.
  void copy(const Crowd& crowd, uint64_t tick);

  uint64_t tick() const { return tick_; }
  /// Appends partial samples of the agents whose centres are in `region`.
  void find(const Capsule& region, std::vector<AgentSample>& found) const;
  /// Adds what a partial sample lacks.
  AgentSample completed(AgentSample agent) const;
  /// The bounds hold every agent's centre.
  const Rect& bounds() const { return bounds_; }

 private:
  enum Name : uint8_t { kId, kX, kY, kTraits, kFacing, kAction, kUserData, kWounds, kZ, kCount };

  static constexpr uint32_t kSignEvery = 16;

  struct Run {
    uint32_t begin = 0;
    uint32_t end = 0;
    int32_t low_y = 0;
    int32_t high_y = 0;
    /// No x is less than an earlier one by more than this.
    int32_t disorder = 0;
    /// The highest y of this run and those before it, and the lowest of it and those after.
    int32_t high_so_far = 0;
    int32_t low_from_here = 0;
  };

  /// The part of a run that a region may cover: from `begin`, until `end` or an x past `right`,
  /// those whose x is at least `left`.
  struct Stretch {
    uint32_t begin;
    uint32_t end;
    int32_t left;
    int32_t right;
  };

  size_t size() const { return columns_[kId].size(); }
  int32_t word(Name column, size_t i) const { return static_cast<int32_t>(columns_[column][i]); }
  void find_runs();
  void find_by_rows(const Capsule& region, std::vector<AgentSample>& found) const;
  Stretch stretch_of(const Run& run, const Capsule& region) const;
  AgentSample sample(size_t i, Vec2 position) const;

  uint64_t tick_ = 0;
  const Crowd* live_ = nullptr;
  const Rows* rows_ = nullptr;
  double drift_ = 0;
  /// The columns that the crowd does not use are empty.
  std::array<std::span<const uint32_t>, kCount> columns_;
  std::array<std::vector<uint32_t>, kCount> storage_;
  std::vector<Run> runs_;
  /// The x of every `kSignEvery`th agent. A search of these waits for memory once, and not for each
  /// halving.
  std::vector<int32_t> signs_;
  Rect bounds_;
};

}  // namespace hordewire
