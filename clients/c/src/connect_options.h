#pragma once

#include <string_view>

#include "base/result.h"
#include "hordewire/client.h"

namespace hordewire::capi {

/// Reads the JSON that `hw_connect` takes.
Result<Client::Options> parse_connect_options(std::string_view text);

/// Reads the JSON that `hw_set_view` takes.
Result<v1::View> parse_view(std::string_view text);

}  // namespace hordewire::capi
