#pragma once

#include <string_view>

#include "base/result.h"
#include "hordewire/hordewire.h"
#include "hordewire/v1/commands.pb.h"
#include "sim/level/level.h"

namespace hordewire::capi {

/// Turns a game's moves into validated requests. It allocates nothing for a good one that is like
/// the last.
class MoveWriter {
 public:
  /// The result is valid until the next call.
  Result<const v1::Request*> write(std::string_view target, const hw_move& move);

 private:
  v1::Request request_;
};

/// Does what `hw_slide` says.
Result<hw_vec3> slide(const Level& level, const hw_vec3& from, const hw_vec3& to, float radius);

}  // namespace hordewire::capi
