#include "sim/simd/column.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace hordewire {
namespace {

constexpr size_t kLineBytes = 64;
constexpr size_t kLinesPerPage = 64;

}  // namespace

void Words::Free::operator()(void* memory) const { std::free(memory); }

void Words::reserve(size_t capacity, size_t keep) {
  // A pass reads twenty columns at one index. Were they all aligned alike, they would compete for
  // one set of the cache.
  static std::atomic<size_t> allocations = 0;
  const size_t stagger = allocations++ * 5 % kLinesPerPage * kLineBytes;
  const size_t bytes = (kFrontPadding + capacity + kBackPadding) * sizeof(uint32_t);
  // Huge pages gain nothing below a million agents, and at most 5% there.
  std::unique_ptr<void, Free> storage(std::calloc(bytes + stagger + kLineBytes, 1));
  if (!storage) throw std::bad_alloc();
  const size_t misalignment = reinterpret_cast<uintptr_t>(storage.get()) % kLineBytes;
  uint32_t* words = static_cast<uint32_t*>(storage.get()) + kFrontPadding +
                    (kLineBytes - misalignment + stagger) / sizeof(uint32_t);
  if (allocated()) std::copy_n(words_, keep, words);
  storage_ = std::move(storage);
  words_ = words;
}

void Words::pad(size_t size, uint32_t word) { std::fill_n(words_ + size, kBackPadding, word); }

}  // namespace hordewire
