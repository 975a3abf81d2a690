#pragma once

#include <string>
#include <string_view>

#include "base/time.h"
#include "server/net/asio.h"

namespace hordewire {

/// Tells the Agones sidecar on loopback that the server is ready, alive and at last done. It runs
/// on the sockets' thread, so a server that stops serving also stops being called healthy.
class Agones {
 public:
  Agones(asio::io_context& context, uint16_t port)
      : sidecar_(asio::ip::address_v4::loopback(), port), socket_(context) {}

  /// Call this several times a second. A call to the sidecar that fails is made again.
  void handle_time();
  void shut_down();
  bool has_shut_down() const { return has_shut_down_; }

 private:
  void call();
  void read_answer();
  /// `trouble` is empty if the sidecar agreed.
  void finish(const std::string& trouble);

  tcp::endpoint sidecar_;
  tcp::socket socket_;
  std::string_view next_path_ = "/ready";
  /// The path of the call that is under way, or else empty.
  std::string_view path_;
  std::string bytes_;
  /// When to give up the call under way, or else to make the next.
  Instant due_;
  bool is_failing_ = false;
  bool has_shut_down_ = false;
};

}  // namespace hordewire
