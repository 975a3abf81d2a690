#pragma once

// A list of nobody must never mean everybody. Protobuf cannot tell an empty list from none, and
// some languages write one as null, so what could mean either is refused.

#include "proto/schema/json.h"

namespace hordewire {

/// Settles what a selector's blank fields mean, once `selector` has been read from `json`. Saved
/// scenes spell out an empty `target`, so `in_scene` takes that as left out.
MaybeFault settle_selector(const Json& json, bool in_scene, v1::Selector& selector);

/// Refuses an edit whose selector has conditions, but neither ids nor `all`. It is for requests as
/// they arrive: those in a journal mean what they meant when they were applied.
MaybeFault check_selectors(const v1::Request& request);

/// Refuses a request that names agents by ids which it learnt in another room than `room_id`.
MaybeFault check_room_id(const v1::Request& request, uint32_t room_id);

}  // namespace hordewire
