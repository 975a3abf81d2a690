#include "clients/load/own_server.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <vector>

namespace hordewire {

Result<std::unique_ptr<OwnServer>> OwnServer::start(const std::string& key_file, size_t rooms,
                                                    size_t connections) {
  const std::string program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("hordewire");
  std::vector<std::string> arguments{program,
                                     "serve",
                                     "--listen=127.0.0.1:0",
                                     "--log-level=warn",
                                     "--max-rooms=" + std::to_string(rooms),
                                     "--max-connections=" + std::to_string(connections)};
  if (!key_file.empty()) arguments.push_back("--key-file=" + key_file);
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  std::array<char*, 1> no_variables{};  // HORDEWIRE_* are meant for some other server.

  const Fault failed{FaultCode::kUnavailable, program,
                     "did not start; with --server it is not needed"};
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return failed;
  const pid_t pid = fork();
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);  // Ctrl-C is for the tester, which still has its figures to fetch.
    std::signal(SIGTTOU, SIG_IGN);
    dup2(ends[1], STDOUT_FILENO);
    execve(argv[0], argv.data(), no_variables.data());
    _exit(127);
  }
  close(ends[1]);
  auto server = std::make_unique<OwnServer>(pid, ends[0]);
  std::string line;
  for (char letter = 0; read(ends[0], &letter, 1) == 1 && letter != '\n';) line += letter;
  if (!line.starts_with("listening on ")) return failed;
  server->address_ = line.substr(line.rfind(' ') + 1);
  return server;
}

OwnServer::~OwnServer() {
  if (pid_ > 0 && kill(pid_, SIGKILL) == 0) waitpid(pid_, nullptr, 0);
  close(output_);
}

}  // namespace hordewire
