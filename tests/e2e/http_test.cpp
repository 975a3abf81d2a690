#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <deque>
#include <random>
#include <regex>
#include <thread>

#include "proto/schema/call.h"
#include "proto/wire/protocol.h"
#include "tests/e2e/programs.h"
#include "tests/e2e/sockets.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class LiveHttp : public testing::Test {
 protected:
  RawResponse raw(std::string_view bytes) const {
    RawSocket socket(server_.address());
    socket.send(bytes);
    return socket.read_response();
  }
  void TearDown() override {
    Scenario control(scene_);
    control.run_ticks(10);
    server_.call("step", R"({"ticks": 10})");
    EXPECT_EQ(server_.call("status").json()["state_hash"], control.hash());
    EXPECT_EQ(server_.stop(SIGTERM).exit_code, 0);
  }

  const TempDir dir_;
  const std::string scene_ = "paused = true\n" + example_scene("yard.toml");
  LiveServer server_{{"serve", dir_.write("yard.toml", scene_), "--client-timeout", "2"}};
};

TEST_F(LiveHttp, AChunkedBodyAndAWholeUrlAreReadAndTheConnectionGoesOn) {
  RawSocket socket(server_.address());
  socket.send(
      "POST /v1/rooms/yard/list_agents HTTP/1.1\r\nTransfer-Encoding: Chunked\r\n\r\n"
      "5\r\n{\"lim\r\n7;x\r\nit\": 2}\r\n0\r\nOrigin: http://example.com\r\n\r\n"
      "GET http://localhost/v1/rooms HTTP/1.1\r\n\r\n");
  const RawResponse first = socket.read_response();
  EXPECT_EQ(first.json()["agents"].size(), 2);
  EXPECT_THAT(
      first.head,
      testing::ContainsRegex("Date: [A-Z][a-z]{2}, [0-9]{2} [A-Z][a-z]{2} [0-9]{4} [0-9:]{8} GMT"));
  EXPECT_EQ(socket.read_response().json()["rooms"].size(), 1);
}

TEST_F(LiveHttp, MalformedRequestsGetAClearErrorAndChangeNothing) {
  const std::string spawn = "POST /v1/rooms/yard/spawn HTTP/1.1\r\n";
  const std::string body = R"({"positions": [[1, 1]]})";
  for (const auto& [bytes, status, words] : std::vector<std::tuple<std::string, int, std::string>>{
           {"hello there\r\n\r\n", 400, "not an HTTP/1 request"},
           {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 400, "not an HTTP/1 request"},
           {std::string("\x00\x01\x02\x03", 4), 400, "not an HTTP/1 request"},
           {spawn + "No colon\r\n\r\n", 400, "not an HTTP/1 request"},
           {spawn + "Content-Length: -1\r\n\r\n", 400, "Content-Length"},
           {spawn + "Content-Length: 23\r\nContent-Length: 24\r\n\r\n" + body, 400,
            "Content-Length"},
           {spawn + "Transfer-Encoding: chunked\r\n\r\n16\r\n" + body + "\r\n0\r\n\r\n", 400,
            "longer than its size"},
           {spawn + "Transfer-Encoding: chunked\r\n\r\n1000001\r\n", 413, "16777216"},
           {spawn + "Transfer-Encoding: chunked\r\n\r\n17\r\n" + body + "\r\n", 408, "in time"},
           {spawn + "Transfer-Encoding: gzip, chunked\r\n\r\n", 501, "only be chunked"},
           {spawn + "Content-Encoding: gzip\r\nContent-Length: 23\r\n\r\n" + body, 415,
            "uncompressed"},
           {"POST /v1/rooms/yard/spawn HTTP/1.0\r\nContent-Length: 23\r\n\r\n" + body, 403,
            "--key-file"},
           {"GET http://example.com/v1/rooms HTTP/1.1\r\nHost: localhost\r\n\r\n", 403,
            "only to localhost"},
           {spawn + "Content-Length: 99999999999999\r\n\r\n" + body, 413, "16777216"},
           {spawn + "Content-Length: 24\r\n\r\n" + body, 408, "in time"},
           {spawn, 408, "in time"},
           {spawn + "Content-Length: 22\r\n\r\n" + body, 400, "not valid JSON"},
           {spawn + "Content-Length: 4\r\n\r\n\"\xff\xfe\"", 400, "not valid JSON"},
           {"GET /v1/rooms/%zz/events HTTP/1.1\r\n\r\n", 400, "escaped UTF-8"},
           {"PUT /v1/rooms/%ff HTTP/1.1\r\n\r\n", 400, "escaped UTF-8"},
           {"PUT /v1/rooms/a%0Ab HTTP/1.1\r\n\r\n", 400, "control character"},
           {"GET /v1/stream HTTP/1.1\r\n\r\n", 400, "WebSocket"},
           {"GET /v1/rooms/yard/spawn HTTP/1.1\r\n\r\n", 405, "POST"},
           {"GET /v1/rooms?timings=true HTTP/1.1\r\n\r\n", 400, "takes none"},
           {"POST /v1/rooms/yard/spwan HTTP/1.1\r\n\r\n", 404, "did you mean spawn"},
           {"GET /../etc HTTP/1.1\r\n\r\n", 404, "no such route"}}) {
    const RawResponse response = raw(bytes);
    ASSERT_EQ(response.status, status) << bytes;
    EXPECT_THAT(response.error(), HasSubstr(words));
  }
}

