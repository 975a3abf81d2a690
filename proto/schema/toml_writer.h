#pragma once

#include <string>

#include "proto/schema/reflect.h"

namespace hordewire {

/// The text of a file that reads back as `scene`.
std::string to_toml(const v1::Scene& scene);

}  // namespace hordewire
