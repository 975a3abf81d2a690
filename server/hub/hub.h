#pragma once

#include <map>
#include <string>
#include <string_view>

#include "server/access/rate_limit.h"
#include "server/hub/counters.h"
#include "server/hub/server_commands.h"

namespace hordewire {

/// Admission control for every request, by whichever protocol it came. The hub decides who may do
/// what, and how much of it. It belongs to the sessions' thread, and owns no socket.
class Hub {
 public:
  Hub(Host& host, Settings settings)
      : host_(host),
        settings_(std::move(settings)),
        memory_(settings_.max_memory_bytes, [&host] { return host.memory_bytes(); }),
        rooms_(host, settings_, memory_) {}

  Result<Grant> authenticate(std::string_view token) const;
  /// An empty name is the token's room, or else the only one.
  Result<std::shared_ptr<Channel>> find_room(const Grant& grant, std::string_view name) const;
  /// Counts one request against a subject's rate. A backend has none.
  MaybeFault charge(const Grant& grant);
  /// Whether a subject may read more events yet. A backend always may.
  MaybeFault check_reading(const Grant& grant);
  void charge_reading(const Grant& grant, const EventPage& page);
  /// Whether `grant` may have one more connection or long poll.
  static MaybeFault check_connection_limit(const Grant& grant, const Channel& channel);
  const MemoryBudget& memory() const { return memory_; }
  /// Returns the limit for a request that may be a `create_room`.
  size_t scene_limit_bytes() const;
  /// Requires a validated request, of `bytes` as it was sent. `done` is called once, later.
  void submit(const Grant& grant, std::string_view room, v1::Request request, size_t bytes,
              ReplyHandler done, bool awaited = true);
  /// Call this several times a second.
  void handle_time();
  /// Opens the stored rooms, before any other.
  MaybeFault recover();
  /// Refuses all that follows, and begins to end every room.
  void shut_down();
  bool has_shut_down() const { return !is_ready() && rooms_.have_ended(); }

  void set_keys(std::vector<std::string> keys) { settings_.keys = std::move(keys); }
  void make_public(std::string room) { settings_.public_room = std::move(room); }
  const Settings& settings() const { return settings_; }
  bool is_ready() const { return !rooms_.ending(); }
  /// Why a scheduler should send it no new match, if there is a reason.
  MaybeFault unreadiness() const;
  Host& host() const { return host_; }
  Rooms& rooms() { return rooms_; }
  Counters counters;

 private:
  struct Rates {
    RateLimit requests{kGuestRequestsPerSecond};
    RateLimit events{kGuestEventsPerSecond};
  };

  MaybeFault dispatch(const Grant& grant, std::string_view room, v1::Request& request, size_t bytes,
                      const ReplyHandler& done, bool awaited);
  void serve_itself(Submission submission, size_t bytes, const ReplyHandler& done);
  Rates& rates_of(const Grant& grant) { return rates_[{grant.room, grant.subject}]; }

  Host& host_;
  Settings settings_;
  MemoryBudget memory_;
  Rooms rooms_;
  ServerCommands commands_{host_, rooms_};
  /// Rates are kept by the token's room and subject.
  std::map<std::pair<std::string, std::string>, Rates> rates_;
};

inline Fault shutting_down() {
  return {FaultCode::kUnavailable, "", "the server is shutting down"};
}

}  // namespace hordewire
