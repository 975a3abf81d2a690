#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <ctime>
#include <deque>
#include <thread>

#include "proto/schema/call.h"
#include "server/access/token.h"
#include "tests/e2e/programs.h"
#include "tests/e2e/sockets.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kSecret = "0123456789abcdef0123456789abcdef";
constexpr const char* kOtherSecret = "fedcba9876543210fedcba9876543210";

/// From PyJWT. `claims` are Python's keyword arguments, over those of a backend for an hour.
std::string foreign_token(const std::string& claims,
                          const std::string& key = fmt::format("'{}'", kSecret),
                          const std::string& algorithm = "HS256") {
  const Finished run = run_program(
      {"/usr/bin/python3", "-c",
       fmt::format("import jwt, time\nclaims = dict(sub='game', role='backend', room='*', "
                   "exp=time.time() + 3600)\n"
                   "claims.update({})\nprint(jwt.encode(claims, {}, algorithm='{}'), end='')",
                   claims, key, algorithm)});
  EXPECT_EQ(run.exit_code, 0) << run.err;
  return run.out;
}

class Access : public testing::Test {
 protected:
  std::string token(const std::string& role, const std::string& room,
                    std::vector<std::string> more = {}) const {
    more.insert(more.begin(),
                {"hordewire", "token", "--key-file", key_, "--role", role, "--room", room});
    const std::string out = run_program(more).out;
    return out.substr(0, out.size() - 1);
  }
  RawResponse http(std::string_view line, const std::string& with,
                   std::string_view body = "") const {
    return RawSocket(server_.address()).request(line, body, bearer(with));
  }

  const TempDir dir_;
  const std::string key_ = dir_.write("key", std::string("\xef\xbb\xbf ") + kSecret + "\r\n");
  const std::string scene_ =
      dir_.write("yard.toml", "paused = true" + target_at({}) + target_at({5, 0}, "q") +
                                  horde_in(20, {9, 0}, 4));
  LiveServer server_{{"serve", scene_, "--key-file", key_, "--log-level", "debug"}};
  const std::string admin_ = token("backend", "*");
};

struct Rule {
  const char* body;
  /// The roles beside backend that may, or "every room" for a backend of all alone.
  std::string who;
};

const std::map<std::string, Rule>& rules() {
  static const std::map<std::string, Rule> all{
      {"set_target", {R"({"id": "p"})", ""}},
      {"move_target", {R"({"id": "p", "position": [0, 0]})", "player"}},
      {"remove_target", {R"({"id": "spare"})", ""}},
      {"set_obstacle", {R"({"id": "spare", "tags": ["a"]})", ""}},
      {"remove_obstacle", {R"({"id": "spare"})", ""}},
      {"set_profile", {R"({"name": "default"})", "designer"}},
      {"spawn", {R"({"positions": [[3, 3]]})", ""}},
      {"despawn", {R"({"agents": {"ids": [9]}})", ""}},
      {"impulse", {R"({"agents": {"ids": [9]}, "velocity": [1, 0]})", ""}},
      {"update_agents", {R"({"agents": {"ids": [9]}, "user_data": 1})", ""}},
      {"fire", {R"({"origin": [0, 0], "velocity": [1, 0]})", ""}},
      {"set_spawner",
       {R"({"id": "s", "total": 1, "per_second": 0, "spawn": {"positions": [[0, 0]]}})", ""}},
      {"remove_spawner", {R"({"id": "s"})", ""}},
      {"set_link", {R"({"id": "l", "from": [0, 0], "to": [1, 0]})", ""}},
      {"remove_link", {R"({"id": "l"})", ""}},
      {"list_orders", {"", "designer"}},
      {"damage", {R"({"agents": {"ids": [9]}, "amount": 1})", ""}},
      {"pause", {"", "designer"}},
      {"resume", {"", "designer"}},
      {"step", {"", "designer"}},
      {"kick", {R"({"subject": "nobody"})", ""}},
      {"status", {"", "designer"}},
      {"list_agents", {"", "designer"}},
      {"list_targets", {"", "designer"}},
      {"explain", {R"({"id": 1})", "designer"}},
      {"line_of_sight", {R"({"from": [0, 0], "to": [1, 1]})", "designer"}},
      {"raycast", {R"({"origin": [0, 0], "direction": [1, 0]})", "designer"}},
      {"overlap", {R"({"area": {"circle": {"radius": 9}}})", "designer"}},
      {"nearest", {R"({"position": [0, 0]})", "designer"}},
      {"get_scene", {"", "designer"}},
      {"create_room", {R"({"room": "new"})", "every room"}},
      {"close_room", {R"({"room": "old"})", "every room"}},
      {"list_rooms", {"", "every room"}}};
  return all;
}

