#pragma once

// The scenes that the benchmarks time. Tests check the same ones for quality.

#include <array>
#include <string>

#include "base/vec2.h"

namespace hordewire {

/// Agents of the default profile fill a disc at 0.5 a square metre round a still target.
std::string siege(size_t agents, Vec2 center = {}, const std::string& target = "p");

/// The siege, whose target sets off at this tick to circle at 3 m/s on a radius of 20 m.
inline constexpr int kChaseStartTick = 300;
std::string chase(size_t agents);
/// Returns the part of a script that has a target set off like that.
std::string start_circling(int tick, Vec2 from = {}, const std::string& target = "p");

std::string siege_with_bosses(size_t agents);
/// Eight chases, 15 km apart, that share `agents`.
std::string far_hordes(size_t agents);
/// The siege's disc, strewn with an obstacle for each 100 agents and with routing off, round a
/// circling target. Five profiles share the agents equally, and together use every other behaviour.
std::string every_behavior(size_t agents);
/// 512 m of streets, houses with rooms, and squares with pillars. 64 targets walk the streets and
/// 20 doors each open or shut every two seconds, for `ticks`. Agents start all over it.
struct Town {
  size_t agents = 0;
  /// Otherwise each agent chases the nearest target.
  bool assigned = false;
  size_t targets = 64;
  int ticks = 300;
  uint64_t seed = 1;

  std::string scene() const;
  // Each of these is added to the scene.
  /// They slow, hurt, report and are routed round, and are from 4 to 12 m wide.
  std::string zones(size_t count) const;
  /// So many are always in flight, along the streets at 40 m/s, and they pierce all that they meet.
  std::string projectiles(size_t count) const;
  /// The town is cut into so many squares, and all in each get an order of their own.
  std::string orders(size_t groups) const;
};
/// Every way of getting past others at once. Two hordes of `agents` meet in a corridor. One is
/// after a party in a room, with archers, fast riders and a boss that is too large for its door.
std::string jams(size_t agents);
/// Idle agents fall asleep among walls, and are then stirred here and there in several ways.
std::string stirred_sleepers(size_t agents);
/// The profiles `blue` and `red`, which are each other's equals and enemies.
std::string two_sides(double health = 100, double damage = 20);
/// An army of one of those, in a block at 0.5 a square metre whose front is `front_x` east of 0.
std::string army(const std::string& side, size_t agents, double front_x, double width);
/// Two armies share `agents`, and meet along a front that is five times as long as each is deep.
std::string battle(size_t agents);
/// The two sides are mixed all over the siege's disc, so that every agent fights, and none dies.
std::string brawl(size_t agents);
/// The examples under scenes/rules, each with the ticks in which it plays out.
inline constexpr std::array<std::pair<const char*, int>, 6> kRuleScenes{
    {{"mud", 500}, {"march", 900}, {"fear", 500}, {"noise", 700}, {"volley", 10}, {"ambush", 200}}};
/// All on their target's very point.
std::string pile(size_t agents);

}  // namespace hordewire
