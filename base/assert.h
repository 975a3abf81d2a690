#pragma once

// Contracts between parts of the program. A broken one is a bug, so it stops the program. Bad input
// is never reported this way: it is a `Fault`.

namespace hordewire {

[[noreturn]] void contract_broken(const char* condition, const char* file, int line) noexcept;

}  // namespace hordewire

/// Checks a contract in every build.
#define HORDEWIRE_REQUIRE(...) \
  ((__VA_ARGS__) ? void() : ::hordewire::contract_broken(#__VA_ARGS__, __FILE__, __LINE__))

/// Checks a contract that is too hot or too slow for release builds. The sanitizer builds, which
/// run the tests too, check it.
#ifdef NDEBUG
#define HORDEWIRE_ASSERT(...) static_cast<void>(sizeof(bool((__VA_ARGS__))))
#else
#define HORDEWIRE_ASSERT(...) HORDEWIRE_REQUIRE(__VA_ARGS__)
#endif
