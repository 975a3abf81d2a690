#pragma once

#include <array>
#include <span>

#include "base/assert.h"

namespace hordewire {

/// Declares a column that one feature owns, so that `Crowd` need not know of it:
///
///   inline const ColumnKey<Columns2<float>> kPackPull("cohesion");
///
/// `crowd[kPackPull]` is then that column. It takes no memory until `Crowd::enable` is called for
/// it. From then on it is sorted, stored and hashed with the rest, and starts as zeros.
///
/// Keys must be declared at namespace scope. `Storage` is a `Column` or a `Columns2`.
template <class Storage>
class ColumnKey {
 public:
  /// The most keys that one type of storage may have.
  static constexpr size_t kCapacity = 16;

  /// Checkpoints know the column by `name`, so that must never change.
  explicit ColumnKey(const char* name) noexcept : number_(count_++) {
    HORDEWIRE_REQUIRE(number_ < kCapacity);
    names_[number_] = name;
  }

  /// Numbers depend on the order of linking, so no result may depend on them.
  size_t number() const { return number_; }
  /// Returns the name of every key of this type, by number.
  static std::span<const char* const> names() { return {names_.data(), count_}; }

 private:
  static constinit inline std::array<const char*, kCapacity> names_{};
  static constinit inline size_t count_ = 0;

  size_t number_;
};

}  // namespace hordewire
