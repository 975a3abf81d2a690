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

}  // namespace
}  // namespace hordewire
