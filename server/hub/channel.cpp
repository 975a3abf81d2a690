#include "server/hub/channel.h"

namespace hordewire {

v1::RoomSummary summarize(const RoomInfo& info, const RoomStats& stats) {
  v1::RoomSummary summary;
  summary.set_name(info.name);
  summary.set_epoch(info.epoch);
  summary.set_tick(stats.tick);
  summary.set_tick_hz(info.tick_hz);
  summary.set_agents(static_cast<uint32_t>(stats.agents));
  summary.set_paused(stats.paused);
  summary.set_dropped_ticks(stats.dropped_ticks);
  return summary;
}

Channel::Channel(Host& host, const RoomState& room)
    : host_(host),
      info_(room.info),
      events_(room.info.epoch, room.simulation().registry().event_seq -
                                   room.simulation().registry().changes.events.size()),
      used_at_(host.now()) {}

std::shared_ptr<Channel> Channel::start(Host& host, RoomSetup setup) {
  auto channel = std::make_shared<Channel>(host, *setup.state);
  const auto publish = [weak = std::weak_ptr(channel)](auto&& news) {
    if (const auto self = weak.lock()) self->publish(std::forward<decltype(news)>(news));
  };
  const auto hand_over = [&host, publish](auto news) {
    host.run(Executor::kSessions,
             [publish, moved = std::move(news)]() mutable { publish(std::move(moved)); });
  };
  channel->feed_ = std::make_shared<SnapshotFeed>(host, publish);
  channel->room_ = host.start_room(
      std::move(setup),
      {.scene_update = hand_over,
       .snapshot = [feed = channel->feed_](Snapshot& snapshot) { feed->offer(snapshot); },
       .events = hand_over,
       .failure = hand_over});
  return channel;
}

void Channel::end(std::function<void()> then) {
  is_ending_ = true;
  room_->end(std::move(then));
}

void Channel::dismiss(const Fault& reason) {
  const SharedReply refusal = error_reply(reason);
  while (!waiting_.empty()) answer(waiting_.begin()->first, refusal);
  for (const Subscription& subscription : subscriptions_) subscription.subscriber->close(reason);
}

void Channel::join(Subscriber& subscriber, Presence presence) {
  subscriptions_.push_back({&subscriber, presence});
  if (presence == Presence::kPolls) return;
  ++clients_;
  room_->note_client(subscriber.grant().subject, true, presence == Presence::kWatches);
  if (presence != Presence::kWatches) return;
  if (++watchers_ == 1) feed_->set_watched(true);
  for (const SharedBlock& block : scene_.whole()) subscriber.handle_scene(block);
}

void Channel::leave(Subscriber& subscriber) {
  const auto subscription =
      std::ranges::find(subscriptions_, &subscriber, &Subscription::subscriber);
  const Presence presence = subscription->presence;
  subscriptions_.erase(subscription);
  used_at_ = host_.now();
  if (presence == Presence::kPolls) return;
  --clients_;
  if (!is_ending_)
    room_->note_client(subscriber.grant().subject, false, presence == Presence::kWatches);
  if (presence == Presence::kWatches && --watchers_ == 0) feed_->set_watched(false);
}

void Channel::kick(const std::string& subject) {
  for (const Subscription& subscription : subscriptions_) {
    if (subscription.subscriber->grant().subject == subject)
      subscription.subscriber->close({FaultCode::kDenied, "", "kicked by the backend"});
  }
}

size_t Channel::connections_of(const std::string& subject) const {
  return std::ranges::count_if(subscriptions_, [&](const Subscription& subscription) {
    return subscription.subscriber->grant().subject == subject;
  });
}

MaybeFault Channel::submit(Submission submission, size_t bytes, ReplyHandler done) {
  if (is_ending_) return Fault{FaultCode::kNotFound, "room", "has been closed"};
  if (is_stuck()) return Fault{FaultCode::kUnavailable, "room", "is stuck in a tick or a request"};
  // Others are turned away first, so that they cannot crowd the backend out.
  const size_t share = submission.from_backend ? 1 : 2;
  if (waiting_.size() >= kMaxWaitingRequests / share ||
      bytes_waiting_ >= kMaxWaitingBytes / share) {
    return Fault{FaultCode::kUnavailable, "",
                 "too many requests are waiting for the room; try again"};
  }
  bytes_waiting_ += bytes;
  waiting_[++tickets_] = {bytes, std::move(done)};
  room_->submit(std::move(submission), [&host = host_, weak = weak_from_this(),
                                        ticket = tickets_](const SharedReply& reply) {
    host.run(Executor::kSessions, [weak, ticket, reply] {
      if (const auto self = weak.lock()) self->answer(ticket, reply);
    });
  });
  return {};
}

void Channel::answer(uint64_t ticket, const SharedReply& reply) {
  const auto request = waiting_.extract(ticket);
  if (!request) return;
  bytes_waiting_ -= request.mapped().bytes;
  used_at_ = host_.now();
  request.mapped().done(reply);
}

FindTarget Channel::finder(const TargetPlaces& places) const {
  return [this, &places](const std::string& id) -> const TargetPlace* {
    const auto number = target_numbers_.find(id);
    if (number == target_numbers_.end()) return nullptr;
    const auto place = std::ranges::lower_bound(places, number->second, {}, &TargetPlace::number);
    return place != places.end() && place->number == number->second ? &*place : nullptr;
  };
}

EventPage Channel::read_events(EventCursor& cursor, const Grant& grant,
                               const AreaOfInterest& interest) const {
  if (!grant.is_player()) return events_.read(cursor, nullptr);
  const RelevancyFilter relevancy{grant.target, [&](const TargetPlaces& places) {
                                    return interest.resolve(grant, finder(places));
                                  }};
  return events_.read(cursor, &relevancy);
}

v1::RoomSummary Channel::summary(bool timings) const {
  const RoomStats now = stats();
  v1::RoomSummary summary = summarize(info_, now);
  summary.set_clients(clients_);
  if (!timings) return summary;
  for (const auto& [from, to] : {std::pair(&now.tick_seconds, summary.mutable_tick_durations()),
                                 {&now.late_seconds, summary.mutable_tick_lateness()}}) {
    to->mutable_counts()->Assign(from->counts.begin(), from->counts.end());
    to->set_sum_seconds(from->sum);
  }
  return summary;
}

bool Channel::has_idled_out() const {
  return info_.idle_timeout > 0 && subscriptions_.empty() && waiting_.empty() &&
         to_seconds(host_.now() - used_at_) >= info_.idle_timeout;
}

void Channel::publish(const SceneNews& news) {
  // A name that comes back has a higher number, and so is taken last.
  for (const auto& [number, name] : news.target_names) {
    if (const auto old = target_names_.extract(number)) target_numbers_.erase(old.mapped());
    if (!name.empty()) target_numbers_[target_names_[number] = name] = number;
  }
  scene_.apply(news);
  for (const Subscription& subscription : subscriptions_) {
    if (subscription.presence == Presence::kWatches)
      subscription.subscriber->handle_scene(news.framed);
  }
}

void Channel::publish(EventLog::Batch batch) {
  const bool is_large = batch->weight() > EventLog::kPageWeight;
  std::vector<EventLog::Batch> oldest = events_.append(std::move(batch));
  if (is_large) host_.discard(std::move(oldest));
  for (const Subscription& subscription : subscriptions_) subscription.subscriber->handle_events();
}

void Channel::publish(ChunkTable& table) {
  constexpr size_t kTurnsBetweenReads = 128;
  constexpr uint64_t kSnapshotsBetweenSorts = 8;
  const Instant began = host_.now();
  for (size_t i = 0; i < subscriptions_.size(); ++i) {
    // Or those who are served late would be sent again what they have just acknowledged.
    if (i % kTurnsBetweenReads == kTurnsBetweenReads - 1) host_.read_datagrams();
    if (i + 3 < subscriptions_.size()) __builtin_prefetch(subscriptions_[i + 3].subscriber);
    for (size_t turns = 1; turns <= 2 && i + turns < subscriptions_.size(); ++turns)
      subscriptions_[i + turns].subscriber->prefetch_for_snapshot(turns);
    Subscription& subscription = subscriptions_[i];
    if (subscription.presence != Presence::kWatches) continue;
    const Vec2 middle = subscription.subscriber->handle_snapshot(table);
    subscription.tile = {floor_to_int(middle.y / kTileM), floor_to_int(middle.x / kTileM)};
  }
  // Neighbours are served in a row, and so find their chunks in the cache.
  if (table.header().sequence() % kSnapshotsBetweenSorts == 0)
    std::ranges::stable_sort(subscriptions_, {}, &Subscription::tile);
  blocks_encoded_ += table.take_blocks_encoded();
  pace_snapshots(table.header().sequence(),
                 to_seconds(host_.now() - began) * info_.tick_hz / info_.snapshot_every);
}

// Sending holds up every socket, so some of the thread's time is kept from it. Whole snapshots are
// left out, since chains go on across a gap, and sending less of each would cost keys.
void Channel::pace_snapshots(uint64_t sequence, double intervals_taken) {
  constexpr double kMostShare = 2.0 / 3;
  constexpr double kBusyShare = 1.0 / 3;
  // One stall changes nothing, however long it is.
  constexpr double kMostCounted = 2.5;
  constexpr double kBorneOverrun = 4;
  constexpr double kMostSkipped = 3;
  is_busy_ = intervals_taken > kBusyShare;
  const auto passed = static_cast<double>(sequence - std::exchange(last_sent_, sequence));
  overrun_ =
      std::max(overrun_ - kMostShare * passed, 0.0) + std::min(intervals_taken, kMostCounted);
  const double skipped = std::clamp((overrun_ - kBorneOverrun) / kMostShare, 0.0, kMostSkipped);
  feed_->skip_through(sequence + static_cast<uint64_t>(skipped));
}

}  // namespace hordewire
