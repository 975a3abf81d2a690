#include "server/hub/hub.h"

#include <fmt/format.h>

#include "base/assert.h"
#include "base/text.h"
#include "proto/schema/selector_rules.h"
#include "proto/schema/toml_writer.h"
#include "server/access/token.h"
#include "server/room/growth.h"

namespace hordewire {
namespace {

bool awaits_toml(const v1::Outcome& outcome) {
  return outcome.get_scene().format() == v1::SCENE_FORMAT_TOML;
}

SharedReply with_toml(const SharedReply& reply) {
  std::shared_ptr<v1::Reply> written = make_reply();
  written->set_tick(reply->tick());
  for (const v1::Outcome& outcome : reply->results()) {
    if (!awaits_toml(outcome)) {
      *written->add_results() = outcome;
      continue;
    }
    v1::GetSceneResult& result = *written->add_results()->mutable_get_scene();
    result.set_format(v1::SCENE_FORMAT_TOML);
    result.set_toml(to_toml(outcome.get_scene().scene()));
    *result.mutable_profile_versions() = outcome.get_scene().profile_versions();
  }
  return {std::move(written), reply.holds()};
}

}  // namespace

Result<Grant> Hub::authenticate(std::string_view token) const {
  if (settings_.keys.empty()) return Grant::open();
  if (token.empty() && !settings_.public_room.empty())
    return Grant{"visitor", v1::ROLE_SPECTATOR, settings_.public_room};
  return verify_token(token, settings_.keys, host_.unix_time());
}

Result<std::shared_ptr<Channel>> Hub::find_room(const Grant& grant, std::string_view name) const {
  const Rooms::ByName& all = rooms_.all();
  if (!is_ready()) return shutting_down();
  if (name.empty() && grant.room != kEveryRoom) name = grant.room;
  if (name.empty() && all.size() == 1) name = all.begin()->first;
  if (auto fault = grant.check_room(name)) return *fault;
  if (const auto found = all.find(name); found != all.end()) return found->second;
  if (auto fault = rooms_.failure_of(name)) return *fault;
  std::string problem = name.empty() || name == kEveryRoom ? "none given (--room, in hordewire-cli)"
                                                           : "no room " + in_quotes(name);
  if (!grant.check_server() && !all.empty()) {
    std::vector<std::string> names;
    for (const auto& [known, channel] : all) names.push_back(known);
    problem += suggestion(name, names);
  }
  return Fault{FaultCode::kNotFound, "room", problem};
}

MaybeFault Hub::check_reading(const Grant& grant) {
  if (grant.is_backend() || !rates_of(grant).events.is_spent(host_.now())) return {};
  return Fault{
      FaultCode::kRateLimited, "",
      fmt::format("too many events read: the limit is {} a second", kGuestEventsPerSecond)};
}

void Hub::charge_reading(const Grant& grant, const EventPage& page) {
  if (!grant.is_backend()) rates_of(grant).events.take_more(host_.now(), page.weight);
}

MaybeFault Hub::charge(const Grant& grant) {
  if (grant.is_backend() || rates_of(grant).requests.take(host_.now())) return {};
  return Fault{FaultCode::kRateLimited, "",
               fmt::format("too many requests: the limit is {} a second", kGuestRequestsPerSecond)};
}

MaybeFault Hub::check_connection_limit(const Grant& grant, const Channel& channel) {
  const size_t most = grant.is_player() ? kMaxPlayerConnections : kMaxGuestConnections;
  if (grant.is_backend() || channel.connections_of(grant.subject) < most) return {};
  return Fault{FaultCode::kRateLimited, "",
               fmt::format("too many connections of one subject: the limit is {}", most)};
}

size_t Hub::scene_limit_bytes() const {
  return std::clamp(settings_.max_memory_bytes / 8, kMaxRequestBytes, kMaxSceneBytes);
}

MaybeFault Hub::unreadiness() const {
  if (!is_ready() || rooms_.is_draining()) return shutting_down();
  if (rooms_.count_stuck() == 0) return {};
  return Fault{FaultCode::kUnavailable, "", "a room is stuck; the log names it"};
}

void Hub::submit(const Grant& grant, std::string_view room, v1::Request request, size_t bytes,
                 ReplyHandler done, bool awaited) {
  HORDEWIRE_REQUIRE(!request.commands().empty());
  const ReplyHandler finish = [this, name = std::string(room),
                               handler = std::move(done)](const SharedReply& reply) {
    ++counters.replies[reply->error().code()];
    if (std::ranges::none_of(reply->results(), awaits_toml)) return handler(reply);
    host_.offload(
        name, false, [reply]() -> Result<SharedReply> { return with_toml(reply); },
        [handler](const Result<SharedReply>& written) {
          handler(written ? *written : SharedReply(error_reply(written.fault())));
        });
  };
  if (const MaybeFault fault = dispatch(grant, room, request, bytes, finish, awaited)) {
    host_.run(Executor::kSessions, [finish, fault] { finish(error_reply(*fault)); });
    if (bytes > kLightBytes) host_.discard(std::move(request));
  }
}

MaybeFault Hub::dispatch(const Grant& grant, std::string_view room, v1::Request& request,
                         size_t bytes, const ReplyHandler& done, bool awaited) {
  if (!is_ready()) return shutting_down();
  if (auto fault = grant.check_time(host_.unix_time())) return fault;
  if (auto fault = grant.authorize(request)) return fault;
  if (auto fault = check_selectors(request)) return fault;
  if (bytes > kMaxRequestBytes && !request.commands(0).has_create_room()) {
    return Fault{FaultCode::kLimit, "",
                 fmt::format("the request has {} bytes; the limit is {}", bytes, kMaxRequestBytes)};
  }
  const Result<MemoryBudget::Hold> growth = memory_.reserve(growth_of(request.commands()));
  if (!growth) return growth.fault();
  Submission submission{std::move(request), grant.subject, grant.is_backend(), awaited};
  if (info_of(*field_of(submission.request.commands(0))).of_server()) {
    serve_itself(std::move(submission), bytes, done);
    return {};
  }
  const Result<std::shared_ptr<Channel>> channel = find_room(grant, room);
  if (!channel) return channel.fault();
  if (auto fault = check_room_id(submission.request, (*channel)->info().id)) return fault;
  if (!submission.request.commands(0).has_kick()) {
    return (*channel)->submit(std::move(submission), bytes,
                              [done, hold = *growth](const SharedReply& reply) { done(reply); });
  }
  host_.run(Executor::kSessions,
            [this, in = *channel, submission, done] { commands_.kick(*in, submission, done); });
  return {};
}

void Hub::serve_itself(Submission submission, size_t bytes, const ReplyHandler& done) {
  if (bytes <= kLightBytes) {
    return host_.run(Executor::kSessions, [this, moved = std::move(submission), done]() mutable {
      commands_.serve(moved, done);
    });
  }
  const std::string name = submission.request.commands(0).create_room().room();
  host_.offload_to(
      name, Executor::kMaking,
      [moved = std::move(submission)]() mutable -> Result<Submission> {
        if (!moved.request.request_id().empty()) moved.digest = IdempotencyCache::digest_of(moved);
        return std::move(moved);
      },
      [this, done](Result<Submission> large) {
        if (!large) return done(error_reply(large.fault()));
        commands_.serve(*large, done);
        host_.discard(std::move(*large));
      });
}

void Hub::handle_time() {
  rooms_.handle_time();
  std::erase_if(rates_, [&](const auto& item) {
    return item.second.requests.is_rested(host_.now()) && item.second.events.is_rested(host_.now());
  });
}

MaybeFault Hub::recover() {
  const Result<stored::Answers> answers = rooms_.recover();
  if (!answers) return answers.fault();
  commands_.remember(*answers);
  return {};
}

void Hub::shut_down() { rooms_.end_all(shutting_down()); }

}  // namespace hordewire
