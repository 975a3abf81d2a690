// A level at a small scale either routes, or gets a warning that says why not.

#include "sim/commands/routing_review.h"

#include <gmock/gmock.h>

#include "tests/support/files.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> warnings_of(Scenario& s) {
  std::vector<std::string> texts;
  for (const Fault& warning : review_routing(s.world(), s.simulation().registry()))
    texts.push_back(warning.text());
  return texts;
}

/// One corridor, two tiles wide, that winds to and fro eight times. An agent is at one end.
std::string winding_level(const TempDir& folder, double tile_m, double radius) {
  constexpr size_t kWidth = 40;
  std::string map = fmt::format("type octile\nheight 23\nwidth {}\nmap\n", kWidth);
  for (int row = 0; row < 23; ++row) {
    std::string tiles(kWidth, row % 3 == 2 ? '@' : '.');
    tiles.replace(row % 2 == 0 ? kWidth - 2 : 0, 2, "..");
    map += tiles + "\n";
  }
  return fmt::format("level = {{file = '{}', meters_per_tile = {}}}", folder.write("a.map", map),
                     tile_m) +
         profile(fmt::format("body.radius = {}", radius)) +
         target_at(Vec2{1, 22} * tile_m, "p", fmt::format("radius = {}", radius)) +
         agent_at(Vec2{1, 1} * tile_m);
}

TEST(RoutingReview, ASmallLevelIsWarnedOfExactlyWhenItDoesNotRoute) {
  const TempDir folder;
  int routed = 0;
  for (const double tile_m : {2.0, 1.0, 0.7, 0.5, 0.35, 0.25, 0.15}) {
    Scenario s(winding_level(folder, tile_m, 0.4 * tile_m));
    const std::vector<std::string> warnings = warnings_of(s);
    const double limit = 20 + 100 * tile_m;
    const auto arrived = [&] { return length(s.body().position - s.target()) < 2 * tile_m + 0.3; };
    if (s.run_until(limit, arrived) < limit) {
      ++routed;
      EXPECT_THAT(warnings, IsEmpty()) << tile_m;
    } else {
      EXPECT_THAT(warnings, ElementsAre(HasSubstr("profiles.default.routing: finds no way out")))
          << tile_m;
    }
  }
  EXPECT_GE(routed, 3);
}

TEST(RoutingReview, SmallRoomsWithDoorsExactlyAsWideAsTheBodyAreWarnedOf) {
  const TempDir folder;
  std::string map = "type octile\nheight 64\nwidth 64\nmap\n";
  for (int y = 0; y < 64; ++y, map += '\n') {
    for (int x = 0; x < 64; ++x) {
      const bool is_door = (x % 8 == 0 && x > 0 && y % 8 == 2 + x / 8 % 5) ||
                           (y % 8 == 0 && y > 0 && x % 8 == 6 - y / 8 % 5);
      map += (x % 8 == 0 || y % 8 == 0) && !is_door ? '@' : '.';
    }
  }
  Scenario s(
      fmt::format("level = {{file = '{}', meters_per_tile = 0.1}}", folder.write("a.map", map)) +
      profile("body.radius = 0.05") + target_at({6, 6}, "p", "radius = 0.05") +
      agent_at({0.4, 0.4}));
  EXPECT_THAT(warnings_of(s), ElementsAre(HasSubstr("profiles.default.routing: finds no way out")));
  s.run(5);
  EXPECT_EQ(s.body().state, AgentState::kUnreachable);
}

TEST(RoutingReview, ACrowdOfBodiesTooSmallForJamsToBeMeasuredIsWarnedOf) {
  const auto crowd_of = [](const char* body) {
    Scenario s(profile(body) + box_at({}, {25, 2.5}) + horde_in(200, {0, -9}, 5));
    return warnings_of(s);
  };
  EXPECT_THAT(crowd_of("body.radius = 0.1"), ElementsAre(HasSubstr("may set behind a corner")));
  EXPECT_THAT(crowd_of("body.radius = 0.2"), ElementsAre());
}

TEST(RoutingReview, ABodyThatIsWiderThanThePassagesIsNamed) {
  const TempDir folder;
  Scenario s(winding_level(folder, 0.5, 0.6));
  EXPECT_THAT(warnings_of(s),
              ElementsAre(HasSubstr("profiles.default.body.radius: makes a body 1.2 m wide")));
}

TEST(RoutingReview, SoundLevelsGetNoWarning) {
  for (const char* name : {"demo.toml", "crypt.toml", "depot.toml", "yard.toml", "square.toml"}) {
    Scenario s(example_scene(name));
    EXPECT_THAT(warnings_of(s), IsEmpty()) << name;
  }
  Scenario sealed("[[obstacles]]\nwall.points = [[0, 0], [9, 0], [9, 9], [0, 9], [0, 0]]");
  EXPECT_THAT(warnings_of(sealed), IsEmpty());
}

}  // namespace
}  // namespace hordewire
