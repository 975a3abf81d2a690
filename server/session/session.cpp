#include "server/session/session.h"

#include <fmt/format.h>

#include "proto/schema/validate.h"
#include "proto/wire/bytes.h"

namespace hordewire {
namespace {

constexpr size_t kMaxRequestsInFlight = 64;
constexpr size_t kPauseInputAtBytes = kMiB;
constexpr size_t kPauseEventsAtBytes = 256 * kKiB;
constexpr size_t kMaxOutboxBytes = 256 * kMiB;

bool teleports(const v1::Command& command) { return command.set_target().teleport(); }

// Two serialised messages in a row read as one, so the reply need not be copied to be numbered.
SharedBlock frame_reply(uint64_t number, const SharedReply& reply) {
  v1::Reply numbered;
  numbered.set_number(number);
  const std::string start = numbered.SerializeAsString();
  std::string bytes =
      field_head(v1::ServerMessage::kReplyFieldNumber, start.size() + reply.bytes()) + start;
  return reply->AppendToString(&bytes) ? frame_server_message(bytes) : nullptr;
}

}  // namespace

Session::Session(Hub& hub, uint32_t connection_id, Link link)
    : hub_(hub),
      connection_id_(connection_id),
      link_(std::move(link)),
      opened_at_(now()),
      heard_at_(opened_at_) {}

Session::~Session() {
  if (admission_.channel) admission_.channel->leave(*this);
}

bool Session::wants_input() const {
  return !close_reason_ && !parsing_ && requests_in_flight_ < kMaxRequestsInFlight &&
         request_bytes_in_flight_ < kMaxRequestBytes && outbox_.bytes() < kPauseInputAtBytes;
}

size_t Session::message_limit_bytes() const {
  if (!greeted()) return kMaxHelloBytes;
  return admission_.channel ? grant().request_limit_bytes() : hub_.scene_limit_bytes();
}

void Session::handle_bytes(std::string_view bytes) {
  if (close_reason_) return;
  note_life();
  reader_.feed(bytes);
  if (!preamble_read_) {
    const Result<bool> taken = reader_.take_prefix(kPreamble);
    if (!taken) return drop("bad_protocol", taken.fault());
    preamble_read_ = *taken;
  }
  read_messages();
}

void Session::read_messages() {
  while (preamble_read_ && wants_input()) {
    const auto next = reader_.next(message_limit_bytes());
    if (!next) return drop("too_large", next.fault());
    const std::optional<std::string_view> bytes = *next;
    if (!bytes) return;
    if (!grant().is_backend() && !message_rate_.take(now())) {
      return drop("flood", {FaultCode::kRateLimited, "",
                            fmt::format("too many messages: the limit is {} a second",
                                        kGuestMessagesPerSecond)});
    }
    if (bytes->size() <= kLightBytes) {
      ParsedMessage parsed = ParsedMessage::parse(*bytes);
      handle_message(parsed);
      continue;
    }
    parsing_ = true;
    hub_.host().offload(
        admission_.room, false,
        [storage = reader_.release(), bytes, memory = hub_.memory()] {
          return ParsedMessage::parse_large(*bytes, memory);
        },
        [weak = weak_from_this()](Result<ParsedMessage> parsed) {
          const std::shared_ptr<Session> self = weak.lock();
          if (!self) return;
          self->parsing_ = false;
          if (!parsed) return self->close(parsed.fault());
          if (!self->close_reason_) self->handle_message(*parsed);
          self->hub_.host().discard(std::move(parsed->message));
          self->read_messages();
          self->link_.wake();
        });
  }
}

void Session::handle_message(ParsedMessage& parsed) {
  const v1::ClientMessage& message = parsed.message;
  if (!greeted()) {
    const MaybeFault fault = !parsed.fault && message.has_hello()
                                 ? greet(message.hello())
                                 : invalid("", "the first message must be a hello");
    if (fault) drop("refused_hello", *fault);
    return;
  }
  if (message.has_request() || parsed.fault) return handle_request(parsed);
  switch (message.message_case()) {
    case v1::ClientMessage::kAck: return stream_->acknowledge(message.ack());
    case v1::ClientMessage::kView:
      if (const MaybeFault fault = validate(message.view()))
        return answer(0, error_reply(fault->within("view")));
      return stream_->interest().ask(message.view());
    case v1::ClientMessage::kToken:
      if (const MaybeFault fault = credentials_.renew(hub_, message.token()))
        drop("bad_token", *fault);
      return;
    case v1::ClientMessage::kPong: return;
    case v1::ClientMessage::kRequest:
    case v1::ClientMessage::kHello:
    case v1::ClientMessage::MESSAGE_NOT_SET:
      return answer(
          0, error_reply(invalid("", "expected a request, an ack, a view, a token or a pong")));
  }
}

MaybeFault Session::greet(const v1::Hello& hello) {
  Result<Admission> admission = admit(hub_, hello, credentials_);
  if (!admission) return admission.fault();
  admission_ = std::move(*admission);

  v1::ServerMessage message;
  *message.mutable_welcome() = make_welcome(hub_.settings(), connection_id_, grant(), admission_);
  stream_.emplace(hub_, hello, message.welcome(), link_.send_datagram);
  send(message);
  if (admission_.channel) {
    admission_.channel->join(
        *this, stream_->watches() ? Channel::Presence::kWatches : Channel::Presence::kConnected);
  }
  handle_events();
  return {};
}

void Session::check_token() {
  if (!greeted()) return;
  if (const MaybeFault fault = credentials_.check_again(hub_)) drop("bad_token", *fault);
}

void Session::handle_request(ParsedMessage& parsed) {
  v1::Request& request = *parsed.message.mutable_request();
  move_order_.note_request(request.number());
  MaybeFault fault = hub_.charge(grant());
  if (fault || (fault = parsed.fault)) {
    hub_.counters.note_refusal(*fault);
    return answer(request.number(), error_reply(*fault));
  }
  if (std::ranges::any_of(request.commands(), teleports))
    move_order_.note_teleport(request.number());
  submit(std::move(request), parsed.bytes, true);
}

void Session::submit(v1::Request request, size_t bytes, bool answered) {
  ++requests_in_flight_;
  request_bytes_in_flight_ += bytes;
  auto done = [weak = weak_from_this(), number = request.number(), bytes,
               answered](const SharedReply& reply) {
    const std::shared_ptr<Session> self = weak.lock();
    if (!self) return;
    --self->requests_in_flight_;
    self->request_bytes_in_flight_ -= bytes;
    // A goodbye follows, and a client sends what is unanswered again to the next process.
    const bool put_off =
        !self->hub_.is_ready() && reply->error().code() == v1::ERROR_CODE_UNAVAILABLE;
    if (answered && !put_off) self->answer(number, reply);
    self->read_messages();
    self->link_.wake();
  };
  hub_.submit(grant(), admission_.room, std::move(request), bytes, std::move(done), answered);
}

void Session::answer(uint64_t number, const SharedReply& reply) {
  // Protobuf is so much quicker than JSON that more counts as light.
  if (reply.bytes() <= 8 * kLightBytes) return send(frame_reply(number, reply));
  send_later([number, reply]() -> Result<SharedBlock> { return frame_reply(number, reply); });
}

void Session::handle_datagram(const Address& from, std::string_view datagram) {
  if (!stream_ || close_reason_) return hub_.counters.drop("datagram_for_nobody");
  // Nearly every datagram is a short ack, which is then read without the heap.
  alignas(std::max_align_t) std::array<char, kKiB> scratch;
  google::protobuf::Arena arena(scratch.data(), scratch.size());
  v1::ClientDatagram& message = *v1::ClientDatagram::default_instance().New(&arena);
  const std::optional<uint64_t> counter =
      stream_->handle_datagram(from, datagram, grant(), message);
  if (!counter) return;
  note_life();
  if (message.has_move_target()) handle_move(message, *counter);
}

void Session::handle_move(const v1::ClientDatagram& datagram, uint64_t counter) {
  const v1::MoveTarget& move = datagram.move_target();
  if (move_order_.crosses_a_request(datagram)) return hub_.counters.drop("move_out_of_order");
  if (!wants_input() || hub_.charge(grant())) return hub_.counters.drop("datagram_over_rate");
  if (validate(move)) return hub_.counters.drop("datagram_malformed");
  if (!move_order_.take(move.id(), counter, grant().is_backend() ? kMaxTargets : 1))
    return hub_.counters.drop("move_out_of_order");

  v1::Request request;
  *request.add_commands()->mutable_move_target() = move;
  submit(std::move(request), 0, false);
}

void Session::prefetch_for_snapshot(size_t turns) const {
  turns > 1 ? prefetch_object(*this) : stream_->prefetch_for_snapshot();
}

Vec2 Session::handle_snapshot(ChunkTable& table) {
  if (close_reason_ || !stream_->watches()) return {};
  StateStream::Sent sent = stream_->send_snapshot(table, *admission_.channel, grant());
  if (sent.reliable) send(std::move(sent.reliable));
  return sent.view_center;
}

// A slow reader is left behind in the log, and so gets a gap and not a backlog.
void Session::handle_events() {
  while (admission_.events && !close_reason_ && !is_encoding() &&
         outbox_.bytes() < kPauseEventsAtBytes &&
         admission_.channel->events().has_news(*admission_.events) &&
         !hub_.check_reading(grant())) {
    EventPage page =
        admission_.channel->read_events(*admission_.events, grant(), stream_->interest());
    hub_.charge_reading(grant(), page);
    if (!page.is_light(EventFormat::kProtobuf)) {
      send_later([large = std::move(page)]() -> Result<SharedBlock> { return large.framed(); });
    } else if (SharedBlock bytes = page.framed()) {
      send(std::move(bytes));
    }
  }
}

void Session::handle_time() {
  const Duration timeout = hub_.settings().client_timeout;
  if (close_reason_) return;
  if (!greeted()) {
    if (now() - opened_at_ > hub_.settings().opening_timeout())
      drop("timeout", {FaultCode::kUnavailable, "", "no hello came in time"});
    return;
  }
  if (const MaybeFault fault = grant().check_time(hub_.host().unix_time()))
    return drop("bad_token", *fault);
  handle_events();                            // It may have been reading too fast.
  if (busy() && !wants_input()) note_life();  // It is not being listened to.
  if (now() - heard_at_ > timeout) {
    return drop("timeout", {FaultCode::kUnavailable, "",
                            fmt::format("nothing was heard for {:g} s", to_seconds(timeout))});
  }
  if (now() - std::max(heard_at_, pinged_at_) < timeout / 3) return;
  pinged_at_ = now();
  v1::ServerMessage message;
  message.mutable_ping();
  send(message);
}

void Session::send(const v1::ServerMessage& message) {
  send(frame_server_message(message.SerializeAsString()));
}

void Session::send(SharedBlock bytes) {
  if (close_reason_) return;
  if (outbox_.bytes() > kMaxOutboxBytes) {
    outbox_.clear();
    return drop("slow_reader", {FaultCode::kUnavailable, "",
                                fmt::format("over {} bytes were left unread", kMaxOutboxBytes)});
  }
  outbox_.add(std::move(bytes));
  link_.wake();
}

void Session::send_later(std::function<Result<SharedBlock>()> encode) {
  if (close_reason_) return;
  hub_.host().offload(
      admission_.room, false, std::move(encode),
      [weak = weak_from_this(), place = outbox_.keep_place()](const Result<SharedBlock>& bytes) {
        const std::shared_ptr<Session> self = weak.lock();
        if (!self) return;
        self->outbox_.fill(place, bytes ? *bytes : nullptr);
        bytes ? self->handle_events() : self->close(bytes.fault());
        self->link_.wake();
      });
}

void Session::drop(std::string_view metric, const Fault& reason) {
  hub_.counters.drop(metric);
  close(reason);
}

void Session::close(const Fault& reason) {
  v1::ServerMessage message;
  *message.mutable_goodbye() = to_error(reason);
  send(message);
  if (!close_reason_) close_reason_ = reason;
  link_.wake();
}

SharedBlock Session::poll_bytes() {
  if (outbox_.empty()) {
    read_messages();
    handle_events();
  }
  return outbox_.take();
}

}  // namespace hordewire
