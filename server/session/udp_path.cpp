#include "server/session/udp_path.h"

#include "proto/wire/bytes.h"

namespace hordewire {

std::optional<std::string> UdpPath::challenge(const Address& from, size_t probe_bytes) {
  constexpr size_t kUnpaddedBytes = kSealBytes + 9 + 3;
  if (probe_bytes < kUnpaddedBytes) return {};
  if (challenge_ == 0 || from != challenged_) {
    challenge_ = read_fixed<uint64_t>(random_bytes(sizeof challenge_).data()) | 1;
    challenged_ = from;
  }
  v1::ServerDatagram datagram;
  datagram.set_challenge(challenge_);
  datagram.mutable_padding()->resize(probe_bytes - kUnpaddedBytes);
  return datagram.SerializeAsString();
}

bool UdpPath::handle_echo(const Address& from, uint64_t echo) {
  if (echo != challenge_ || from != challenged_) return false;
  challenge_ = 0;
  unanswered_since_.reset();
  return std::exchange(address_, from) != from;
}

void UdpPath::note_ack(const Address& from) {
  if (from == address_) unanswered_since_.reset();
}

const std::optional<Address>& UdpPath::use(Instant now) {
  if (!unanswered_since_) unanswered_since_ = now;
  if (now - *unanswered_since_ >= kSilence) address_.reset();
  return address_;
}

}  // namespace hordewire
