#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "server/hub/counters.h"
#include "server/net/asio.h"

namespace hordewire {

/// A certificate and its key.
struct TlsIdentity;
Result<std::shared_ptr<TlsIdentity>> load_tls_identity(const std::string& cert_file,
                                                       const std::string& key_file);

/// A TCP connection, plain or under TLS, as one type. It is a stream in Beast's sense. Each `done`
/// must keep it alive, and there is one read and one write at a time.
class Stream {
 public:
  using executor_type = tcp::socket::executor_type;  // NOLINT(readability-identifier-naming)
  using Done = std::function<void(error_code, size_t)>;

  Stream(tcp::socket socket, Counters::Traffic& traffic);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// Looks at what has come and leaves it to be read. Only before `start_tls`.
  void peek(asio::mutable_buffer buffer, Done done);
  void start_tls(std::shared_ptr<TlsIdentity> identity, Done done);
  bool is_tls() const { return tls_ != nullptr; }

  void read(asio::mutable_buffer buffer, Done done);
  void write_some(const std::vector<asio::const_buffer>& buffers, Done done);
  void write_all(std::string_view bytes, Done done);
  /// Returns how long a write has made no progress.
  Duration stalled_for(Instant now) const {
    return writing_since_ ? now - *writing_since_ : Duration();
  }
  void stop_sending();
  void close();

  executor_type get_executor() { return socket_.get_executor(); }
  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    auto first = asio::buffer_sequence_begin(buffers);
    const auto end = asio::buffer_sequence_end(buffers);
    while (first != end && asio::mutable_buffer(*first).size() == 0) ++first;
    read(first == end ? asio::mutable_buffer() : *first, copyable(std::forward<Handler>(handler)));
  }
  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    std::vector<asio::const_buffer> all;
    for (auto at = asio::buffer_sequence_begin(buffers); at != asio::buffer_sequence_end(buffers);
         ++at)
      all.emplace_back(*at);
    write_some(all, copyable(std::forward<Handler>(handler)));
  }

 private:
  struct Tls;

  void notify_of_close();

  template <class Handler>
  static Done copyable(Handler&& handler) {
    return [held = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler))](
               error_code error, size_t size) { (*held)(error, size); };
  }

  tcp::socket socket_;
  std::unique_ptr<Tls> tls_;
  Counters::Traffic& traffic_;
  std::optional<Instant> writing_since_;
};

}  // namespace hordewire
