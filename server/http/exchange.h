#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "server/http/event_poll.h"
#include "server/http/route.h"

namespace hordewire {

/// One HTTP request, from its head to its response. It owns no socket, and must be held by a
/// `shared_ptr`. If that lets go early, whatever was asked still happens and nothing is answered.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  /// The handler is called once, and must not destroy the exchange.
  using Respond = std::function<void(HttpResponse)>;

  /// `insecurity` is why this connection may not carry a token, if there is a reason.
  Exchange(Hub& hub, HttpHead head, MaybeFault insecurity);

  /// The response, if the head alone decides against the request. Its body then need not be read.
  std::optional<HttpResponse> refusal();
  /// These require a request that was not refused.
  bool wants_websocket() const { return route_.kind == HttpRoute::Kind::kStream; }
  bool is_long_poll() const {
    return route_.kind == HttpRoute::Kind::kEvents && url_.query.contains("wait");
  }
  size_t body_limit_bytes() const;
  /// Sets memory aside for a body that has grown to so many bytes.
  MaybeFault reserve_for_body(size_t bytes);
  void serve(std::string body, Respond respond);

  bool is_authenticated() const { return grant_.has_value(); }
  /// Other roles' HTTP connections count against no subject, so they stay under the limits for
  /// unauthenticated ones.
  bool is_from_a_backend() const { return grant_ && grant_->is_backend(); }
  /// Call this several times a second.
  void handle_time();
  /// Ends a long poll if its token's key has been withdrawn.
  void check_token();

 private:
  std::optional<HttpResponse> check_route();
  std::optional<HttpResponse> check_codings() const;
  MaybeFault check_access();
  Result<Grant> authenticate() const;
  void call(std::string body);
  void poll_events();
  void answer_poll(Result<std::string> page);
  void finish(HttpResponse response);
  /// Builds the response as a background job unless it is `light`.
  void finish_with(bool light, std::function<Result<HttpResponse>()> build);

  Hub& hub_;
  HttpHead head_;
  MaybeFault insecurity_;
  Url url_;
  HttpRoute route_;
  std::optional<Grant> grant_;
  Respond respond_;
  std::shared_ptr<EventPoll> poll_;
  /// This holds memory for the body while it arrives.
  MemoryBudget::Hold body_hold_;
  size_t body_bytes_held_ = kUnchargedBytes;
};

}  // namespace hordewire
