#pragma once

#include <memory>

#include "server/net/connection.h"

namespace hordewire {

/// Carries bytes between a connection and its session. Subclasses say how they are framed.
class SessionHandler : public ProtocolHandler, public std::enable_shared_from_this<SessionHandler> {
 public:
  explicit SessionHandler(std::shared_ptr<Connection> connection)
      : connection_(std::move(connection)) {}

  /// Takes the connection over. `first` is the start of what the client has sent.
  void start(std::string_view first);

  void handle_time() override;
  void check_token() override { session_->check_token(); }
  void close(const Fault& reason) override { session_->close(reason); }
  void stop() override;
  /// Returns null once the connection has ended.
  Session* session() override { return session_.get(); }

 protected:
  /// Reads something, hands it to the session, and calls `have_read`.
  virtual void read() = 0;
  /// Sends all of `framed`, which stays valid, and calls `have_written`.
  virtual void write(std::string_view framed) = 0;
  /// This is called when all output has been sent.
  virtual void hang_up() = 0;
  void have_read(error_code error);
  void have_written(error_code error);
  Connection& connection() const { return *connection_; }

 private:
  void wake();
  void pump();

  std::shared_ptr<Connection> connection_;
  std::shared_ptr<Session> session_;
  SharedBlock sending_;
  bool reading_ = false;
  bool input_ended_ = false;
  bool hung_up_ = false;
  bool wake_posted_ = false;
};

}  // namespace hordewire
