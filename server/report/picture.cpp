#include "server/report/picture.h"

#include <fmt/format.h>
#include <fmt/ostream.h>

#include <array>

#include "base/text.h"
#include "proto/schema/reflect.h"
#include "server/report/surface_picture.h"

namespace hordewire {
namespace {

constexpr double kLongSidePx = 1200;
constexpr double kMinWidthPx = 720;
constexpr double kCaptionPx = 56;
/// Anything smaller is drawn this large, or a wide view would look empty.
constexpr double kMinRadiusPx = 0.7;
constexpr double kMinRadiusForFacingPx = 2.5;
constexpr std::string_view kGround = "#14171c";
constexpr std::string_view kTargetColor = "#4cc9f0";
constexpr std::array<std::string_view, v1::AgentState_ARRAYSIZE> kStateColors{
    "#8a94a6", "#7fb8a4", "#5aa9ff", "#f2a541", "#e8604c", "#d9d064", "#b58ce8", "#ffffff",
    "#a8433a", "#8f7bff", "#c77dab", "#c98a6b", "#6fcf7f", "#f08cc0", "#63d6c4"};
constexpr std::array<std::string_view, 3> kObstacleColors{"#2a3a2e", "#27476b", "#465063"};

/// Teams take these in order of name, unless a team is named after a colour.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kTeamColors{
    {{"orange", "#f2a541"},
     {"blue", "#5aa9ff"},
     {"red", "#e8604c"},
     {"green", "#6fcf7f"},
     {"purple", "#b58ce8"},
     {"yellow", "#e6dc64"},
     {"pink", "#f08cc0"},
     {"white", "#e6e9ef"}}};
constexpr std::string_view kOrderColor = "#6fcf7f";
constexpr std::string_view kProjectileColor = "#fff3b0";
constexpr std::string_view kBreakableColor = "#a87c4a";

/// The colour of each team that has agents, or nothing if there is only one.
std::map<std::string, std::string_view> team_colors(const Simulation& simulation) {
  std::map<std::string, std::string_view> colors;
  const NameRegistry& registry = simulation.registry();
  for (size_t i = 0; i < registry.profiles.size(); ++i) {
    // The default profile is always there, and often unused.
    if (i > 0 || simulation.world().profiles().population(i) > 0) colors[registry.team_of(i)];
  }
  if (colors.size() < 2) return {};
  std::vector<std::string_view> free;
  for (const auto& [name, color] : kTeamColors) {
    const auto named = colors.find(std::string(name));
    named != colors.end() ? void(named->second = color) : free.push_back(color);
  }
  for (size_t next = 0; auto& [team, color] : colors) {
    if (color.empty())
      color = free.empty() ? kTeamColors.back().second : free[next++ % free.size()];
  }
  return colors;
}

size_t strength_of(const v1::Obstacle& obstacle) {
  return !obstacle.blocks_movement() ? 0 : !obstacle.blocks_sight() ? 1 : 2;
}

std::string_view color_of(const v1::Obstacle& obstacle) {
  if (obstacle.health() > 0) return kBreakableColor;
  if (!obstacle.has_zone() || obstacle.blocks_movement())
    return kObstacleColors[strength_of(obstacle)];
  const v1::Zone& zone = obstacle.zone();
  return zone.damage_per_second() > 0 ? "#5c2a22" : zone.speed_scale() < 1 ? "#4a3d27" : "#234446";
}

Rect everything(const Simulation& simulation, const Trails& trails) {
  const World& world = simulation.world();
  Rect all = world.level().floors() ? world.level().floors()->bounds() : Rect();
  for (const auto& [id, entry] : simulation.registry().obstacles) {
    all.add(world.level().obstacle(entry.handle).shape.bounds());
  }
  for (size_t i = 0; i < world.crowd().size(); ++i) {
    all.add(Rect::around(get(world.crowd().position, i),
                         world.profiles()[world.crowd().profile_of(i)].body.radius));
  }
  for (const auto& [id, index] : world.targets().by_id()) {
    all.add(Rect::around(world.targets()[index].position, 4));
  }
  for (const auto& [key, line] : trails.lines()) {
    for (const Vec2 point : line) all.add(point);
  }
  if (all.empty()) all = Rect::around({}, 5);
  return all.grown(0.5 + 0.01 * length(all.size()));
}

class Painter {
 public:
  Painter(std::ostream& out, const Simulation& simulation, const PictureOptions& options)
      : out_(out),
        simulation_(simulation),
        world_(simulation.world()),
        options_(options),
        view_(options.view.empty() ? everything(simulation, options.trails) : options.view),
        scale_(kLongSidePx / std::max(view_.size().x, view_.size().y)),
        size_{std::ceil(std::max(view_.size().x * scale_, kMinWidthPx)),
              std::ceil(view_.size().y * scale_)} {}

