#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "base/prefetch.h"
#include "proto/wire/chunk.h"

namespace hordewire {

/// Finds a snapshot's records by id, and knows which have not been taken.
class RecordIndex {
 public:
  /// `expected` has the ids that will be asked for, in order. Both must last for as long as it is
  /// asked.
  void build(std::span<const Record> records, std::span<const uint32_t> expected) {
    records_ = records;
    expected_ = expected;
    // Ids are given out in a row, so their low bits seldom collide.
    first_.assign(std::bit_ceil(records.size()), kNone);
    links_.resize(records.size());
    taken_.assign(records.size(), 0);
    for (uint32_t i = 0; i < records.size(); ++i)
      links_[i] = std::exchange(first_[bucket_of(records[i].id)], i);
  }

  /// Returns the record with the next of the expected ids, or null if there is none.
  const Record* find_next() {
    if (expected_.size() > 2 * kLead) {
      __builtin_prefetch(&first_[bucket_of(expected_[2 * kLead])]);
      if (const uint32_t i = first_[bucket_of(expected_[kLead])]; i != kNone)
        prefetch_object(records_[i]);
    }
    const uint32_t id = expected_.front();
    expected_ = expected_.subspan(1);
    for (uint32_t i = first_[bucket_of(id)]; i != kNone; i = links_[i]) {
      if (records_[i].id == id) return &records_[i];
    }
    return nullptr;
  }
  void take(const Record& record) { taken_[&record - records_.data()] = 1; }

  void for_each_untaken(auto visit) const {
    for (size_t i = 0; i < records_.size(); ++i) {
      if (taken_[i] == 0) visit(records_[i]);
    }
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  /// A record is fetched so many turns ahead, and its bucket twice as many.
  static constexpr size_t kLead = 24;

  size_t bucket_of(uint32_t id) const { return id & (first_.size() - 1); }

  std::span<const Record> records_;
  std::span<const uint32_t> expected_;
  /// `first_` has the start of each bucket's chain of records, and `links_` has the next of each
  /// record.
  std::vector<uint32_t> first_;
  std::vector<uint32_t> links_;
  std::vector<uint8_t> taken_;
};

}  // namespace hordewire