TEST_F(LiveHttp, MangledQueriesHarmNobody) {
  const std::string body =
      R"({"origin": [0, 0], "direction": [1, 2], "filter": {"states": ["idle"]}, "at_tick": 0.5})";
  const std::string good = fmt::format(
      "POST /v1/rooms/yard/raycast HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: "
      "{}\r\n\r\n{}",
      body.size(), body);
  std::mt19937 random(5);
  for (int i = 0; i < 600; ++i) {
    std::string bytes = good + good;
    for (int changes = 1 + i % 4; changes > 0; --changes)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    RawSocket(server_.address())
        .send(bytes.substr(0, i % 3 == 0 ? random() % bytes.size() : bytes.size()));
  }
  EXPECT_EQ(raw(good).status, 200);
}

TEST_F(LiveHttp, RequestsAtTheSizeLimitsPassAndOneByteMoreDoesNot) {
  const auto with_head_of = [&](size_t bytes) {
    const std::string start = "GET /healthz HTTP/1.1\r\nPadding: ";
    return raw(start + std::string(bytes - start.size() - 4, 'x') + "\r\n\r\n").status;
  };
  EXPECT_EQ(with_head_of(kMaxHttpHeadBytes), 200);
  EXPECT_EQ(with_head_of(kMaxHttpHeadBytes + 1), 431);
  for (const size_t over : {0, 1}) {
    EXPECT_EQ(RawSocket(server_.address())
                  .request("POST /v1/rooms/yard/status", std::string(kMaxRequestBytes + over, ' '))
                  .status,
              over == 0 ? 200 : 413);
  }
}

TEST_F(LiveHttp, OneConnectionServesPipelinedRequestsInOrderAndWaitsForABodyWhenAsked) {
  RawSocket socket(server_.address());
  socket.send(
      "GET /nowhere HTTP/1.1\r\n\r\nPOST /v1/rooms/yard/status HTTP/1.1\r\nContent-Length: "
      "2\r\n\r\n{}\r\n"
      "POST /v1/rooms/cellar/status HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}GET /readyz "
      "HTTP/1.1\r\n\r\n");
  for (const int status : {404, 200, 404, 200}) EXPECT_EQ(socket.read_response().status, status);
  socket.send(
      "POST /v1/rooms/yard/list_agents HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: "
      "2\r\n\r\n");
  EXPECT_EQ(socket.read_response().status, 100);
  socket.send("{}");
  EXPECT_EQ(socket.read_response().json()["agents"].size(), 500);
  socket.send("HEAD /healthz HTTP/1.0\r\n\r\n");
  EXPECT_THAT(socket.read(9999), testing::AllOf(HasSubstr(" 200 "), testing::EndsWith("\r\n\r\n")));
}

