#pragma once

#include "base/result.h"
#include "hordewire/hordewire.h"

namespace hordewire::capi {

/// A code that only a newer server knows counts as unavailable.
inline hw_result result_of(FaultCode code) {
  const bool is_known = code >= FaultCode::kInvalid && code <= FaultCode::kRateLimited;
  return is_known ? -static_cast<hw_result>(code) : HW_ERROR_UNAVAILABLE;
}

/// These two set this thread's last error, and return its code. A long message is cut short.
hw_result fail(hw_result code, std::string_view message) noexcept;
hw_result fail(const Fault& fault);

const char* last_error();
hw_result last_error_code();

}  // namespace hordewire::capi
