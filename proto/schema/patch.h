#pragma once

#include <string_view>

#include "proto/schema/reflect.h"

namespace hordewire {

/// Gives every unset field that has an `initial` value that value, here and in the children that
/// are present. The groups of a profile count as present.
void fill_defaults(Message& message);

template <class M>
M with_defaults(M message) {
  fill_defaults(message);
  return message;
}

/// Returns `message` if it `has` a field, and else one with every default. It is quicker than
/// `with_defaults` for reading that field.
template <class M>
const M& or_default(const M& message, bool (M::*has)() const) {
  static const M defaults = with_defaults(M());
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): temporaries are refused below.
  return (message.*has)() ? message : defaults;
}
template <class M>
const M& or_default(const M&& message, bool (M::*has)() const) = delete;

/// Returns only the parameters that differ from their defaults. State hashes are taken of this, so
/// adding a parameter changes none.
v1::Profile without_defaults(v1::Profile profile);

/// Copies the fields that are present in `patch`. The groups of a profile are patched in turn;
/// lists and other children are replaced whole.
void apply_patch(Message& message, const Message& patch);

/// Unsets the field at a dotted path such as "movement.max_speed".
MaybeFault clear_field(Message& message, std::string_view path);

}  // namespace hordewire
