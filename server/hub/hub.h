#pragma once

#include <map>
#include <string>
#include <string_view>

#include "server/access/rate_limit.h"
#include "server/hub/counters.h"
#include "server/hub/server_commands.h"

namespace hordewire {

/// Where every request goes, by whichever protocol it came: it decides who may do what, and how
/// much of it. It belongs to the sessions' thread, and owns no socket.
class Hub {
 public:
  Hub(Host& host, Settings settings)
      : host_(host), settings_(std::move(settings)), rooms_(host, settings_) {}

  Result<Grant> authenticate(std::string_view token) const;
  /// An empty name is the token's room, or else the only one.
  Result<std::shared_ptr<Channel>> find_room(const Grant& grant, std::string_view name) const;
  /// Counts one request against a subject's rate. A backend has none.
  MaybeFault charge(const Grant& grant);
  /// Counts the events that a cursor has gone through as further requests.
  void charge_reading(const Grant& grant, const EventCursor& cursor);
  /// Whether `grant` may have one more connection or long poll.
  static MaybeFault check_seat(const Grant& grant, const Channel& channel);
  /// Whether the process may grow by about so much.
  MaybeFault check_memory(size_t bytes) const;
  /// Requires a validated request, of `bytes` as it was sent. `done` is called once, later.
  void submit(const Grant& grant, std::string_view room, v1::Request request, size_t bytes,
              ReplyHandler done, bool awaited = true);
  /// To be called several times a second.
  void handle_time();
  /// Opens the stored rooms, before any other.
  MaybeFault recover();
  /// Refuses all that follows, and begins to end every room.
  void shut_down();
  bool has_shut_down() const { return !is_ready() && rooms_.have_ended(); }

  void set_keys(std::vector<std::string> keys) { settings_.keys = std::move(keys); }
  const Settings& settings() const { return settings_; }
  bool is_ready() const { return !rooms_.ending(); }
  Host& host() const { return host_; }
  Rooms& rooms() { return rooms_; }
  Counters counters;

 private:
  MaybeFault dispatch(const Grant& grant, std::string_view room, v1::Request& request, size_t bytes,
                      const ReplyHandler& done, bool awaited);
  RateLimit& rate_of(const Grant& grant);

  Host& host_;
  Settings settings_;
  Rooms rooms_;
  ServerCommands commands_{host_, rooms_};
  /// By the token's room and subject.
  std::map<std::pair<std::string, std::string>, RateLimit> rates_;
};

inline Fault shutting_down() {
  return {FaultCode::kUnavailable, "", "the server is shutting down"};
}

}  // namespace hordewire
