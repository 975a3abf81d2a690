#include "server/net/connections.h"

#include <spdlog/spdlog.h>

#include "base/prefetch.h"
#include "proto/wire/bytes.h"

namespace hordewire {

Connections::Connections(Hub& hub, UdpSocket& udp)
    : hub_(hub),
      owner_{hub, nullptr,
             [&udp](const Address& to, std::string_view bytes) { udp.send(to, bytes); },
             [this](Connection& connection) { forget_unauthenticated(connection); },
             [this](Connection& connection) { forget(connection); }} {}

bool Connections::is_full() const {
  return by_id_.size() - refused_ >= hub_.settings().max_connections;
}

// The oldest goes, so that unauthenticated clients cannot keep a backend or a player out by filling
// the server.
void Connections::evict_unauthenticated() {
  if (unauthenticated_.empty()) return;
  const auto oldest = std::ranges::min_element(by_id_, {}, [](const auto& item) {
    return item.second->is_known() || item.second->refusal() ? Instant::max()
                                                             : item.second->opened_at();
  });
  hub_.counters.drop("too_many_connections");
  oldest->second->end();
}

MaybeFault Connections::check_capacity_for(const asio::ip::address& peer) const {
  const auto full = [](std::string_view what, size_t limit) {
    return Fault{FaultCode::kUnavailable, "",
                 fmt::format("too many connections{}: the limit is {}", what, limit)};
  };
  if (is_full()) return full("", hub_.settings().max_connections);
  const auto from_there = unauthenticated_.find(peer);
  if (from_there == unauthenticated_.end() || from_there->second < kMaxUnauthenticated) return {};
  return full(" from this address that have shown no token", kMaxUnauthenticated);
}

void Connections::admit(tcp::socket socket) {
  error_code error;
  asio::ip::address peer = socket.remote_endpoint(error).address();
  if (error) return;
  if (peer.is_v6() && peer.to_v6().is_v4_mapped())
    peer = asio::ip::make_address_v4(asio::ip::v4_mapped, peer.to_v6());
  if (is_full()) evict_unauthenticated();
  const MaybeFault refusal = check_capacity_for(peer);
  if (refusal) hub_.counters.drop("too_many_connections");
  if (refusal && refused_ == kMostRefused) return;
  refusal ? ++refused_ : ++unauthenticated_[peer];
  uint32_t id = 0;
  while (id == 0 || by_id_.contains(id)) id = read_fixed<uint32_t>(random_bytes(4).data());
  spdlog::debug("connection {:08x} opened from {}", id, peer.to_string());
  (by_id_[id] = std::make_shared<Connection>(owner_, std::move(socket), id, peer, refusal))
      ->start();
  hub_.counters.connections = by_id_.size();
}

void Connections::forget_unauthenticated(const Connection& connection) {
  if (--unauthenticated_[connection.peer] == 0) unauthenticated_.erase(connection.peer);
}

void Connections::forget(const Connection& connection) {
  if (connection.refusal()) {
    --refused_;
  } else if (!connection.is_known()) {
    forget_unauthenticated(connection);
  }
  senders_[connection.id % senders_.size()] = {};
  by_id_.erase(uint32_t{connection.id});
  hub_.counters.connections = by_id_.size();
}

void Connections::for_each(const std::function<void(Connection&)>& visit) {
  for (auto next = by_id_.begin(); next != by_id_.end();) {
    const std::shared_ptr<Connection> connection = next++->second;
    visit(*connection);
  }
}

// Many connections are each a miss in the cache, so they are looked at less often, unless
// that would make a ping late.
void Connections::handle_time() {
  constexpr size_t kMany = 500;
  constexpr uint64_t kTurnsWithMany = 4;
  const bool patient = hub_.settings().client_timeout >= std::chrono::seconds(5);
  if (patient && by_id_.size() >= kMany && ++turns_ % kTurnsWithMany != 0) return;
  for_each([](Connection& connection) { connection.handle_time(); });
}

Session* Connections::session_of(uint32_t id) {
  Sender& known = senders_[id % senders_.size()];
  if (known.id == id && known.session) return known.session;
  const auto found = by_id_.find(id);
  ProtocolHandler* handler = found != by_id_.end() ? found->second->handler() : nullptr;
  if (!handler) return nullptr;
  known = {id, handler->session()};
  return known.session;
}

// With many clients each one's state has left the cache, so it is asked for ahead of its turn.
void Connections::deliver(std::span<const UdpSocket::Datagram> batch) {
  for (const UdpSocket::Datagram& datagram : batch)
    __builtin_prefetch(&senders_[connection_id_of(datagram.bytes).value_or(0) % senders_.size()]);
  std::array<Session*, UdpSocket::kBatchSize> sessions{};
  for (size_t i = 0; i < batch.size(); ++i) {
    sessions[i] = session_of(connection_id_of(batch[i].bytes).value_or(0));
    if (sessions[i]) prefetch_object(*sessions[i]);
  }
  for (size_t i = 0; i < batch.size(); ++i) {
    if (i + 1 < batch.size() && sessions[i + 1]) sessions[i + 1]->prefetch_for_datagram();
    sessions[i] ? sessions[i]->handle_datagram(batch[i].from, batch[i].bytes)
                : hub_.counters.drop("datagram_for_nobody");
  }
}

}  // namespace hordewire
