#include "server/http/event_poll.h"

#include <fmt/format.h>

#include "base/text.h"

namespace hordewire {
namespace {

struct PollQuery {
  v1::EventFilter filter;
  double wait_seconds = 0;
};

/// Takes 3.0 as well as 3, since some engines write every number so.
template <class Integer>
std::optional<Integer> parse_whole(std::string_view text) {
  const size_t point = std::min(text.find('.'), text.size());
  if (text.find_first_not_of('0', point + 1) != std::string_view::npos) return {};
  return parse_number<Integer>(text.substr(0, point));
}

Result<PollQuery> read_query(const Url& url) {
  PollQuery query;
  for (const auto& [name, value] : url.query) {
    if (name == "kinds") {
      for (const std::string_view kind : split(value, ','))
        query.filter.add_kinds(std::string(kind));
    } else if (url.query.count(name) > 1) {
      return invalid(printable(name), "is given twice");
    } else if (name == "wait") {
      query.wait_seconds = parse_number<double>(value).value_or(-1);
      if (0 <= query.wait_seconds && query.wait_seconds <= EventPoll::kMaxWaitSeconds) continue;
      return invalid(name, fmt::format("must be from 0 to {} seconds, not {}",
                                       EventPoll::kMaxWaitSeconds, in_quotes(value)));
    } else if (const auto after = parse_whole<uint64_t>(value); after && name == "after") {
      query.filter.set_after(*after);
    } else if (const auto epoch = parse_whole<uint32_t>(value); epoch && name == "epoch") {
      query.filter.set_epoch(*epoch);
    } else if (name == "after" || name == "epoch") {
      return invalid(name, "must be a whole number from an earlier reply, not " + in_quotes(value));
    } else {
      return invalid(printable(name),
                     "unknown parameter" + suggestion(name, {"after", "epoch", "kinds", "wait"}));
    }
  }
  return query;
}

}  // namespace

Result<std::shared_ptr<EventPoll>> EventPoll::start(Hub& hub, const Grant& grant,
                                                    const std::string& room, const Url& url,
                                                    Respond respond) {
  const Result<std::shared_ptr<Channel>> channel = hub.find_room(grant, room);
  if (!channel) return channel.fault();
  if (auto fault = Hub::check_connection_limit(grant, **channel)) return *fault;
  if (auto fault = hub.check_reading(grant)) return *fault;
  const Result<PollQuery> query = read_query(url);
  const Result<EventCursor> cursor =
      query ? (*channel)->events().open(query->filter, false) : query.fault();
  if (!cursor) return cursor.fault();
  const Instant until = hub.host().now() + from_seconds(query->wait_seconds);
  auto poll = std::make_shared<EventPoll>(hub, grant, *channel, *cursor, until, std::move(respond));
  poll->handle_events();
  return poll;
}

EventPoll::EventPoll(Hub& hub, Grant grant, std::shared_ptr<Channel> channel, EventCursor cursor,
                     Instant until, Respond respond)
    : hub_(hub),
      grant_(std::move(grant)),
      channel_(std::move(channel)),
      cursor_(cursor),
      until_(until),
      respond_(std::move(respond)) {
  channel_->join(*this, Channel::Presence::kPolls);
}

void EventPoll::handle_time() {
  if (const MaybeFault fault = grant_.check_time(hub_.host().unix_time())) return close(*fault);
  handle_events();
}

void EventPoll::handle_events() {
  const EventLog& log = channel_->events();
  const auto can_read = [&] { return log.has_news(cursor_) && !hub_.check_reading(grant_); };
  while (respond_ && !is_encoding_) {
    const bool is_due = hub_.host().now() >= until_;
    if (!can_read() && !is_due) return;
    EventPage page =
        can_read() ? channel_->read_events(cursor_, grant_, {}) : log.blank_page(cursor_);
    hub_.charge_reading(grant_, page);
    encode(std::move(page), is_due && !can_read());
  }
}

void EventPoll::encode(EventPage page, bool is_last) {
  const bool light = page.is_light(EventFormat::kJson);
  is_encoding_ = true;
  hub_.host().offload(
      channel_->info().name, light,
      [moved = std::move(page)]() -> Result<EventPage::Text> { return moved.text(); },
      [weak = weak_from_this(), light, is_last](Result<EventPage::Text> text) {
        const std::shared_ptr<EventPoll> self = weak.lock();
        if (!self || !self->respond_) return;
        self->is_encoding_ = false;
        if (!text) return self->close(text.fault());
        if (text->has_news || is_last)
          return std::exchange(self->respond_, {})(std::move(text->json));
        if (!light) self->handle_events();
      });
}

void EventPoll::close(const Fault& reason) {
  if (respond_) std::exchange(respond_, {})(reason);
}

}  // namespace hordewire
