#pragma once

// The COMPACT encoding of one chunk: each value as its difference from a prediction. It uses
// integers only, so that both ends predict alike.

#include <optional>
#include <string>
#include <string_view>

#include "proto/wire/chunk.h"

namespace hordewire {

std::string encode_compact(const ChunkKey& key, const Records& records, const Baselines& baselines);

struct CompactHeader {
  ChunkKey key;
  /// The baselines have only their ages, by which the caller finds their records.
  Baselines baselines;
  std::string_view columns;
};

// Damaged bytes give nothing, or else records that are wrong but well formed.
std::optional<CompactHeader> read_compact_header(std::string_view block);
/// The result uses the memory of `spare`.
std::optional<Records> decode_compact(const CompactHeader& header, Records spare = {});

}  // namespace hordewire
