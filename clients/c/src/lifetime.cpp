// Only the self-contained library has this file. It has its own OpenSSL, protobuf and C++ runtime,
// which each keep some memory for good unless they are started and ended with care.

#include <google/protobuf/message_lite.h>
#include <openssl/crypto.h>

#include "clients/c/src/handles.h"

// NOLINTNEXTLINE(readability-identifier-naming): This is libstdc++'s, which has no header for it.
namespace __gnu_cxx {
void __freeres() noexcept;
}

namespace hordewire::capi {
namespace {

/// It is made as the library loads, so it goes after every static that a call has made.
const struct Lifetime {
  /// The system's configuration is meant for another OpenSSL, and reading it leaks a lock.
  Lifetime() noexcept { OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr); }
  ~Lifetime() {
    if (is_any_room_open()) return;
    google::protobuf::ShutdownProtobufLibrary();
    __gnu_cxx::__freeres();
  }
} kLifetime;

}  // namespace
}  // namespace hordewire::capi
