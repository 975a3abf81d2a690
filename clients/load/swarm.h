#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <random>

#include "base/histogram.h"
#include "clients/cpp/src/sockets.h"
#include "clients/load/bot_peer.h"
#include "clients/load/plan.h"

namespace hordewire {

/// One connection of the tester.
struct Bot {
  Bot(const Client::Options& options, BotPeer::Conditions conditions)
      : peer(options, Clock::now(), std::move(conditions)) {}

  BotPeer peer;
  std::unique_ptr<Sockets> sockets;
  bool needs_service = false;
};

/// Every bot's sockets and timers, on one thread, behind the plan's loss and delay.
class Swarm {
 public:
  explicit Swarm(const LoadPlan& plan) : plan_(plan) {}

  /// With no `claims`, or no key to sign them, it has the plan's token.
  Bot& connect(Client::Options options, const std::map<std::string, std::string>& claims,
               bool impaired);
  void send(Bot& bot, v1::Request request, Client::ReplyHandler done);
  /// Has what the bot's peer has queued sent.
  void touch(Bot& bot);

  /// `task` is given the time that was planned, however late it runs.
  void at(Instant time, std::function<void(Instant)> task) {
    tasks_.emplace(time, std::move(task));
  }
  /// Repeats `task`, starting at a random moment in the first period.
  void every(double seconds, std::function<void(Instant)> task);
  /// Returns whether `done` came before `limit`.
  bool run_until(Instant limit, const std::function<bool()>& done);
  double chance() { return std::uniform_real_distribution()(random_); }

  /// How late tasks ran.
  Histogram lag;

 private:
  void repeat(Instant time, Duration period, std::function<void(Instant)> task);

  const LoadPlan& plan_;
  std::mt19937_64 random_{1};
  Reactor reactor_;
  std::deque<Bot> bots_;
  std::vector<Bot*> touched_;
  std::multimap<Instant, std::function<void(Instant)>> tasks_;
  /// When each bot has something to send that its link has held back.
  std::deque<std::pair<Instant, Bot*>> in_transit_;
};

}  // namespace hordewire
