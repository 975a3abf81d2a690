#include "clients/c/src/player_moves.h"

#include <fmt/format.h>

#include "proto/schema/json.h"
#include "proto/schema/validate.h"
#include "sim/state/target_move.h"

namespace hordewire::capi {

Result<const v1::Request*> MoveWriter::write(std::string_view target, const hw_move& move) {
  if (move.flags & ~uint32_t{HW_MOVE_HEIGHT | HW_MOVE_FACING | HW_MOVE_VELOCITY})
    return invalid("move.flags", "is not a sum of HW_MOVE_");
  if (target.empty()) return invalid("target", "is needed, unless a player's token names one");
  const auto is_ascii = [](unsigned char code) { return code < 0x80; };
  if (request_.commands().empty()) request_.add_commands();
  v1::MoveTarget& command = *request_.mutable_commands(0)->mutable_move_target();
  if (target != command.id()) {
    if (!std::ranges::all_of(target, is_ascii) && !is_utf8(target))
      return invalid("target", "is not UTF-8");
    if (const MaybeFault fault = validate_name(target)) return fault->within("target");
    command.mutable_id()->assign(target);
  }
  v1::Vec2& position = *command.mutable_position();
  position.set_x(move.position.x);
  position.set_y(move.position.y);
  move.flags& HW_MOVE_HEIGHT ? position.set_z(move.position.z) : position.clear_z();
  move.flags& HW_MOVE_FACING ? command.set_facing_deg(std::remainder(move.facing_deg, 360.F))
                             : command.clear_facing_deg();
  if (move.flags & HW_MOVE_VELOCITY) {
    command.mutable_velocity()->set_x(move.velocity_x);
    command.mutable_velocity()->set_y(move.velocity_y);
  } else {
    command.clear_velocity();
  }
  if (const MaybeFault fault = validate(command)) return fault->within("move");
  return &request_;
}

Result<hw_vec3> slide(const Level& level, const hw_vec3& from, const hw_vec3& to, float radius) {
  static const double widest =
      param_of(*v1::Target::descriptor()->FindFieldByNumber(v1::Target::kRadiusFieldNumber)).max();
  for (const auto& [name, value] :
       {std::pair("from.x", from.x), std::pair("from.y", from.y), std::pair("from.z", from.z),
        std::pair("to.x", to.x), std::pair("to.y", to.y)}) {
    if (!(std::abs(value) <= kMaxCoordinateM))
      return invalid(name, fmt::format("must be from -{0} to {0}", kMaxCoordinateM));
  }
  if (!(radius >= 0 && radius <= widest))
    return invalid("radius", fmt::format("must be from 0 to {}", widest));
  const Spot reached = walk_body(level, {{from.x, from.y}, from.z}, {to.x, to.y}, radius);
  return hw_vec3{static_cast<float>(reached.x), static_cast<float>(reached.y),
                 static_cast<float>(reached.z)};
}

}  // namespace hordewire::capi
