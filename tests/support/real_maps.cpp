#include "tests/support/real_maps.h"

namespace hordewire {
namespace {

std::string scene_on(const RealMap& map, const std::string& file, const Twin& twin) {
  const double side = map.tiles * twin.size;
  std::string toml =
      twin.start() + fmt::format("[level]\nfile = '{}'\nmeters_per_tile = {}\n", file, twin.size);
  for (size_t i = 0; i < map.players.size(); ++i)
    toml += twin.target(map.players[i], fmt::format("p{}", i));
  return toml +
         fmt::format(
             "[[spawns]]\ncount = {0}\narea.box = {{center = [{1}, {1}], size = [{2}, {2}]}}\n",
             map.agents, side / 2, side);
}

}  // namespace

RealMap RealMap::city() {
  return {"Paris_1_256",
          256,
          {{241.5, 18.5},
           {243.5, 30.5},
           {175.5, 28.5},
           {198.5, 124.5},
           {161.5, 56.5},
           {3.5, 236.5},
           {119.5, 107.5},
           {66.5, 89.5}},
          20'000};
}

RealMap RealMap::dungeon() {
  return {"lak303d", 194, {{64.5, 178.5}, {59.5, 174.5}, {55.5, 34.5}, {78.5, 41.5}}, 6000};
}

std::string RealMap::scene() const { return scene_on(*this, file(), kTwins[0]); }

std::string RealMap::scene(const Twin& twin, const TempDir& folder) const {
  Twin placed = twin;
  placed.turns = std::round(4 * twin.turns) / 4;
  const Vec2 middle{tiles / 2.0, tiles / 2.0};
  placed.shift = placed.shift + middle * twin.size - placed.to_world(middle);

  std::istringstream text(read_file(file()));
  for (std::string word; text >> word && word != "map";) continue;
  std::string copy = fmt::format("type octile\nheight {0}\nwidth {0}\nmap\n", tiles);
  std::vector<std::string> rows(tiles, std::string(tiles, '@'));
  for (int i = 0; i < tiles * tiles; ++i) {
    const Cell tile{i % tiles, i / tiles};
    const Cell to = cell_at(placed.to_world({tile.x + 0.5, tile.y + 0.5}) * (1 / twin.size));
    text >> rows.at(to.y).at(to.x);
  }
  for (const std::string& row : rows) copy += row + "\n";
  return scene_on(*this, folder.write("twin.map", copy), placed);
}

}  // namespace hordewire
