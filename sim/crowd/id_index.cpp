#include "sim/crowd/id_index.h"

#include <algorithm>
#include <bit>

namespace hordewire {
namespace {

/// Renewing one hint takes about as long as scanning this many ids.
constexpr size_t kScansForAHint = 16;

}  // namespace

IdIndex::Entry& IdIndex::probe(uint32_t id) {
  // Fibonacci hashing spreads consecutive ids evenly.
  size_t at = uint64_t{id * 0x9e3779b9U} * entries_.size() >> 32;
  while (entries_[at].id != id && entries_[at].id != 0) at = (at + 1) & (entries_.size() - 1);
  return entries_[at];
}

void IdIndex::rebuild(const Crowd& crowd) {
  entries_.assign(std::bit_ceil(crowd.size() + crowd.size() / 2 + 16), {});
  for (uint32_t i = 0; i < crowd.size(); ++i) probe(crowd.id[i]) = {crowd.id[i], i};
  entries_used_ = crowd.size();
  ids_scanned_ = 0;
}

bool IdIndex::contains(const Crowd& crowd, uint32_t id) {
  if (entries_.empty()) rebuild(crowd);
  return probe(id).hint != kAbsent;
}

std::optional<size_t> IdIndex::find(const Crowd& crowd, uint32_t id) {
  if (entries_.empty() || ids_scanned_ > kScansForAHint * crowd.size()) rebuild(crowd);
  Entry& entry = probe(id);
  if (entry.hint == kAbsent) return {};

  const uint32_t* ids = crowd.id.data();
  const size_t hint = std::min<size_t>(entry.hint, crowd.size());
  for (size_t reach = 1;; reach *= 4) {
    const uint32_t* begin = ids + hint - std::min(hint, reach - 1);
    const uint32_t* end = ids + std::min(hint + reach, crowd.size());
    const uint32_t* found = std::find(begin, end, id);
    ids_scanned_ += found - begin;
    if (found != end) return entry.hint = static_cast<uint32_t>(found - ids);
    HORDEWIRE_REQUIRE(reach <= crowd.size());
  }
}

void IdIndex::note_added(const Crowd& crowd, size_t first) {
  if (4 * (entries_used_ += crowd.size() - first) > 3 * entries_.size()) {
    *this = {};
    return;
  }
  for (auto i = static_cast<uint32_t>(first); i < crowd.size(); ++i)
    probe(crowd.id[i]) = {crowd.id[i], i};
}

void IdIndex::note_removing(const Crowd& crowd, std::span<const uint32_t> indices) {
  if (entries_.empty() || indices.size() > crowd.size() / 4) {
    *this = {};
    return;
  }
  for (const uint32_t i : indices) probe(crowd.id[i]).hint = kAbsent;
}

}  // namespace hordewire
