#include "proto/schema/call.h"

#include <fmt/format.h>

#include <iostream>
#include <iterator>

#include "base/program.h"
#include "clients/cli/verbs.h"
#include "proto/wire/protocol.h"

namespace hordewire {
namespace {

v1::Reply send_call(Client::Options& options, const CallFlags& flags) {
  Result<v1::Request> request = parse_call(flags.command, flags.body);
  if (!request) return error_reply(request.fault());
  if (!flags.request_id.empty()) request->set_request_id(flags.request_id);
  if (request->commands_size() == 1 && field_of(request->commands(0)) &&
      info_of(*field_of(request->commands(0))).of_server()) {
    const MaybeFault fault = name_room(*request, std::exchange(options.room, kEveryRoom));
    if (fault) return error_reply(*fault);
  }
  options.watch = false;
  return Client(options).call(std::move(*request));
}

}  // namespace

int call(Client::Options options, CallFlags flags) {
  if (flags.body == "-") flags.body.assign(std::istreambuf_iterator<char>(std::cin), {});
  const v1::Reply reply = send_call(options, flags);
  fmt::print("{}\n", reply_to_json(flags.command, reply));
  return reply.has_error() ? exit_code_of(to_fault(reply.error()).code) : 0;
}

}  // namespace hordewire
