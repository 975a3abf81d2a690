#include "clients/load/swarm.h"

#include <thread>

#include "proto/wire/jwt.h"

namespace hordewire {
namespace {

constexpr double kServiceSeconds = 0.1;
/// With more bots than this, input is taken in rounds: waking for each datagram would cost more
/// than reading it.
constexpr size_t kMostBotsWokenAtOnce = 200;
constexpr auto kRound = std::chrono::milliseconds(1);

}  // namespace

Bot& Swarm::connect(Client::Options options, const std::map<std::string, std::string>& claims,
                    bool impaired) {
  if (!plan_.key.empty()) {
    OrderedJson json = claims;
    json["exp"] = std::time(nullptr) + std::lround(plan_.ramp() + plan_.seconds) + 3600;
    if (json["role"] == "player") json["view_radius"] = plan_.view_radius;
    options.token = sign_jwt(json, plan_.key);
  }
  const size_t number = bots_.size();
  BotPeer::Conditions conditions{
      .on_input = [this, number] { touch(bots_[number]); },
      .on_delay = [this, number](Instant due) { in_transit_.emplace_back(due, &bots_[number]); }};
  if (impaired) {
    conditions.loses = [this] { return 100 * chance() < plan_.loss_percent; };
    conditions.round_trip = from_seconds(plan_.rtt_ms / 1000);
  }
  Bot& bot = bots_.emplace_back(options, std::move(conditions));
  bot.sockets = Sockets::open(reactor_, options, bot.peer);
  every(kServiceSeconds, [this, &bot](Instant) { touch(bot); });
  return bot;
}

void Swarm::send(Bot& bot, v1::Request request, Client::ReplyHandler done) {
  bot.peer.send(std::move(request), std::move(done));
  touch(bot);
}

void Swarm::touch(Bot& bot) {
  if (!std::exchange(bot.needs_service, true)) touched_.push_back(&bot);
}

void Swarm::every(double seconds, std::function<void(Instant)> task) {
  repeat(Clock::now() + from_seconds(seconds * chance()), from_seconds(seconds), std::move(task));
}

void Swarm::repeat(Instant time, Duration period, std::function<void(Instant)> task) {
  at(time, [this, period, work = std::move(task)](Instant planned) mutable {
    work(planned);
    repeat(planned + period, period, std::move(work));
  });
}

bool Swarm::run_until(Instant limit, const std::function<bool()>& done) {
  while (!done()) {
    if (Clock::now() >= limit) return false;
    const bool in_rounds = bots_.size() > kMostBotsWokenAtOnce;
    if (in_rounds) std::this_thread::sleep_for(kRound);
    reactor_.receive(in_rounds || !touched_.empty() ? Duration() : kRound);
    const Instant now = Clock::now();
    for (; !in_transit_.empty() && in_transit_.front().first <= now; in_transit_.pop_front())
      touch(*in_transit_.front().second);
    while (!tasks_.empty() && tasks_.begin()->first <= now) {
      const auto task = tasks_.extract(tasks_.begin());
      lag.add(to_seconds(Clock::now() - task.key()));
      task.mapped()(task.key());
    }
    for (Bot* bot : std::exchange(touched_, {})) {
      bot->needs_service = false;
      bot->peer.handle_time(now);
      bot->sockets->flush();
    }
  }
  return true;
}

}  // namespace hordewire
