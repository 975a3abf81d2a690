#include "clients/cpp/src/peer.h"

#include <fmt/format.h>

#include "proto/schema/reflect.h"
#include "proto/wire/bytes.h"

namespace hordewire {
namespace {

// While no frame comes by UDP, probes go out at intervals that grow from the first to the second.
constexpr Duration kFirstProbeInterval = std::chrono::milliseconds(100);
constexpr Duration kLongestProbeInterval = std::chrono::seconds(1);
constexpr Duration kProbeAfterSilence = std::chrono::milliseconds(500);
/// Each acknowledgement repeats the runs of this many frames, so that losing one costs nothing.
constexpr uint64_t kFramesAcknowledged = 512;
constexpr size_t kRunsAcknowledged = 48;
static_assert(kRunsAcknowledged * 20 + 16 + kSealBytes <= kMaxDatagramBytes);
/// One poll may send an echo, an acknowledgement and a probe.
constexpr size_t kDatagramsInAPoll = 3;

/// Turns a serialised message into one that has it as its field `number`.
void nest(std::string& message, int number) {
  message.insert(0, field_head(number, message.size()));
}

}  // namespace

void Peer::preallocate() {
  parser_.preallocate();
  ack_.mutable_runs()->Reserve(2 * kRunsAcknowledged);
  draft_.reserve(kMaxDatagramBytes);
  datagrams_.resize(std::max(datagrams_.size(), kDatagramsInAPoll));
  for (std::string& datagram : datagrams_) datagram.reserve(kMaxDatagramBytes);
}

Fault Peer::unreadable() {
  return {FaultCode::kUnavailable, "", "the server does not speak this protocol"};
}

void Peer::handle_bytes(Instant now, std::string_view bytes) {
  if (!link_) return;
  stats_.bytes_received += bytes.size();
  link_->heard_at = now;
  link_->reader.feed(bytes);
  while (link_) {
    const auto next = link_->reader.next(kMaxServerMessageBytes);
    if (!next) return handle_loss(now, unreadable());
    const std::optional<std::string_view> message = *next;
    if (!message) return;
    handle_message(now, *message, false);
  }
}

void Peer::handle_message(Instant now, std::string_view bytes, bool joined) {
  if (ServerParser::is_only_a_frame(bytes)) {
    const v1::ServerDatagram* message = parser_.parse_datagram(bytes);
    return message ? handle_frame(now, message->frame(), v1::TRANSPORT_TCP)
                   : handle_loss(now, unreadable());
  }
  // A joined message is read while its last part still has the parser's storage.
  const ServerParser::Message parsed(bytes, joined ? nullptr : &parser_);
  if (!parsed.get()) return handle_loss(now, unreadable());
  const v1::ServerMessage& message = *parsed.get();
  switch (message.message_case()) {
    case v1::ServerMessage::kWelcome: return handle_welcome(now, message.welcome());
    case v1::ServerMessage::kReply:
      // A refused view would be refused again in the next `Hello`.
      if (message.reply().number() == 0 && message.reply().error().field().starts_with("view"))
        return handle_loss(now, to_fault(message.reply().error()));
      return handle_reply(message.reply());
    case v1::ServerMessage::kFrame: return handle_frame(now, message.frame(), v1::TRANSPORT_TCP);
    case v1::ServerMessage::kEvents: return handle_events(message.events());
    case v1::ServerMessage::kGoodbye: return handle_loss(now, to_fault(message.goodbye()));
    case v1::ServerMessage::kSceneUpdate: return handle_scene(message.scene_update());
    case v1::ServerMessage::kPing:
      draft_.assign(field_head(v1::ClientMessage::kPongFieldNumber, 0));
      return send_draft();
    case v1::ServerMessage::kPart:
      if (joined) return handle_loss(now, unreadable());
      link_->parts += message.part().data();
      if (message.part().last()) handle_message(now, std::exchange(link_->parts, {}), true);
      return;
    case v1::ServerMessage::MESSAGE_NOT_SET: return;  // A newer server has sent it.
  }
}

void Peer::handle_reply(const v1::Reply& reply) {
  const auto waiting = awaited_.extract(reply.number());
  if (waiting && waiting.mapped().done) waiting.mapped().done(reply);
}

void Peer::handle_scene(const v1::SceneUpdate& update) {
  if (!std::exchange(link_->has_scene, true)) scene = {};
  scene.apply(update);
  if (on_scene) on_scene(update);
}

void Peer::handle_events(const v1::Events& events) {
  hello_.mutable_events()->set_epoch(events.epoch());
  hello_.mutable_events()->set_after(events.next_after());
  if (on_events) on_events(events);
}

void Peer::handle_datagram(Instant now, std::string_view datagram) {
  stats_.bytes_received += datagram.size();
  Seal::Buffer buffer;
  const auto opened = connected() ? link_->seal->open(datagram, buffer) : std::nullopt;
  if (!opened) return;
  if (const v1::ServerDatagram* message = parser_.parse_datagram(opened->payload))
    handle_opened(now, *message);
}

void Peer::handle_opened(Instant now, const v1::ServerDatagram& message) {
  link_->heard_at = now;
  if (message.challenge() != 0) {
    v1::ClientDatagram answer;
    answer.set_echo(message.challenge());
    answer.SerializeToString(&draft_);
    seal_draft();
  }
  if (message.frame().number() == 0) return;
  link_->next_probe = now + kProbeAfterSilence;
  link_->probe_interval = {};
  handle_frame(now, message.frame(), v1::TRANSPORT_UDP);
}

void Peer::handle_frame(Instant now, const v1::Frame& frame, v1::Transport via) {
  ++stats_.frames;
  ++link_->frames;
  if (frame.number() > link_->newest_frame) stats_.transport = link_->transport = via;
  link_->newest_frame = std::max(link_->newest_frame, frame.number());
  if (frame.time_us() > newest_time_us_) {
    newest_time_us_ = frame.time_us();
    clock_.note_snapshot(now, 1e-6 * static_cast<double>(newest_time_us_));
  }
  const bool is_read = apply_frame(frame);
  if (replica.is_damaged())
    return handle_loss(now, {FaultCode::kUnavailable, "", "the server sent a damaged block"});
  if (!is_read) return;
  link_->ack_due = true;
  auto& runs = link_->runs;
  runs.reserve(kRunsAcknowledged + 1);
  if (!runs.empty() && runs.back().first + runs.back().second == frame.number()) {
    ++runs.back().second;
  } else {
    runs.emplace_back(frame.number(), 1);
  }
  while (runs.size() > kRunsAcknowledged ||
         (runs.size() > 1 &&
          runs.front().first + runs.front().second + kFramesAcknowledged < link_->newest_frame)) {
    runs.erase(runs.begin());
  }
}

void Peer::acknowledge() {
  ack_.Clear();
  for (const auto& [first, length] : link_->runs) {
    ack_.add_runs(first);
    ack_.add_runs(length);
  }
  ack_.SerializeToString(&draft_);
  static_assert(int{v1::ClientDatagram::kAckFieldNumber} ==
                int{v1::ClientMessage::kAckFieldNumber});
  nest(draft_, v1::ClientDatagram::kAckFieldNumber);
  link_->transport == v1::TRANSPORT_UDP ? seal_draft() : send_draft();
}

void Peer::probe(Instant now) {
  draft_.assign(kMaxDatagramBytes - kSealBytes - 3, 0);
  nest(draft_, v1::ClientDatagram::kProbeFieldNumber);
  seal_draft();
  link_->probe_interval =
      std::clamp(link_->probe_interval * 3 / 2, kFirstProbeInterval, kLongestProbeInterval);
  link_->next_probe = now + link_->probe_interval;
}

void Peer::send(v1::Request request, Client::ReplyHandler done) {
  const uint64_t number = ++last_request_;
  request.set_number(number);
  if (welcome_ && request.room_id() == 0) request.set_room_id(welcome_->room_id());
  // With an id it can be sent again after a loss. A query can be anyway.
  if (request.request_id().empty() && request.commands_size() > 0 &&
      kind_of(request.commands(0)) != v1::COMMAND_KIND_QUERY) {
    request.set_request_id(request_id_prefix_ + std::to_string(number));
  }
  v1::ClientMessage message;
  *message.mutable_request() = std::move(request);
  const std::string& bytes =
      (awaited_[number] = {message.SerializeAsString(), std::move(done)}).message;
  const size_t limit = hello_.room() == kEveryRoom ? kMaxSceneBytes : kMaxRequestBytes;
  if (error_ || bytes.size() > limit) {
    const Fault too_long{
        FaultCode::kLimit, "",
        fmt::format("the request has {} bytes; the limit is {}", bytes.size(), limit)};
    local_replies_.emplace_back(error_reply(error_ ? to_fault(*error_) : too_long))
        .set_number(number);
    awaited_[number].message.clear();
  } else if (link_) {
    append_message(link_->output, bytes);
    link_->last_request = number;
  }
}

const Replica::Entity* Peer::own_target() const {
  if (!welcome_ || welcome_->target().empty()) return nullptr;
  const auto own = std::ranges::find_if(
      scene.targets, [&](const auto& item) { return item.second.id() == welcome_->target(); });
  return own == scene.targets.end() ? nullptr : replica.find(Layer::kTargets, own->first);
}

// A move that is lost with its connection is not sent again: a newer one follows.
// Serialised messages of one type can be joined, and then read as one that has the fields of both.
void Peer::report_move(const v1::MoveTarget& move) {
  if (!link_) return;
  move.SerializeToString(&draft_);
  if (const Replica::Entity* own = own_target(); own && !move.has_jumps()) {
    v1::MoveTarget rest;
    rest.set_jumps(own->record.values[Record::kJumps]);
    rest.AppendToString(&draft_);
  }
  if (link_->transport == v1::TRANSPORT_UDP) {
    nest(draft_, v1::ClientDatagram::kMoveTargetFieldNumber);
    v1::ClientDatagram rest;
    rest.set_after_request(link_->last_request);
    rest.AppendToString(&draft_);
    return seal_draft();
  }
  nest(draft_, v1::Command::kMoveTargetFieldNumber);
  nest(draft_, v1::Request::kCommandsFieldNumber);
  v1::Request rest;
  rest.set_number(link_->last_request = ++last_request_);
  rest.AppendToString(&draft_);
  nest(draft_, v1::ClientMessage::kRequestFieldNumber);
  send_draft();
}

void Peer::set_view(const v1::View& view) {
  if (!hello_.has_watch()) return;
  v1::ClientMessage message;
  *message.mutable_view() = *hello_.mutable_watch()->mutable_view() = view;
  send(message);
}

void Peer::set_token(const std::string& token) {
  hello_.set_token(token);
  v1::ClientMessage message;
  message.set_token(token);
  send(message);
}

void Peer::send(const v1::ClientMessage& message) {
  if (link_) append_message(link_->output, message.SerializeAsString());
}

void Peer::send_draft() {
  if (link_) append_message(link_->output, draft_);
}

void Peer::seal_draft() {
  if (!connected()) return;
  if (link_->datagrams_due == datagrams_.size()) datagrams_.emplace_back();
  link_->seal->seal(draft_, datagrams_[link_->datagrams_due++]);
}

const std::string& Peer::take_bytes() {
  clear_for_reuse(taken_bytes_);
  if (link_ && !link_->output.empty()) taken_bytes_.swap(link_->output);
  return taken_bytes_;
}

std::span<const std::string> Peer::take_datagrams() {
  return std::span(datagrams_).first(link_ ? std::exchange(link_->datagrams_due, 0) : 0);
}

ShownTime Peer::shown_time(Instant now) {
  const auto time_us = static_cast<uint64_t>(std::llround(1e6 * clock_.advance(now)));
  const ShownTime time{time_us, replica.tick_at(time_us)};
  replica.note_shown(time);
  return time;
}

Client::Stats Peer::stats() const {
  Client::Stats stats = stats_;
  if (link_)
    stats.frames_lost += link_->newest_frame - std::min(link_->newest_frame, link_->frames);
  return stats;
}

}  // namespace hordewire
