// The server outlives what its surroundings do to its log and its start, and knows its limits.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "server/net/machine.h"
#include "tests/e2e/programs.h"
#include "tests/e2e/sockets.h"

namespace hordewire {
namespace {

TEST(Surroundings, ALogThatNobodyReadsIsDroppedAndCounted) {
  for (const bool reader_goes : {false, true}) {
    const TempDir dir;
    const std::string pipe = dir / "log";
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    Process server({"/bin/sh", "-c",
                    R"(exec "$0" serve --listen 127.0.0.1:0 --log-level debug 2>"$1")",
                    HORDEWIRE_BIN "/hordewire", pipe});
    const std::string line = server.line();
    if (reader_goes) close(reader);
    RawSocket socket(line.substr(line.rfind(' ') + 1));
    for (int i = 0; i < 1500; ++i) ASSERT_EQ(socket.request("GET /v1/rooms").status, 200);
    wait_for("the count of dropped lines", [&] {
      return socket.request("GET /metrics").body.find("reason=\"log_line\"") != std::string::npos;
    });
    EXPECT_EQ(server.finish(SIGTERM).exit_code, 0);
    if (!reader_goes) close(reader);
  }
}

TEST(Surroundings, ASighupDuringTheStartIsHeldAndStateIsNotReadableByAll) {
  const TempDir dir;
  const std::string scene =
      dir.write("big.toml", "paused = true\n[[spawns]]\ncount = 200000\narea.circle.radius = 400");
  Process server(
      {"hordewire", "serve", scene, "--listen", "127.0.0.1:0", "--state-dir", dir / "state"});
  wait_for("the state directory", [&] { return std::filesystem::exists(dir / "state/.lock"); });
  kill(server.pid(), SIGHUP);
  wait_for("the signal", [&] { return server.log().find("read the keys") != std::string::npos; });
  EXPECT_EQ(server.finish(SIGTERM).exit_code, 0);
  for (const auto& file : std::filesystem::directory_iterator(dir / "state/big")) {
    EXPECT_EQ(file.status().permissions() & std::filesystem::perms::others_all,
              std::filesystem::perms::none);
  }
}

TEST(Surroundings, TheMemoryLimitOfANomadTaskOrOfAVersionOneGroupIsKnown) {
  const TempDir dir;
  std::filesystem::create_directories(dir / "memory/jobs/match");
  dir.write("memory/jobs/match/memory.limit_in_bytes", "5000000\n");
  EXPECT_EQ(
      usable_memory_bytes(dir / "", dir.write("own", "4:cpu:/\n3:blkio,memory:/jobs/match\n")),
      5'000'000);

  Process server({"/usr/bin/env", "NOMAD_MEMORY_LIMIT=250", HORDEWIRE_BIN "/hordewire", "serve",
                  "--listen", "127.0.0.1:0"});
  server.line();
  EXPECT_THAT(server.log(), testing::HasSubstr("200 MiB of memory"));
}

TEST(Surroundings, AnUnknownKindOfLevelGetsTheListOfThoseThatAreRead) {
  const TempDir dir;
  for (const char* name : {"cave.ldtk", "all.world"}) {
    EXPECT_THAT(run_program({"hordewire", "check", dir.write(name, R"({"maps": []})")}).err,
                testing::HasSubstr("Tiled .tmx"));
  }
}

TEST(Surroundings, TheLogSaysWhenTheSystemKeepsUdpBuffersSmall) {
  const LiveServer server({"serve"});
  server.call("list_rooms");
  const auto allows = [](const char* name) {
    return std::stol(read_file(std::string("/proc/sys/net/core/") + name)) >= 4 << 20;
  };
  EXPECT_EQ(server.process().log().find("rmem_max") == std::string::npos,
            allows("rmem_max") && allows("wmem_max"));
}

// The limit is the whole machine's, so a preloaded library stands in for Debian 12's.
TEST(Surroundings, TheLogWarnsOfDebiansDefaultLimitOnUdpBuffers) {
  if (!std::string_view(HORDEWIRE_BIN).ends_with("/build/bin"))
    GTEST_SKIP() << "a sanitizer must be the first library";
  const TempDir dir;
  const std::string source = dir.write("limit.c", R"(
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>
int setsockopt(int fd, int level, int name, const void* value, socklen_t size) {
  static const int most = 212992;
  if (level == SOL_SOCKET && (name == SO_RCVBUF || name == SO_SNDBUF) && *(const int*)value > most)
    value = &most;
  return syscall(SYS_setsockopt, fd, level, name, value, size);
})");
  ASSERT_EQ(
      run_program({"/usr/bin/cc", "-shared", "-fPIC", source, "-o", dir / "limit.so"}).exit_code,
      0);
  Process server({"/usr/bin/env", "LD_PRELOAD=" + dir / "limit.so", HORDEWIRE_BIN "/hordewire",
                  "serve", "--listen", "127.0.0.1:0"});
  const std::string line = server.line();
  ASSERT_EQ(RawSocket(line.substr(line.rfind(' ') + 1)).request("GET /healthz").status, 200);
  EXPECT_THAT(server.finish(SIGTERM).err, testing::ContainsRegex("only 208 KiB.*rmem_max"));
}

TEST(Surroundings, TheImagesHealthCheckFollowsAFlagOverAVariable) {
  const LiveServer finder({"serve"}, "127.0.0.2");
  const std::string address = "127.0.0.3:" + finder.port();
  Process server({"hordewire", "serve", "--listen", address});
  server.line();
  const auto check = [](pid_t pid, const std::string& variable) {
    return run_program({"/usr/bin/env", "HORDEWIRE_LISTEN=" + variable,
                        HORDEWIRE_ROOT "/docker/health.sh", std::to_string(pid)})
        .exit_code;
  };
  const std::string nobody = "127.0.0.4:" + finder.port();
  EXPECT_EQ(check(server.pid(), nobody), 0);
  EXPECT_EQ(check(getpid(), address), 0);
  EXPECT_NE(check(getpid(), nobody), 0);
}

TEST(Surroundings, TlsEndsWithACloseNotify) {
  const TempDir dir;
  run_program({"/usr/bin/openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=a",
               "-keyout", dir / "key", "-out", dir / "cert"});
  const LiveServer server(
      {"serve", "--tls-cert", dir / "cert", "--tls-key", dir / "key", "--client-timeout", "0.5"});
  for (const char* connection : {"close", "keep-alive"}) {
    const Finished run = run_program(
        {"/bin/sh", "-c",
         R"(printf 'GET /healthz HTTP/1.1\r\nConnection: %s\r\n\r\n' $1 | openssl s_client -quiet -msg -connect $0)",
         server.address(), connection});
    EXPECT_THAT(run.out, testing::ContainsRegex("<<< [^\n]*close_notify")) << connection;
  }
}

TEST(Surroundings, TheOpenApiSchemaTakesAPointInEitherForm) {
  const TempDir dir;
  const LiveServer server({"serve"});
  const Finished run = run_program(
      {"/usr/bin/python3", "-c", R"(
import json, sys, jsonschema
api = json.load(open(sys.argv[1]))
target = jsonschema.Draft202012Validator({**api, "$ref": "#/components/schemas/Target"})
for point in [1, 2], {"x": 1, "y": 2}, [1], [1, "a"], {"x": 1e9}:
    print(target.is_valid({"id": "p", "position": point, "path": {"points": [point]}}))
)",
       dir.write("api.json", RawSocket(server.address()).request("GET /v1/openapi.json").body)});
  EXPECT_EQ(run.out, "True\nTrue\nFalse\nFalse\nFalse\n") << run.err;
}

TEST(Surroundings, GoCodeCanBeGeneratedFromTheProtocol) {
  const TempDir dir;
  const Finished run = run_program({"/usr/bin/protoc", "-I" HORDEWIRE_ROOT "/proto",
                                    "--go_out=" + dir / "", "hordewire/v1/stream.proto"});
  EXPECT_THAT(read_file(dir / "hordewire/v1/stream.pb.go"),
              testing::HasSubstr("package hordewirev1"))
      << run.err;
}

}  // namespace
}  // namespace hordewire
