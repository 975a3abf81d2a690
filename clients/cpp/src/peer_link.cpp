// The part of `Peer` that decides when a connection is lost, and when to try another.

#include "base/hash.h"
#include "clients/cpp/src/peer.h"
#include "proto/schema/reflect.h"
#include "proto/wire/bytes.h"
#include "proto/wire/jwt.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;

constexpr Duration kFirstRetryPause = 100ms;
constexpr Duration kLongestRetryPause = 2s;
/// A client that is sent frames gives up after this silence, unless snapshots are further apart
/// than a quarter of it.
constexpr Duration kWatchersSilence = 5s;

/// A connection to every room has no tick rate.
double snapshot_seconds(const v1::Welcome& welcome) {
  return 1.0 * welcome.snapshot_every() / std::max(welcome.tick_hz(), 1U);
}

Replica::Terms terms_of(const v1::Welcome& welcome) {
  return {static_cast<int32_t>(welcome.error_bound()),
          {static_cast<int32_t>(std::clamp(1e6 * snapshot_seconds(welcome), 1.0, 1e8)),
           std::max(welcome.snapshot_every(), 1U)}};
}

}  // namespace

Peer::Peer(const Client::Options& options, Instant now)
    : connect_timeout_(options.connect_timeout),
      reconnect_timeout_(options.reconnect_timeout),
      request_id_prefix_(to_base64url(random_bytes(12))) {
  hello_.set_protocol_version(kProtocolVersion);
  hello_.set_room(options.room);
  hello_.set_token(options.token);
  if (options.events) *hello_.mutable_events() = *options.events;
  if (options.watch && options.room != kEveryRoom) {
    v1::Watch& watch = *hello_.mutable_watch();
    watch.set_encoding(options.encoding);
    watch.set_compact_version(kCompactVersion);
    watch.set_transport(options.transport);
    *watch.mutable_view() = options.view;
    if (options.max_kbps != 0) watch.set_max_kbps(options.max_kbps);
  }
  open_link(now);
}

void Peer::open_link(Instant now) {
  ++links_opened_;
  link_ = Link{.heard_at = now, .next_probe = now, .output = std::string(kPreamble)};
  append_message(link_->output,
                 as_field(v1::ClientMessage::kHelloFieldNumber, hello_.SerializeAsString()));
  for (const auto& [number, request] : awaited_) {
    append_message(link_->output, request.message);
    link_->last_request = number;
  }
}

void Peer::handle_welcome(Instant now, const v1::Welcome& welcome) {
  if (welcome.client_key().size() != kKeyBytes || welcome.server_key().size() != kKeyBytes ||
      welcome.error_bound() > kMaxErrorBound) {
    return handle_loss(now, unreadable());
  }
  // A server that states no version takes no notice of the client's.
  if (welcome.compact_version() == 0 && hello_.has_watch() &&
      hello_.watch().encoding() == v1::ENCODING_COMPACT) {
    return handle_loss(now, invalid("encoding",
                                    "the server is older than this client, and its compact blocks "
                                    "differ; upgrade it, or ask for the plain encoding"));
  }
  link_->seal.emplace(welcome.connection_id(), welcome.client_key(), welcome.server_key());
  const bool same_epoch = welcome_ && welcome_->epoch() == welcome.epoch();
  if (!same_epoch) {
    clock_ = PlaybackClock(snapshot_seconds(welcome));
    newest_time_us_ = 0;
  }
  if (hello_.room().empty()) hello_.set_room(welcome.room());
  if (hello_.has_events() && hello_.events().epoch() == 0) {
    hello_.mutable_events()->set_epoch(welcome.epoch());
    hello_.mutable_events()->set_after(welcome.events_after());
  }
  interruption_.reset();
  if (std::exchange(welcome_, welcome)) ++stats_.reconnects;
  replica.start(terms_of(welcome), same_epoch);
}

Duration Peer::longest_silence() const {
  if (!connected()) return connect_timeout_;
  const Duration stated = std::chrono::milliseconds(welcome_->timeout_ms());
  if (!hello_.has_watch() || hello_.watch().transport() == v1::TRANSPORT_UDP) return stated;
  // In seconds, since a `Duration` cannot hold every interval that a welcome can state.
  const double expected = std::max(to_seconds(kWatchersSilence), 4 * snapshot_seconds(*welcome_));
  return expected < to_seconds(stated) ? from_seconds(expected) : stated;
}

void Peer::handle_time(Instant now) {
  if (link_ && now - link_->heard_at > longest_silence()) {
    handle_loss(now, {FaultCode::kUnavailable, "", "the server did not answer in time"});
  }
  if (!link_ && !error_ && now >= retry_at_) open_link(now);
  for (const v1::Reply& reply : std::exchange(local_replies_, {})) handle_reply(reply);
  if (!connected()) return;
  if (std::exchange(link_->ack_due, false)) acknowledge();
  if (hello_.has_watch() && hello_.watch().transport() != v1::TRANSPORT_TCP &&
      now >= link_->next_probe)
    probe(now);
}

void Peer::handle_loss(Instant now, const Fault& fault) {
  if (!link_) return;
  stats_ = stats();
  link_.reset();
  const bool may_pass =
      fault.code == FaultCode::kUnavailable || fault.code == FaultCode::kRateLimited;
  if (!welcome_ || !may_pass) return fail(to_error(fault));
  if (!interruption_) {
    interruption_ = to_error(fault);
    interrupted_at_ = now;
    retry_pause_ = kFirstRetryPause;
  }
  if (now - interrupted_at_ >= reconnect_timeout_) return fail(*interruption_);
  // At odd times, so that a server's clients do not all come back at once.
  const double share =
      0.5 + noise(std::hash<std::string>()(request_id_prefix_), links_opened_, 0) / 2;
  retry_at_ = now + from_seconds(share * to_seconds(retry_pause_));
  retry_pause_ = std::min(2 * retry_pause_, kLongestRetryPause);
}

void Peer::fail(const v1::Error& error) {
  error_ = error;
  interruption_.reset();
  for (const auto& [number, request] : awaited_)
    local_replies_.emplace_back(error_reply(to_fault(*error_))).set_number(number);
}

}  // namespace hordewire
