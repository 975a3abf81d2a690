#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace hordewire::capi {

/// Gives this thread IEEE 754's default arithmetic for as long as it lives. An engine may have
/// chosen to flush tiny numbers to zero, to round otherwise, or to trap, and state hashes would
/// then part from a server's.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : engines_(read()) { write(kDefault); }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { write(engines_); }

 private:
#ifdef __x86_64__
  /// All exceptions are masked, and nothing else is set.
  static constexpr uint64_t kDefault = _MM_MASK_MASK;
  static uint64_t read() { return _mm_getcsr(); }
  static void write(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
  static constexpr uint64_t kDefault = 0;
  static uint64_t read() {
    uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
#error "The C library needs x86-64 or arm64. Configure with -DHORDEWIRE_C_LIBRARY=OFF."
#endif

  uint64_t engines_;
};

}  // namespace hordewire::capi
