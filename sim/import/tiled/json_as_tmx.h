#pragma once

#include <optional>
#include <pugixml.hpp>
#include <string>

#include "base/result.h"

namespace hordewire {

struct JsonFlaw {
  size_t offset = 0;
  std::string message;
  FaultCode code = FaultCode::kInvalid;
};

/// Builds the tree that Tiled would have saved as XML, so that one reader serves both formats and
/// every version of the JSON one. The root is called `kind` unless it gives a type. Adds to
/// `values`.
std::optional<JsonFlaw> parse_json_as_tmx(std::string& json, const char* kind, size_t& values,
                                          pugi::xml_document& tree);

/// Returns where in the text an element of such a tree started.
size_t json_offset(pugi::xml_node element);

}  // namespace hordewire
