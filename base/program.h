#pragma once

// What the programs share: exit codes and output files.

#include <malloc.h>

#include <cerrno>
#include <cstdio>
#include <exception>
#include <fstream>
#include <string>
#include <system_error>

#include "base/result.h"

namespace hordewire {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitBadInput = 2;

inline int exit_code_of(FaultCode code) {
  return code == FaultCode::kUnavailable || code == FaultCode::kRateLimited ? kExitFailure
                                                                            : kExitBadInput;
}

/// Prints the fault, if there is one.
inline int exit_code(const MaybeFault& fault) {
  if (!fault) return 0;
  std::fprintf(stderr, "%s\n", fault->text().c_str());
  return exit_code_of(fault->code);
}

/// Runs a program's body, and turns what nobody caught, such as a lack of memory, into a message.
inline int guard(int (*body)(int, char**), int argc, char** argv) {
#ifdef M_MXFAST
  // Or glibc keeps freed messages in lists, which after a large tick it walks one miss at a time.
  mallopt(M_MXFAST, 0);  // NOLINT(concurrency-mt-unsafe): there is no other thread yet.
#endif
  try {
    const int code = body(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return code;
    std::perror("standard output");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "failed: %s\n", error.what());
  }
  return kExitFailure;
}

/// A file that a flag may have asked for. It is opened before the work, so a bad path costs none.
class OutputFile {
 public:
  /// Does nothing for an empty path.
  MaybeFault open(const std::string& path) {
    path_ = path;
    if (!path.empty()) stream_.open(path, std::ios::binary);
    return check(FaultCode::kInvalid);
  }
  explicit operator bool() const { return stream_.is_open(); }
  std::ostream& stream() { return stream_; }
  MaybeFault check(FaultCode code = FaultCode::kUnavailable) const {
    if (stream_.good()) return {};
    return Fault{code, path_, "cannot be written: " + std::generic_category().message(errno)};
  }
  MaybeFault close() {
    if (stream_.is_open()) stream_.close();
    return check();
  }

 private:
  std::string path_;
  std::ofstream stream_;
};

}  // namespace hordewire
