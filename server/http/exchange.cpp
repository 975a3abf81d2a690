#include "server/http/exchange.h"

#include <fmt/format.h>

#include "base/text.h"
#include "proto/schema/call.h"
#include "proto/schema/validate.h"
#include "server/http/metrics.h"
#include "server/http/openapi.h"
#include "server/http/origin.h"

namespace hordewire {
namespace {

using Kind = HttpRoute::Kind;

/// Returns the most that a JSON text takes as a tree, together with the messages that are made from
/// it.
size_t parsed_bytes_of(std::string_view text) {
  constexpr size_t kBytesForAValue = 160;
  if (text.size() <= kUnchargedBytes) return 0;
  const auto starts_a_value = [](char letter) {
    return letter == ',' || letter == '[' || letter == '{';
  };
  return 2 * text.size() + kBytesForAValue * std::ranges::count_if(text, starts_a_value);
}

HttpResponse plain_text(std::string_view text) {
  return {200, "text/plain; charset=utf-8", std::string(text)};
}

Result<v1::Request> read_call(const HttpRoute& route, const std::string& body,
                              const std::string& key, const MemoryBudget& memory) {
  const Result<MemoryBudget::Hold> hold = memory.reserve(parsed_bytes_of(body));
  if (!hold) return hold.fault();
  Result<v1::Request> request = parse_call(route.command, body);
  if (!request) return request;
  if (auto fault = name_room(*request, route.room)) return *fault;
  if (!key.empty()) {
    if (!is_utf8(key)) return invalid("Idempotency-Key", "is not UTF-8");
    if (auto fault = validate_name(key)) return fault->within("Idempotency-Key");
    if (!request->request_id().empty() && request->request_id() != key) {
      return invalid("request_id", "differs from the Idempotency-Key");
    }
    request->set_request_id(key);
  }
  if (auto fault = validate_request(*request)) return *fault;
  return request;
}

HttpResponse response_to(const std::string& command, const v1::Reply& reply) {
  return HttpResponse::json(reply_to_json(command, reply),
                            reply.has_error() ? http_status_of(to_fault(reply.error()).code) : 200);
}

/// A target may be a whole URL, whose host then takes the place of the Host header.
HttpHead with_plain_target(HttpHead head) {
  const std::string scheme = lower_case(head.target.substr(0, head.target.find("://")));
  if ((scheme != "http" && scheme != "https") || scheme.size() == head.target.size()) return head;
  const std::string rest = head.target.substr(scheme.size() + 3);
  const size_t path = std::min(rest.find_first_of("/?"), rest.size());
  head.headers["host"] = rest.substr(0, path);
  head.target = "/" + rest.substr(path);
  return head;
}

}  // namespace

Exchange::Exchange(Hub& hub, HttpHead head, MaybeFault insecurity)
    : hub_(hub), head_(with_plain_target(std::move(head))), insecurity_(std::move(insecurity)) {}

std::optional<HttpResponse> Exchange::refusal() {
  std::optional<HttpResponse> response = check_route();
  if (!response) {
    const MaybeFault fault = check_access();
    if (!fault) return {};
    hub_.counters.note_refusal(*fault);
    response = HttpResponse::error(*fault);
  }
  allow_origin(head_, hub_.settings(), *response);
  return response;
}

std::optional<HttpResponse> Exchange::check_route() {
  Result<Url> url = Url::parse(head_.target);
  if (!url) return HttpResponse::error(url.fault());
  url_ = std::move(*url);
  route_ = HttpRoute::find(head_.method, url_.path);
  const bool is_probe = route_.kind == Kind::kHealth || route_.kind == Kind::kReadiness;
  if (const MaybeFault fault = insecurity_ ? insecurity_ : check_origin(head_, hub_.settings());
      fault && !is_probe) {
    return HttpResponse::error(*fault);
  }
  if (route_.kind == Kind::kNone) {
    return HttpResponse::error(
        {FaultCode::kNotFound, "", "no such route; /v1/openapi.json lists them"});
  }
  if (head_.method == "OPTIONS") return HttpResponse{204, "", "", {{"Allow", route_.methods}}};
  const auto is_asked = [&](std::string_view method) { return trim(method) == head_.method; };
  if (std::ranges::none_of(split(route_.methods, ','), is_asked)) {
    HttpResponse response =
        HttpResponse::error(invalid("", "this route takes " + route_.methods), 405);
    response.headers.emplace_back("Allow", route_.methods);
    return response;
  }
  if (route_.kind == Kind::kCall && !url_.query.empty()) {
    return HttpResponse::error(
        invalid(printable(url_.query.begin()->first),
                "is a parameter, and this route takes none; a command's fields go in the body"));
  }
  return check_codings();
}

std::optional<HttpResponse> Exchange::check_codings() const {
  if (head_.headers.contains("transfer-encoding") &&
      (lower_case(head_.header("transfer-encoding")) != "chunked" || head_.version < 11)) {
    return HttpResponse::error(invalid("Transfer-Encoding", "can only be chunked, in HTTP/1.1"),
                               501);
  }
  const std::string coding = lower_case(head_.header("content-encoding"));
  if (coding.empty() || coding == "identity") return {};
  HttpResponse response = HttpResponse::error(
      invalid("Content-Encoding", in_quotes(coding) + " is not read; send the body uncompressed"),
      415);
  response.headers.emplace_back("Accept-Encoding", "identity");
  return response;
}

Result<Grant> Exchange::authenticate() const {
  const std::string header = head_.header("authorization");
  std::string_view token = header;
  if (lower_case(take_word(token)) == "bearer" || hub_.settings().keys.empty() ||
      (header.empty() && !hub_.settings().public_room.empty()))
    return hub_.authenticate(token);
  return Fault{FaultCode::kUnauthenticated, "token", "is required, as Authorization: Bearer TOKEN"};
}

MaybeFault Exchange::check_access() {
  if (route_.kind == Kind::kMetrics || route_.kind == Kind::kEvents || route_.kind == Kind::kCall) {
    Result<Grant> grant = authenticate();
    if (!grant) return grant.fault();
    grant_ = std::move(*grant);
    if (auto fault = hub_.charge(*grant_)) return fault;
    if (auto fault = route_.room.empty() ? grant_->check_server() : grant_->check_room(route_.room))
      return fault;
  }
  if (route_.kind == Kind::kCall) {
    const Result<const Field*> command = find_command(route_.command);
    if (!command) return command.fault();
    if (auto fault = *command ? grant_->check_command(**command) : std::nullopt) return fault;
  }
  const size_t limit = body_limit_bytes();
  if (head_.content_length > limit) {
    return Fault{
        FaultCode::kLimit, "",
        fmt::format("the body has {} bytes; the limit is {}", head_.content_length, limit)};
  }
  return reserve_for_body(head_.content_length);
}

size_t Exchange::body_limit_bytes() const {
  if (route_.kind != Kind::kCall) return kMaxGuestRequestBytes;
  return route_.command == "create_room" ? hub_.scene_limit_bytes() : grant_->request_limit_bytes();
}

MaybeFault Exchange::reserve_for_body(size_t bytes) {
  if (bytes <= body_bytes_held_) return {};
  body_hold_.reset();
  // A chunked body may be twice as large before it is looked at again.
  const Result<MemoryBudget::Hold> hold = hub_.memory().reserve(body_bytes_held_ = 2 * bytes);
  if (!hold) return hold.fault();
  body_hold_ = *hold;
  return {};
}

void Exchange::serve(std::string body, Respond respond) {
  respond_ = std::move(respond);
  body_hold_.reset();
  switch (route_.kind) {
    case Kind::kViewer: return finish(route_.file->response());
    case Kind::kHealth: return finish(plain_text("ok\n"));
    case Kind::kReadiness:
      if (const MaybeFault fault = hub_.unreadiness()) return finish(HttpResponse::error(*fault));
      return finish(plain_text("ok\n"));
    case Kind::kOpenApi: return finish({200, "application/json", openapi_description()});
    case Kind::kMetrics:
      return finish_with(false, [figures = Metrics::take(hub_)] {
        return HttpResponse{200, "text/plain; version=0.0.4; charset=utf-8", figures.text()};
      });
    case Kind::kEvents: return poll_events();
    case Kind::kCall: return call(std::move(body));
    case Kind::kStream:
    case Kind::kNone: break;
  }
}

void Exchange::call(std::string body) {
  const size_t bytes = body.size();
  const auto on_reply = [weak = weak_from_this()](const SharedReply& reply) {
    const std::shared_ptr<Exchange> self = weak.lock();
    if (!self) return;
    const bool light = reply.bytes() <= kLightBytes;
    self->finish_with(
        light, [command = self->route_.command, reply] { return response_to(command, reply); });
  };
  hub_.host().offload(
      route_.room, bytes <= kLightBytes,
      [route = route_, text = std::move(body), key = head_.header("idempotency-key"),
       memory = hub_.memory()] { return read_call(route, text, key, memory); },
      [&hub = hub_, grant = *grant_, room = route_.room, bytes,
       on_reply](Result<v1::Request> request) {
        if (request) return hub.submit(grant, room, std::move(*request), bytes, on_reply);
        hub.counters.note_refusal(request.fault());
        on_reply(error_reply(request.fault()));
      });
}

void Exchange::poll_events() {
  auto poll = EventPoll::start(hub_, *grant_, route_.room, url_,
                               [this](Result<std::string> page) { answer_poll(std::move(page)); });
  if (!poll) return answer_poll(poll.fault());
  poll_ = std::move(*poll);
}

void Exchange::answer_poll(Result<std::string> page) {
  if (!page) {
    hub_.counters.note_refusal(page.fault());
    return finish(HttpResponse::error(page.fault()));
  }
  hub_.counters.note_success();
  finish(HttpResponse::json(std::move(*page)));
}

void Exchange::handle_time() {
  if (poll_) poll_->handle_time();
}

void Exchange::check_token() {
  if (!poll_) return;
  if (const Result<Grant> grant = authenticate(); !grant) poll_->close(grant.fault());
}

void Exchange::finish_with(bool light, std::function<Result<HttpResponse>()> build) {
  hub_.host().offload(
      route_.room, light, std::move(build), [weak = weak_from_this()](Result<HttpResponse> built) {
        if (const std::shared_ptr<Exchange> self = weak.lock())
          self->finish(built ? std::move(*built) : HttpResponse::error(built.fault()));
      });
}

void Exchange::finish(HttpResponse response) {
  allow_origin(head_, hub_.settings(), response);
  respond_(std::move(response));
}

}  // namespace hordewire
