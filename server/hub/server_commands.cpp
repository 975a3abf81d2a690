#include "server/hub/server_commands.h"

#include <stdexcept>

#include "base/text.h"

namespace hordewire {

void ServerCommands::serve(Submission& submission, const ReplyHandler& done) {
  const ReplyHandler answer = replies_.admit(submission, done);
  if (!answer) return;
  if (const MaybeFault& ending = rooms_.ending()) return answer(error_reply(*ending));
  const v1::Command& command = submission.request.commands(0);
  if (command.has_create_room()) return rooms_.create(submission, answer);
  if (command.has_list_rooms()) return answer(list_rooms(command.list_rooms()));
  if (command.has_close_room()) return close_room(submission, answer);
  throw std::logic_error(name_of(*field_of(command)) + " is of_server, and nothing serves it");
}

v1::Reply ServerCommands::list_rooms(const v1::ListRooms& listing) const {
  v1::Reply reply;
  v1::ListRoomsResult& list = *reply.add_results()->mutable_list_rooms();
  for (const auto& [name, channel] : rooms_.all())
    *list.add_rooms() = channel->summary(listing.timings());
  if (listing.timings()) list.set_network_cpu_seconds(host_.network_cpu_seconds());
  return reply;
}

void ServerCommands::close_room(const Submission& submission, const ReplyHandler& done) {
  const std::string& name = submission.request.commands(0).close_room().room();
  if (rooms_.can_close(name)) return rooms_.close(submission, done);
  done(error_reply(
      {FaultCode::kNotFound, "commands[0].close_room.room", "no room " + in_quotes(name)}));
}

void ServerCommands::kick(Channel& channel, Submission submission, const ReplyHandler& done) {
  const auto open = rooms_.all().find(channel.info().name);
  if (open == rooms_.all().end() || open->second.get() != &channel)
    return done(error_reply({FaultCode::kNotFound, "room", "has been closed"}));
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

void ServerCommands::remember(const stored::Answers& answers) {
  for (const stored::Answer& answer : answers.answers()) replies_.restore(answer);
}

}  // namespace hordewire
