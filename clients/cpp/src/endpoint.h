#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/result.h"
#include "base/time.h"

namespace hordewire {

/// Empties a buffer of outgoing bytes. It keeps its storage, unless a long request has swollen
/// that.
inline void clear_for_reuse(std::string& buffer) {
  buffer.clear();
  if (buffer.capacity() > 64 * kKiB) buffer.shrink_to_fit();
}

/// What `Sockets` needs of the protocol that it carries.
class Endpoint {
 public:
  virtual ~Endpoint() = default;

  /// Counts connections from 1, and is 0 while none is wanted. When it changes, the old connection
  /// is dropped and the new one opened.
  virtual uint32_t link_number() const = 0;
  virtual void handle_bytes(Instant now, std::string_view bytes) = 0;
  virtual void handle_datagram(Instant now, std::string_view datagram) = 0;
  /// The connection has ended. Another follows if that may help.
  virtual void handle_loss(Instant now, const Fault& fault) = 0;

  /// These two give what is to be sent, in storage that the endpoint reuses. It is valid until the
  /// endpoint is next used.
  virtual const std::string& take_bytes() = 0;
  virtual std::span<const std::string> take_datagrams() = 0;
};

}  // namespace hordewire
