#include "tests/e2e/programs.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <thread>

#include "base/text.h"
#include "base/time.h"

namespace hordewire {
namespace {

std::vector<std::string> on_a_free_port(std::vector<std::string> arguments,
                                        const std::string& host) {
  arguments.insert(arguments.begin(), "hordewire");
  arguments.insert(arguments.end(), {"--listen", host + ":0"});
  return arguments;
}

}  // namespace

void wait_for(const char* what, const std::function<bool()>& done) {
  const Instant give_up = Clock::now() + std::chrono::seconds(120);
  while (!done()) {
    if (Clock::now() > give_up)
      throw std::runtime_error(std::string("gave up waiting for ") + what);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

Process::Process(std::vector<std::string> arguments) {
  if (!arguments.front().starts_with('/')) arguments.front().insert(0, HORDEWIRE_BIN "/");
  if (access(arguments.front().c_str(), X_OK) != 0)
    throw std::system_error(errno, std::generic_category(), arguments.front());
  std::vector<char*> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(), [](std::string& text) { return text.data(); });
  const std::string out = dir_ / "out";
  const std::string err = dir_ / "err";
  std::fflush(nullptr);
  if ((pid_ = fork()) != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // Also if the test crashes.
  if (std::freopen(out.c_str(), "w", stdout) && std::freopen(err.c_str(), "w", stderr))
    execv(argv[0], argv.data());
  _exit(127);
}

Process::~Process() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::string Process::line(size_t number) const {
  std::string out;
  wait_for("a line", [&] {
    return std::cmp_greater(std::ranges::count(out = read_file(dir_ / "out"), '\n'), number);
  });
  return std::string(split(out, '\n').at(number));
}

Finished Process::finish(int signal) {
  if (pid_ <= 0) throw std::runtime_error("the program is not running");
  if (signal != 0) kill(pid_, signal);
  int status = 0;
  wait_for("the program to end", [&] { return waitpid(pid_, &status, WNOHANG) != 0; });
  pid_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(dir_ / "out"),
          read_file(dir_ / "err")};
}

LiveServer::LiveServer(std::vector<std::string> arguments, const std::string& host)
    : process_(on_a_free_port(std::move(arguments), host)) {
  const std::string line = process_.line();
  if (!line.starts_with("listening on " + host + ":"))
    throw std::runtime_error("the server said: " + line);
  address_ = line.substr(line.rfind(' ') + 1);
}

Finished LiveServer::call(const std::string& command, const std::string& json) const {
  return run_program({"hordewire-cli", "call", command, json, "--server", address_});
}

std::map<std::pair<uint64_t, uint32_t>, Vec2> read_trace(const std::string& path) {
  std::map<std::pair<uint64_t, uint32_t>, Vec2> rows;
  std::ifstream in(path);
  std::string line;
  for (std::getline(in, line); std::getline(in, line);) {
    std::ranges::replace(line, ',', ' ');
    std::pair<uint64_t, uint32_t> key;
    Vec2 position;
    std::istringstream(line) >> key.first >> key.second >> position.x >> position.y;
    rows[key] = position;
  }
  return rows;
}

}  // namespace hordewire
