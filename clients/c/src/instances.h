#pragma once

#include "base/result.h"
#include "hordewire/client.h"
#include "hordewire/hordewire.h"

namespace hordewire::capi {

MaybeFault check_format(const hw_instance_format& format);

/// Does what `hw_fill_instances` says. Requires a format that has been checked.
uint32_t fill_instances(const Client::Picture& picture, uint32_t tick_hz,
                        const hw_instance_format& format, float* buffer, uint32_t capacity);

}  // namespace hordewire::capi
