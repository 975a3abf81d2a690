#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/crowd/crowd.h"

namespace hordewire {

/// Finds agents by id, in a crowd that is sorted anew in every step.
///
/// A hash table that followed each sort would cost more than the sort. So this one holds only a
/// hint: the index at which an agent was last found. Agents move little from step to step, so a
/// search outwards from the hint soon ends. Once such searches have cost as much as fresh hints
/// would, all are renewed. The table is built by the first look-up, and costs nothing before that.
class IdIndex {
 public:
  std::optional<size_t> find(const Crowd& crowd, uint32_t id);
  bool contains(const Crowd& crowd, uint32_t id);

  /// Call this when the agents from index `first` on have been added.
  void note_added(const Crowd& crowd, size_t first);
  /// Call this before the agents at `indices` are erased.
  void note_removing(const Crowd& crowd, std::span<const uint32_t> indices);

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  /// No agent has the id 0, so that marks a free entry. A removed agent leaves a tombstone.
  struct Entry {
    uint32_t id = 0;
    uint32_t hint = kAbsent;
  };

  void rebuild(const Crowd& crowd);
  /// Returns the entry that has `id`, or else the free one in which it belongs.
  Entry& probe(uint32_t id);

  /// The table uses open addressing, and its size is a power of two.
  std::vector<Entry> entries_;
  size_t entries_used_ = 0;
  size_t ids_scanned_ = 0;
};

}  // namespace hordewire
