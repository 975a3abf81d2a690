// Addresses, and what the server holds for its clients. Whatever listens beyond loopback does so in
// a network namespace of the test's own.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <csignal>
#include <deque>
#include <thread>

#include "proto/schema/call.h"
#include "proto/wire/framing.h"
#include "server/access/token.h"
#include "server/net/machine.h"
#include "tests/e2e/programs.h"
#include "tests/e2e/sockets.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

/// Runs `body` on a thread whose network, and its children's, is only a loopback device.
void in_own_network(const std::function<void()>& body) {
  bool allowed = false;
  std::thread([&] {
    if (unshare(CLONE_NEWNET) != 0) return;
    allowed = true;
    const int control = socket(AF_INET, SOCK_DGRAM, 0);
    ifreq up{.ifr_ifrn = {"lo"}, .ifr_ifru = {.ifru_flags = IFF_UP}};
    ASSERT_EQ(ioctl(control, SIOCSIFFLAGS, &up), 0);
    ifreq alias{.ifr_ifrn = {"lo:1"}};
    const sockaddr_in address{AF_INET, 0, {htonl(0x0a010101)}};  // 10.1.1.1, which is not loopback.
    std::memcpy(&alias.ifr_addr, &address, sizeof address);
    ASSERT_EQ(ioctl(control, SIOCSIFADDR, &alias), 0);
    close(control);
    EXPECT_NO_THROW(body());
  }).join();
  if (!allowed) GTEST_SKIP() << "a network namespace needs root";
}

/// A key, and the token of a backend.
struct Keyed {
  TempDir dir;
  std::string key = std::string(32, 'k');
  std::string file = dir.write("key", key);
  std::string token = sign_token({"game", v1::ROLE_BACKEND, "*", 4e9}, key);
};

/// The client's UDP socket is connected, so it hears only the address that it wrote to.
bool streams_by_udp(const std::string& address, const std::string& token = "") {
  Client client({.server = address, .token = token, .transport = v1::TRANSPORT_UDP});
  wait_for("a snapshot", [&] { return !client.poll(10ms) || client.stats().snapshots > 0; });
  return !client.error();
}

TEST(Addresses, RepliesComeFromTheAddressThatWasCalled) {
  in_own_network([] {
    const Keyed keyed;
    const LiveServer server({"demo", "--key-file", keyed.file, "--cleartext"}, "0.0.0.0");
    EXPECT_TRUE(streams_by_udp("127.0.0.2:" + server.port(), keyed.token));
    EXPECT_TRUE(streams_by_udp("10.1.1.1:" + server.port(), keyed.token));
    EXPECT_FALSE(streams_by_udp("127.0.0.1:" + server.port()));
  });
}

TEST(Addresses, OffLoopbackNoTokenIsPrintedOrSentInTheClearUnlessAFlagSaysSo) {
  in_own_network([] {
    const Keyed keyed;
    const auto refusal = [](std::vector<std::string> words) {
      words.insert(words.begin(), {"hordewire", "serve", "--listen", "0.0.0.0:0"});
      const Finished run = run_program(words);
      return run.exit_code == 2 ? run.err : "";
    };
    EXPECT_THAT(refusal({}), HasSubstr("--key-file"));
    EXPECT_THAT(refusal({"--key-file", keyed.file}), HasSubstr("--cleartext"));
    const LiveServer open({"serve", "--no-key"}, "0.0.0.0");
    EXPECT_EQ(RawSocket("127.0.0.1:" + open.port()).request("PUT /v1/rooms/a").status, 200);

    LiveServer demo({"demo"}, "0.0.0.0");
    EXPECT_TRUE(streams_by_udp("10.1.1.1:" + demo.port()));
    EXPECT_FALSE(streams_by_udp("10.1.1.1:" + demo.port(), keyed.token));
    for (const char* line : {"GET /v1/rooms", "GET /metrics", "POST /v1/rooms/demo/pause"})
      EXPECT_EQ(RawSocket("127.0.0.1:" + demo.port()).request(line).status, 403) << line;
    const Finished end = demo.stop(SIGTERM);
    EXPECT_THAT(end.out + end.err, testing::Not(HasSubstr("eyJ")));
  });
}

