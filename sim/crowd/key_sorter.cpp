#include "sim/crowd/key_sorter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "proto/base/prefetch.h"

namespace hordewire {
namespace {

constexpr int kMaxDigitBits = 11;
constexpr size_t kPartitionAbove = 24'000;
constexpr size_t kPieceSize = 4096;
constexpr size_t kPartitionRange = 16'384;

constexpr uint64_t item_of(uint32_t key, size_t index) { return uint64_t{key} << 32 | index; }

/// Sorts by the low `bits` of the key, least significant digit first, in `kPasses` passes. `items`
/// and `spare` are both spoiled.
template <int kPasses>
void sort_digits(std::span<uint64_t> items, uint64_t* spare, int bits, uint32_t* keys,
                 uint32_t* order) {
  const int digit_bits = (bits + kPasses - 1) / kPasses;
  const size_t digits = size_t{1} << digit_bits;
  const auto digit = [=](uint64_t item, int pass) {
    return item >> (32 + pass * digit_bits) & (digits - 1);
  };
  std::array<std::array<uint32_t, 1 << kMaxDigitBits>, kPasses> next;
  for (auto& counts : next) std::fill_n(counts.begin(), digits, 0);
  for (const uint64_t item : items) {
#pragma GCC unroll 3
    for (int pass = 0; pass < kPasses; ++pass) ++next[pass][digit(item, pass)];
  }
  for (auto& counts : next) std::exclusive_scan(&counts[0], &counts[0] + digits, &counts[0], 0U);
  for (int pass = 0; pass + 1 < kPasses; ++pass) {
    for (const uint64_t item : items) spare[next[pass][digit(item, pass)]++] = item;
    items = {std::exchange(spare, items.data()), items.size()};
  }
  for (const uint64_t item : items) {
    const uint32_t to = next[kPasses - 1][digit(item, kPasses - 1)]++;
    keys[to] = static_cast<uint32_t>(item >> 32);
    order[to] = static_cast<uint32_t>(item);
  }
}

void sort_piece(std::span<uint64_t> items, std::vector<uint64_t>& spare, int bits, uint32_t* keys,
                uint32_t* order) {
  if (items.size() < 64) {  // Counting would take longer than the items do.
    std::ranges::sort(items);
    bits = 0;
  }
  if (spare.size() < items.size()) spare.resize(items.size());
  const auto sort = bits <= kMaxDigitBits       ? sort_digits<1>
                    : bits <= 2 * kMaxDigitBits ? sort_digits<2>
                                                : sort_digits<3>;
  sort(items, spare.data(), bits, keys, order);
}

}  // namespace

std::vector<uint32_t> KeySorter::partition(std::span<const uint32_t> keys, int shift, int top_bits,
                                           Workers& workers) {
  const size_t pieces = size_t{1} << top_bits;
  const size_t ranges = Workers::range_count(keys.size(), kPartitionRange);
  counts_.assign(ranges * pieces, 0);
  // Nearly sorted keys come in runs, so a run's count is kept in a register.
  const auto for_each_key = [&](auto place) {
    const auto run = [&](Range range) {
      uint32_t* next = &counts_[range.number * pieces];
      uint32_t piece = 0;
      uint32_t at = next[piece];
      for (size_t i = range.begin; i < range.end; ++i) {
        if (keys[i] >> shift != piece) {
          next[piece] = at;
          piece = keys[i] >> shift;
          at = next[piece];
        }
        place(at++, i);
      }
      next[piece] = at;
    };
    workers.for_ranges(keys.size(), run, kPartitionRange);
  };
  for_each_key([](uint32_t, size_t) {});
  std::vector<uint32_t> starts(pieces + 1);
  for (size_t piece = 0; piece < pieces; ++piece) {
    uint32_t at = starts[piece];
    for (size_t range = 0; range < ranges; ++range) {
      at += std::exchange(counts_[range * pieces + piece], at);
    }
    starts[piece + 1] = at;
  }
  for_each_key(
      [items = items_.data(), keys](uint32_t to, size_t i) { items[to] = item_of(keys[i], i); });
  return starts;
}

void KeySorter::sort(std::span<uint32_t> keys, int bits, uint32_t* order, Workers& workers) {
  items_.resize(keys.size());
  spare_.resize(workers.threads());
  if (keys.size() <= kPartitionAbove) {
    for (size_t i = 0; i < keys.size(); ++i) items_[i] = item_of(keys[i], i);
    return sort_piece(items_, spare_[0], bits, keys.data(), order);
  }
  const int top_bits = std::min(bits, static_cast<int>(std::bit_width(keys.size() / kPieceSize)));
  const std::vector<uint32_t> starts = partition(keys, bits - top_bits, top_bits, workers);
  const auto sort_one = [&](Range piece) {
    const size_t first = starts[piece.begin];
    const size_t count = starts[piece.end] - first;
    prefetch<uint32_t>(keys.subspan(first, count));
    prefetch<uint32_t>({order + first, count});
    sort_piece(std::span(items_).subspan(first, count), spare_[piece.worker], bits - top_bits,
               keys.data() + first, order + first);
  };
  workers.for_ranges(starts.size() - 1, sort_one, 1);
}

}  // namespace hordewire
