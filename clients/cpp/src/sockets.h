#pragma once

#include <memory>
#include <string>

#include "clients/cpp/src/endpoint.h"
#include "hordewire/client.h"

namespace hordewire {

/// Waits for input on any number of clients' sockets.
class Reactor {
 public:
  /// What a reactor's sockets share.
  struct Context;

  Reactor();
  Reactor(const Reactor&) = delete;
  Reactor& operator=(const Reactor&) = delete;
  ~Reactor();

  /// Hands peers what has arrived, waiting up to `timeout` for something to.
  void receive(Duration timeout);

 private:
  friend class Sockets;
  std::unique_ptr<Context> context_;
};

/// Carries a peer's bytes over TCP and UDP, without blocking, on as many connections as it asks
/// for. It must not outlive the reactor or the peer.
class Sockets {
 public:
  /// Starts to connect. A host name is looked up on a thread of the reactor's.
  static std::unique_ptr<Sockets> open(Reactor& reactor, const Client::Options& options,
                                       Endpoint& peer);
  virtual ~Sockets() = default;

  /// Starts to send what the peer has queued, and opens or closes a connection if it wants that.
  virtual void flush() = 0;
};

}  // namespace hordewire
