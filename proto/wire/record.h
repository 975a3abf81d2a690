#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace hordewire {

/// The table of streamed columns: each one's name here, and its field in `v1::PlainBlock`, which
/// says what it means. Both codecs are written in terms of this, and the TypeScript client's copy
/// is generated from that message. A new column goes last in both.
// clang-format off
#define HORDEWIRE_RECORD_COLUMNS(COLUMN) \
  COLUMN(kX,          x)                 \
  COLUMN(kY,          y)                 \
  COLUMN(kFacing,     facing)            \
  COLUMN(kState,      state)             \
  COLUMN(kProfile,    profile)           \
  COLUMN(kUserData,   user_data)         \
  COLUMN(kActionTick, action_tick)       \
  COLUMN(kJumps,      jumps)             \
  COLUMN(kWounds,     wounds)            \
  COLUMN(kZ,          z)
// clang-format on

/// An agent or a target, as it travels.
struct Record {
#define HORDEWIRE_NAME_COLUMN(name, field) name,
  /// One more than each of these is its column's id in a compact block.
  enum Column : uint8_t { HORDEWIRE_RECORD_COLUMNS(HORDEWIRE_NAME_COLUMN) kColumnCount };
#undef HORDEWIRE_NAME_COLUMN

  /// The first four columns differ in nearly every snapshot, and the rest nearly never.
  static constexpr size_t kFirstRare = 4;
  /// The codec takes the rare columns four at a time. The last four may overlap those before, since
  /// padding would make every record larger.
  static constexpr size_t kRareFours = (kColumnCount - kFirstRare + 3) / 4;
  static constexpr size_t first_of_rare_four(size_t i) {
    return std::min<size_t>(kFirstRare + 4 * i, kColumnCount - 4);
  }

  uint32_t id = 0;
  std::array<int32_t, kColumnCount> values{};

  bool operator==(const Record&) const = default;
};

}  // namespace hordewire
