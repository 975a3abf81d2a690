#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/simd/column_memory.h"

namespace hordewire {

/// One 32-bit word for each agent, aligned for any vector, with room for whole vectors to be read
/// past both ends. Columns of any type can trade storage, which is how they are reordered.
class Words {
 public:
  /// A cache line holds this many words.
  static constexpr size_t kInLine = 16;
  static constexpr size_t kFrontPadding = 16;
  static constexpr size_t kBackPadding = 64;

  bool allocated() const { return storage_ != nullptr; }
  /// Makes room for `capacity` words. The first `keep` stay, and the rest are zero.
  void reserve(size_t capacity, size_t keep, ColumnMemory (*allocate)(size_t) = allocate_dense);
  void release() { *this = {}; }
  /// Sets the words that a vector may read beyond the first `size`.
  void pad(size_t size, uint32_t word = 0);
  uint32_t* words() { return words_; }
  const uint32_t* words() const { return words_; }

 private:
  ColumnMemory storage_;
  uint32_t* words_ = nullptr;
};

template <class T>
class Column : public Words {
  static_assert(sizeof(T) == sizeof(uint32_t));

 public:
  T* data() { return reinterpret_cast<T*>(words()); }
  const T* data() const { return reinterpret_cast<const T*>(words()); }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }
};

/// A column for each axis.
template <class T>
struct Columns2 {
  Column<T> x;
  Column<T> y;
  bool allocated() const { return x.allocated(); }
};

}  // namespace hordewire
