#include "server/hub/hub.h"

#include <fmt/format.h>

#include "proto/base/text.h"
#include "proto/schema/toml_writer.h"
#include "server/access/token.h"

namespace hordewire {
namespace {

// Rounded well up. An agent has its columns, a second of history and its place in the stream.
constexpr size_t kBytesForAnAgent = 800;
constexpr size_t kBytesForAnObstacle = 2 * kKiB;
constexpr size_t kBytesForARoom = kMiB;

size_t growth_of(const v1::Spawn& spawn) {
  return kBytesForAnAgent * std::max<size_t>(spawn.count(), spawn.positions_size());
}

/// About how much memory some commands will go on holding.
size_t growth_of(const Commands& commands) {
  size_t bytes = 0;
  for (const v1::Command& command : commands) {
    bytes += growth_of(command.spawn());
    // One with no shape only opens or shuts, which must work on a full server too.
    if (command.set_obstacle().shape_case() != v1::Obstacle::SHAPE_NOT_SET)
      bytes += kBytesForAnObstacle;
    if (!command.has_create_room()) continue;
    const v1::Scene& scene = command.create_room();
    bytes +=
        kBytesForARoom + kBytesForAnObstacle * scene.obstacles_size() + growth_of(scene.script());
    for (const v1::Spawn& spawn : scene.spawns()) bytes += growth_of(spawn);
  }
  return bytes;
}

bool awaits_toml(const v1::Outcome& outcome) {
  return outcome.get_scene().format() == v1::SCENE_FORMAT_TOML;
}

v1::Reply with_toml(v1::Reply reply) {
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
  if (shutting_down_) return shutting_down();
  if (name.empty() && grant.room != kEveryRoom) name = grant.room;
  if (name.empty() && all.size() == 1) name = all.begin()->first;
  if (auto fault = grant.check_room(name)) return *fault;
  if (const auto found = all.find(name); found != all.end()) return found->second;
  std::string problem =
      name.empty() || name == kEveryRoom ? "none given" : "no room " + in_quotes(name);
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
                 ReplyHandler done) {
  const ReplyHandler finish = [this, handler = std::move(done)](v1::Reply reply) {
    ++counters.replies[reply.error().code()];
    const bool light = std::ranges::none_of(reply.results(), awaits_toml);
    host_.offload(
        light, [answer = std::move(reply)]() mutable { return with_toml(std::move(answer)); },
        handler);
  };
  if (const MaybeFault fault = dispatch(grant, room, request, bytes, finish)) {
    host_.run(Lane::kSessions, [finish, fault] { finish(error_reply(*fault)); });
  }
}

MaybeFault Hub::dispatch(const Grant& grant, std::string_view room, v1::Request& request,
                         size_t bytes, const ReplyHandler& done) {
  if (shutting_down_) return shutting_down();
  if (auto fault = grant.check_time(host_.unix_time())) return fault;
  if (auto fault = grant.authorize(request)) return fault;
  if (auto fault = check_memory(growth_of(request.commands()))) return fault;
  Submission submission{std::move(request), grant.subject, grant.is_backend()};
  if (info_of(*field_of(submission.request.commands(0))).of_server()) {
    host_.run(Lane::kSessions, [this, moved = std::move(submission), done]() mutable {
      serve_itself(std::move(moved), done);
    });
    return {};
  }
  const Result<std::shared_ptr<Channel>> channel = find_room(grant, room);
  if (!channel) return channel.fault();
  if (!submission.request.commands(0).has_kick())
    return (*channel)->submit(std::move(submission), bytes, done);
  host_.run(Lane::kSessions,
            [this, in = *channel, submission, done] { kick(*in, submission, done); });
  return {};
}

void Hub::serve_itself(Submission submission, const ReplyHandler& done) {
  const ReplyHandler answer = replies_.admit(submission, done);
  if (!answer) return;
  const v1::Command& command = submission.request.commands(0);
  if (!is_ready()) return answer(error_reply(shutting_down()));
  if (command.has_create_room()) return rooms_.create(std::move(submission), answer);
  if (command.has_list_rooms()) {
    v1::Reply reply;
    v1::ListRoomsResult& list = *reply.add_results()->mutable_list_rooms();
    for (const auto& [name, channel] : rooms_.all())
      *list.add_rooms() = channel->summary(command.list_rooms().timings());
    if (command.list_rooms().timings()) list.set_network_cpu_seconds(host_.network_cpu_seconds());
    return answer(std::move(reply));
  }
  const std::string& name = command.close_room().room();
  if (!rooms_.can_close(name)) {
    return answer(error_reply(
        {FaultCode::kNotFound, "commands[0].close_room.room", "no room " + in_quotes(name)}));
  }
  rooms_.close(submission, answer);
}

void Hub::kick(Channel& channel, Submission submission, const ReplyHandler& done) {
  if (!rooms_.all().contains(channel.info().name) ||
      rooms_.all().at(channel.info().name).get() != &channel) {
    return done(error_reply({FaultCode::kNotFound, "room", "has been closed"}));
  }
  submission.subject += "\n" + channel.info().name;  // Request ids are for one room.
  const ReplyHandler answer = replies_.admit(submission, done);
  if (!answer) return;
  const std::string& subject = submission.request.commands(0).kick().subject();
  v1::Reply reply;
  reply.set_tick(channel.stats().tick);
  reply.add_results()->mutable_kick()->set_closed(
      static_cast<uint32_t>(channel.connections_of(subject)));
  answer(std::move(reply));  // First, since the asker may have that subject.
  channel.kick(subject);
}

void Hub::handle_time() {
  rooms_.close_idle();
  std::erase_if(rates_, [&](const auto& item) { return item.second.is_rested(host_.now()); });
}

MaybeFault Hub::recover() {
  const Result<stored::Answers> answers = rooms_.recover();
  if (!answers) return answers.fault();
  for (const stored::Answer& answer : answers->answers()) replies_.restore(answer);
  return {};
}

void Hub::shut_down() {
  shutting_down_ = true;
  rooms_.end_all(shutting_down());
}

}  // namespace hordewire
