#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <string>

#include "clients/cpp/src/peer.h"
#include "server/http/exchange.h"
#include "server/session/session.h"
#include "tests/support/fake_host.h"

namespace hordewire {

/// What a link does to datagrams, one way.
struct Weather {
  double loss = 0;
  double duplication = 0;
  Duration delay = std::chrono::milliseconds(20);
  /// Up to this much more, which reorders.
  Duration jitter{};
  /// If it is not 0, datagrams queue to get through at this rate, and those that would wait longer
  /// than `buffer` are lost.
  double kbps = 0;
  Duration buffer = std::chrono::milliseconds(50);
  Instant busy_until;
};

/// A real hub with the room "test", and real sessions and clients, joined by seeded fake links in
/// virtual time.
class FakeNetwork {
 public:
  struct Link {
    Weather up;
    Weather down;
    Address address;
    /// False for a client that has stopped reading its reliable connection.
    bool reading = true;
    std::unique_ptr<Peer> peer;
    /// That of the peer's newest connection. The server has not noticed the end of the older ones.
    std::shared_ptr<Session> session;
    std::vector<std::shared_ptr<Session>> old_sessions;
    uint32_t link_number = 0;
    /// Every datagram that the server sent, lost or not.
    std::vector<std::pair<Address, std::string>> sent_down;
    size_t snapshots_complete = 0;
    /// By agent id; -1 for one that left the view.
    std::multimap<uint32_t, int> deaths;
    std::vector<v1::Events> events;
    /// False for a client whose process has stopped.
    bool running = true;
    /// False refuses its connections.
    bool can_connect = true;
    std::multiset<uint32_t> births;
    bool sees_all = true;
  };

  FakeNetwork(const std::string& scene, uint32_t seed = 1, Settings settings = {});
  FakeNetwork(std::unique_ptr<Simulation> simulation, uint32_t seed, Settings settings = {});
  ~FakeNetwork();

  enum class Stop : uint8_t { kDrain, kKill, kPowerCut };
  /// Ends the server, and starts another on what its disk then holds.
  MaybeFault restart(Stop how, const std::function<void()>& meanwhile = {});

  /// From now on, the test fails if the client ever holds a value that is further from the
  /// server's than its bound.
  Link& join(v1::Transport transport, v1::Encoding encoding = v1::ENCODING_COMPACT,
             Weather both = {});
  Link& join(const Client::Options& options, Weather both = {});
  void run(double seconds);
  /// Returns how long it took, or `limit`.
  double run_until(double limit, const std::function<bool()>& done);
  /// Straight to the room.
  v1::Reply call(std::string_view command, std::string_view json = "");
  /// Over a client's connection.
  v1::Reply call(Link& link, std::string_view command, std::string_view json = "");
  /// `line` is a method and a target. It returns when the response has come.
  HttpResponse http(std::string_view line, std::string body = "",
                    std::map<std::string, std::string> headers = {});
  /// As `http`, for a response that must be a success.
  Json ok(std::string_view line, std::string body = "",
          std::map<std::string, std::string> headers = {});

  /// Whether the client has every agent and target as the newest snapshot does, and no others.
  bool is_exact(const Link& link) const;
  /// As `is_exact`, but each need only be within its bound.
  bool is_current(const Link& link) const;
  const World& world() const { return host.rooms.front()->simulation().world(); }
  Instant now() const { return host.now(); }

  /// What sending one takes the server.
  Duration datagram_cost{};
  FakeHost host;
  Hub hub;

 private:
  /// In order of id.
  using Truth = std::array<Records, kLayerCount>;

  bool matches(const Link& link, bool exactly) const;
  void step();
  void connect(Link& link);
  void carry(Weather& weather, size_t bytes, const std::function<void()>& deliver);
  void exchange(Link& link);
  void check(Link& link, const Replica::SnapshotHeader& snapshot) const;

  uint32_t seed_;
  std::mt19937 random_;
  std::map<uint64_t, Truth> truth_;
  uint32_t truth_epoch_ = 0;
  std::deque<Link> links_;
};

}  // namespace hordewire
