#pragma once

#include <functional>
#include <memory>

#include "server/http/message.h"
#include "server/hub/hub.h"

namespace hordewire {

/// One request for a room's events, which may wait for some.
class EventPoll final : public Subscriber, public std::enable_shared_from_this<EventPoll> {
 public:
  static constexpr double kMaxWaitSeconds = 300;
  /// The handler is given `Events` as JSON.
  using Respond = std::function<void(Result<std::string>)>;

  /// `respond` is called once, perhaps before this returns, and must not destroy the poll.
  static Result<std::shared_ptr<EventPoll>> start(Hub& hub, const Grant& grant,
                                                  const std::string& room, const Url& url,
                                                  Respond respond);
  EventPoll(Hub& hub, Grant grant, std::shared_ptr<Channel> channel, EventCursor cursor,
            Instant until, Respond respond);
  EventPoll(const EventPoll&) = delete;
  EventPoll& operator=(const EventPoll&) = delete;
  ~EventPoll() override { channel_->leave(*this); }

  void handle_time();

  const Grant& grant() const override { return grant_; }
  void handle_events() override;
  void close(const Fault& reason) override;

 private:
  /// The last is answered even if it has no news.
  void encode(EventPage page, bool is_last);

  Hub& hub_;
  Grant grant_;
  std::shared_ptr<Channel> channel_;
  EventCursor cursor_;
  Instant until_;
  bool is_encoding_ = false;
  /// This is null once it has been called.
  Respond respond_;
};

}  // namespace hordewire
