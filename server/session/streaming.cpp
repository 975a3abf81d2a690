// The part of a session that may be lost: frames down, and datagrams up.

#include "base/prefetch.h"
#include "proto/schema/validate.h"
#include "proto/wire/bytes.h"
#include "server/session/session.h"

namespace hordewire {
namespace {

/// How long a new viewer's UDP gets to prove itself before frames go the reliable way.
constexpr auto kUdpGrace = std::chrono::milliseconds(300);

}  // namespace

void Session::prefetch_for_datagram() const {
  if (replicator_) replicator_->prefetch_for_ack();
  path_.prefetch();
}

void Session::handle_datagram(const Address& from, std::string_view datagram) {
  if (!seal_ || close_reason_) return hub_.counters.drop("datagram_for_nobody");
  Seal::Buffer buffer;
  const std::optional<Seal::Opened> opened = seal_->open(datagram, buffer);
  if (!opened) return hub_.counters.drop("datagram_forged_or_repeated");
  if (!grant_.is_backend() && !datagram_rate_.take(now()))
    return hub_.counters.drop("datagram_over_rate");
  v1::ClientDatagram message;
  if (!parse_message(opened->payload, message)) return hub_.counters.drop("datagram_malformed");
  note_life();
  if (!message.probe().empty()) {
    if (const auto answer = path_.challenge(from, datagram.size())) {
      link_.send_datagram(from, seal_->seal(*answer));
    }
  }
  if (message.echo() != 0 && transport_ != v1::TRANSPORT_TCP &&
      path_.handle_echo(from, message.echo()) && replicator_) {
    replicator_->change_path();
  }
  if (replicator_ && message.has_ack()) {
    path_.note_ack(from);
    replicator_->acknowledge(now(), message.ack());
  }
  if (message.has_move_target()) handle_move(message, opened->counter);
}

void Session::handle_move(v1::ClientDatagram& datagram, uint64_t counter) {
  const uint64_t after = datagram.after_request();
  if (after > last_request_ || after < last_teleport_)
    return hub_.counters.drop("move_out_of_order");
  if (!wants_input() || hub_.charge(grant_)) return hub_.counters.drop("datagram_over_rate");
  if (validate(datagram.move_target())) return hub_.counters.drop("datagram_malformed");
  if (newest_moves_.size() > (grant_.is_backend() ? kMaxTargets : 1)) newest_moves_.clear();
  uint64_t& newest = newest_moves_[datagram.move_target().id()];
  if (counter < newest) return hub_.counters.drop("move_out_of_order");
  newest = counter;
  v1::Request request;
  *request.add_commands()->mutable_move_target() = std::move(*datagram.mutable_move_target());
  submit(std::move(request), 0, false);
}

void Session::prefetch_for_snapshot(size_t turns) const {
  if (turns > 1) return prefetch_object(*this);
  if (replicator_) replicator_->prefetch_for_send();
  path_.prefetch();
}

Vec2 Session::handle_snapshot(ChunkTable& table) {
  const Disc view = interest_.steady(grant_, channel_->finder(table.targets()));
  send_frames(table, view);
  return view.center;
}

void Session::send_frames(ChunkTable& table, const Disc& view) {
  if (!replicator_ || !seal_ || close_reason_) return;
  replicator_->note_deaths(table);
  replicator_->press(channel_->load_shedding());
  replicator_->set_following(interest_.follows(grant_));
  if (const std::optional<Address>& address = path_.use(now())) {
    return replicator_->send_frames(now(), table, view, false, [&](std::string_view frame) {
      thread_local std::string datagram;
      seal_->seal(frame, datagram);
      link_.send_datagram(*address, datagram);
    });
  }
  if (transport_ == v1::TRANSPORT_UDP) return;
  if (transport_ == v1::TRANSPORT_AUTO && now() - since_ < kUdpGrace) return;
  std::string stream;
  replicator_->send_frames(now(), table, view, true,
                           [&](std::string_view frame) { append_message(stream, frame); });
  if (!stream.empty()) send(to_block(std::move(stream)));
}

}  // namespace hordewire
