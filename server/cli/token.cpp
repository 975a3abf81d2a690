#include "server/access/token.h"

#include <fmt/format.h>

#include <ctime>

#include "server/cli/verbs.h"

namespace hordewire {

MaybeFault token(const TokenFlags& flags) {
  const Result<std::string> key = read_key(flags.key_file);
  if (!key) return key.fault();
  const auto now = static_cast<double>(std::time(nullptr));
  Grant grant{flags.subject, v1::ROLE_UNSPECIFIED, flags.room,      now + flags.ttl_seconds,
              flags.target,  flags.view_radius,    flags.max_speed, !flags.no_move};
  for (int role = v1::ROLE_SPECTATOR; role <= v1::Role_MAX; ++role) {
    if (role_name(v1::Role(role)) == flags.role) grant.role = v1::Role(role);
  }
  if (grant.is_player() && flags.target.empty())
    return invalid("--target", "is required for a player");
  if (!grant.is_player() &&
      (!flags.target.empty() || flags.view_radius || flags.max_speed || flags.no_move)) {
    return invalid("--role",
                   "only a player has --target, --view-radius, --max-speed and --no-move");
  }
  if (grant.subject.empty()) grant.subject = grant.is_player() ? flags.target : flags.role;
  const std::string text = sign_token(grant, *key);
  if (const Result<Grant> read = verify_token(text, std::span(&*key, 1), now); !read) {
    return invalid("", "a server would refuse this token: " + read.fault().message);
  }
  fmt::print("{}\n", text);
  return {};
}

}  // namespace hordewire
