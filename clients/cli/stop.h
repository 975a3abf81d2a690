#pragma once

#include <csignal>

#include "base/time.h"

namespace hordewire {

/// Tells a verb that follows a room when to end: at Ctrl-C, or after some seconds if that is not 0.
class Stop {
 public:
  explicit Stop(double seconds) : seconds_(seconds) {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { signalled = 1; });
  }

  static bool interrupted() { return signalled != 0; }
  double elapsed() const { return to_seconds(Clock::now() - start_); }
  bool is_due() const { return interrupted() || (seconds_ > 0 && elapsed() >= seconds_); }

 private:
  static inline volatile std::sig_atomic_t signalled = 0;

  double seconds_;
  Instant start_ = Clock::now();
};

}  // namespace hordewire
