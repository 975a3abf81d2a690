#include "server/hub/hub.h"

#include <fmt/format.h>

#include "proto/base/text.h"
#include "proto/schema/selector_rules.h"
#include "proto/schema/toml_writer.h"
#include "server/access/token.h"
#include "server/hub/growth.h"

namespace hordewire {
namespace {

bool awaits_toml(const v1::Outcome& outcome) {
  return outcome.get_scene().format() == v1::SCENE_FORMAT_TOML;
}

SharedReply with_toml(v1::Reply reply) {
  for (v1::Outcome& outcome : *reply.mutable_results()) {
    if (awaits_toml(outcome))
      outcome.mutable_get_scene()->set_toml(to_toml(outcome.get_scene().scene()));
  }
  return reply;
}

}  // namespace

Result<Grant> Hub::authenticate(std::string_view token) const {
  if (settings_.keys.empty()) return Grant::open();
  return verify_token(token, settings_.keys, host_.unix_time());
}

Result<std::shared_ptr<Channel>> Hub::find_room(const Grant& grant, std::string_view name) const {
  const Rooms::ByName& all = rooms_.all();
  if (!is_ready()) return shutting_down();
  if (name.empty() && grant.room != kEveryRoom) name = grant.room;
  if (name.empty() && all.size() == 1) name = all.begin()->first;
  if (auto fault = grant.check_room(name)) return *fault;
  if (const auto found = all.find(name); found != all.end()) return found->second;
  std::string problem = name.empty() || name == kEveryRoom ? "none given (--room, in hordewire-cli)"
                                                           : "no room " + in_quotes(name);
  if (!grant.check_server() && !all.empty()) {
    std::vector<std::string> names;
    for (const auto& [known, channel] : all) names.push_back(known);
    problem += suggestion(name, names);
  }
  return Fault{FaultCode::kNotFound, "room", problem};
}

RateLimit& Hub::rate_of(const Grant& grant) {
  return rates_.try_emplace({grant.room, grant.subject}, kGuestRequestsPerSecond).first->second;
}

void Hub::charge_reading(const Grant& grant, const EventCursor& cursor) {
  constexpr size_t kEventsForARequest = 128;
  constexpr size_t kIdsForARequest = 1024;
  if (grant.is_backend()) return;
  rate_of(grant).take_more(
      host_.now(), cursor.events_passed / kEventsForARequest + cursor.ids_passed / kIdsForARequest);
}

MaybeFault Hub::charge(const Grant& grant) {
  if (grant.is_backend() || rate_of(grant).take(host_.now())) return {};
  return Fault{FaultCode::kRateLimited, "",
               fmt::format("too many requests: the limit is {} a second", kGuestRequestsPerSecond)};
}

MaybeFault Hub::check_seat(const Grant& grant, const Channel& channel) {
  const size_t most = grant.is_player() ? kMaxPlayerConnections : kMaxGuestConnections;
  if (grant.is_backend() || channel.connections_of(grant.subject) < most) return {};
  return Fault{FaultCode::kRateLimited, "",
               fmt::format("too many connections of one subject: the limit is {}", most)};
}

MaybeFault Hub::check_memory(size_t bytes) const {
  if (bytes == 0 || host_.memory_bytes() + bytes <= settings_.max_memory_bytes) return {};
  return Fault{FaultCode::kUnavailable, "",
               fmt::format("the server has too little memory left: the limit is {} MiB",
                           settings_.max_memory_bytes / kMiB)};
}

void Hub::submit(const Grant& grant, std::string_view room, v1::Request request, size_t bytes,
                 ReplyHandler done, bool awaited) {
  const ReplyHandler finish = [this, handler = std::move(done)](const SharedReply& reply) {
    ++counters.replies[reply->error().code()];
    if (std::ranges::none_of(reply->results(), awaits_toml)) return handler(reply);
    host_.offload(false, [reply] { return with_toml(reply); }, handler);
  };
  if (const MaybeFault fault = dispatch(grant, room, request, bytes, finish, awaited)) {
    host_.run(Lane::kSessions, [finish, fault] { finish(error_reply(*fault)); });
  }
}

MaybeFault Hub::dispatch(const Grant& grant, std::string_view room, v1::Request& request,
                         size_t bytes, const ReplyHandler& done, bool awaited) {
  if (!is_ready()) return shutting_down();
  if (auto fault = grant.check_time(host_.unix_time())) return fault;
  if (auto fault = grant.authorize(request)) return fault;
  if (auto fault = check_selectors(request)) return fault;
  if (auto fault = check_memory(growth_of(request.commands()))) return fault;
  Submission submission{std::move(request), grant.subject, grant.is_backend(), awaited};
  if (info_of(*field_of(submission.request.commands(0))).of_server()) {
    host_.run(Lane::kSessions, [this, moved = std::move(submission), done]() mutable {
      commands_.serve(std::move(moved), done);
    });
    return {};
  }
  const Result<std::shared_ptr<Channel>> channel = find_room(grant, room);
  if (!channel) return channel.fault();
  if (!submission.request.commands(0).has_kick())
    return (*channel)->submit(std::move(submission), bytes, done);
  host_.run(Lane::kSessions,
            [this, in = *channel, submission, done] { commands_.kick(*in, submission, done); });
  return {};
}

void Hub::handle_time() {
  rooms_.close_idle();
  std::erase_if(rates_, [&](const auto& item) { return item.second.is_rested(host_.now()); });
}

MaybeFault Hub::recover() {
  const Result<stored::Answers> answers = rooms_.recover();
  if (!answers) return answers.fault();
  commands_.remember(*answers);
  return {};
}

void Hub::shut_down() { rooms_.end_all(shutting_down()); }

}  // namespace hordewire
