#include "sim/state/targets.h"

#include <algorithm>
#include <tuple>

#include "base/assert.h"
#include "base/limits.h"
#include "base/portable_math.h"

namespace hordewire {
namespace {

constexpr double kSmoothingSeconds = 0.15;
/// A longer silence is a stop, and says nothing about how often the client reports.
constexpr double kLongestReportInterval = 1;
constexpr double kMaxEstimatedSpeed = 100;
constexpr double kAnchorRadiusM = 0.4;
constexpr double kStillSpeed = 0.5;
/// Targets that are nearer to each other have no space for two default bands between them.
constexpr double kPartyM = 8;
constexpr size_t kLargestParty = 16;

void walk(Target& target, double dt) {
  const Path& path = target.path;
  const Vec2 start = target.position;
  target.lift = 0;
  double time_left = dt;
  // At most one lap, so that a loop of no length ends.
  for (size_t leg = 0; leg <= path.points.size() && time_left > 0; ++leg) {
    const double waited = std::min(target.wait_left, time_left);
    target.wait_left -= waited;
    time_left -= waited;
    if (path.loop) target.next_point %= path.points.size();
    if (time_left <= 0 || target.next_point >= path.points.size()) break;
    const Path::Point& point = path.points[target.next_point];
    const Vec2 way = point.position - target.position;
    if (way != Vec2{}) target.facing_turns = turns_of(way);
    if (length(way) >= path.speed * time_left) {
      target.position = target.position + unit(way) * (path.speed * time_left);
      break;
    }
    time_left -= length(way) / path.speed;
    target.position = point.position;
    target.anchor.z = point.position.z.value_or(target.anchor.z);
    target.facing_turns = point.facing_turns.value_or(target.facing_turns);
    target.wait_left = point.wait_seconds;
    ++target.next_point;
  }
  target.velocity = (target.position - start) * (1 / dt);
  target.last_reported = target.position;
}

void estimate_velocity(Target& target, double dt) {
  target.since_report += dt;
  const auto ease_to = [&](Vec2 velocity, double elapsed) {
    const double share = elapsed / (elapsed + kSmoothingSeconds);
    target.velocity = target.velocity + (velocity - target.velocity) * share;
    if (length_sq(target.velocity) < 1e-4) target.velocity = {};
  };
  if (std::exchange(target.position_reported, false)) {
    const double elapsed = std::min(std::exchange(target.since_report, 0), kLongestReportInterval);
    const Vec2 shift = target.position - std::exchange(target.last_reported, target.position);
    // The mean interval, since reports that arrive unevenly were still sent evenly.
    target.report_interval = target.report_interval == 0
                                 ? elapsed
                                 : target.report_interval + (elapsed - target.report_interval) / 2;
    if (target.velocity_given) return;
    ease_to(clamp_length(shift * (1 / elapsed), kMaxEstimatedSpeed), elapsed);
  } else if (!target.velocity_given && target.since_report > 1.5 * target.report_interval + 0.1) {
    ease_to({}, dt);
  }
}

void find_anchor(Target& target, const Level& level) {
  Footing ground = level.locate(target.spot());
  const Level& own = level.on_floor(ground.floor);
  constexpr double kRoomM = 2 * Level::kRayRadiusM;
  target.was_in_the_open =
      (target.was_in_the_open && !level.floors() && target.has_clearance_for(ground, kRoomM) &&
       own.ground().contains(ground)) ||
      own.fits(ground, kRoomM);
  if (!target.was_in_the_open)
    ground = own.footing_at(own.nearest_free(ground, kAnchorRadiusM).value_or(ground), ground.z);
  target.anchor = ground;
  target.floor = ground.floor;
  target.clearance = level.on_floor(ground.floor).clearance(ground, Target::kAmpleClearanceM);
}

}  // namespace

void Target::report(Vec2 to, bool teleport) {
  position = to;
  path = {};
  velocity_given = false;
  position_reported = !teleport;
  if (!teleport) return;
  ++jumps;
  last_reported = to;
  velocity = {};
  since_report = 0;
}

Targets::Targets(std::vector<Target> all, uint32_t next_number)
    : targets_(std::move(all)), next_number_(next_number) {
  for (size_t index = 1; index < targets_.size(); ++index) {
    if (targets_[index].number != 0) by_id_[targets_[index].id] = static_cast<uint16_t>(index);
  }
}

uint16_t Targets::find(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? kNone : found->second;
}

uint16_t Targets::add(const std::string& id) {
  HORDEWIRE_REQUIRE(find(id) == kNone && by_id_.size() < kMaxTargets);
  const auto vacant = std::ranges::find(targets_.begin() + 1, targets_.end(), 0U, &Target::number);
  const auto index = static_cast<uint16_t>(vacant - targets_.begin());
  if (index == targets_.size()) targets_.emplace_back();
  targets_[index].id = id;
  targets_[index].number = next_number_++;
  by_id_[id] = index;
  return index;
}

void Targets::remove(uint16_t index) {
  HORDEWIRE_REQUIRE(exists(index));
  by_id_.erase(targets_[index].id);
  targets_[index] = {};
}

void Targets::set_outline(uint16_t index, std::optional<uint32_t> obstacle) {
  targets_[index].outline = obstacle;
  had_a_base_ = true;
}

bool Targets::forget_outline(uint32_t obstacle, bool has_fallen) {
  bool found = false;
  for (size_t index = 1; had_a_base_ && index < targets_.size(); ++index) {
    if (targets_[index].outline != obstacle) continue;
    targets_[index].outline.reset();
    targets_[index].active &= !has_fallen;
    found = true;
  }
  return found;
}

std::vector<uint16_t> Targets::naming(std::string_view obstacle) const {
  std::vector<uint16_t> found;
  for (size_t index = 1; had_a_base_ && index < targets_.size(); ++index) {
    if (targets_[index].obstacle == obstacle) found.push_back(static_cast<uint16_t>(index));
  }
  return found;
}

void Targets::advance(double dt, const Level& level, bool level_changed) {
  for (Target& target : std::span(targets_).subspan(1)) {
    target.move_credit = std::min(target.move_credit + dt, Target::kMostMoveCredit);
    target.path.points.empty() ? estimate_velocity(target, dt) : walk(target, dt);
  }
  rests_.resize(targets_.size());
  for (size_t index = 1; index < targets_.size(); ++index) {
    const Target& target = targets_[index];
    Rest& rest = rests_[index];
    const bool jumped = std::exchange(rest.jumps, target.jumps) != target.jumps;
    const bool still = !jumped && length_sq(target.velocity) < kStillSpeed * kStillSpeed;
    rest.seconds = still ? std::min(rest.seconds + static_cast<float>(dt), kSetSeconds) : 0;
  }
  survey(level, level_changed);
}

void Targets::survey(const Level& level, bool level_changed) {
  std::vector<uint64_t> numbers;
  active_.clear();
  teams_.clear();
  has_bases_ = false;
  for (size_t index = 1; index < targets_.size(); ++index) {
    Target& target = targets_[index];
    if (level_changed) target.was_in_the_open = false;
    if (!target.active) continue;
    find_anchor(target, level);
    active_.push_back(static_cast<uint16_t>(index));
    numbers.push_back(target.number + target.team.hash + (target.outline ? UINT32_MAX : 0));
    teams_.push_back(target.team);
    has_bases_ |= target.outline.has_value();
  }
  std::ranges::sort(teams_);
  teams_.erase(std::ranges::unique(teams_).begin(), teams_.end());
  set_changed_ = numbers != active_numbers_;
  active_numbers_ = std::move(numbers);
  tree_.clear();
  for (const uint16_t index : active_) tree_.push_back({targets_[index].position, index});
  build_tree(0, tree_.size(), true);
  measure_apart();
  find_parties(level);
}

// A party is the first target that is in none, and those near it that it has a clear way to.
void Targets::find_parties(const Level& level) {
  parties_.assign(targets_.size(), {});
  party_members_.clear();
  for (const uint16_t first : active_) {
    if (targets_[first].apart > kPartyM || parties_[first].count > 0) continue;
    const size_t begin = party_members_.size();
    party_members_.push_back(first);
    // The search is ended by taking somebody for the nearest, at a distance that nobody beats.
    size_t tries = 2 * kLargestParty;
    Nearest bound{kPartyM * kPartyM, kNone};
    search_tree<false>(0, tree_.size(), true, targets_[first].position, bound, [&](uint16_t other) {
      const Level& own = level.on_floor(targets_[first].floor);
      if (other != first && parties_[other].count == 0 && own.holds(targets_[other].anchor) &&
          own.passable(targets_[first].anchor, targets_[other].anchor, Level::kRayRadiusM)) {
        party_members_.push_back(other);
      }
      if (--tries == 0 || party_members_.size() - begin == kLargestParty) bound = {0, kNone};
      return false;
    });
    const Party party{static_cast<uint16_t>(begin),
                      static_cast<uint16_t>(party_members_.size() - begin)};
    if (party.count == 1) party_members_.pop_back();
    std::sort(party_members_.begin() + party.first, party_members_.end());
    for (const uint16_t member : std::span(party_members_).subspan(begin)) parties_[member] = party;
  }
}

void Targets::measure_apart() {
  const bool any_displaced = std::ranges::any_of(active_, [&](uint16_t index) {
    return Vec2(targets_[index].anchor) != targets_[index].position;
  });
  for (const uint16_t index : active_) {
    Target& target = targets_[index];
    target.apart = Rect::kInfinity;
    if (active_.size() == 1) return;
    target.apart =
        length(targets_[nearest_other(index, target.position)].position - target.position);
    if (!any_displaced) continue;
    target.apart = std::min(
        target.apart, length(targets_[nearest_other(index, target.anchor)].anchor - target.anchor));
  }
}

uint16_t Targets::nearest_other(uint16_t index, Vec2 point) const {
  Nearest best{Rect::kInfinity, kNone};
  search_tree<false>(0, tree_.size(), true, point, best,
                     [=](uint16_t other) { return other != index; });
  return best.second;
}

void Targets::build_tree(size_t begin, size_t end, bool by_x) {
  if (end - begin <= kLeafSize) return;
  const size_t middle = (begin + end) / 2;
  const auto part = std::span(tree_).subspan(begin, end - begin);
  std::ranges::nth_element(part, part.begin() + static_cast<ptrdiff_t>(middle - begin), {},
                           [&](const Node& node) { return by_x ? node.at.x : node.at.y; });
  build_tree(begin, middle, !by_x);
  build_tree(middle + 1, end, !by_x);
}

void Targets::hash(Hasher& hasher) const {
  for (const Target& target : targets_) {
    hasher.add_text(target.id);
    for (const double value :
         {target.position.x, target.position.y, target.velocity.x, target.velocity.y, target.radius,
          target.facing_turns, target.wait_left, target.path.speed}) {
      hasher.add_number(value);
    }
    hasher.add(target.user_data);
    hasher.add(target.active ? 1 : 0);
    hasher.add(target.path.points.size() - target.next_point);
    if (target.team_name != Target::kDefaultTeam) hasher.add(target.team.hash);
    if (!target.obstacle.empty()) hasher.add_text(target.obstacle);
    if (target.blocked_by_agents) hasher.add_number(target.mass);
    if (target.sight_distance > 0) hasher.add_number(target.sight_distance);
    if (target.feet().z != 0) hasher.add_number(target.feet().z);
    if (target.idle_timeout == 0) continue;
    hasher.add_number(target.idle_timeout);
    hasher.add(target.idle_ticks);
  }
}

}  // namespace hordewire