struct Bearer {
  std::string name;
  std::string token;
  /// The status that it gets wherever a token is needed, or 0.
  int refused = 0;

  int status_for(const std::string& who) const {
    if (refused != 0) return refused;
    if (name == "admin") return 200;
    return who != "every room" && (name == "backend" || who.find(name) != std::string::npos) ? 200
                                                                                             : 403;
  }
};

TEST_F(Access, EveryCommandAndRouteIsOpenToItsRolesAndNoOthers) {
  const std::vector<Bearer> bearers{
      {"admin", foreign_token("")},
      {"backend", token("backend", "yard")},
      {"designer", token("designer", "*")},
      {"player", foreign_token("role='player', room='yard', target='p'")},
      {"spectator", token("spectator", "yard")},
      {"elsewhere", token("backend", "cellar"), 403},
      {"none", "", 401},
      {"expired", foreign_token("exp=time.time() - 1"), 401},
      {"wrong key", foreign_token("", fmt::format("'{}'", kOtherSecret)), 401},
      {"alg none", foreign_token("", "None", "none"), 401}};
  const auto reset = [&] {
    http("DELETE /v1/rooms/new", admin_);
    http("PUT /v1/rooms/old", admin_);
    http("POST /v1/rooms/yard/pause", admin_);
    return http(
               "POST /v1/rooms/yard/batch", admin_,
               R"({"commands": [{"set_target": {"id": "spare"}}, {"set_link": {"id": "l", "from": [0, 0], "to": [1, 0]}}, {"set_spawner": {"id": "s", "population": 0, "spawn": {"positions": [[0, 0]]}}}, {"set_obstacle": {"id": "spare", "circle": {"center": [90, 0], "radius": 1}}}]})")
        .status;
  };
  const auto hash = [&] { return http("POST /v1/rooms/yard/status", admin_).json()["state_hash"]; };
  for (const Bearer& by : bearers) {
    for (const Field* command : command_fields()) {
      const std::string& name = command->name();
      SCOPED_TRACE(by.name + " " + name);
      const Rule& rule = rules().at(name);
      const int expected = by.status_for(rule.who);
      const auto attempt = [&](const std::function<int()>& status) {
        ASSERT_EQ(reset(), 200);
        const Json before = hash();
        EXPECT_EQ(status(), expected);
        EXPECT_TRUE(expected == 200 || hash() == before);
      };
      const std::string room = name == "create_room"  ? "new"
                               : name == "close_room" ? "old"
                                                      : "yard";
      attempt([&] {
        return http(fmt::format("POST /v1/rooms/{}/{}", room, name), by.token, rule.body).status;
      });
      attempt([&] {
        const std::string batch =
            fmt::format(R"({{"commands": [{{"{}": {}}}]}})", name, *rule.body ? rule.body : "{}");
        return http(fmt::format("POST /v1/rooms/{}/batch", room), by.token, batch).status;
      });
      attempt([&] {
        Client client(
            {.server = server_.address(), .room = "yard", .token = by.token, .watch = false});
        const v1::Reply reply = client.call(*parse_call(name, rule.body));
        const v1::ErrorCode code = reply.error().code();
        return !reply.has_error()                         ? 200
               : code == v1::ERROR_CODE_UNAUTHENTICATED   ? 401
               : code == v1::ERROR_CODE_PERMISSION_DENIED ? 403
                                                          : 0;
      });
    }
    reset();
    for (const char* line :
         {"GET /v1/rooms", "PUT /v1/rooms/new", "DELETE /v1/rooms/old", "GET /metrics"}) {
      EXPECT_EQ(http(line, by.token).status, by.status_for("every room")) << by.name << " " << line;
    }
    EXPECT_EQ(http("GET /v1/rooms/yard/events", by.token).status,
              by.status_for("designer player spectator"))
        << by.name;
    for (const char* line : {"GET /", "GET /healthz", "GET /readyz", "GET /v1/openapi.json"}) {
      EXPECT_EQ(http(line, by.token).status, 200) << by.name << " " << line;
    }
    http("DELETE /v1/rooms/new", admin_);
    http("DELETE /v1/rooms/old", admin_);
    RawWebSocket socket(server_.address());
    EXPECT_EQ(socket.upgrade.status, 101);
    EXPECT_EQ(socket.greet(by.token, true).has_welcome(), by.refused == 0) << by.name;
    EXPECT_TRUE(by.token.empty() ||
                server_.process().log().find(by.token.substr(40)) == std::string::npos);
  }
}

