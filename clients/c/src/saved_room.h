#pragma once

// A saved room is a mark, the length and the digest of what follows, and then a checkpoint. The two
// numbers have 64 bits each, the lowest byte first.

#include <string>
#include <string_view>

#include "base/result.h"
#include "hordewire/store/v1/store.pb.h"

namespace hordewire::capi {

/// Replaces `out`.
MaybeFault write_saved_room(const store::v1::Checkpoint& checkpoint, std::string& out);
/// Notices damage, but is no defence against forgery.
Result<store::v1::Checkpoint> read_saved_room(std::string_view bytes);

}  // namespace hordewire::capi
