#pragma once

#include <map>
#include <ostream>
#include <string_view>
#include <vector>

#include "sim/commands/simulation.h"

namespace hordewire {

/// Where agents and targets have lately been.
class Trails {
 public:
  /// Agents beyond the first thousand that it sees get none: more would only be a smear.
  void record(const World& world);
  /// A target's key is its number, negated.
  const std::map<int64_t, std::vector<Vec2>>& lines() const { return lines_; }

 private:
  std::map<int64_t, std::vector<Vec2>> lines_;
};

struct PictureOptions {
  std::string_view title;
  bool y_down = false;
  /// A view that is left empty holds everything.
  Rect view;
  const Trails& trails;
  /// What is at other heights is left out.
  HeightRange heights;
};

/// The floors, obstacles and links, the agents coloured by state, and the targets, as SVG.
void write_picture(std::ostream& out, const Simulation& simulation, const PictureOptions& options);

}  // namespace hordewire
