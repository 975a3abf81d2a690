#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

constexpr int kBlocksAcross = 16;
constexpr double kBlockM = 32;
constexpr double kStreetM = 8;
constexpr double kPlotM = kBlockM - kStreetM;
constexpr int kRoomsAcross = 3;
constexpr double kRoomM = kPlotM / kRoomsAcross;
constexpr double kDoorM = 2;
constexpr double kWallM = 0.4;
constexpr size_t kDoors = 20;
constexpr int kDoorPeriodTicks = 60;

class TownBuilder {
 public:
  explicit TownBuilder(const Town& town) : town_(town) {}

  std::string build() {
    const double side = kBlocksAcross * kBlockM;
    scene_ = fmt::format(
        "bounds = {{min = [0, 0], max = [{0}, {0}]}}\n[[obstacles]]\n"
        "wall.points = [[0, 0], [{0}, 0], [{0}, {0}], [0, {0}], [0, 0]]\n",
        side);
    for (int y = 0; y < kBlocksAcross; ++y) {
      for (int x = 0; x < kBlocksAcross; ++x) {
        const Vec2 plot = Vec2{1.0 * x, 1.0 * y} * kBlockM + Vec2{kStreetM, kStreetM} * 0.5;
        random() < 0.25 ? add_square(plot) : add_house(plot);
      }
    }
    for (size_t i = 0; i < kDoors; ++i) add_door(i);
    for (size_t i = 0; i < town_.targets; ++i) add_target(i);
    const size_t hordes = town_.assigned ? town_.targets : 1;
    for (size_t i = 0; i < hordes; ++i) {
      scene_ += fmt::format(
          "\n[[spawns]]\ncount = {0}\narea.box = {{center = [{1}, {1}], size = [{2}, {2}]}}\n{3}",
          town_.agents / hordes, side / 2, side,
          town_.assigned ? fmt::format("target = 'p{}'", i) : "");
    }
    return scene_ + "\n";
  }

 private:
  double random() { return noise(town_.seed, draws_++, 0); }
  int below(size_t count) { return static_cast<int>(random() * static_cast<double>(count)); }

  void add_square(Vec2 plot) {
    for (int y = 0; y < 4; ++y) {
      for (int x = 0; x < 4; ++x) {
        const Vec2 at =
            plot + Vec2{x + 0.3 + 0.4 * random(), y + 0.3 + 0.4 * random()} * (kPlotM / 4);
        scene_ += fmt::format("\n[[obstacles]]\ncircle = {{center = [{}, {}], radius = {}}}", at.x,
                              at.y, 0.4 + 0.6 * random());
      }
    }
  }

  // Each room has a doorway in one of its two low sides, so every room leads to a street.
  void add_house(Vec2 plot) {
    for (int y = 0; y < kRoomsAcross; ++y) {
      for (int x = 0; x < kRoomsAcross; ++x) {
        const Vec2 corner = plot + Vec2{1.0 * x, 1.0 * y} * kRoomM;
        const bool first = random() < 0.5;
        add_wall(corner, {1, 0}, first || random() < 0.3);
        add_wall(corner, {0, 1}, !first || random() < 0.3);
      }
      add_wall(plot + Vec2{y * kRoomM, kPlotM}, {1, 0}, random() < 0.3);
      add_wall(plot + Vec2{kPlotM, y * kRoomM}, {0, 1}, random() < 0.3);
    }
  }

  void add_wall(Vec2 from, Vec2 along, bool has_doorway) {
    const Vec2 to = from + along * kRoomM;
    if (!has_doorway) {
      scene_ += wall_from(from, to, "", kWallM);
      return;
    }
    const Vec2 post = from + along * (1 + random() * (kRoomM - kDoorM - kWallM - 2));
    const Vec2 other_post = post + along * (kDoorM + kWallM);
    scene_ += wall_from(from, post, "", kWallM) + wall_from(other_post, to, "", kWallM);
    doorways_.emplace_back(post, other_post);
  }

