#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/result.h"

namespace hordewire {

enum class TileCompression : uint8_t { kNone, kGzip, kZlib, kZstd };

// Each fills `gids` exactly, or says why it cannot. Nothing is unpacked past its end.

MaybeFault decode_csv_tiles(std::string_view text, std::span<uint32_t> gids);
MaybeFault decode_base64_tiles(std::string_view text, TileCompression compression,
                               std::span<uint32_t> gids);

/// A fault unless the counts are equal.
MaybeFault check_tile_count(size_t found, size_t expected);

}  // namespace hordewire