  void paint() {
    fmt::print(
        out_,
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")"
        R"( font-family="sans-serif" font-size="15" stroke-linecap="round" stroke-linejoin="round">)"
        "\n<title>{2}</title>\n"
        R"(<rect width="{0}" height="{1}" fill="{3}"/>)"
        "\n",
        size_.x, size_.y + kCaptionPx, xml_text(options_.title), kGround);
    const PointWriter writer = std::bind_front(&Painter::pair, this);
    if (const Floors* floors = world_.level().floors())
      paint_floors(out_, *floors, options_.heights, writer);
    paint_obstacles();
    paint_links(out_, world_.level().links(), options_.heights, writer);
    for (const auto& [key, line] : options_.trails.lines()) paint_trail(line, key < 0);
    std::vector<Group> groups;
    for (const auto& [team, color] : team_colors(simulation_)) {
      groups.push_back(paint_agents({team, color}, [&, &name = team](size_t i) {
        return simulation_.registry().team_of(world_.crowd().profile_of(i)) == name;
      }));
    }
    for (size_t state = 0, teams = groups.size(); teams == 0 && state < kStateColors.size();
         ++state) {
      groups.push_back(paint_agents(
          {std::string(state_name(static_cast<int>(state))), kStateColors[state]},
          [&](size_t i) { return static_cast<size_t>(world_.crowd().state_of(i)) == state; }));
    }
    paint_wounds();
    paint_facing();
    paint_orders();
    paint_projectiles();
    for (const auto& [id, index] : world_.targets().by_id()) paint_target(world_.targets()[index]);
    paint_caption(groups);
    out_ << "</svg>\n";
  }

 private:
  /// The agents of one state, or of one team.
  struct Group {
    std::string name;
    std::string_view color;
    size_t count = 0;
  };

  Vec2 pixel(Vec2 point) const {
    const Vec2 offset = (point - (view_.min + view_.max) * 0.5) * scale_;
    return size_ * 0.5 + Vec2{offset.x, options_.y_down ? offset.y : -offset.y};
  }
  std::string pair(Vec2 point) const {
    return fmt::format("{:.1f} {:.1f}", pixel(point).x, pixel(point).y);
  }
  std::string line_through(const google::protobuf::RepeatedPtrField<v1::Vec2>& points) const {
    std::string path;
    for (const v1::Vec2& point : points) path += (path.empty() ? "M" : "L") + pair(to_vec2(point));
    return path;
  }
  double radius_px(size_t agent) const {
    return std::max(world_.profiles()[world_.crowd().profile_of(agent)].body.radius * scale_,
                    kMinRadiusPx);
  }
  bool in_view(size_t agent) const {
    return view_.grown(2).contains(get(world_.crowd().position, agent)) &&
           options_.heights.contains(world_.crowd().z_of(agent));
  }
  /// Whether a floor that is shown lies over the spot.
  bool is_covered(Spot spot) const {
    const Floors* floors = world_.level().floors();
    return floors && std::ranges::any_of(floors->all_at(spot), [&](const Footing& ground) {
             return ground.z > spot.z + kLeastHeadroomM / 2 && options_.heights.contains(ground.z);
           });
  }

  /// What blocks more is drawn later, so that water never hides a wall.
  void paint_obstacles() {
    for (size_t strength = 0; strength < kObstacleColors.size(); ++strength) {
      for (const auto& [id, entry] : simulation_.registry().obstacles) {
        if (strength_of(entry.message) == strength) paint_obstacle(entry);
      }
    }
  }

