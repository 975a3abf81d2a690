// How a session learns who its client is, and for how long that holds.

#include <fmt/format.h>

#include "proto/schema/validate.h"
#include "server/session/session.h"

namespace hordewire {

MaybeFault Session::greet(const v1::Hello& hello) {
  if (hello.protocol_version() != kProtocolVersion) {
    return invalid("protocol_version", fmt::format("this server speaks version {}, not {}",
                                                   kProtocolVersion, hello.protocol_version()));
  }
  Result<Grant> grant = hub_.authenticate(hello.token());
  if (!grant) return grant.fault();
  grant_ = std::move(*grant);
  token_ = hello.token();
  if (auto fault = hub_.charge(grant_)) return fault;
  if (auto fault = enter_room(hello)) return fault;
  greeted_ = true;
  since_ = now();
  welcome();
  if (channel_)
    channel_->join(*this,
                   replicator_ ? Channel::Presence::kWatches : Channel::Presence::kConnected);
  handle_events();
  return {};
}

MaybeFault Session::enter_room(const v1::Hello& hello) {
  if (const auto fault = validate(hello.watch())) return fault->within("watch");
  room_ = hello.room();
  const Result<std::shared_ptr<Channel>> channel = hub_.find_room(grant_, room_);
  if (!channel) {
    const bool needs_one =
        hello.has_watch() || hello.has_events() || !(room_.empty() || room_ == kEveryRoom);
    if (!needs_one && room_ == kEveryRoom) return grant_.check_server();
    return needs_one || grant_.check_server() ? MaybeFault(channel.fault()) : std::nullopt;
  }
  if (auto fault = Hub::check_connection_limit(grant_, **channel)) return fault;
  if (hello.has_events()) {
    const Result<EventCursor> cursor = (*channel)->events().open(hello.events(), true);
    if (!cursor) return cursor.fault().within("events");
    events_ = *cursor;
  }
  channel_ = *channel;
  room_ = channel_->info().name;
  transport_ = hello.watch().transport();
  interest_.ask(hello.watch().view());
  if (!hello.has_watch()) return {};
  const RoomInfo& info = channel_->info();
  const uint32_t asked = hello.watch().has_max_kbps() ? hello.watch().max_kbps() : UINT32_MAX;
  replicator_.emplace(
      hello.watch().encoding(), from_seconds(1.0 * info.snapshot_every / info.tick_hz),
      125.0 * static_cast<double>(std::min<size_t>(asked, hub_.settings().max_kbps)));
  return {};
}

void Session::welcome() {
  v1::ServerMessage message;
  v1::Welcome& out = *message.mutable_welcome();
  out.set_protocol_version(kProtocolVersion);
  out.set_role(grant_.role);
  out.set_subject(grant_.subject);
  out.set_target(grant_.target);
  if (channel_) {
    const RoomInfo& info = channel_->info();
    out.set_room(info.name);
    out.set_epoch(info.epoch);
    out.set_room_id(info.id);
    out.set_tick_hz(info.tick_hz);
    out.set_snapshot_every(info.snapshot_every);
    out.set_y_down(info.y_down);
    describe_bounds(info.ground, out);
  }
  if (events_) out.set_events_after(events_->after);
  out.set_timeout_ms(static_cast<uint32_t>(1000 * to_seconds(hub_.settings().client_timeout)));
  out.set_units_per_meter(kWireUnitsPerMeter);
  out.set_connection_id(connection_id_);
  out.set_client_key(random_bytes(kKeyBytes));
  out.set_server_key(random_bytes(kKeyBytes));
  seal_.emplace(connection_id_, out.server_key(), out.client_key());
  send(message);
}

MaybeFault Session::renew(const std::string& token) {
  Result<Grant> newer = hub_.authenticate(token);
  if (!newer) return newer.fault();
  const auto identity = [](const Grant& of) {
    return std::tie(of.subject, of.role, of.room, of.target);
  };
  if (identity(*newer) != identity(grant_)) {
    return Fault{FaultCode::kDenied, "token",
                 "a newer one must have the same sub, role, room and target"};
  }
  grant_ = std::move(*newer);
  token_ = token;
  return {};
}

void Session::check_token() {
  if (!greeted_) return;
  if (const MaybeFault fault = renew(std::string(token_))) drop("bad_token", *fault);
}

}  // namespace hordewire
