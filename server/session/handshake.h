#pragma once

// How a session learns who its client is, and for how long that holds.

#include <memory>
#include <optional>
#include <string>

#include "server/hub/hub.h"

namespace hordewire {

/// A client's token, and what that grants.
class Credentials {
 public:
  MaybeFault authenticate(const Hub& hub, const std::string& token);
  /// Takes a newer token, which must be for the same subject, role, room and target.
  MaybeFault renew(const Hub& hub, const std::string& token);
  /// Fails if the token's key has been withdrawn.
  MaybeFault check_again(const Hub& hub) { return renew(hub, std::string(token_)); }

  const Grant& grant() const { return grant_; }

 private:
  std::string token_;
  Grant grant_;
};

/// What a hello has let a client into.
struct Admission {
  /// The channel is null for a client that is in no room, and `room` is then what it asked for.
  std::shared_ptr<Channel> channel;
  std::string room;
  /// The client's place in the room's events, if it wants them.
  std::optional<EventCursor> events;
};

/// Checks a hello, fills `credentials` from its token and finds its room.
Result<Admission> admit(Hub& hub, const v1::Hello& hello, Credentials& credentials);
/// The welcome has fresh keys for the connection's datagrams.
v1::Welcome make_welcome(const Settings& settings, uint32_t connection_id, const Grant& grant,
                         const Admission& admission);

}  // namespace hordewire
