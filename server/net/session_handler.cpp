#include "server/net/session_handler.h"

#include <spdlog/spdlog.h>

#include "base/text.h"

namespace hordewire {
namespace {

/// The session's own framing, as it is.
class NativeHandler final : public SessionHandler {
 public:
  using SessionHandler::SessionHandler;

 private:
  void read() override {
    connection().stream.read(asio::buffer(connection().input),
                             [this, self = shared_from_this()](error_code error, size_t size) {
                               if (session() && size > 0)
                                 session()->handle_bytes({connection().input.data(), size});
                               have_read(error);
                             });
  }
  void write(std::string_view framed) override {
    connection().stream.write_all(framed, [this, self = shared_from_this()](
                                              error_code error, size_t) { have_written(error); });
  }
  void hang_up() override { connection().stream.stop_sending(); }
};

}  // namespace

void serve_native(const std::shared_ptr<Connection>& connection, std::string_view first) {
  std::make_shared<NativeHandler>(connection)->start(first);
}

void SessionHandler::start(std::string_view first) {
  const Connection::Owner& owner = connection_->owner;
  session_ = std::make_shared<Session>(owner.hub, connection_->id,
                                       Session::Link{[this] { wake(); }, owner.send_datagram});
  connection_->hand_to(shared_from_this());
  if (const MaybeFault fault =
          connection_->refusal() ? connection_->refusal() : connection_->insecurity()) {
    session_->close(*fault);
  }
  session_->handle_bytes(first);
  pump();
}

void SessionHandler::handle_time() { session_->handle_time(); }

void SessionHandler::stop() {
  const MaybeFault& reason = session_->close_reason();
  spdlog::debug("connection {:08x} of {} closed: {}", connection_->id,
                in_quotes(session_->grant().subject), reason ? reason->text() : "by the client");
  session_.reset();
}

void SessionHandler::have_read(error_code error) {
  reading_ = false;
  input_ended_ = error == asio::error::eof;
  error && !input_ended_ ? connection_->end() : pump();
}

void SessionHandler::have_written(error_code error) {
  sending_.reset();
  error ? connection_->end() : pump();
}

// The session is looked at again only after whatever is calling has returned.
void SessionHandler::wake() {
  if (std::exchange(wake_posted_, true)) return;
  asio::post(connection_->stream.get_executor(), [self = shared_from_this()] {
    self->wake_posted_ = false;
    self->pump();
  });
}

void SessionHandler::pump() {
  if (!session_) return;
  if (session_->greeted()) connection_->note_known();
  if (!sending_ && (sending_ = session_->poll_bytes())) write(*sending_);
  const bool closing = session_->close_reason().has_value();
  if (closing) connection_->linger();
  const bool all_sent = !sending_ && !session_->is_encoding();
  if (input_ended_ && all_sent && (closing || !session_->busy())) return connection_->end();
  if (closing && all_sent && !std::exchange(hung_up_, true)) hang_up();
  if (reading_ || input_ended_ || !(closing || session_->wants_input())) return;
  reading_ = true;
  read();
}

}  // namespace hordewire
