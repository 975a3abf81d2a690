#pragma once

#include <string>

namespace hordewire {

/// OpenAPI 3.1, as JSON, generated from the options in the .proto files.
const std::string& openapi_description();

}  // namespace hordewire
