#pragma once

#include <string_view>

#include "proto/schema/reflect.h"

namespace hordewire {

/// Checks ranges, required fields, list lengths, enum values and names, at any depth. It needs no
/// world, so it can run on any thread.
MaybeFault validate(const Message& message);

/// Does what `validate` does, and also checks that every command is known and that they may share a
/// batch.
MaybeFault validate_request(const v1::Request& request);

/// Checks only that no field, at any depth, comes from a newer release.
MaybeFault check_fields_are_known(const Message& message);

/// A name is at most `kMaxNameBytes` long and has no control characters.
MaybeFault validate_name(std::string_view name);

}  // namespace hordewire
