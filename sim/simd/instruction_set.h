#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace hordewire {

/// One of the vector widths that the tick is compiled for. Every one gives the same bits.
struct InstructionSet {
  std::string_view name;
  /// The set's place in the table that `HORDEWIRE_DISPATCH` chooses from.
  size_t number = 0;
};

/// Returns the sets that this CPU can run, the widest first. The last is "scalar".
const std::vector<const InstructionSet*>& supported_instruction_sets();

}  // namespace hordewire
