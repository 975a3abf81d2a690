#include "sim/behaviors/slot_layout.h"

#include <algorithm>

#include "base/portable_math.h"
#include "sim/crowd/crowd.h"

namespace hordewire {
namespace {

constexpr size_t kMaxSlots = 2048;
constexpr int kMostSlotsWithStandIns = 32;

}  // namespace

SlotLayout::SlotLayout(Key key) {
  const auto count_at = [&](double depth) {
    return static_cast<int>(kTau * (key.inner_edge + depth) / key.pitch);
  };
  const auto add = [&](int ring, double turns, std::array<int, 3> replaces) {
    const double depth = 1.0 * ring * key.pitch;
    const int32_t word = slot::pack(direction_at(turns), ring == 0 ? 0 : depth / key.width, true);
    by_word.emplace_back(word, slots.size());
    slots.push_back({direction_at(turns), depth, ring, word, replaces});
  };
  constexpr std::array kStandInShares{0.5, 0.25, 0.75};
  const int gaps = count_at(0) <= kMostSlotsWithStandIns ? count_at(0) : 0;
  stand_ins = gaps * static_cast<int>(kStandInShares.size());
  for (int i = 0; i < gaps; ++i) {
    const int middle = static_cast<int>(slots.size());
    for (const double share : kStandInShares) {
      add(0, (i + share) / gaps,
          {stand_ins + i, stand_ins + (i + 1) % gaps, share == kStandInShares[0] ? -1 : middle});
    }
  }
  ring_starts.push_back(stand_ins);
  for (int ring = 0; 1.0 * ring * key.pitch <= key.width && slots.size() < kMaxSlots; ++ring) {
    const int count = count_at(1.0 * ring * key.pitch);
    for (int i = 0; i < count; ++i) add(ring, (i + 0.5 * ring) / count, {-1, -1, -1});
    ring_starts.push_back(static_cast<int>(slots.size()));
  }
  std::ranges::sort(by_word);
}

int SlotLayout::find(int32_t word) const {
  // Which half holds the word cannot be predicted, so the search has no branch.
  size_t low = 0;
  for (size_t count = by_word.size(); count > 1; count -= count / 2)
    low += count / 2 & (0 - static_cast<size_t>(by_word[low + count / 2 - 1].first < word));
  return !by_word.empty() && by_word[low].first == word ? by_word[low].second : -1;
}

}  // namespace hordewire
