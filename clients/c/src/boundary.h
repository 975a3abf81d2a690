#pragma once

// What every exported function does round its work: it checks the handle, sets the arithmetic, and
// lets no exception out.

#include <exception>

#include "clients/c/src/float_mode.h"
#include "clients/c/src/handles.h"
#include "clients/c/src/last_error.h"

namespace hordewire::capi {

inline constexpr const char* kBrokenRoom = "room: has ended after an internal failure; close it";

inline hw_result fail_bad_handle() {
  return fail(HW_ERROR_BAD_HANDLE, "room: the handle is null or closed");
}

/// Returns `work()`, or `HW_ERROR_INTERNAL` if that throws.
template <class Work>
auto guarded(Work work) noexcept -> decltype(work()) {
  const DefaultFloatMode mode;
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return fail(HW_ERROR_INTERNAL, "out of memory");
  } catch (const std::exception& error) {
    return fail(HW_ERROR_INTERNAL, error.what());
  } catch (...) {
    return fail(HW_ERROR_INTERNAL, "the job system threw an exception");
  }
}

/// Returns `work(room)` in the room's turn. Only the room's frame may be used, as it may be broken.
template <class Work>
auto with_frame(hw_room* handle, Work work) noexcept {
  return guarded([&]() -> decltype(work(std::declval<OpenRoom&>())) {
    const RoomLock lock(handle);
    return lock.room() ? work(*lock.room()) : fail_bad_handle();
  });
}

/// Returns `work(room)`, and leaves the room broken if that throws. Requires the room's turn.
template <class Work>
auto unless_broken(OpenRoom& room, Work work) -> decltype(work(room)) {
  if (std::exchange(room.is_broken, true)) return fail(HW_ERROR_INTERNAL, kBrokenRoom);
  const auto result = work(room);
  room.is_broken = false;
  return result;
}

/// As `with_frame`, for work that uses the room's source.
template <class Work>
auto with_room(hw_room* handle, Work work) noexcept {
  return with_frame(handle, [&](OpenRoom& room) { return unless_broken(room, work); });
}

inline hw_result fail_null(const char* argument) { return fail(invalid(argument, "is null")); }
inline hw_result fail_if(const MaybeFault& fault) { return fault ? fail(*fault) : HW_OK; }

/// Zeroes `*out`, and has `work(room, *out)` fill it in.
template <class Out, class Work>
hw_result fill_in(hw_room* handle, const char* name, Out* out, Work work) noexcept {
  if (out) *out = {};
  return with_frame(handle,
                    [&](OpenRoom& room) { return out ? work(room, *out) : fail_null(name); });
}

}  // namespace hordewire::capi
