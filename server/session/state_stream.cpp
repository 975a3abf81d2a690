#include "server/session/state_stream.h"

#include <algorithm>

#include "proto/wire/bytes.h"

namespace hordewire {
namespace {

/// How long a new client's UDP gets to prove itself before frames go the reliable way.
constexpr auto kUdpGrace = std::chrono::milliseconds(300);

}  // namespace

StateStream::StateStream(Hub& hub, const v1::Hello& hello, const v1::Welcome& welcome,
                         SendDatagram send)
    : hub_(hub),
      send_(std::move(send)),
      opened_at_(now()),
      transport_(hello.watch().transport()),
      seal_(welcome.connection_id(), welcome.server_key(), welcome.client_key(),
            Seal::Ciphers::kOfThread) {
  interest_.ask(hello.watch().view());
  if (!hello.has_watch()) return;
  const uint32_t asked = hello.watch().has_max_kbps() ? hello.watch().max_kbps() : UINT32_MAX;
  replicator_.emplace(
      hello.watch().compact_version() == kCompactVersion ? hello.watch().encoding()
                                                         : v1::ENCODING_PLAIN,
      from_seconds(1.0 * welcome.snapshot_every() / welcome.tick_hz()),
      125.0 * static_cast<double>(std::min<size_t>(asked, hub.settings().max_kbps)));
}

std::optional<uint64_t> StateStream::handle_datagram(const Address& from, std::string_view bytes,
                                                     const Grant& grant,
                                                     v1::ClientDatagram& message) {
  const auto drop = [&](std::string_view reason) {
    hub_.counters.drop(reason);
    return std::nullopt;
  };
  Seal::Buffer buffer;
  const std::optional<Seal::Opened> opened = seal_.open(bytes, buffer);
  if (!opened) return drop("datagram_forged_or_repeated");
  if (!grant.is_backend() && !datagram_rate_.take(now())) return drop("datagram_over_rate");
  if (!parse_message(opened->payload, message)) return drop("datagram_malformed");

  if (!message.probe().empty()) {
    if (const auto answer = path_.challenge(from, bytes.size())) send_(from, seal_.seal(*answer));
  }
  if (message.echo() != 0 && transport_ != v1::TRANSPORT_TCP &&
      path_.handle_echo(from, message.echo()) && replicator_) {
    replicator_->change_path();
  }
  if (replicator_ && message.has_ack()) {
    path_.note_ack(from);
    acknowledge(message.ack());
  }
  return opened->counter;
}

void StateStream::acknowledge(const v1::Ack& ack) {
  if (replicator_) replicator_->acknowledge(now(), ack);
}

StateStream::Sent StateStream::send_snapshot(ChunkTable& table, const Channel& channel,
                                             const Grant& grant) {
  HORDEWIRE_REQUIRE(watches());
  const Disc view = interest_.steady(grant, channel.finder(table.targets()));
  replicator_->note_deaths(table);
  replicator_->pad_frames(channel.is_busy());
  const Instant began = now();
  if (const std::optional<Address>& address = path_.use(began)) {
    replicator_->send_frames(began, table, view, false, [&](std::string_view frame) {
      thread_local std::string datagram;
      seal_.seal(frame, datagram);
      send_(*address, datagram);
    });
    return {view.center};
  }
  if (transport_ == v1::TRANSPORT_UDP ||
      (transport_ == v1::TRANSPORT_AUTO && began - opened_at_ < kUdpGrace))
    return {view.center};

  std::string frames;
  replicator_->send_frames(began, table, view, true,
                           [&](std::string_view frame) { append_message(frames, frame); });
  return {view.center, frames.empty() ? nullptr : to_block(std::move(frames))};
}

void StateStream::prefetch_for_datagram() const {
  if (replicator_) replicator_->prefetch_for_ack();
  path_.prefetch();
}

void StateStream::prefetch_for_snapshot() const {
  if (replicator_) replicator_->prefetch_for_send();
  interest_.prefetch();
  path_.prefetch();
}

}  // namespace hordewire
