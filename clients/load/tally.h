#pragma once

#include <map>
#include <string>

#include "base/histogram.h"

namespace hordewire {

/// What the bots of a run have seen so far.
struct Tally {
  void note_error(const std::string& text) {
    constexpr size_t kMostKinds = 20;
    ++errors[errors.size() < kMostKinds || errors.contains(text) ? text : "others"];
  }
  uint64_t error_count() const {
    uint64_t count = 0;
    for (const auto& [text, times] : errors) count += times;
    return count;
  }

  Histogram command_seconds;
  Histogram state_age_seconds;
  Histogram drawn_error_m;
  uint64_t shots = 0;
  uint64_t hits = 0;
  uint64_t agents_checked = 0;
  uint64_t mismatches = 0;
  std::map<std::string, uint64_t> errors;
};

}  // namespace hordewire
