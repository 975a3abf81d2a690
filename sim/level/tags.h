#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/hash.h"

namespace hordewire {

/// A few labels, kept as 64-bit hashes so that the tick compares no text.
class Tags {
 public:
  void add(std::string_view name) {
    Hasher hasher;
    hasher.add_text(name);
    hashes_.push_back(hasher.digest());
  }
  bool empty() const { return hashes_.empty(); }
  bool share_any(const Tags& other) const {
    return std::ranges::find_first_of(hashes_, other.hashes_) != hashes_.end();
  }

 private:
  std::vector<uint64_t> hashes_;
};

}  // namespace hordewire
