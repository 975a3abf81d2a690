// What schedulers rely on: an end with the last room, and the calls to an Agones sidecar.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <poll.h>

#include <csignal>
#include <thread>

#include "tests/e2e/programs.h"
#include "tests/e2e/sockets.h"

namespace hordewire {
namespace {

using testing::HasSubstr;

/// A sidecar on loopback, which refuses connections until it is started.
class MockSidecar {
 public:
  MockSidecar() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(bind(listener_, reinterpret_cast<sockaddr*>(&address), size), 0);
    getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
    setenv("AGONES_SDK_HTTP_PORT", std::to_string(ntohs(address.sin_port)).c_str(), 1);
  }
  MockSidecar(const MockSidecar&) = delete;
  MockSidecar& operator=(const MockSidecar&) = delete;
  ~MockSidecar() {
    unsetenv("AGONES_SDK_HTTP_PORT");
    close(call_);
    close(listener_);
  }

  void start() const { listen(listener_, 8); }
  bool has_a_call(int wait_ms) const {
    pollfd waiting{listener_, POLLIN};
    return poll(&waiting, 1, wait_ms) == 1;
  }

  /// Takes the next call, answers it unless `status` is empty, and returns its method and path.
  std::string answer(const std::string& status = "200 OK") {
    if (!has_a_call(60'000)) throw std::runtime_error("no call came");
    close(std::exchange(call_, accept(listener_, nullptr, nullptr)));
    std::string request;
    for (char byte = 0; !request.ends_with("\r\n\r\n{}") && recv(call_, &byte, 1, 0) == 1;)
      request += byte;
    if (request.empty()) return answer(status);  // The server gave that one up.
    EXPECT_THAT(request, HasSubstr("\r\nContent-Type: application/json\r\nContent-Length: 2\r\n"));
    const std::string reply = "HTTP/1.1 " + status + "\r\nContent-Length: 2\r\n\r\n{}";
    if (!status.empty()) send(call_, reply.data(), reply.size(), MSG_NOSIGNAL);
    return request.substr(0, request.find(" HTTP/1.1"));
  }

  std::string answer_all_but(const std::string& repeated) {
    std::string call;
    while ((call = answer()) == repeated) continue;
    return call;
  }

 private:
  int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  int call_ = -1;
};

int status_from(const LiveServer& server, const std::string& line, const std::string& body = "") {
  return RawSocket(server.address()).request(line, body).status;
}

TEST(Scheduler, AServerWaitsForItsFirstRoomAndEndsWithItsLast) {
  const TempDir dir;
  LiveServer server({"serve", "--exit-when-empty", "--state-dir", dir / "state"});
  // Long enough for the server to look, each time.
  const auto idle = [] { std::this_thread::sleep_for(std::chrono::milliseconds(300)); };
  idle();
  EXPECT_EQ(status_from(server, "PUT /v1/rooms/first"), 200);
  EXPECT_EQ(status_from(server, "PUT /v1/rooms/second"), 200);
  EXPECT_EQ(status_from(server, "DELETE /v1/rooms/first"), 200);
  idle();
  EXPECT_EQ(status_from(server, "GET /readyz"), 200);
  EXPECT_EQ(status_from(server, "DELETE /v1/rooms/second"), 200);
  const Finished end = server.stop(0);
  EXPECT_EQ(end.exit_code, 0);
  EXPECT_THAT(end.err, HasSubstr("the last room has closed"));
  EXPECT_FALSE(std::filesystem::exists(dir / "state/second"));
}

TEST(Scheduler, AServerThatIsGivenNoRoomInTimeEnds) {
  const TempDir dir;
  LiveServer used({"serve", dir.write("match.toml", ""), "--first-room-timeout", "0.1"});
  EXPECT_EQ(status_from(used, "DELETE /v1/rooms/match"), 200);
  const Finished end = LiveServer({"serve", "--first-room-timeout", "0.5"}).stop(0);
  EXPECT_EQ(end.exit_code, 0);
  EXPECT_THAT(end.err, HasSubstr("no room was made in time"));
  EXPECT_EQ(status_from(used, "GET /readyz"), 200);
}

TEST(Scheduler, AgonesHearsReadyThenHealthThenShutdownThoughItStartsLateAndFails) {
  MockSidecar sidecar;
  LiveServer server({"serve", "--agones", "--exit-when-empty"});
  wait_for("a warning", [&] { return server.process().log().find("again") != std::string::npos; });
  sidecar.start();
  EXPECT_EQ(sidecar.answer("503 Service Unavailable"), "POST /ready");
  EXPECT_EQ(sidecar.answer(""), "POST /ready");
  EXPECT_EQ(status_from(server, "GET /healthz"), 200) << "a silent sidecar holds nobody up";
  EXPECT_EQ(sidecar.answer(), "POST /ready");
  EXPECT_EQ(sidecar.answer_all_but("POST /ready"), "POST /health");
  EXPECT_EQ(sidecar.answer("500 Internal Server Error"), "POST /health");
  EXPECT_EQ(sidecar.answer(), "POST /health") << "a second /ready would undo an allocation";

  EXPECT_EQ(status_from(server, "PUT /v1/rooms/match", R"({"idle_timeout": 0.2})"), 200);
  EXPECT_EQ(sidecar.answer_all_but("POST /health"), "POST /shutdown");
  EXPECT_EQ(server.stop(0).exit_code, 0);
}

TEST(Scheduler, TheAgonesFleetComesWithTlsAndLetsMatchesEnd) {
  const std::string fleet = read_file(HORDEWIRE_ROOT "/docker/agones/fleet.yaml");
  for (const char* flag : {"--key-file,", "--tls-cert,", "--tls-key,", "--drain-seconds,"})
    EXPECT_THAT(fleet, HasSubstr(flag));
  EXPECT_THAT(fleet, testing::Not(HasSubstr("--cleartext")));
}

TEST(Scheduler, ASignalEndsTheServerEvenIfTheSidecarIsGone) {
  const MockSidecar sidecar;
  LiveServer server({"serve", "--agones"});
  EXPECT_EQ(server.stop(SIGTERM).exit_code, 0);
}

TEST(Scheduler, AgonesIsCalledOnlyWhenAskedForAndNeedsItsVariable) {
  {
    const MockSidecar sidecar;
    sidecar.start();
    LiveServer({"serve"}).stop(SIGTERM);
    EXPECT_FALSE(sidecar.has_a_call(0));
  }
  const Finished run = run_program({"hordewire", "serve", "--agones", "--listen", "127.0.0.1:0"});
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, HasSubstr("--agones: needs a port in AGONES_SDK_HTTP_PORT"));
}

}  // namespace
}  // namespace hordewire
