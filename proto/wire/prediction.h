#pragma once

// What both ends of the COMPACT encoding expect a record to hold, and how far off that was.

#include <span>

#include "base/assert.h"
#include "proto/wire/chunk.h"
#include "proto/wire/lanes.h"

namespace hordewire {

/// A record's values, as vectors.
struct Row {
  using Rare = std::array<Four, Record::kRareFours>;

  static Row of(const Record& record) {
    Row row{load_four(record.values.data())};
    for (size_t i = 0; i < row.rare.size(); ++i)
      row.rare[i] = load_four(&record.values[Record::first_of_rare_four(i)]);
    return row;
  }
  void write(Record& record) const {
    store_four(record.values.data(), usual);
    for (size_t i = 0; i < rare.size(); ++i)
      store_four(&record.values[Record::first_of_rare_four(i)], rare[i]);
  }

  Four usual;
  Rare rare;
};
static_assert(Record::kX == 0 && Record::kY == 1 && Record::kFacing == 2);

/// Differences wrap round: facing at 256, and the rest at 2³².
inline constexpr Four kWrap{UINT32_MAX, UINT32_MAX, UINT8_MAX, UINT32_MAX};

inline Four usual_miss(Row row, Row expected) {
  constexpr Four kHalfTurn{0, 0, 128, 0};
  return zigzag(((row.usual - expected.usual + kHalfTurn) & kWrap) - kHalfTurn);
}

inline Four corrected_usual(Row expected, Four miss) {
  return (expected.usual + unzigzag(miss)) & kWrap;
}

inline std::span<const Record> records_of(const Baseline& baseline) {
  return baseline.age == 0 ? std::span<const Record>() : *baseline.records;
}

/// Predicts positions by linear extrapolation, and all else as it last was. What is left is
/// jostling, which neither damping nor extrapolating the facing removes. It must be asked about a
/// chunk's records in order of id.
class Predictor {
 public:
  Predictor(const ChunkKey& key, const Baselines& baselines)
      : next_older_(records_of(baselines.older).data()),
        older_end_(next_older_ + records_of(baselines.older).size()),
        tile_middle_{middle_of(key.tile_x), middle_of(key.tile_y), 0, 0} {
    const auto [newer, older] = baselines;
    const uint32_t scale = older.age == 0 ? 0 : 256 * newer.age / (older.age - newer.age);
    scale_ = Four{scale, scale, 0, 0};
  }

  /// Predicts a record that the newer baseline has as `last`, by extrapolating from the older.
  Row survivor(const Record& last) {
    while (older_left() > 0 && next_older_->id < last.id) ++next_older_;
    return older_left() > 0 && is_in_step(last) ? survivor_in_step(last) : Row::of(last);
  }

  // Most records follow each other in both baselines too, and so can be taken with fewer tests.
  size_t older_left() const { return older_end_ - next_older_; }
  /// Requires an older record to be left.
  bool is_in_step(const Record& last) const {
    HORDEWIRE_ASSERT(older_left() > 0);
    return next_older_->id == last.id;
  }
  Row survivor_in_step(const Record& last) {
    const Row row = Row::of(last);
    const Four steps = (row.usual - Row::of(*next_older_++).usual) * scale_;
    return {row.usual + shift_signed(steps + 128, 8), row.rare};
  }

  /// Predicts any other record: in the middle of the tile, and otherwise like the newcomer before
  /// it.
  Row newcomer(Row previous) const {
    return {__builtin_shufflevector(tile_middle_, previous.usual, 0, 1, 6, 7), previous.rare};
  }

 private:
  static uint32_t middle_of(int32_t tile) {
    return (static_cast<uint32_t>(tile) << kTileBits) + (1U << (kTileBits - 1));
  }

  const Record* next_older_;
  const Record* older_end_;
  Four tile_middle_;
  Four scale_;
};

}  // namespace hordewire
