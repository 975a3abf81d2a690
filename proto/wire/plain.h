#pragma once

// The PLAIN encoding of one chunk: protobuf columns that stand alone.

#include <bit>
#include <optional>
#include <span>

#include "hordewire/v1/stream.pb.h"
#include "proto/wire/bytes.h"
#include "proto/wire/chunk.h"

namespace hordewire {

/// Keeps a chunk's plain block within `kMaxBlockBytes`. What changes in every snapshot counts at
/// its longest, so that a full chunk does not keep turning members out. A byte more for each
/// record leaves room for the velocities in a compact key.
class PlainSize {
 public:
  explicit PlainSize(const ChunkKey& key)
      : usual_bytes_(coordinate_bytes(key.tile_x) + coordinate_bytes(key.tile_y) + 2 + 1 + 1) {}

  /// Returns false, and changes nothing, if the record would not fit.
  bool add(const Record& record) {
    size_t bytes = bytes_ + usual_bytes_ + varint_size(record.id);
    unsigned columns = rare_columns_;
    const auto rare = std::span(record.values).subspan<Record::kFirstRare>();
    int32_t any_rare = 0;
#pragma GCC unroll 8
    for (const int32_t value : rare) any_rare |= value;
    for (size_t column = 0; any_rare != 0 && column < rare.size(); ++column) {
      bytes += varint_size(static_cast<uint32_t>(rare[column])) - 1;
      columns |= (rare[column] != 0 ? 1U : 0U) << column;
    }
    // A column of zeros is left out. Any other takes at least a byte for each record.
    const size_t total = columns == 0 ? bytes : bytes + std::popcount(columns) * (count_ + 1);
    if (count_ == kMaxChunkRecords || total + kHeadBytes > kMaxBlockBytes) return false;
    bytes_ = bytes;
    rare_columns_ = columns;
    ++count_;
    return true;
  }

 private:
  /// The chunk's name, and a tag and a length for each column.
  static constexpr size_t kHeadBytes = 24 + 3 * Record::kColumnCount;

  /// Returns the most bytes that a coordinate takes in the tile, or within a metre of it.
  static size_t coordinate_bytes(int32_t tile) {
    return varint_size(2 * ((uint64_t{zigzag(tile) / 2 + 1} << kTileBits) + kWireUnitsPerMeter));
  }

  size_t usual_bytes_;
  size_t bytes_ = 0;
  size_t count_ = 0;
  unsigned rare_columns_ = 0;
};

v1::PlainBlock encode_plain(const ChunkKey& key, const Records& records);
ChunkKey key_of(const v1::PlainBlock& block);
std::optional<Records> decode_plain(const v1::PlainBlock& block);

}  // namespace hordewire
