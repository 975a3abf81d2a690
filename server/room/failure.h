#pragma once

#include <exception>
#include <new>
#include <string>

#include "base/result.h"

namespace hordewire {

/// An exception as clients are told it. `what` is the thing that has failed.
inline Fault failure_of(const std::string& what, const std::exception& error) {
  const bool is_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return {FaultCode::kUnavailable, "",
          what + " has failed: " + (is_of_memory ? "the server ran out of memory" : error.what())};
}

}  // namespace hordewire
