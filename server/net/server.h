#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/hub/hub.h"

namespace hordewire {

/// Secrets, which are read at the start and again on SIGHUP.
struct SecretFiles {
  std::vector<std::string> keys;
  std::string tls_cert;
  std::string tls_key;
};

/// What a scheduler asks of a server.
struct Supervision {
  /// End once there has been a room and there is none left.
  bool exit_when_empty = false;
  /// End if there has been no room in so long.
  std::optional<Duration> first_room_timeout;
  /// On SIGTERM, make no new room, and give the open ones so long to close.
  Duration drain{};
  std::optional<uint16_t> agones_port;
  /// The metrics read this count.
  std::function<uint64_t()> dropped_log_lines;
};

/// The sockets: TCP and UDP on one port. Sessions run on the thread that calls `run`.
class Server {
 public:
  /// Binds HOST:PORT, where port 0 picks a free one.
  static Result<std::unique_ptr<Server>> listen(const std::string& address, Settings settings,
                                                SecretFiles secrets);
  virtual ~Server() = default;

  /// Returns the bound address as HOST:PORT.
  virtual std::string address() const = 0;
  virtual bool is_loopback() const = 0;
  virtual Hub& hub() = 0;
  /// Until this is called, SIGINT and SIGTERM end the process at once, and SIGHUP is held.
  virtual void catch_signals() = 0;
  /// Serves until SIGINT or SIGTERM, then stores every room and says goodbye to every client. A
  /// fault if it ends because its last room has failed. With a room that is stuck it ends the
  /// process.
  virtual MaybeFault run(const Supervision& supervision) = 0;
};

}  // namespace hordewire
