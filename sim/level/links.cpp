#include "sim/level/links.h"

#include "base/hash.h"

namespace hordewire {
namespace {

float usual_seconds(OffMeshLink::Kind kind, Spot from, Spot to) {
  constexpr double kGravity = 9.81;
  constexpr double kLeapingSpeed = 5;
  constexpr double kClimbingSpeed = 1.5;
  const double across = length(to - from) / kLeapingSpeed;
  const double rise = std::abs(to.z - from.z);
  if (kind == OffMeshLink::Kind::kTeleport) return 0;
  return static_cast<float>(kind == OffMeshLink::Kind::kClimb
                                ? across + rise / kClimbingSpeed
                                : std::max(across, std::sqrt(2 * rise / kGravity)));
}

/// A walker that is slower than this would save some metres by the lane.
double break_even_speed(const LinkLane& lane) {
  constexpr double kTrifleM = 6;
  return (length(lane.to - lane.from) - kTrifleM) / std::max<double>(lane.seconds, 0.01);
}

}  // namespace

uint64_t digest_of(const std::bitset<kMaxProfiles>& profiles) {
  uint64_t digest = 1;
  for (size_t i = 0; i < kMaxProfiles; ++i) digest = profiles[i] ? scramble(digest + i) : digest;
  return digest;
}

void Links::add(uint32_t number, OffMeshLink link, std::span<const std::array<Footing, 2>> ends) {
  HORDEWIRE_REQUIRE(number > 0 && !links_.contains(number) && !ends.empty() &&
                    2 * ends.size() <= 1 << kLaneBits);
  for (size_t unused = links_.size() + gaps_.size() + 1; unused < number; ++unused)
    gaps_.insert(static_cast<uint32_t>(unused));
  gaps_.erase(number);
  const OffMeshLink& added = links_[number] = std::move(link);
  count_users(added, true);
  for (uint32_t i = 0; i < 2 * ends.size(); i += added.both_ways ? 1 : 2) {
    const Footing& from = ends[i / 2][i % 2];
    const Footing& to = ends[i / 2][1 - i % 2];
    const LinkLane lane{number << kLaneBits | i, from, to,
                        added.seconds.value_or(usual_seconds(added.kind, from, to)), &added};
    lanes_[lane.id] = lane;
    mouths_.emplace(bin_at(from), lane.id);
    landings_.emplace(bin_at(to), lane.id);
    shortcut_speeds_.insert(break_even_speed(lane));
  }
}

void Links::remove(uint32_t number) {
  for_each_lane_of(number, [&](const LinkLane& lane) {
    mouths_.erase({bin_at(lane.from), lane.id});
    landings_.erase({bin_at(lane.to), lane.id});
    shortcut_speeds_.erase(shortcut_speeds_.find(break_even_speed(lane)));
  });
  lanes_.erase(lanes_.lower_bound(number << kLaneBits),
               lanes_.lower_bound((number + 1) << kLaneBits));
  count_users(links_.at(number), false);
  links_.erase(number);
  gaps_.insert(number);
}

void Links::count_users(const OffMeshLink& link, bool is_added) {
  const uint64_t digest = digest_of(link.profiles);
  for (size_t i = 0; i < kMaxProfiles; ++i) {
    if (link.profiles[i]) user_digests_[i] += is_added ? digest : -digest;
  }
}

std::optional<uint8_t> Links::user_of(size_t profile) const {
  if (user_digests_[profile] == 0) return {};
  return std::ranges::find(user_digests_, user_digests_[profile]) - user_digests_.begin();
}

}  // namespace hordewire
