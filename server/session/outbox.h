#pragma once

#include <deque>
#include <optional>

#include "proto/wire/framing.h"

namespace hordewire {

/// What waits to be sent on a connection, in order. A message that is still being encoded keeps its
/// place, and those behind it wait.
class Outbox {
 public:
  void add(SharedBlock block) { fill(keep_place(), std::move(block)); }
  uint64_t keep_place() {
    ++unfilled_;
    places_.emplace_back();
    return taken_ + places_.size() - 1;
  }
  /// A null block gives the place up.
  void fill(uint64_t place, SharedBlock block) {
    if (place < taken_) return;
    --unfilled_;
    bytes_ += block ? block->size() : 0;
    places_[place - taken_] = std::move(block);
  }
  /// Returns null if nothing is ready.
  SharedBlock take() {
    SharedBlock block;
    for (; !block && !places_.empty() && places_.front(); places_.pop_front(), ++taken_)
      block = std::move(*places_.front());
    bytes_ -= block ? block->size() : 0;
    return block;
  }
  void clear() {
    taken_ += places_.size();
    places_.clear();
    bytes_ = unfilled_ = 0;
  }

  bool empty() const { return places_.empty(); }
  size_t bytes() const { return bytes_; }
  bool has_unfilled() const { return unfilled_ > 0; }

 private:
  std::deque<std::optional<SharedBlock>> places_;
  uint64_t taken_ = 0;
  size_t bytes_ = 0;
  size_t unfilled_ = 0;
};

}  // namespace hordewire