TEST(Addresses, AClientFindsAServerThatComesBackElsewhereUnderItsName) {
  in_own_network([] {
    const TempDir dir;
    const std::string hosts = dir.write("hosts", "127.0.0.2 game.test\n");
    if (unshare(CLONE_NEWNS) != 0 || mount("", "/", "", MS_REC | MS_PRIVATE, nullptr) != 0 ||
        mount(hosts.c_str(), "/etc/hosts", "", MS_BIND, nullptr) != 0) {
      GTEST_SKIP() << "a mount of the test's own needs root";
    }
    Process first({"hordewire", "demo", "--listen", "127.0.0.2:7700"});
    first.line();
    Client client({.server = "game.test:7700", .watch = false});
    ASSERT_FALSE(client.call(*parse_call("status", "")).has_error());
    first.finish(SIGKILL);
    const Process second({"hordewire", "demo", "--listen", "127.0.0.3:7700"});
    second.line();
    dir.write("hosts", "127.0.0.3 game.test\n");
    EXPECT_FALSE(client.call(*parse_call("status", "")).has_error());
  });
}

TEST(Addresses, ADualStackListenerTakesEveryKind) {
  in_own_network([] {
    if (read_file("/proc/thread-self/net/if_inet6").empty())
      GTEST_SKIP() << "this host has no IPv6";
    const LiveServer server({"demo"}, "[::]");
    for (const std::string host : {"[::1]", "127.0.0.1", "127.0.0.2", "localhost"}) {
      EXPECT_TRUE(streams_by_udp(host + ":" + server.port())) << host;
    }
  });
}

TEST(Addresses, WithACertificateOnlyLoopbackAndProbesMayGoWithoutTls) {
  in_own_network([] {
    const TempDir dir;
    run_program({"/usr/bin/openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                 "/CN=a", "-keyout", dir / "key", "-out", dir / "cert"});
    const Keyed keyed;
    const LiveServer server(
        {"demo", "--key-file", keyed.file, "--tls-cert", dir / "cert", "--tls-key", dir / "key"},
        "0.0.0.0");
    const std::string& token = keyed.token;
    EXPECT_EQ(
        RawSocket("10.1.1.1:" + server.port()).request("GET /v1/rooms", "", bearer(token)).error(),
        "this server needs TLS");
    EXPECT_EQ(RawSocket("10.1.1.1:" + server.port()).request("GET /healthz").status, 200);
    EXPECT_FALSE(streams_by_udp("10.1.1.1:" + server.port(), token));
    EXPECT_TRUE(streams_by_udp("127.0.0.1:" + server.port(), token));
  });
}

TEST(Addresses, WithoutIpv6TheDefaultStartsAndAnIpv6ListenerIsNamed) {
  std::thread([] {
    std::array<sock_filter, 6> program{
        {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 3),
         BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_INET6, 0, 1),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EAFNOSUPPORT),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog filter{program.size(), program.data()};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
      GTEST_SKIP() << "system calls cannot be filtered here";
    }
    const LiveServer server({"demo"});
    EXPECT_TRUE(streams_by_udp("localhost:" + server.port()));
    const Finished run = run_program({"hordewire", "demo", "--listen", "[::]:0"});
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(run.err, HasSubstr("this host has no IPv6"));
  }).join();
}

size_t count_in_proc(const LiveServer& server, const char* folder) {
  const std::filesystem::directory_iterator entries(
      fmt::format("/proc/{}/{}", server.process().pid(), folder));
  return static_cast<size_t>(std::distance(begin(entries), end(entries)));
}