TEST_F(Access, ATokenWithAnythingAmissIsRefusedAndSaysWhat) {
  for (const auto& [claims, words] : std::vector<std::pair<std::string, std::string>>{
           {"exp=None", "exp is required"},
           {"exp=-1", "exp must be a number"},
           {"exp='never'", "exp must be a number"},
           {"exp=time.time() * 1000", "exp must be a number"},
           {"nbf=time.time() + 3600", "nbf is in the future"},
           {"aud='billing'", "aud must be hordewire"},
           {"role='admin'", "role must be"},
           {"sub=7", "sub must be text"},
           {"room=''", "room must be text"},
           {"role='player'", "target must be text"},
           {"role='player', target='p', max_speed='6'", "max_speed must be a number"},
           {"role='player', target='p', move='false'", "move must be true or false"},
           {"role='spectator', view_radius=30", "view_radius is only for a player"},
           {"padding='x' * 3100", "longer than 4096"}}) {
    const RawResponse response = http("GET /v1/rooms/yard/events", foreign_token(claims));
    EXPECT_EQ(response.status, 401) << claims;
    EXPECT_THAT(response.error(), HasSubstr(words));
  }
  EXPECT_EQ(http("GET /v1/rooms", foreign_token("padding='x' * 2900, aud=['hordewire']")).status,
            200);
  EXPECT_THAT(
      http("GET /v1/rooms", foreign_token("", fmt::format("'{}'", kSecret), "HS512")).error(),
      HasSubstr("HS256"));
  for (size_t i = 0; i < admin_.size(); ++i) {
    std::string changed = admin_;
    changed[i] = changed[i] == 'A' ? 'B' : 'A';
    ASSERT_EQ(http("GET /v1/rooms", changed).status, 401) << i;
    ASSERT_EQ(http("GET /v1/rooms", admin_.substr(0, i)).status, 401) << i;
  }
}

TEST_F(Access, IdleConnectionsOfAGuestCannotKeepTheBackendOut) {
  const LiveServer small({"serve", scene_, "--key-file", key_, "--max-connections", "10"});
  const std::string guest = bearer(token("spectator", "yard"));
  std::deque<RawSocket> idle;
  for (int i = 0; i < 20; ++i)
    ASSERT_EQ(
        idle.emplace_back(small.address()).request("GET /v1/rooms/yard/events", "", guest).status,
        200);
  EXPECT_EQ(RawSocket(small.address()).request("GET /v1/rooms", "", bearer(admin_)).status, 200);
}

TEST_F(Access, AGuestsIdleConnectionIsKeptForLongerThanAnUnauthenticatedOne) {
  const LiveServer server({"serve", scene_, "--key-file", key_, "--client-timeout", "2"});
  const std::string spectator = bearer(token("spectator", "yard"));
  RawSocket guest(server.address());
  ASSERT_EQ(guest.request("GET /v1/rooms/yard/events", "", spectator).status, 200);
  std::this_thread::sleep_for(300ms);
  EXPECT_EQ(RawSocket(server.address()).read(1), "");
  EXPECT_EQ(guest.request("GET /v1/rooms/yard/events", "", spectator).status, 200);
}

TEST_F(Access, OfAListOfKeysTheFirstSigns) {
  const Finished run = run_program(
      {"hordewire", "token", "--key-file", key_ + ",absent", "--role", "backend", "--room", "*"});
  EXPECT_EQ(http("GET /v1/rooms", run.out.substr(0, run.out.size() - 1)).status, 200) << run.err;
}

TEST_F(Access, APlayerWhoWatchesIsToldThatItsOwnTargetIsAbsent) {
  ASSERT_EQ(http("POST /v1/rooms/yard/resume", admin_, "{}").status, 200);
  const Finished run =
      run_program({"hordewire-cli", "watch", "--server", server_.address(), "--seconds", "1",
                   "--follow", "p", "--token", token("player", "yard", {"--target", "ghost"})});
  EXPECT_THAT(run.err, HasSubstr("no target \"ghost\""));
}

TEST_F(Access, AnotherLibraryReadsOurTokens) {
  const Finished run = run_program(
      {"/usr/bin/python3", "-c",
       fmt::format(
           "import jwt, json\nprint(json.dumps(jwt.decode('{}', '{}', algorithms=['HS256'])))",
           token("player", "yard",
                 {"--target", "p", "--max-speed", "6", "--ttl", "100", "--no-move"}),
           kSecret)});
  Json claims = run.json();
  EXPECT_NEAR(claims["exp"].get<double>(), static_cast<double>(std::time(nullptr)) + 70, 31);
  claims.erase("exp");
  EXPECT_EQ(
      claims,
      Json::parse(
          R"({"sub": "p", "role": "player", "room": "yard", "target": "p", "max_speed": 6, "move": false})"));
}

