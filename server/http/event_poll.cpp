#include "server/http/event_poll.h"

#include <fmt/format.h>

#include "proto/base/text.h"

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

Result<std::unique_ptr<EventPoll>> EventPoll::start(Hub& hub, const Grant& grant,
                                                    const std::string& room, const Url& url,
                                                    Respond respond) {
  const Result<std::shared_ptr<Channel>> channel = hub.find_room(grant, room);
  if (!channel) return channel.fault();
  if (auto fault = Hub::check_seat(grant, **channel)) return *fault;
  const Result<PollQuery> query = read_query(url);
  const Result<EventCursor> cursor =
      query ? (*channel)->events().open(query->filter, false) : query.fault();
  if (!cursor) return cursor.fault();
  const Instant until = hub.host().now() + from_seconds(query->wait_seconds);
  auto poll = std::make_unique<EventPoll>(hub, grant, *channel, *cursor, until, std::move(respond));
  poll->handle_events();
  hub.charge_reading(grant, poll->cursor_);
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
  if (hub_.host().now() >= until_) handle_events();
}

void EventPoll::handle_events() {
  if (!respond_) return;
  v1::Events page = channel_->read_events(cursor_, grant_, {});
  if (page.events().empty() && !page.gap() && hub_.host().now() < until_) return;
  std::exchange(respond_, {})(std::move(page));
}

void EventPoll::close(const Fault& reason) {
  if (respond_) std::exchange(respond_, {})(reason);
}

}  // namespace hordewire