TEST(Resources, SilentClientsAndClosedRoomsLeaveNothingBehind) {
  usable_descriptors();
  const TempDir dir;
  const std::string key(32, 'k');
  const LiveServer server({"serve", dir.write("yard.toml", horde_in(50, {}, 9)), "--key-file",
                           dir.write("key", key), "--client-timeout", "3", "--log-level", "warn"});
  const std::string token = sign_token({"game", v1::ROLE_BACKEND, "*", 4e9}, key);
  const auto held = [&] {
    return std::pair(count_in_proc(server, "task"), count_in_proc(server, "fd"));
  };
  const auto http = [&](const std::string& line) {
    return RawSocket(server.address()).request(line, "", bearer(token));
  };
  const auto at_start = held();

  v1::ClientMessage message;
  message.mutable_hello()->set_protocol_version(kProtocolVersion);
  message.mutable_hello()->set_token(token);
  message.mutable_hello()->mutable_watch()->set_transport(v1::TRANSPORT_TCP);
  std::string hello(kPreamble);
  append_message(hello, message.SerializeAsString());
  std::deque<RawSocket> silent;
  for (int i = 0; i < 1000; ++i) {
    silent.emplace_back(server.address()).send(hello);
    ASSERT_EQ(silent.back().read(40).size(), 40);
  }
  for (const char* start : {"", "GET / HT", "\x89HW", "GET / HTTP/1.1\r\n\r\n"})
    silent.emplace_back(server.address()).send(start);
  const RawWebSocket mute(server.address());
  EXPECT_GT(http("POST /v1/rooms/yard/status").json()["clients"], 0);
  for (const std::string method : {"PUT", "DELETE"}) {
    for (int i = 0; i < 1000; ++i)
      ASSERT_EQ(http(fmt::format("{} /v1/rooms/r{}", method, i)).status, 200);
  }
  wait_for("the server to let go", [&] { return held() == at_start; });
  EXPECT_EQ(http("POST /v1/rooms/yard/status").json()["clients"], 0);
  EXPECT_THAT(silent.front().read(SIZE_MAX), HasSubstr("nothing was heard for 3 s"));
  EXPECT_FALSE(streams_by_udp(server.address(), token + "x"));
  EXPECT_TRUE(streams_by_udp(server.address(), token));
}

TEST(Resources, ConnectionsUpToTheLimitAreServedAndTheNextIsToldWhy) {
  const LiveServer server({"demo", "--max-connections", "5"});
  std::deque<RawSocket> open;
  for (int i = 0; i < 5; ++i)
    EXPECT_EQ(open.emplace_back(server.address()).request("GET /v1/rooms").status, 200);
  const RawResponse refused = RawSocket(server.address()).request("GET /v1/rooms");
  EXPECT_EQ(refused.status, 503);
  EXPECT_EQ(refused.error(), "too many connections: the limit is 5");
  EXPECT_THAT(server.call("status").out, HasSubstr("the limit is 5"));
  open.pop_back();
  wait_for("a free place", [&] { return server.call("status").exit_code == 0; });
}

TEST(Resources, AnAddressMayHoldOnlySoManyConnectionsThatShowNoToken) {
  usable_descriptors();
  const LiveServer server({"demo"});
  RawSocket known(server.address());
  known.request("GET /v1/rooms");
  std::deque<RawSocket> unauthenticated;
  for (size_t i = 1; i < kMaxUnauthenticated; ++i) unauthenticated.emplace_back(server.address());
  EXPECT_EQ(unauthenticated.emplace_back(server.address()).request("GET /healthz").status, 200);
  EXPECT_THAT(RawSocket(server.address()).request("GET /healthz").error(),
              HasSubstr("the limit is 1024"));
  EXPECT_EQ(known.request("GET /v1/rooms").status, 200);
}

TEST(Resources, AClientThatTalksAndNeverReadsIsLetGo) {
  const LiveServer server({"demo", "--client-timeout", "1"});
  const size_t at_start = count_in_proc(server, "fd");
  const RawSocket socket(server.address());
  for (int i = 0; i < 200; ++i) socket.send("POST /v1/rooms/demo/list_agents HTTP/1.1\r\n\r\n");
  wait_for("the connection", [&] { return count_in_proc(server, "fd") > at_start; });
  wait_for("its end", [&] { return count_in_proc(server, "fd") == at_start; });
  EXPECT_THAT(RawSocket(server.address()).request("GET /metrics").body,
              HasSubstr("{reason=\"slow_reader\"} 1"));
}

TEST(Resources, ThreadsAndMemoryAreSizedByTheQuota) {
  const TempDir dir;
  const size_t cpus = usable_cpus(dir / "");
  dir.write("cpu.max", "max 100000\n");
  dir.write("memory.max", "max\n");
  EXPECT_EQ(usable_cpus(dir / ""), cpus);
  dir.write("cpu.max", "150000 100000\n");
  EXPECT_EQ(usable_cpus(dir / ""), std::min<size_t>(cpus, 2));
  dir.write("cpu.max", "50000 100000\n");
  EXPECT_EQ(usable_cpus(dir / ""), 1);
  dir.write("memory.max", "123456789\n");
  EXPECT_EQ(usable_memory_bytes(dir / ""), 123456789);

  dir.write("cpu.max", "");
  std::filesystem::create_directory(dir / "cpu");
  dir.write("cpu/cpu.cfs_quota_us", "100000\n");
  dir.write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(usable_cpus(dir / ""), 1);
}

}  // namespace
}  // namespace hordewire
