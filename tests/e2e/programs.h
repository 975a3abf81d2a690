#pragma once

// The real programs, as child processes.

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "hordewire/client.h"
#include "proto/schema/json.h"
#include "tests/support/files.h"

namespace hordewire {

struct Finished {
  int exit_code = -1;
  std::string out;
  std::string err;
  Json json() const { return Json::parse(out); }
};

/// A program of build/bin, or any other by its whole path. One that is still running at the end of
/// a test is killed.
class Process {
 public:
  /// Throws if there is no such program, so that nothing passes for want of it.
  explicit Process(std::vector<std::string> arguments);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Waits for a line of its output, counted from 0.
  std::string line(size_t number = 0) const;
  /// What it has written to standard error so far.
  std::string log() const { return read_file(dir_ / "err"); }
  pid_t pid() const { return pid_; }
  /// Sends `signal` unless it is 0, and waits for the end.
  Finished finish(int signal = 0);

 private:
  TempDir dir_;
  pid_t pid_ = 0;
};

inline Finished run_program(std::vector<std::string> arguments) {
  return Process(std::move(arguments)).finish();
}

/// Throws if `done` is still false after two minutes.
void wait_for(const char* what, const std::function<bool()>& done);

/// `hordewire` on a free port, of loopback unless the test has a network of its own.
class LiveServer {
 public:
  explicit LiveServer(std::vector<std::string> arguments, const std::string& host = "127.0.0.1");
  const Process& process() const { return process_; }
  std::string port() const { return address_.substr(address_.rfind(':') + 1); }
  const std::string& address() const { return address_; }
  /// Through `hordewire-cli call`.
  Finished call(const std::string& command, const std::string& json = "") const;
  Finished stop(int signal) { return process_.finish(signal); }

 private:
  Process process_;
  std::string address_;
};

/// Positions by tick and id, from a CSV whose first columns are tick, id, x and y.
std::map<std::pair<uint64_t, uint32_t>, Vec2> read_trace(const std::string& path);

}  // namespace hordewire
