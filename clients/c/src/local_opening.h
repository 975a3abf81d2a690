#pragma once

#include <memory>

#include "clients/c/src/room_source.h"

namespace hordewire::capi {

/// Makes a local room from the body of an HTTP `PUT`.
Result<std::unique_ptr<RoomSource>> open_room(std::string_view scene_json,
                                              const hw_local_options& options);
/// Makes one from what `RoomSource::save` has written.
Result<std::unique_ptr<RoomSource>> load_room(std::string_view bytes,
                                              const hw_local_options& options);

}  // namespace hordewire::capi
