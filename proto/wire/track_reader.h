#pragma once

#include <optional>

#include "proto/wire/bits.h"
#include "proto/wire/track_format.h"

namespace hordewire {

/// Leaves `in` at the block's body. A layer that this build does not know comes back as one past
/// the last.
std::optional<BlockHead> read_head(BitReader& in);

/// A key replaces the tracks, and a step brings them on to snapshot `sequence`. Returns false for a
/// damaged block, after which the tracks are well formed but mean nothing.
bool read_body(BitReader in, const BlockHead& head, uint64_t sequence, int32_t error_bound,
               Tracks& tracks);

}  // namespace hordewire