  void paint_obstacle(const NameRegistry::ObstacleEntry& entry) {
    const v1::Obstacle& obstacle = entry.message;
    const Shape& shape = world_.level().obstacle(entry.handle).shape;
    const HeightRange& heights = world_.level().obstacle(entry.handle).heights;
    if (heights.max <= options_.heights.min || heights.min > options_.heights.max) return;
    const std::string_view color = color_of(obstacle);
    std::string path;
    if (obstacle.has_polygon()) {
      path = line_through(obstacle.polygon().points()) + "Z";
      for (const v1::Outline& hole : obstacle.polygon().holes())
        path += line_through(hole.points()) + "Z";
    } else if (obstacle.has_box()) {
      const v1::Box& box = obstacle.box();
      for (const Vec2 corner :
           box_corners(to_vec2(box.center()), to_vec2(box.size()), box.angle_deg() / 360)) {
        path += (path.empty() ? "M" : "L") + pair(corner);
      }
      path += "Z";
    } else {
      for (const Capsule& edge : shape.edges()) path += "M" + pair(edge.a) + "L" + pair(edge.b);
    }
    const double width =
        std::max(2 * shape.edges().front().radius * scale_, obstacle.has_wall() ? 1.5 : 0.5);
    fmt::print(
        out_,
        R"(<path d="{0}" fill="{1}" fill-rule="evenodd" stroke="{1}" stroke-width="{2:.1f}"/>)"
        "\n",
        path, color, width);
    if (obstacle.health() >= obstacle.max_health()) return;
    constexpr double kBarPx = 30;
    const Vec2 middle = pixel((shape.bounds().min + shape.bounds().max) * 0.5);
    for (const auto& [share, fill] :
         {std::pair(1.F, kGround),
          std::pair(obstacle.health() / obstacle.max_health(), kTeamColors[3].second)}) {
      fmt::print(out_,
                 R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="4" fill="{}"/>)"
                 "\n",
                 middle.x - kBarPx / 2, middle.y + 6, kBarPx * share, fill);
    }
  }

