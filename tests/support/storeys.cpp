#include "tests/support/storeys.h"

#include "base/portable_math.h"

namespace hordewire {

Storeys& Storeys::quad(Spot a, Spot b, Spot c, Spot d) {
  corners_.insert(corners_.end(), {a, b, c, d});
  return *this;
}

Storeys& Storeys::slab(Vec2 min, Vec2 max, double z, double rise) {
  return quad({min, z}, {{min.x, max.y}, z}, {max, z + rise}, {{max.x, min.y}, z + rise});
}

Storeys& Storeys::spiral(double inner, double outer, int turns, double rise_in_a_turn) {
  constexpr int kPiecesInATurn = 32;
  const auto at = [&](int piece, double radius) {
    return Spot{direction_at(1.0 * (piece % kPiecesInATurn) / kPiecesInATurn) * radius,
                rise_in_a_turn * piece / kPiecesInATurn};
  };
  for (int i = 0; i < turns * kPiecesInATurn; ++i)
    quad(at(i, inner), at(i + 1, inner), at(i + 1, outer), at(i, outer));
  return *this;
}

std::string Storeys::toml() const {
  std::string text = "\n[surface]\nvertices = [";
  for (const Spot& corner : corners_)
    text += fmt::format("{:.4f}, {:.4f}, {:.4f}, ", corner.x, corner.y, corner.z);
  text += "]\ntriangles = [";
  for (size_t i = 0; i < corners_.size(); i += 4)
    text += fmt::format("{0}, {1}, {2}, {0}, {2}, {3}, ", i, i + 1, i + 2, i + 3);
  return text + "]\n";
}

std::string Storeys::obj() const {
  std::string text;
  for (size_t i = 0; i < corners_.size(); ++i)
    text += fmt::format("v {:.4f} {:.4f} {:.4f}\n{}", corners_[i].x, corners_[i].z, corners_[i].y,
                        i % 4 == 3 ? "f -4 -3 -2 -1\n" : "");
  return text;
}

Storeys bridge_over_a_road() {
  return Storeys()
      .slab({-10, -50}, {10, 50})
      .slab({-14, -4}, {14, 4}, 4)
      .slab({-26, -4}, {-14, 4}, 0, 4)
      .slab({14, -4}, {26, 4}, 4, -4)
      .slab({-60, -14}, {-26, 14})
      .slab({26, -14}, {60, 14})
      .slab({-26, -14}, {-10, -6})
      .slab({10, -14}, {26, -6});
}

std::string decks_over_the_playground() {
  return Storeys()
      .slab({-32, -32}, {32, 32})
      .slab({-22, -4}, {-12, 4}, 0, 3)
      .slab({-12, -20}, {20, 12}, 3)
      .slab({-6, -16}, {4, -10}, 3, 3)
      .slab({4, -24}, {26, 0}, 6)
      .slab({95, -5}, {105, 65})
      .toml();
}

std::string two_storeys(size_t agents) {
  return Storeys()
             .slab({-70, -50}, {50, 50})
             .slab({-62, -10}, {-50, 10}, 0, 4)
             .slab({-50, -50}, {50, 40}, 4)
             .toml() +
         target_on({{0, 0}, 4}) +
         target_on({{30, 45}, 0}, "q", "path = {points = [[-30, 45]], speed = 3}") +
         "[[links]]\nfrom = [0, 39.5, 4]\nto = [0, 41, 0]\nwidth = 30\nkind = 'drop'\n" +
         fmt::format("[[spawns]]\ncount = {}\narea.box.size = [130, 98]\n", agents);
}

std::string target_on(Spot position, std::string_view id, std::string_view more) {
  return fmt::format("\n[[targets]]\nid = '{}'\nposition = [{}, {}, {}]\n{}\n", id, position.x,
                     position.y, position.z, more);
}

std::string horde_on(size_t count, Spot centre, Vec2 size, std::string_view more) {
  return fmt::format(
      "\n[[spawns]]\ncount = {}\narea.box = {{center = [{}, {}, {}], size = [{}, {}]}}\n{}\n",
      count, centre.x, centre.y, centre.z, size.x, size.y, more);
}

}  // namespace hordewire
