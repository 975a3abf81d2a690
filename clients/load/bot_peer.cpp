#include "clients/load/bot_peer.h"

#include <vector>

namespace hordewire {

void BotPeer::handle_bytes(Instant now, std::string_view bytes) {
  Peer::handle_bytes(now, bytes);
  conditions_.on_input();
}

void BotPeer::handle_datagram(Instant now, std::string_view datagram) {
  if (conditions_.loses()) return;
  Peer::handle_datagram(now, datagram);
  conditions_.on_input();
}

void BotPeer::handle_loss(Instant now, const Fault& fault) {
  Peer::handle_loss(now, fault);
  conditions_.on_input();
}

const std::string& BotPeer::take_bytes() {
  const std::string& bytes = Peer::take_bytes();
  if (conditions_.round_trip == Duration::zero()) return bytes;
  due_bytes_.clear();
  for (const std::string& part : delay(held_bytes_, {bytes})) due_bytes_ += part;
  return due_bytes_;
}

std::span<const std::string> BotPeer::take_datagrams() {
  due_datagrams_.clear();
  for (const std::string& datagram : Peer::take_datagrams()) {
    if (!conditions_.loses()) due_datagrams_.push_back(datagram);
  }
  if (conditions_.round_trip != Duration::zero())
    due_datagrams_ = delay(held_datagrams_, std::move(due_datagrams_));
  return due_datagrams_;
}

std::vector<std::string> BotPeer::delay(std::deque<Held>& queue,
                                        std::vector<std::string> fresh) const {
  const Instant now = Clock::now();
  for (std::string& bytes : fresh) {
    if (bytes.empty()) continue;
    queue.push_back({now + conditions_.round_trip, link_number(), std::move(bytes)});
    conditions_.on_delay(queue.back().due);
  }
  std::vector<std::string> due;
  for (; !queue.empty() && queue.front().due <= now; queue.pop_front()) {
    if (queue.front().link_number == link_number()) due.push_back(std::move(queue.front().bytes));
  }
  return due;
}

}  // namespace hordewire