  void paint_trail(const std::vector<Vec2>& line, bool of_target) {
    fmt::print(out_,
               R"(<polyline fill="none" stroke="{}" stroke-opacity="{}" stroke-width="2" points=")",
               of_target ? kTargetColor : "#c9d1e0", of_target ? 0.9 : 0.3);
    for (const Vec2 point : line) out_ << pair(point) << ' ';
    out_ << "\"/>\n";
  }

  Group paint_agents(Group group, auto belongs) {
    for (size_t i = 0; i < world_.crowd().size(); ++i) {
      if (!belongs(i)) continue;
      if (group.count++ == 0) fmt::print(out_, "<g fill=\"{}\">\n", group.color);
      if (!in_view(i)) continue;
      const Vec2 at = pixel(get(world_.crowd().position, i));
      fmt::print(out_,
                 R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}"{}/>)"
                 "\n",
                 at.x, at.y, radius_px(i),
                 is_covered(world_.crowd().spot_of(i)) ? R"( opacity="0.3")" : "");
    }
    if (group.count > 0) out_ << "</g>\n";
    return group;
  }

  /// A hurt agent is hollow, and the hole grows until it is only a ring.
  void paint_wounds() {
    constexpr double kWidestHole = 0.85;
    const Crowd& crowd = world_.crowd();
    for (size_t i = 0; crowd.wounds.allocated() && i < crowd.size(); ++i) {
      if (crowd.wounds[i] == 0 || !in_view(i)) continue;
      const double share = crowd.wounds[i] / world_.profiles()[crowd.profile_of(i)].health.max;
      const Vec2 at = pixel(get(crowd.position, i));
      fmt::print(out_,
                 R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="{}"/>)"
                 "\n",
                 at.x, at.y, radius_px(i) * kWidestHole * std::sqrt(share), kGround);
    }
  }

  void paint_facing() {
    fmt::print(out_, R"(<path stroke="{}" stroke-width="{:.1f}" d=")", kGround,
               std::max(0.8, scale_ / 12));
    for (size_t i = 0; i < world_.crowd().size(); ++i) {
      if (radius_px(i) < kMinRadiusForFacingPx || !in_view(i) ||
          is_covered(world_.crowd().spot_of(i)))
        continue;
      const Vec2 at = get(world_.crowd().position, i);
      const Vec2 nose = direction_at(world_.crowd().facing[i]) * (radius_px(i) / scale_);
      out_ << 'M' << pair(at + nose * 0.25) << 'L' << pair(at + nose * 0.9);
    }
    out_ << "\"/>\n";
  }

  /// A dashed line leads from each group to a ring at its goal, or from a cross that it flees.
  void paint_orders() {
    for (const auto& [order, agents, centre] : ordered_groups(world_.crowd())) {
      const Vec2 goal = order.kind == Order::kFollow ? world_.targets()[order.target].position
                                                     : Vec2(order.place);
      const std::string_view mark = order.kind == Order::kFlee
                                        ? "m-6 -6l12 12m0 -12l-12 12"
                                        : "m-7 0a7 7 0 1 0 14 0a7 7 0 1 0 -14 0";
      fmt::print(
          out_,
          R"(<g fill="none" stroke="{0}" stroke-width="2"><path stroke-dasharray="4 8" d="M{1}L{2}"/><path d="M{2}{3}"/></g>)"
          "\n",
          kOrderColor, pair(centre), pair(goal), mark);
    }
  }

  void paint_projectiles() {
    constexpr double kTailSeconds = 0.03;
    for (const Projectile& projectile : world_.projectiles()) {
      const Shot& shot = projectile.shot;
      const double flown = 1.0 * projectile.ticks_flown / world_.settings().tick_hz;
      fmt::print(out_,
                 R"(<path stroke="{}" stroke-width="{:.1f}" d="M{}L{}"/>)"
                 "\n",
                 kProjectileColor, std::max(2 * shot.radius * scale_, 2.0),
                 pair(shot.origin + shot.velocity * std::max(flown - kTailSeconds, 0.0)),
                 pair(shot.origin + shot.velocity * flown));
    }
  }

  void paint_target(const Target& target) {
    if (!options_.heights.contains(target.anchor.z)) return;
    const Vec2 at = pixel(target.position);
    const double radius = std::max(target.radius * scale_, 3.0);
    fmt::print(
        out_,
        R"(<circle cx="{0:.1f}" cy="{1:.1f}" r="{2:.1f}" fill="{3}" stroke="#fff"/>)"
        R"(<text x="{0:.1f}" y="{4:.1f}" fill="#fff" font-weight="bold" text-anchor="middle">{5}</text>)"
        "\n",
        at.x, at.y, radius, target.active ? kTargetColor : "none", at.y - radius - 4,
        xml_text(target.id));
  }

  std::string heights_shown() const {
    const Floors* floors = world_.level().floors();
    if (!floors) return "";
    return fmt::format(" · heights {:.1f} to {:.1f} m, the higher the lighter",
                       std::max(floors->heights().min, options_.heights.min),
                       std::min(floors->heights().max, options_.heights.max));
  }

  void paint_caption(const std::vector<Group>& groups) {
    fmt::print(
        out_,
        R"(<rect y="{:.0f}" width="{}" height="{}" fill="#0b0d10"/>)"
        R"(<text x="12" y="{:.0f}" fill="#e6e9ef">{} · tick {} · {} agents · {:.0f} × {:.0f} m{}</text>)"
        "\n<text x=\"12\" y=\"{:.0f}\">",
        size_.y, size_.x, kCaptionPx, size_.y + 22, xml_text(options_.title), world_.tick(),
        world_.crowd().size(), size_.x / scale_, size_.y / scale_, heights_shown(), size_.y + 44);
    for (const auto& [name, color, count] : groups) {
      if (count > 0)
        fmt::print(out_, "<tspan fill=\"{}\">● {} {}</tspan>&#160; &#160;", color, count,
                   xml_text(name));
    }
    out_ << "</text>\n";
  }

  std::ostream& out_;
  const Simulation& simulation_;
  const World& world_;
  const PictureOptions& options_;
  Rect view_;
  double scale_;
  Vec2 size_;
};

}  // namespace

void Trails::record(const World& world) {
  constexpr size_t kMostLines = 1000;
  for (const auto& [id, index] : world.targets().by_id()) {
    lines_[-int64_t{world.targets()[index].number}].push_back(world.targets()[index].position);
  }
  for (size_t i = 0; i < world.crowd().size(); ++i) {
    if (lines_.size() >= kMostLines && !lines_.contains(world.crowd().id[i])) continue;
    lines_[world.crowd().id[i]].push_back(get(world.crowd().position, i));
  }
}

void write_picture(std::ostream& out, const Simulation& simulation, const PictureOptions& options) {
  Painter(out, simulation, options).paint();
}

}  // namespace hordewire
