#include "sim/simd/column.h"

#include <algorithm>
#include <atomic>

namespace hordewire {
namespace {

constexpr size_t kLineBytes = 64;
constexpr size_t kLinesPerPage = 64;

}  // namespace

void Words::reserve(size_t capacity, size_t keep, ColumnMemory (*allocate)(size_t)) {
  // A pass reads twenty columns at one index. Were they all aligned alike, they would compete for
  // one set of the cache.
  static std::atomic<size_t> allocations = 0;
  const size_t stagger = allocations++ * 5 % kLinesPerPage * kLineBytes;
  const size_t bytes = (kFrontPadding + capacity + kBackPadding) * sizeof(uint32_t);
  ColumnMemory storage = allocate(bytes + kLinesPerPage * kLineBytes);
  const size_t misalignment = reinterpret_cast<uintptr_t>(storage.get()) % kLineBytes;
  uint32_t* words = static_cast<uint32_t*>(storage.get()) + kFrontPadding +
                    (kLineBytes - misalignment + stagger) / sizeof(uint32_t);
  if (allocated()) std::copy_n(words_, keep, words);
  storage_ = std::move(storage);
  words_ = words;
}

void Words::pad(size_t size, uint32_t word) { std::fill_n(words_ + size, kBackPadding, word); }

}  // namespace hordewire
