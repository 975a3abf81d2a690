#include "server/session/handshake.h"

#include <tuple>

#include "proto/schema/validate.h"
#include "proto/wire/seal.h"

namespace hordewire {
namespace {

Result<Admission> enter_room(const Hub& hub, const Grant& grant, const v1::Hello& hello) {
  if (const auto fault = validate(hello.watch())) return fault->within("watch");
  const std::string& room = hello.room();
  const Result<std::shared_ptr<Channel>> channel = hub.find_room(grant, room);
  if (!channel) {
    const bool needs_one =
        hello.has_watch() || hello.has_events() || !(room.empty() || room == kEveryRoom);
    const MaybeFault refusal = grant.check_server();
    if (!needs_one && !refusal) return Admission{.room = room};
    return !needs_one && room == kEveryRoom ? *refusal : channel.fault();
  }
  if (auto fault = Hub::check_connection_limit(grant, **channel)) return *fault;

  Admission admission{*channel, (*channel)->info().name};
  if (hello.has_events()) {
    const Result<EventCursor> cursor = (*channel)->events().open(hello.events(), true);
    if (!cursor) return cursor.fault().within("events");
    admission.events = *cursor;
  }
  return admission;
}

}  // namespace

MaybeFault Credentials::authenticate(const Hub& hub, const std::string& token) {
  Result<Grant> grant = hub.authenticate(token);
  if (!grant) return grant.fault();
  grant_ = std::move(*grant);
  token_ = token;
  return {};
}

MaybeFault Credentials::renew(const Hub& hub, const std::string& token) {
  Credentials newer;
  if (auto fault = newer.authenticate(hub, token)) return fault;
  const auto identity = [](const Grant& of) {
    return std::tie(of.subject, of.role, of.room, of.target);
  };
  if (identity(newer.grant_) != identity(grant_)) {
    return Fault{FaultCode::kDenied, "token",
                 "a newer one must have the same sub, role, room and target"};
  }
  *this = std::move(newer);
  return {};
}

Result<Admission> admit(Hub& hub, const v1::Hello& hello, Credentials& credentials) {
  if (hello.protocol_version() != kProtocolVersion) {
    return invalid("protocol_version", fmt::format("this server speaks version {}, not {}",
                                                   kProtocolVersion, hello.protocol_version()));
  }
  if (auto fault = credentials.authenticate(hub, hello.token())) return *fault;
  if (auto fault = hub.charge(credentials.grant())) return *fault;
  return enter_room(hub, credentials.grant(), hello);
}

v1::Welcome make_welcome(const Settings& settings, uint32_t connection_id, const Grant& grant,
                         const Admission& admission) {
  v1::Welcome out;
  out.set_protocol_version(kProtocolVersion);
  out.set_role(grant.role);
  out.set_subject(grant.subject);
  out.set_target(grant.target);
  if (admission.channel) {
    const RoomInfo& info = admission.channel->info();
    out.set_room(info.name);
    out.set_epoch(info.epoch);
    out.set_room_id(info.id);
    out.set_tick_hz(info.tick_hz);
    out.set_snapshot_every(info.snapshot_every);
    out.set_y_down(info.y_down);
    out.set_error_bound(to_error_bound(info.stream_error_m));
    describe_bounds(info.ground, out);
  }
  if (admission.events) out.set_events_after(admission.events->after);
  out.set_timeout_ms(static_cast<uint32_t>(1000 * to_seconds(settings.client_timeout)));
  out.set_compact_version(kCompactVersion);
  out.set_units_per_meter(kWireUnitsPerMeter);
  out.set_connection_id(connection_id);
  out.set_client_key(random_bytes(kKeyBytes));
  out.set_server_key(random_bytes(kKeyBytes));
  return out;
}

}  // namespace hordewire