TEST_F(LiveHttp, AWebSocketCarriesTheStreamAndLongRepliesInSmallFrames) {
  RawWebSocket socket(server_.address());
  EXPECT_EQ(socket.greet("", true).welcome().room(), "yard");
  v1::ClientMessage message;
  *message.mutable_request() = *parse_call(
      "batch", R"({"commands": [{"list_agents": {}}, {"list_agents": {}}, {"list_agents": {}}]})");
  const std::string bytes = message.SerializeAsString();
  socket.send_frame(bytes.substr(0, 3), 0x02);
  socket.send_frame(bytes.substr(3), 0x80);
  std::string parts;
  std::set<uint32_t> streamed;
  for (bool joined = false; !joined || streamed.size() < 500;) {
    const v1::ServerMessage got = socket.receive().value();
    parts += got.part().data();
    joined |= got.part().last();
    for (const v1::PlainBlock& block : got.frame().plain_blocks())
      streamed.insert(block.ids().begin(), block.ids().end());
  }
  v1::ServerMessage whole;
  ASSERT_TRUE(whole.ParseFromString(parts));
  EXPECT_EQ(whole.reply().results(2).list_agents().agents_size(), 500);
  EXPECT_LT(socket.longest_frame, 32 * kKiB);
}

TEST_F(LiveHttp, AWebSocketFrameMayTakeLongerToArriveThanAClientMayBeSilent) {
  RawWebSocket socket(server_.address());
  socket.greet();
  v1::ClientMessage message;
  *message.mutable_request() = *parse_call("list_agents", "");
  const std::string bytes = message.SerializeAsString();
  socket.socket.send(std::string{'\x82', static_cast<char>(0x80 | bytes.size()), 0, 0, 0, 0});
  for (const char byte : bytes) {
    socket.socket.send({&byte, 1});
    std::this_thread::sleep_for(4000ms / bytes.size());
  }
  EXPECT_EQ(socket.receive().value().reply().results(0).list_agents().agents_size(), 500);
}

TEST_F(LiveHttp, MalformedWebSocketInputGetsAClearError) {
  const auto last_words = [&](bool greeted, const std::function<void(RawWebSocket&)>& act) {
    RawWebSocket socket(server_.address());
    if (greeted) socket.greet();
    act(socket);
    const std::optional<v1::ServerMessage> message = socket.receive();
    return message ? message->goodbye().message() + message->reply().error().message()
                   : std::to_string(socket.close_status);
  };
  EXPECT_THAT(last_words(false, [](auto& s) { s.send_frame("{}", 0x81); }), HasSubstr("not text"));
  EXPECT_THAT(last_words(false, [](auto& s) { s.send_frame("\xff\xff"); }),
              HasSubstr("must be a hello"));
  EXPECT_THAT(last_words(true, [](auto& s) { s.send_frame("\xff\xff"); }),
              HasSubstr("malformed protobuf"));
  EXPECT_THAT(last_words(false, [](auto& s) { s.send_frame(std::string(kMaxHelloBytes, 0)); }),
              HasSubstr("must be a hello"));
  EXPECT_THAT(last_words(false, [](auto& s) { s.send_frame(std::string(kMaxHelloBytes + 1, 0)); }),
              HasSubstr("8192"));
  EXPECT_THAT(last_words(true, [](auto& s) { s.send_frame(std::string(kMaxRequestBytes, 0)); }),
              HasSubstr("malformed protobuf"));
  EXPECT_THAT(last_words(true, [](auto& s) { s.send_frame(std::string(kMaxRequestBytes + 1, 0)); }),
              HasSubstr("16777216"));
  EXPECT_EQ(last_words(true, [](auto& s) { s.socket.send("\x82\x01x"); }), "1002");  // Not masked.
  EXPECT_EQ(last_words(true, [](auto& s) { s.send_frame("x", 0x83); }), "1002");
}

