#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/hash.h"

namespace hordewire {

/// A label, kept as a 64-bit hash so that the tick compares no text.
struct Tag {
  Tag() = default;
  explicit Tag(std::string_view name) {
    Hasher hasher;
    hasher.add_text(name);
    hash = hasher.digest();
  }
  auto operator<=>(const Tag&) const = default;

  uint64_t hash = 0;
};

/// A small set of labels.
class Tags {
 public:
  void add(std::string_view name) {
    const Tag tag(name);
    if (!contains(tag)) tags_.insert(std::ranges::lower_bound(tags_, tag), tag);
  }
  bool empty() const { return tags_.empty(); }
  bool contains(Tag tag) const { return std::ranges::find(tags_, tag) != tags_.end(); }
  bool share_any(const Tags& other) const {
    return std::ranges::find_first_of(tags_, other.tags_) != tags_.end();
  }
  bool operator==(const Tags&) const = default;

 private:
  std::vector<Tag> tags_;
};

}  // namespace hordewire
