// The exported functions that open, command, save and close rooms.

#include "clients/c/src/boundary.h"
#include "clients/c/src/connect_options.h"
#include "clients/c/src/local_opening.h"
#include "clients/c/src/remote_room.h"
#include "proto/schema/call.h"

namespace hordewire::capi {
namespace {

/// `make` returns a room's source, or a fault.
hw_room* open_handle(auto make) noexcept {
  hw_room* handle = nullptr;
  guarded([&]() -> hw_result {
    Result<std::unique_ptr<RoomSource>> source = make();
    if (!source) return fail(source.fault());
    handle = add_room(std::move(*source));
    return HW_OK;
  });
  return handle;
}

Result<v1::Request> read_command(const char* command, const char* json) {
  if (!command) return invalid("command", "is null");
  const std::string_view body = json ? json : "";
  if (body.size() > kMaxSceneBytes)
    return Fault{FaultCode::kLimit, "json", "is too long: the limit is 256 MiB"};
  return parse_call(command, body);
}

/// Returns a refusal with the field that its JSON has.
Fault refusal_of(const char* command, const v1::Error& error) {
  Fault fault = to_fault(error);
  const std::string wrapper = "commands[0]." + std::string(command);
  if (fault.field.starts_with(wrapper)) fault.field.erase(0, wrapper.size() + 1);
  return fault;
}

}  // namespace
}  // namespace hordewire::capi

using namespace hordewire;
using namespace hordewire::capi;

int32_t hw_abi_version() { return HW_ABI_VERSION; }
const char* hw_version() { return HORDEWIRE_VERSION; }
const char* hw_last_error() { return last_error(); }
hw_result hw_last_error_code() { return last_error_code(); }

hw_room* hw_connect(const char* options_json) {
  return open_handle([&] {
    return options_json ? connect_room(options_json) : invalid("options_json", "is null");
  });
}

hw_room* hw_open(const char* scene_json) { return hw_open_with(scene_json, nullptr); }

hw_room* hw_open_with(const char* scene_json, const hw_local_options* options) {
  return open_handle([&] {
    return scene_json ? open_room(scene_json, options ? *options : hw_local_options{})
                      : invalid("scene_json", "is null");
  });
}

hw_room* hw_load(const void* bytes, uint64_t size, const hw_local_options* options) {
  return open_handle([&] {
    return bytes ? load_room({static_cast<const char*>(bytes), size},
                             options ? *options : hw_local_options{})
                 : invalid("bytes", "is null");
  });
}

void hw_close(hw_room* room) {
  guarded([&] { return remove_room(room) ? HW_OK : fail_bad_handle(); });
}

const char* hw_call(hw_room* room, const char* command, const char* json) {
  const char* text = nullptr;
  const hw_result result = with_room(room, [&](OpenRoom& open) -> hw_result {
    Result<v1::Request> request = read_command(command, json);
    const v1::Reply reply =
        request ? open.source->call(std::move(*request)) : error_reply(request.fault());
    const char* const name = command ? command : "";
    // The last reply may be what was passed in, so it is replaced only after all is read.
    std::string written = reply_to_json(name, reply);
    if (reply.has_error()) fail(refusal_of(name, reply.error()));
    text = (open.reply = std::move(written)).c_str();
    return HW_OK;
  });
  if (text) return text;
  return result == HW_ERROR_BAD_HANDLE
             ? R"({"error":{"code":"invalid_argument","message":"the handle is null or closed","field":"room"}})"
             : R"({"error":{"code":"unavailable","message":"has ended after an internal failure; close it","field":"room"}})";
}

int64_t hw_send(hw_room* room, const char* command, const char* json) {
  return with_room(room, [&](OpenRoom& open) -> int64_t {
    Result<v1::Request> request = read_command(command, json);
    if (!request) return fail(request.fault());
    const int64_t ticket = open.mailbox.expect(command);
    open.source->send(std::move(*request),
                      [&mailbox = open.mailbox, ticket](const v1::Reply& reply) {
                        mailbox.deliver(ticket, reply);
                      });
    return ticket;
  });
}

hw_result hw_report_move(hw_room* room, const char* target, const hw_move* move) {
  return with_room(room, [&](OpenRoom& open) {
    if (!move) return fail_null("move");
    const Result<const v1::Request*> command =
        open.moves.write(target ? target : open.frame.status().own_target, *move);
    return command ? fail_if(open.source->report_move(**command)) : fail(command.fault());
  });
}

hw_result hw_slide(hw_room* room, const hw_vec3* from, const hw_vec3* to, float radius,
                   hw_vec3* reached) {
  // The result is written last, since a game may pass its player's position twice.
  hw_vec3 end{};
  const hw_result result = with_room(room, [&](OpenRoom& open) -> hw_result {
    if (!from || !to || !reached) return fail_null(!from ? "from" : !to ? "to" : "reached");
    const Level* level = open.source->level();
    if (!level) return fail(HW_ERROR_UNAVAILABLE, "room: its level has not come yet");
    const Result<hw_vec3> slid = slide(*level, *from, *to, radius);
    if (!slid) return fail(slid.fault());
    end = *slid;
    return HW_OK;
  });
  if (reached) *reached = end;
  return result;
}

hw_result hw_set_view(hw_room* room, const char* view_json) {
  return with_room(room, [&](OpenRoom& open) -> hw_result {
    if (!view_json) return fail_null("view_json");
    const Result<v1::View> view = parse_view(view_json);
    if (!view) return fail(view.fault());
    open.source->set_view(*view);
    return HW_OK;
  });
}

hw_result hw_set_token(hw_room* room, const char* token) {
  return with_room(room, [&](OpenRoom& open) -> hw_result {
    if (!token) return fail_null("token");
    if (!is_utf8(token)) return fail(invalid("token", "is not UTF-8"));
    open.source->set_token(token);
    return HW_OK;
  });
}

hw_result hw_state_hash(hw_room* room, uint64_t* hash) {
  if (hash) *hash = 0;
  return with_room(room, [&](OpenRoom& open) -> hw_result {
    if (!hash) return fail_null("hash");
    const Result<uint64_t> found = open.source->state_hash();
    if (!found) return fail(found.fault());
    *hash = *found;
    return HW_OK;
  });
}

int64_t hw_save(hw_room* room, const void** bytes) {
  if (bytes) *bytes = nullptr;
  return with_room(room, [&](OpenRoom& open) -> int64_t {
    if (!bytes) return fail_null("bytes");
    if (const MaybeFault fault = open.source->save(open.saved)) return fail(*fault);
    *bytes = open.saved.data();
    return std::ssize(open.saved);
  });
}
