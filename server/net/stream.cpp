#include "server/net/stream.h"

#include <boost/asio/ssl.hpp>

#include "base/file.h"

namespace hordewire {

struct TlsIdentity {
  asio::ssl::context context{asio::ssl::context::tls_server};
};

struct Stream::Tls {
  std::shared_ptr<TlsIdentity> identity;
  asio::ssl::stream<tcp::socket&> stream;
};

Result<std::shared_ptr<TlsIdentity>> load_tls_identity(const std::string& cert_file,
                                                       const std::string& key_file) {
  const Result<std::string> cert = read_text_file(cert_file, kMiB);
  if (!cert) return cert.fault();
  const Result<std::string> key = read_text_file(key_file, kMiB);
  if (!key) return key.fault();
  auto identity = std::make_shared<TlsIdentity>();
  asio::ssl::context& context = identity->context;
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.native_handle(), SSL_OP_NO_RENEGOTIATION);
  // Or OpenSSL would ask for one on the terminal.
  context.set_password_callback([](size_t, asio::ssl::context::password_purpose) { return ""; });
  error_code error;
  if (context.use_certificate_chain(asio::buffer(*cert), error)) {
    return invalid(printable_path(cert_file), "is not a PEM certificate: " + error.message());
  }
  if (context.use_private_key(asio::buffer(*key), asio::ssl::context::pem, error) ||
      SSL_CTX_check_private_key(context.native_handle()) != 1) {
    return invalid(printable_path(key_file), "is not that certificate's PEM key, with no password");
  }
  return identity;
}

Stream::Stream(tcp::socket socket, Counters::Traffic& traffic)
    : socket_(std::move(socket)), traffic_(traffic) {
  error_code ignored;
  socket_.set_option(tcp::no_delay(true), ignored);
}

Stream::~Stream() = default;

void Stream::peek(asio::mutable_buffer buffer, Done done) {
  socket_.async_receive(buffer, tcp::socket::message_peek, std::move(done));
}

void Stream::start_tls(std::shared_ptr<TlsIdentity> identity, Done done) {
  asio::ssl::context& context = identity->context;
  tls_.reset(new Tls{std::move(identity), {socket_, context}});
  tls_->stream.async_handshake(asio::ssl::stream_base::server,
                               [then = std::move(done)](error_code error) { then(error, 0); });
}

void Stream::read(asio::mutable_buffer buffer, Done done) {
  auto counted = [this, then = std::move(done)](error_code error, size_t size) {
    traffic_.received_bytes += size;
    // Every message says how long it is, so a cut cannot pass for an end.
    then(error == asio::ssl::error::stream_truncated ? asio::error::eof : error, size);
  };
  tls_ ? tls_->stream.async_read_some(buffer, std::move(counted))
       : socket_.async_read_some(buffer, std::move(counted));
}

void Stream::write_some(const std::vector<asio::const_buffer>& buffers, Done done) {
  writing_since_ = Clock::now();
  auto counted = [this, then = std::move(done)](error_code error, size_t size) {
    writing_since_.reset();
    traffic_.sent_bytes += size;
    then(error, size);
  };
  tls_ ? tls_->stream.async_write_some(buffers, std::move(counted))
       : socket_.async_write_some(buffers, std::move(counted));
}

void Stream::write_all(std::string_view bytes, Done done) {
  write_some({asio::buffer(bytes)},
             [this, bytes, then = std::move(done)](error_code error, size_t size) mutable {
               error || size == bytes.size() ? then(error, size)
                                             : write_all(bytes.substr(size), std::move(then));
             });
}

// It neither waits for room to send, nor for the peer to answer in kind.
void Stream::notify_of_close() {
  if (!tls_ || writing_since_ || !socket_.is_open()) return;
  SSL* tls = tls_->stream.native_handle();
  const int before = SSL_get_shutdown(tls);
  if (SSL_is_init_finished(tls) != 1 || (before & SSL_SENT_SHUTDOWN) != 0) return;
  error_code ignored;
  socket_.non_blocking(true, ignored);
  SSL_set_shutdown(tls, SSL_RECEIVED_SHUTDOWN);
  tls_->stream.shutdown(ignored);
  SSL_set_shutdown(tls, before | SSL_SENT_SHUTDOWN);
}

void Stream::stop_sending() {
  notify_of_close();
  error_code ignored;
  socket_.shutdown(asio::socket_base::shutdown_send, ignored);
}

void Stream::close() {
  notify_of_close();
  error_code ignored;
  socket_.close(ignored);
}

}  // namespace hordewire
