// What the C library reads: a game's options, and the wrapping of a saved room.

#include "clients/c/src/connect_options.h"
#include "clients/c/src/saved_room.h"
#include "proto/schema/validate.h"
#include "tests/fuzz/targets.h"

namespace hordewire {

void fuzz_connect_options(std::string_view input) {
  const Result<Client::Options> options = capi::parse_connect_options(input);
  must_hold(options || !options.fault().message.empty(), "a refusal says why");
  must_hold(!options || !validate(options->view), "a server takes the view of good options");
  const Result<v1::View> view = capi::parse_view(input);
  must_hold(!view || !validate(*view), "a server takes a good view");
}

std::vector<std::string> connect_option_seeds() {
  return {R"({"server": "[::1]:7700", "room": "r", "token": "t", "tls": true, "ca_file": "a.pem"})",
          R"({"watch": false, "events": ["fired"], "connect_timeout": 1, "reconnect_timeout": 0})",
          R"({"view": {"follow": "p", "radius": 9}, "transport": "tcp", "max_kbps": 64})",
          R"({"center": [1, 2], "radius": 30})"};
}

void fuzz_saved_room(std::string_view input) {
  const Result<store::v1::Checkpoint> read = capi::read_saved_room(input);
  must_hold(read || !read.fault().message.empty(), "a refusal says why");

  // Chance gives no right checksum, so the input is also wrapped, and then damaged.
  store::v1::Checkpoint checkpoint;
  checkpoint.mutable_simulation()->set_working_state(std::string(input));
  std::string saved;
  must_hold(!capi::write_saved_room(checkpoint, saved), "a small room can be saved");
  const Result<store::v1::Checkpoint> again = capi::read_saved_room(saved);
  must_hold(again && again->simulation().working_state() == input, "what was saved comes back");
  if (input.empty()) return;
  saved[static_cast<uint8_t>(input.front()) * saved.size() / 256] ^= input.back() | 1;
  must_hold(!capi::read_saved_room(saved), "a changed byte is noticed");
}

std::vector<std::string> saved_room_seeds() {
  store::v1::Checkpoint checkpoint;
  checkpoint.set_room("r");
  std::string saved;
  capi::write_saved_room(checkpoint, saved);
  return {saved};
}

}  // namespace hordewire
