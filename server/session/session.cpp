// The reliable connection's part of a session: messages in, replies and events out.

#include "server/session/session.h"

#include <fmt/format.h>
#include <google/protobuf/io/coded_stream.h>

#include "proto/schema/validate.h"
#include "proto/wire/bytes.h"

namespace hordewire {
namespace {

constexpr size_t kMaxRequestsInFlight = 64;
constexpr size_t kPauseInputAtBytes = kMiB;
constexpr size_t kPauseEventsAtBytes = 256 * kKiB;
constexpr size_t kMaxOutboxBytes = 256 * kMiB;

bool teleports(const v1::Command& command) { return command.set_target().teleport(); }

/// That of the request at the start of a `ClientMessage`, or 0, without reading the rest.
uint64_t request_number_in(std::string_view bytes) {
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                                            static_cast<int>(bytes.size()));
  uint32_t length = 0;
  uint64_t number = 0;
  const bool found =
      in.ReadTag() >> 3 == v1::ClientMessage::kRequestFieldNumber && in.ReadVarint32(&length) &&
      in.ReadTag() == v1::Request::kNumberFieldNumber << 3 && in.ReadVarint64(&number);
  return found ? number : 0;
}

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
      since_(now()),
      heard_at_(since_) {}

Session::~Session() {
  if (channel_) channel_->leave(*this);
}

bool Session::wants_input() const {
  return !close_reason_ && !parsing_ && requests_in_flight_ < kMaxRequestsInFlight &&
         request_bytes_in_flight_ < kMaxRequestBytes && outbox_.bytes() < kPauseInputAtBytes;
}

size_t Session::message_limit_bytes() const {
  if (!greeted_) return kMaxHelloBytes;
  return channel_ ? grant_.request_limit_bytes() : hub_.scene_limit_bytes();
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

Session::Parsed Session::parse(std::string_view bytes) {
  Parsed parsed{.bytes = bytes.size()};
  if (!parse_message(bytes, parsed.message)) {
    parsed.fault =
        invalid("", "not a ClientMessage: malformed protobuf, or text that is not UTF-8");
  } else if (parsed.message.has_request()) {
    parsed.fault = validate_request(parsed.message.request());
  }
  return parsed;
}

Result<Session::Parsed> Session::parse_large(std::string_view bytes, const MemoryBudget& memory) {
  // An empty point takes two bytes on the wire, and 48 as a message.
  constexpr size_t kParsedTimesWire = 24;
  const Result<MemoryBudget::Hold> hold =
      memory.reserve(bytes.size() > kUnchargedBytes ? kParsedTimesWire * bytes.size() : 0);
  Parsed parsed = hold ? parse(bytes) : Parsed{.fault = hold.fault()};
  if (hold) parsed.hold = *hold;
  if (!hold) parsed.message.mutable_request()->set_number(request_number_in(bytes));
  return parsed;
}

void Session::read_messages() {
  while (preamble_read_ && wants_input()) {
    const auto next = reader_.next(message_limit_bytes());
    if (!next) return drop("too_large", next.fault());
    const std::optional<std::string_view> bytes = *next;
    if (!bytes) return;
    if (!grant_.is_backend() && !message_rate_.take(now())) {
      return drop("flood", {FaultCode::kRateLimited, "",
                            fmt::format("too many messages: the limit is {} a second",
                                        kGuestMessagesPerSecond)});
    }
    if (bytes->size() <= kLightBytes) {
      Parsed parsed = parse(*bytes);
      handle_message(parsed);
      continue;
    }
    parsing_ = true;
    hub_.host().offload(
        room_, false,
        [storage = reader_.release(), bytes, memory = hub_.memory()] {
          return parse_large(*bytes, memory);
        },
        [weak = weak_from_this()](Result<Parsed> parsed) {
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

void Session::handle_message(Parsed& parsed) {
  const v1::ClientMessage& message = parsed.message;
  if (!greeted_) {
    const MaybeFault fault = !parsed.fault && message.has_hello()
                                 ? greet(message.hello())
                                 : invalid("", "the first message must be a hello");
    if (fault) drop("refused_hello", *fault);
    return;
  }
  if (message.has_request() || parsed.fault) return handle_request(parsed);
  switch (message.message_case()) {
    case v1::ClientMessage::kAck:
      if (replicator_) replicator_->acknowledge(now(), message.ack());
      return;
    case v1::ClientMessage::kView:
      if (const MaybeFault fault = validate(message.view()))
        return answer(0, error_reply(fault->within("view")));
      return interest_.ask(message.view());
    case v1::ClientMessage::kToken:
      if (const MaybeFault fault = renew(message.token())) drop("bad_token", *fault);
      return;
    case v1::ClientMessage::kPong: return;
    case v1::ClientMessage::kRequest:
    case v1::ClientMessage::kHello:
    case v1::ClientMessage::MESSAGE_NOT_SET:
      return answer(
          0, error_reply(invalid("", "expected a request, an ack, a view, a token or a pong")));
  }
}

void Session::handle_request(Parsed& parsed) {
  v1::Request& request = *parsed.message.mutable_request();
  last_request_ = std::max(last_request_, request.number());
  MaybeFault fault = hub_.charge(grant_);
  if (fault || (fault = parsed.fault)) {
    hub_.counters.note_refusal(*fault);
    return answer(request.number(), error_reply(*fault));
  }
  if (std::ranges::any_of(request.commands(), teleports)) last_teleport_ = request.number();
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
  hub_.submit(grant_, room_, std::move(request), bytes, std::move(done), answered);
}

void Session::answer(uint64_t number, const SharedReply& reply) {
  // Protobuf is so much quicker than JSON that more counts as light.
  if (reply.bytes() <= 8 * kLightBytes) return send(frame_reply(number, reply));
  send_later([number, reply]() -> Result<SharedBlock> { return frame_reply(number, reply); });
}

// A slow reader is left behind in the log, and so gets a gap and not a backlog.
void Session::handle_events() {
  while (events_ && !close_reason_ && !is_encoding() && outbox_.bytes() < kPauseEventsAtBytes &&
         channel_->events().has_news(*events_) && !hub_.check_reading(grant_)) {
    EventPage page = channel_->read_events(*events_, grant_, interest_);
    hub_.charge_reading(grant_, page);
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
  if (!greeted_) {
    if (now() - since_ > hub_.settings().opening_timeout())
      drop("timeout", {FaultCode::kUnavailable, "", "no hello came in time"});
    return;
  }
  if (const MaybeFault fault = grant_.check_time(hub_.host().unix_time()))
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
      room_, false, std::move(encode),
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
