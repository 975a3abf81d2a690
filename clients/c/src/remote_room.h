#pragma once

#include <memory>

#include "clients/c/src/room_source.h"

namespace hordewire::capi {

/// Starts to join a room on a server. Only bad options are a fault here.
Result<std::unique_ptr<RoomSource>> connect_room(std::string_view options_json);

}  // namespace hordewire::capi
