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

struct Lifetime {
  /// The system's configuration is meant for another OpenSSL, and reading it leaks a lock. On
  /// Windows, OpenSSL's own handler would run as the process exits, when its code is long gone.
  Lifetime() noexcept {
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr);
  }
  ~Lifetime() {
    if (is_any_room_open()) return;
    OPENSSL_cleanup();
    google::protobuf::ShutdownProtobufLibrary();
    __gnu_cxx::__freeres();
  }
};

/// It is made before every other static, so it goes after them all.
[[gnu::init_priority(101)]] const Lifetime kLifetime;

}  // namespace
}  // namespace hordewire::capi
