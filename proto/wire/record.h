#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace hordewire {

/// The table of streamed columns: each one's name here, and its field in `v1::PlainBlock`, which
/// says what it means. A new column needs a new `kCompactVersion`.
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
  enum Column : uint8_t { HORDEWIRE_RECORD_COLUMNS(HORDEWIRE_NAME_COLUMN) kColumnCount };
#undef HORDEWIRE_NAME_COLUMN

  /// The first four columns differ in nearly every snapshot, and the rest nearly never.
  static constexpr size_t kFirstRare = 4;

  uint32_t id = 0;
  std::array<int32_t, kColumnCount> values{};

  bool operator==(const Record&) const = default;
};

}  // namespace hordewire
