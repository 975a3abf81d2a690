// Only the self-contained library has this file. It has its own protobuf and C++ runtime, which
// each keep some memory for good unless they are told that their end has come.

#include <google/protobuf/message_lite.h>

#include "clients/c/src/handles.h"

// NOLINTNEXTLINE(readability-identifier-naming): This is libstdc++'s, which has no header for it.
namespace __gnu_cxx {
void __freeres() noexcept;
}

namespace hordewire::capi {
namespace {

/// It is made as the library loads, so it goes after every static that a call has made.
const struct Unloading {
  ~Unloading() {
    if (is_any_room_open()) return;
    google::protobuf::ShutdownProtobufLibrary();
    __gnu_cxx::__freeres();
  }
} kUnloading;

}  // namespace
}  // namespace hordewire::capi
