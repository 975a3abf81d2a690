#include "sim/crowd/key_sorter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "base/prefetch.h"

namespace hordewire {
namespace {

constexpr int kMaxDigitBits = 11;
constexpr size_t kPartitionAbove = 24'000;
constexpr size_t kPieceSize = 4096;
constexpr size_t kPartitionRange = 16'384;

constexpr uint64_t item_of(uint32_t key, size_t index) { return uint64_t{key} << 32 | index; }

/// Sorts by the low `bits` of the key, least significant digit first, in `kPasses` passes. The
/// first reads `source(i)`, and they write to `one` and `other` in turn, but for the last.
template <int kPasses, class Source>
void sort_digits(size_t count, Source source, uint64_t* one, uint64_t* other, int bits,
                 uint32_t* keys, uint32_t* order) {
  const int digit_bits = (bits + kPasses - 1) / kPasses;
  const size_t digits = size_t{1} << digit_bits;
  const auto digit = [=](uint64_t item, int pass) {
    return item >> (32 + pass * digit_bits) & (digits - 1);
  };
  std::array<std::array<uint32_t, 1 << kMaxDigitBits>, kPasses> next;
  for (auto& counts : next) std::fill_n(counts.begin(), digits, 0);
  const auto tally = [&](size_t i) __attribute__((always_inline)) {
    const uint64_t item = source(i);
#pragma GCC unroll 3
    for (int pass = 0; pass < kPasses; ++pass) ++next[pass][digit(item, pass)];
    if (kPasses == 1) one[i] = item;  // The source may be `keys` itself.
  };
  // Neighbours share their high digit, so each would wait for the count of the one before.
  const size_t quarter = count / 4;
  for (size_t i = 0; i < quarter; ++i) {
#pragma GCC unroll 4
    for (size_t part = 0; part < 4; ++part) tally(part * quarter + i);
  }
  for (size_t i = 4 * quarter; i < count; ++i) tally(i);
  for (auto& counts : next) std::exclusive_scan(&counts[0], &counts[0] + digits, &counts[0], 0U);
  for (size_t i = 0; i < count && kPasses > 1; ++i) {
    const uint64_t item = source(i);
    one[next[0][digit(item, 0)]++] = item;
  }
  for (int pass = 1; pass + 1 < kPasses; ++pass, std::swap(one, other)) {
    for (const uint64_t item : std::span(one, count)) other[next[pass][digit(item, pass)]++] = item;
  }
  for (const uint64_t item : std::span(one, count)) {
    const uint32_t to = next[kPasses - 1][digit(item, kPasses - 1)]++;
    keys[to] = static_cast<uint32_t>(item >> 32);
    order[to] = static_cast<uint32_t>(item);
  }
}

/// `items` and `spare` are both spoiled, and `source` may read the first.
void sort_piece(auto source, std::span<uint64_t> items, std::vector<uint64_t>& spare, int bits,
                uint32_t* keys, uint32_t* order) {
  const size_t count = items.size();
  if (count < 64) {  // Counting would take longer than the items do.
    for (size_t i = 0; i < count; ++i) items[i] = source(i);
    std::ranges::sort(items);
    for (size_t i = 0; i < count; ++i) {
      keys[i] = static_cast<uint32_t>(items[i] >> 32);
      order[i] = static_cast<uint32_t>(items[i]);
    }
    return;
  }
  if (spare.size() < count) spare.resize(count);
  using Source = decltype(source);
  const auto sort = bits <= kMaxDigitBits       ? sort_digits<1, Source>
                    : bits <= 2 * kMaxDigitBits ? sort_digits<2, Source>
                                                : sort_digits<3, Source>;
  sort(count, source, spare.data(), items.data(), bits, keys, order);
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
    const auto from_keys = [all = keys.data()](size_t i) { return item_of(all[i], i); };
    return sort_piece(from_keys, items_, spare_[0], bits, keys.data(), order);
  }
  const int top_bits = std::min(bits, static_cast<int>(std::bit_width(keys.size() / kPieceSize)));
  const std::vector<uint32_t> starts = partition(keys, bits - top_bits, top_bits, workers);
  const auto sort_one = [&](Range piece) {
    const size_t first = starts[piece.begin];
    const size_t count = starts[piece.end] - first;
    prefetch_span<uint32_t>(keys.subspan(first, count));
    prefetch_span<uint32_t>({order + first, count});
    const auto from_items = [all = items_.data() + first](size_t i) { return all[i]; };
    sort_piece(from_items, std::span(items_).subspan(first, count), spare_[piece.worker],
               bits - top_bits, keys.data() + first, order + first);
  };
  workers.for_ranges(starts.size() - 1, sort_one, 1);
}

}  // namespace hordewire
