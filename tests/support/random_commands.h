#pragma once

#include <random>
#include <string>

#include "hordewire/v1/commands.pb.h"

namespace hordewire {

/// A small walled yard with agents of every ready profile, and the names that `RandomCommands` use.
std::string playground(size_t agents);

/// Edits and queries of every kind for the playground, a few of them in batches. Some name what is
/// gone, and are refused.
class RandomCommands {
 public:
  explicit RandomCommands(uint32_t seed) : random_(seed) {}
  v1::Request next();

  /// Whether half of the points have a height.
  bool with_heights = false;

 private:
  v1::Request one();

  std::mt19937 random_;
};

}  // namespace hordewire
