#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace hordewire {

/// Asks for all of these at once, so that reading them waits for memory only once.
template <class Item>
void prefetch_span(std::span<const Item> items) {
  constexpr size_t kCacheLineBytes = 64;
  const std::span<const std::byte> bytes = std::as_bytes(items);
  for (size_t offset = 0; offset < bytes.size(); offset += kCacheLineBytes)
    __builtin_prefetch(&bytes[offset]);
  if (!bytes.empty()) __builtin_prefetch(&bytes.back());
  asm volatile("");  // Without this, GCC drops the calls as having no effect.
}

/// Prefetches so many cache lines. `first` may point at fewer, or be null.
template <size_t kLines>
void prefetch_lines(const void* first) {
#pragma GCC unroll 8
  for (size_t line = 0; line < kLines; ++line) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(first) + 64 * line;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): as above.
    __builtin_prefetch(reinterpret_cast<const void*>(address));
  }
  asm volatile("");
}

template <class Object>
void prefetch_object(const Object& object) {
  prefetch_span(std::span(&object, 1));
}

}  // namespace hordewire