  void add_door(size_t number) {
    const auto [post, other_post] = doorways_[below(doorways_.size())];
    scene_ += wall_from(post, other_post, fmt::format("id = 'door{}'", number), kWallM);
    const int phase = static_cast<int>(number * kDoorPeriodTicks / kDoors);
    for (int turn = 0; phase + turn * kDoorPeriodTicks < town_.ticks; ++turn) {
      scene_ += fmt::format(
          "\n[[script]]\ntick = {}\nset_obstacle = {{id = 'door{}', blocks_movement = {}}}\n",
          phase + turn * kDoorPeriodTicks, number, turn % 2 == 1);
    }
  }

  /// It walks round a few blocks, along the middle of the streets.
  void add_target(size_t number) {
    const Vec2 size{1.0 + below(3), 1.0 + below(3)};
    const Vec2 low = Vec2{1.0 + below(kBlocksAcross - 4), 1.0 + below(kBlocksAcross - 4)} * kBlockM;
    const Vec2 high = low + size * kBlockM;
    scene_ +=
        target_at({low.x + random() * (high.x - low.x), low.y}, fmt::format("p{}", number),
                  fmt::format("path = {{points = [[{2}, {1}], [{2}, {3}], [{0}, {3}], [{0}, {1}]], "
                              "speed = 3, loop = true}}",
                              low.x, low.y, high.x, high.y));
  }

  Town town_;
  std::string scene_;
  uint64_t draws_ = 0;
  std::vector<std::pair<Vec2, Vec2>> doorways_;
};

}  // namespace

std::string Town::scene() const { return TownBuilder(*this).build(); }

std::string Town::zones(size_t count) const {
  std::string toml;
  for (size_t i = 0; i < count; ++i) {
    const Vec2 at = Vec2{noise(seed, i, 1), noise(seed, i, 2)} * (kBlocksAcross * kBlockM);
    const double size = 4 + 8 * noise(seed, i, 3);
    const std::string zone = "zone = {speed_scale = 0.5, damage_per_second = 1, events = true}";
    toml += i % 2 == 0
                ? box_at(at, {size, size}, zone)
                : fmt::format("\n[[obstacles]]\ncircle = {{center = [{}, {}], radius = {}}}\n{}\n",
                              at.x, at.y, size / 2, zone);
  }
  return toml;
}

std::string Town::projectiles(size_t count) const {
  constexpr int kFlightTicks = 50;
  std::string toml;
  for (size_t i = 0; i < count * ticks / kFlightTicks; ++i) {
    const double street =
        kBlockM * (1 + static_cast<int>(noise(seed, i, 1) * (kBlocksAcross - 1))) +
        6 * noise(seed, i, 2) - 3;
    const double start = 1 + noise(seed, i, 3) * (kBlocksAcross - 3) * kBlockM;
    toml += fmt::format(
        "\n[[script]]\ntick = {}\nfire = {{origin = [{}, {}], velocity = {}, radius = 0.2, damage "
        "= 1, pierce = 256, seconds = {}}}\n",
        i * kFlightTicks / count, i % 2 == 0 ? start : street, i % 2 == 0 ? street : start,
        i % 2 == 0 ? "[40, 0]" : "[0, 40]", kFlightTicks / 30.0);
  }
  return toml;
}

std::string Town::orders(size_t groups) const {
  const auto across = static_cast<size_t>(std::lround(std::sqrt(groups)));
  const double side = kBlocksAcross * kBlockM / static_cast<double>(across);
  const Rect ground{{1, 1}, Vec2{1, 1} * (kBlocksAcross * kBlockM - 1)};
  std::string toml;
  for (size_t i = 0; i < groups; ++i) {
    const size_t row = i / across;
    const Vec2 centre =
        Vec2{static_cast<double>(i % across) + 0.5, static_cast<double>(row) + 0.5} * side;
    const Vec2 far = ground.clamp(centre + direction_at(noise(seed, i, 1)) * 80);
    const std::array goals{fmt::format("move_to = [{}, {}]", far.x, far.y),
                           fmt::format("investigate = [{}, {}]", far.x, far.y),
                           fmt::format("flee = [{}, {}]", centre.x, centre.y),
                           fmt::format("follow = 'p{}'", i % targets)};
    toml += fmt::format(
        "\n[[script]]\ntick = 0\nupdate_agents = {{agents.area.box = {{center = [{}, {}], size = "
        "[{}, {}]}}, order.{}}}\n",
        centre.x, centre.y, side, side, goals[i % goals.size()]);
  }
  return toml;
}

}  // namespace hordewire