TEST_F(LiveHttp, ALongPollEndsWithItsEventAndMetricsCountWhatHappened) {
  RawSocket poll(server_.address());
  const std::string name = R"(a"b\<c>)";
  const std::string path = "/v1/rooms/a%22b%5C%3Cc%3E";
  ASSERT_EQ(RawSocket(server_.address()).request("PUT " + path).json()["name"], name);
  poll.send("GET " + path + "/events?wait=100&kinds=spawned HTTP/1.1\r\n\r\n");
  RawSocket(server_.address()).request("POST " + path + "/spawn", R"({"positions": [[1, 1]]})");
  EXPECT_EQ(poll.read_response().json()["events"][0]["spawned"]["ids"], Json::array({1}));
  raw("nonsense\r\n\r\n");
  const std::string metrics = poll.request("GET /metrics").body;
  for (const char* line :
       {"\nhordewire_rooms 2\n", "\nhordewire_agents{room=\"a\\\"b\\\\<c>\"} 1\n",
        "\nhordewire_agents{room=\"yard\"} 500\n",
        "\nhordewire_drops_total{reason=\"bad_protocol\"} 1\n",
        "\nhordewire_requests_total{code=\"ok\"} 3\n",
        "hordewire_tick_lateness_seconds_bucket{room=\"yard\",le=\"+Inf\"} 0\n",
        "hordewire_tick_phase_seconds_total{room=\"yard\",phase=\"steer\"} 0\n"}) {
    EXPECT_THAT(metrics, HasSubstr(line));
  }
  poll.request("DELETE " + path);
}

TEST(Serve, AShotAtWhatWasDecoded150MillisecondsAgoHitsWithItsTick) {
  const TempDir dir;
  const LiveServer server(
      {"serve", dir.write("run.toml", profile("movement.max_speed = 8") + target_at({3000, 0}) +
                                          horde_in(400, {}, 60))});
  Client client({.server = server.address()});
  std::deque<Client::Agent> seen;
  client.on_snapshot([&](const Client::Snapshot& snapshot) {
    if (snapshot.tick > 30 && !client.agents().empty())
      seen.push_back(client.agents()[snapshot.tick * 7 % client.agents().size()]);
  });
  RawSocket backend(server.address());
  size_t hits_without_tick = 0;
  for (int shot = 0; shot < 12; ++shot) {
    seen.clear();
    wait_for("a snapshot", [&] { return client.poll(5ms) && !seen.empty(); });
    const Client::Agent aim = seen.front();
    std::this_thread::sleep_for(150ms);
    const std::string ray = fmt::format(
        R"("origin": [{}, {}], "direction": [0, 1], "max_distance": 1)", aim.x, aim.y - 0.5);
    const Json result = backend
                            .request("POST /v1/rooms/run/raycast",
                                     fmt::format(R"({{{}, "at_tick": {}}})", ray, aim.tick))
                            .json();
    const auto hits_it = [&](const Json& of) {
      return std::any_of(of["hits"].begin(), of["hits"].end(),
                         [&](const Json& hit) { return hit["id"] == aim.id; });
    };
    EXPECT_TRUE(hits_it(result) || result["tick"] > aim.tick + 30)
        << result;  // Unless the test itself stalled.
    hits_without_tick +=
        hits_it(backend.request("POST /v1/rooms/run/raycast", "{" + ray + "}").json()) ? 1 : 0;
  }
  EXPECT_LE(hits_without_tick, 2);
}