TEST_F(Access, KeysRotateWithoutARestartAndAWithdrawnOneEndsItsConnections) {
  const std::string second = dir_.write("second", kOtherSecret);
  LiveServer both({"serve", scene_, "--key-file", key_, "--key-file", second});
  Client old_key({.server = both.address(), .token = admin_});
  Client new_key(
      {.server = both.address(), .token = foreign_token("", fmt::format("'{}'", kOtherSecret))});
  for (Client* client : {&old_key, &new_key})
    EXPECT_FALSE(client->call(*parse_call("status", "")).has_error());

  dir_.write("key", "too short");
  kill(both.process().pid(), SIGHUP);
  wait_for("the refusal",
           [&] { return both.process().log().find("stay in use") != std::string::npos; });
  EXPECT_FALSE(old_key.call(*parse_call("status", "")).has_error());

  dir_.write("key", kOtherSecret);
  kill(both.process().pid(), SIGHUP);
  wait_for("the goodbye", [&] { return !old_key.poll(10ms); });
  EXPECT_EQ(old_key.error()->code(), v1::ERROR_CODE_UNAUTHENTICATED);
  EXPECT_FALSE(new_key.call(*parse_call("status", "")).has_error());
}

TEST(NoKey, APageOfAnotherSiteCannotDriveTheServer) {
  const LiveServer server({"demo", "--allow-origin", "http://localhost:5173/"});
  const auto pause = [&](const std::string& headers) {
    return RawSocket(server.address()).request("POST /v1/rooms/demo/pause", "", headers);
  };
  for (const char* headers :
       {"Origin: https://site.example\r\n", "Origin: null\r\n", "Origin: http://localhost:81\r\n",
        "Host: site.example\r\nOrigin: http://site.example\r\n",
        "Host: 127.0.0.1.site.example\r\n"}) {
    EXPECT_EQ(pause(headers).status, 403) << headers;
    EXPECT_THAT(pause(headers).head, Not(HasSubstr("Access-Control")));
    EXPECT_EQ(RawWebSocket(server.address(), headers).upgrade.status, 403) << headers;
  }
  EXPECT_EQ(server.call("status").json()["paused"], false);
  EXPECT_EQ(pause("Origin: http://" + server.address() + "\r\n").status, 200);
  EXPECT_EQ(pause("Host: LocalHost:7700\r\n").status, 200);
  EXPECT_THAT(pause("Origin: http://localhost:5173\r\n").head,
              HasSubstr("Access-Control-Allow-Origin"));
}

TEST_F(Access, TlsCarriesEveryProtocolAndTheClientChecksTheCertificate) {
  const auto certify = [&](const std::string& name, const std::string& names) {
    run_program({"/usr/bin/openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                 "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=" + name, "-addext",
                 "subjectAltName=" + names, "-keyout", dir_ / (name + ".key"), "-out",
                 dir_ / name});
    return dir_ / name;
  };
  const std::string cert = certify("ours", "IP:127.0.0.1");
  const LiveServer secure(
      {"serve", scene_, "--key-file", key_, "--tls-cert", cert, "--tls-key", cert + ".key"});
  const Finished curl =
      run_program({"/usr/bin/curl", "-sS", "--noproxy", "*", "--cacert", cert, "-H",
                   "Authorization: Bearer " + admin_, "https://" + secure.address() + "/v1/rooms"});
  EXPECT_EQ(curl.json()["rooms"][0]["name"], "yard") << curl.err;
  const auto watch = [&](const std::string& address, const std::string& trust,
                         const char* transport = "udp") {
    return run_program({"hordewire-cli", "watch", "--server", address, "--token", admin_, trust,
                        "--transport", transport, "--seconds", "1.5", "--json"});
  };
  for (const char* transport : {"udp", "tcp"})
    EXPECT_EQ(watch(secure.address(), "--ca=" + cert, transport).json()["agents"], 20);
  EXPECT_THAT(watch(secure.address(), "--tls").err, HasSubstr("is not trusted"));
  EXPECT_THAT(watch("localhost:" + secure.port(), "--ca=" + cert).err,
              HasSubstr("hostname mismatch"));
  EXPECT_THAT(watch(server_.address(), "--ca=" + cert).err, HasSubstr("no TLS from"));
  const Finished mismatched = run_program(
      {"hordewire", "demo", "--tls-cert", cert, "--tls-key", certify("other", "DNS:a") + ".key"});
  EXPECT_THAT(mismatched.err, HasSubstr("is not that certificate's"));
}

}  // namespace
}  // namespace hordewire
