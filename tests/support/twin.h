#pragma once

// One scene, played turned, mirrored, at other sizes and at other tick rates.

#include <array>
#include <ostream>
#include <string>
#include <vector>

#include "tests/support/scenario.h"

namespace hordewire {

/// A profile, in the lengths of the scene as it is written.
struct Kind {
  std::string name = "default";
  double radius = 0.4;
  double mass = 1;
  double speed = 4;
  double acceleration = 40;
  double standoff = 0.2;
  double width = 3;
  /// 0 for one that does not strike.
  double reach = 0;
  std::string more;
};

/// Writes a scene's TOML in another frame, and reads the bodies back in the scene's own. Every
/// length and speed grows by `size`, so the times that things take stay about the same.
struct Twin {
  const char* name;
  double turns = 0;
  bool mirrored = false;
  double size = 1;
  int tick_hz = 30;
  Vec2 shift;

  Vec2 to_world(Vec2 point) const;
  Vec2 to_scene(Vec2 point) const;
  /// As `[x, y]`.
  std::string point(Vec2 at) const;

  /// The tick rate and the profiles. It must come before the other pieces.
  std::string start(const std::vector<Kind>& kinds = {{}}) const;
  std::string target(Vec2 at, std::string_view id = "p") const;
  std::string agent(Vec2 at, std::string_view more = "") const;
  std::string horde(size_t count, Vec2 centre, double radius, std::string_view more = "") const;
  std::string ring(size_t count, double inner, double outer, std::string_view more = "") const;
  std::string box(Vec2 centre, Vec2 sides, std::string_view more = "") const;
  std::string wall(const std::vector<Vec2>& points, double thickness) const;

  Bodies bodies(const Scenario& scenario) const;
  Body body(const Scenario& scenario, uint32_t id = 1) const;

  friend std::ostream& operator<<(std::ostream& out, const Twin& twin) { return out << twin.name; }
};

inline constexpr std::array kTwins{
    Twin{.name = "AsWritten"},
    Twin{.name = "MirroredAt60Hz",
         .turns = 0.25,
         .mirrored = true,
         .tick_hz = 60,
         .shift = {7.3, -40.6}},
    Twin{.name = "TurnedAt10Hz", .turns = 0.09, .tick_hz = 10, .shift = {-1000.2, 15.5}},
    Twin{.name = "TurnedAndSmaller", .turns = 0.56, .size = 0.75, .shift = {0.4, 0.1}},
    Twin{.name = "MirroredAndLarger", .turns = 0.37, .mirrored = true, .size = 1.5}};

}  // namespace hordewire
