/// The static methods of the class HordeNative, which are the C library's functions.
#pragma once

#include <vector>

#include "clients/godot/extension/variant.h"

namespace hordewire::godot {

struct Parameter {
  const char* name;
  Type type;
};

struct Method {
  const char* name;
  Type result;
  std::vector<Parameter> parameters;
  /// It is given one argument for each parameter, of that parameter's type.
  Variant (*run)(const Variant* arguments);
};

const std::vector<Method>& methods();

/// Closes the rooms that a game has left open, which must not outlive the library.
void close_rooms();

}  // namespace hordewire::godot