TEST(Serve, JsonLogsHoldUsersTextAsText) {
  LiveServer server({"serve", "--log-format", "json", "--log-level", "debug"});
  RawSocket(server.address()).request("PUT /v1/rooms/%22%7D%7B%5C");
  RawSocket(server.address()).request("GET /v1/rooms?token=secret");
  std::istringstream log(server.stop(SIGINT).err);
  std::string messages;
  for (std::string line; std::getline(log, line);)
    messages += Json::parse(line)["message"].get<std::string>() + "\n";
  EXPECT_THAT(messages, HasSubstr(R"(room "}{\: 0 agents)"));
  EXPECT_THAT(messages, testing::Not(HasSubstr("secret")));
  const Finished failed =
      run_program({"hordewire", "serve", "--log-format", "json", "absent.toml"});
  EXPECT_EQ(failed.exit_code, 2);
  EXPECT_EQ(Json::parse(failed.err)["level"], "error");
}

TEST(Cli, ListsRoomsMakesThemAndFollowsTheirEvents) {
  const LiveServer server({"serve", "--scene-dir", HORDEWIRE_ROOT "/scenes"});
  const auto cli = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "hordewire-cli");
    arguments.insert(arguments.end(), {"--server", server.address()});
    return run_program(arguments);
  };
  EXPECT_EQ(cli({"call", "create_room", R"({"scene": "behaviors/strike"})", "--room", "arena"})
                .json()["agents"],
            30);
  EXPECT_THAT(cli({"rooms"}).out, testing::ContainsRegex("\narena +[0-9]+ +30 +0 +30  running\n"));
  EXPECT_EQ(cli({"events", "--after", "0", "--count", "1"}).json()["spawned"]["ids"].size(), 30);
  EXPECT_EQ(
      cli({"events", "--kinds", "strike_landed", "--count", "1"}).json()["strike_landed"]["target"],
      "p");
  EXPECT_EQ(cli({"watch", "--view", "900,0,10", "--seconds", "1", "--json"}).json()["agents"], 0);
  EXPECT_EQ(cli({"watch", "--follow", "p", "--seconds", "1", "--json"}).json()["agents"], 30);
  EXPECT_THAT(cli({"watch", "--follow", "q", "--seconds", "1"}).err,
              testing::HasSubstr("no target \"q\""));
  EXPECT_EQ(cli({"watch", "--room", "*"}).exit_code, 2);
  EXPECT_EQ(cli({"call", "close_room", "--room", "arena"}).exit_code, 0);
  EXPECT_EQ(cli({"rooms", "--json"}).json()["rooms"], Json::array());
}

TEST(Guide, ItsCommandsRunAsWritten) {
  const TempDir dir;
  const std::string page = read_file(HORDEWIRE_ROOT "/docs/backend.md");
  std::string script = "set -euo pipefail\nexport PATH=" HORDEWIRE_BIN
                       ":$PATH no_proxy='*'\ntrap 'kill $(jobs -p) 2>/dev/null || true' EXIT\ncd " +
                       dir / "\n";
  for (size_t at = 0; (at = page.find("```sh\n", at)) != std::string::npos;) {
    at += 6;
    script += page.substr(at, page.find("```", at) - at);
  }
  const std::string port = LiveServer({"serve"}).port();
  script = std::regex_replace(script, std::regex("7700"), port);
  const Finished run =
      run_program({"/bin/bash", dir.write("guide.sh", "export HORDEWIRE_LISTEN=127.0.0.1:" + port +
                                                          " HORDEWIRE_SERVER=127.0.0.1:" + port +
                                                          "\n" + script)});
  ASSERT_EQ(run.exit_code, 0) << run.err << run.out;
  for (const char* shown :
       {R"("strike_landed":{)", R"("alive_now":true)", R"("removed":[{)", "kbit/s"})
    EXPECT_THAT(run.out, HasSubstr(shown));
}

TEST(Example, ThePythonBackendPlaysAMatch) {
  const TempDir dir;
  const std::string key = dir.write("key", std::string(40, 'k'));
  const LiveServer server({"serve", "--key-file", key});
  const Finished run =
      run_program({"/usr/bin/python3", HORDEWIRE_ROOT "/clients/examples/backend.py", "--server",
                   "http://" + server.address(), "--key-file", key, "--fast"});
  ASSERT_EQ(run.exit_code, 0) << run.err;
  for (const char* told : {" is down", "match over", "up to 1200 zombies"})
    EXPECT_THAT(run.out, HasSubstr(told));
  EXPECT_THAT(run.out, testing::ContainsRegex("[1-9][0-9]* kills"));
  EXPECT_THAT(run.out, testing::ContainsRegex("at most 1?[0-9][0-9] commands"));
}

}  // namespace
}  // namespace hordewire
