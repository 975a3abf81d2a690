#include "proto/wire/tracks.h"

#include <bit>
#include <cstring>
#include <utility>

#include "base/prefetch.h"

namespace hordewire {
namespace {

using Group = Tracks::Group;
using shorts::kLaneNumbers;
using shorts::with_sign;
using shorts::wrapping;
using Ints = int32_t __attribute__((vector_size(16)));
using Floats = float __attribute__((vector_size(16)));
constexpr size_t kLanes = Tracks::kLanes;

/// Returns the 64ths of a correction that go into the velocity: 32, 24, 18, 14, 10, 7 and 4 for 1
/// to 7 snapshots since the last one. An error that took long to build up means that the velocity
/// was nearly right.
Shorts gains_for(Shorts quiet) {
  return shorts::max(shorts::max(40 - 8 * quiet, 30 - 4 * quiet), 25 - 3 * quiet);
}
constexpr int32_t kHeightGain = 24;

int64_t velocity_for(int32_t step, int64_t gain) { return (step * gain + 2) / 4; }

/// Calls `narrow(a, b)` for the even lanes and then for the odd ones, as 32 bits each. No lane may
/// be negative, and each result must fit 16 bits without a sign.
[[gnu::always_inline]] inline Shorts by_halves(Shorts a, Shorts b, auto narrow) {
  const auto even = [](Shorts of) { return std::bit_cast<Ints>(of) & 0xffff; };
  const auto odd = [](Shorts of) { return std::bit_cast<Ints>(of) >> 16; };
  return std::bit_cast<Shorts>(narrow(even(a), even(b)) | narrow(odd(a), odd(b)) << 16);
}

/// Returns the shorter side of each vector over the longer, in 256ths.
[[gnu::always_inline]] inline Shorts slopes_of(Shorts x, Shorts y) {
  const Shorts across = shorts::abs(x);
  const Shorts up = shorts::abs(y);
  const Shorts high = shorts::max(shorts::max(across, up), Shorts{} + 1);
  // Floats hold all of this exactly but the quotient, which is never so near to a whole number that
  // it rounds up to it.
  return by_halves(shorts::min(across, up), high, [](Ints rise, Ints run) {
    const auto to_floats = [](Ints of) { return __builtin_convertvector(of, Floats); };
    return __builtin_convertvector(to_floats(rise << 8) / to_floats(run), Ints);
  });
}

[[gnu::always_inline]] inline Shorts headings(Shorts x, Shorts y, Shorts slopes) {
  // This equals the protocol's (s × (11,008 - 11 s) + 32,768) / 2¹⁶ for every slope, in 16 bits.
  const UnsignedShorts slope = wrapping(shorts::min(slopes, Shorts{} + 255));
  Shorts angle = with_sign((43 * slope + 127 - ((slope * slope >> 4) * 11 >> 4)) >> 8);
  const auto mirror = [&](Shorts mirrors, int16_t sum) {
    angle = (angle ^ mirrors) + (mirrors & static_cast<int16_t>(sum + 1));
  };
  mirror(shorts::abs(y) > shorts::abs(x), 64);
  mirror(x < 0, 128);
  mirror(y < 0, 256);
  return angle;
}

/// Tells which tracks go so fast that the way they go means something.
class SpeedTest {
 public:
  explicit SpeedTest(const Tolerance& tolerance)
      : least_(tolerance.bound == 0
                   ? kUnreached
                   : std::min<int64_t>(int64_t{2} * tolerance.bound << Track::kVelocityBits,
                                       kUnreached)) {}

  [[gnu::always_inline]] Shorts operator()(Shorts x, Shorts y) const {
    if (least_ > kMostForShorts) [[unlikely]]
      return lane_by_lane(x, y);
    const Shorts least = Shorts{} + static_cast<int16_t>(least_);
    const UnsignedShorts across = wrapping(shorts::min(shorts::abs(x), least));
    const UnsignedShorts up = wrapping(shorts::min(shorts::abs(y), least));
    return across * across + up * up >= wrapping(least) * wrapping(least);
  }

 private:
  static constexpr int64_t kUnreached = 2 * INT16_MAX;
  /// Twice the square of this fits 16 bits.
  static constexpr int64_t kMostForShorts = 181;

  Shorts lane_by_lane(Shorts x, Shorts y) const {
    Shorts is_fast{};
    for (size_t lane = 0; lane < kLanes; ++lane)
      is_fast[lane] = x[lane] * x[lane] + y[lane] * y[lane] >= least_ * least_ ? -1 : 0;
    return is_fast;
  }

  int64_t least_;
};

/// `moves` holds for the tracks that move along any axis.
[[gnu::always_inline]] inline void move_group(Group& group, Shorts moves, Tracks::Span span) {
#pragma GCC unroll 2
  for (size_t axis = 0; axis < 2; ++axis) {
    // The whole units and the fraction are taken apart, so that no product needs more bits.
    const UnsignedShorts whole = wrapping(group.velocity[axis] >> Track::kVelocityBits);
    const UnsignedShorts fraction = wrapping(group.velocity[axis]) % (1 << Track::kVelocityBits);
    const auto from = static_cast<uint16_t>(span.from);
    const auto count = static_cast<uint16_t>(span.to - span.from);
    const UnsignedShorts left_over = fraction * from % (1 << Track::kVelocityBits);
    group.place[axis] = with_sign(wrapping(group.place[axis]) + whole * count +
                                  ((left_over + fraction * count) >> Track::kVelocityBits));
    group.quiet[axis] = shorts::min((group.quiet[axis] & moves) + 1, Shorts{} + Track::kMostQuiet);
  }
}

[[gnu::always_inline]] inline void turn_group(Group& group, Shorts slopes, SpeedTest is_fast) {
  const auto [x, y] = group.velocity;
  const Shorts turn = (turns_between(group.facing, headings(x, y, slopes)) + 2) >> 2;
  group.facing = (group.facing + (turn & is_fast(x, y))) & 255;
}

template <class Visit>
[[gnu::always_inline]] inline void for_each_column(Group& one, Group& other, Visit visit) {
  visit(one.facing, other.facing);
#pragma GCC unroll 2
  for (size_t axis = 0; axis < 2; ++axis) {
    visit(one.place[axis], other.place[axis]);
    visit(one.velocity[axis], other.velocity[axis]);
    visit(one.quiet[axis], other.quiet[axis]);
  }
}

/// Moves the lanes from `first` on up by one. The lowest takes the highest of `below`.
void shift_up(Group& group, Group& below, int16_t first) {
  for_each_column(group, below, [&](Shorts& lanes, Shorts lower) {
    Shorts moved = __builtin_shufflevector(Shorts{}, lanes, 7, 8, 9, 10, 11, 12, 13, 14);
    moved[0] = lower[kLanes - 1];
    lanes = kLaneNumbers >= first ? moved : lanes;
  });
}

/// Moves the lanes after `first` down by one. The highest takes the lowest of `above`.
void shift_down(Group& group, Group& above, int16_t first) {
  for_each_column(group, above, [&](Shorts& lanes, Shorts higher) {
    Shorts moved = __builtin_shufflevector(lanes, Shorts{}, 1, 2, 3, 4, 5, 6, 7, 8);
    moved[kLanes - 1] = higher[0];
    lanes = kLaneNumbers >= first ? moved : lanes;
  });
}

}  // namespace

Shorts headings_of(Shorts x, Shorts y) { return headings(x, y, slopes_of(x, y)) & 255; }

std::vector<Track> Tracks::list() const {
  std::vector<Track> all;
  all.reserve(size());
  for (size_t i = 0; i < size(); ++i) all.push_back((*this)[i]);
  return all;
}

void Tracks::prefetch() const {
  prefetch_span<Group>(groups_);
  prefetch_span<Details>(details_);
}

void Tracks::reset(const ChunkKey& key) {
  groups_.clear();
  details_.clear();
  corner_ = {wrapped(int64_t{key.tile_x} << kTileBits), wrapped(int64_t{key.tile_y} << kTileBits)};
  may_climb_ = false;
}

Tracks::Details* Tracks::insert(const Track& track) {
  const Record& record = track.record;
  const auto place = empty() || details_.back().id < record.id
                         ? details_.end()
                         : std::ranges::lower_bound(details_, record.id, {}, &Details::id);
  if (place != details_.end() && place->id == record.id) return nullptr;
  const auto i = static_cast<size_t>(place - details_.begin());
  if (size() % kLanes == 0) groups_.emplace_back();
  Group& group = groups_[i / kLanes];
  const size_t lane = i % kLanes;
  for (Group* later = &groups_.back(); later != &group; --later) shift_up(*later, later[-1], 0);
  if (i != size()) shift_up(group, group, static_cast<int16_t>(lane));
  for (size_t axis = 0; axis < 2; ++axis) {
    group.place[axis][lane] = static_cast<int16_t>(record.values[Track::kAxes[axis]]);
    group.velocity[axis][lane] = track.velocity[axis];
    group.quiet[axis][lane] = track.quiet[axis];
  }
  group.facing[lane] = static_cast<uint8_t>(record.values[Record::kFacing]);
  Details added{.id = record.id, .climb_velocity = track.velocity[2]};
  std::memcpy(added.values.data(), &record.values[Record::kState], sizeof added.values);
  may_climb_ |= track.velocity[2] != 0;
  return &*details_.insert(place, added);
}

void Tracks::erase(size_t i) {
  Group none;
  auto lane = static_cast<int16_t>(i % kLanes);
  for (size_t group = i / kLanes; group < groups_.size(); ++group, lane = 0)
    shift_down(groups_[group], group + 1 < groups_.size() ? groups_[group + 1] : none, lane);
  details_.erase(details_.begin() + static_cast<ptrdiff_t>(i));
  if (size() % kLanes == 0) groups_.pop_back();
}

bool Tracks::advance(Span span, const Tolerance& tolerance) {
  const SpeedTest is_fast(tolerance);
  const bool had_climbers = std::exchange(may_climb_, false);
  Shorts any_moves{};
  std::array<Shorts, kMostGroups> slopes;
  for (size_t first = 0; Group& group : groups_) {
    Shorts moves = (group.velocity[0] | group.velocity[1]) != 0;
    for (size_t i = first; had_climbers && i < std::min(first + kLanes, size()); ++i) {
      const int32_t speed = details_[i].climb_velocity;
      if (speed == 0) continue;
      int32_t& z = details_[i].z();
      z = wrapped(int64_t{z} + (speed * span.to >> Track::kVelocityBits) -
                  (speed * span.from >> Track::kVelocityBits));
      moves |= kLaneNumbers == static_cast<int16_t>(i - first);
      may_climb_ = true;
    }
    move_group(group, moves, span);
    slopes[first / kLanes] = slopes_of(group.velocity[0], group.velocity[1]);
    any_moves |= moves;
    first += kLanes;
  }
  // In one loop, each group's turn would wait for its division.
  for (const Shorts* slope = slopes.data(); Group& group : groups_)
    turn_group(group, *slope++, is_fast);
  return shorts::bits_of(any_moves) != 0;
}

void Tracks::correct(size_t i, int32_t x, int32_t y, const Tolerance& tolerance) {
  Group& group = groups_[i / kLanes];
  const size_t lane = i % kLanes;
  for (size_t axis = 0; axis < 2; ++axis) {
    const int64_t steps = axis == 0 ? x : y;
    if (steps == 0) continue;
    const int64_t change = steps * velocity_for(tolerance.step, gains_for(group.quiet[axis])[lane]);
    group.place[axis][lane] =
        static_cast<int16_t>(group.place[axis][lane] + steps * tolerance.step);
    group.velocity[axis][lane] = Track::to_velocity(group.velocity[axis][lane] + change);
    group.quiet[axis][lane] = 0;
  }
}

void Tracks::nudge(std::span<const Shorts> nudges, const Tolerance& tolerance) {
  const auto step = static_cast<uint16_t>(tolerance.step);
  for (const Shorts* both = nudges.data(); Group& group : groups_) {
    const std::array by_axis{with_sign(wrapping(*both) << 8) >> 8, *both >> 8};
    ++both;
#pragma GCC unroll 2
    for (size_t axis = 0; axis < 2; ++axis) {
      const Shorts steps = by_axis[axis];
      const Shorts change =
          with_sign(wrapping(steps) * ((step * wrapping(gains_for(group.quiet[axis])) + 2) / 4));
      group.place[axis] = with_sign(wrapping(group.place[axis]) + wrapping(steps) * step);
      group.velocity[axis] = shorts::limited_sum(group.velocity[axis], change);
      group.quiet[axis] &= steps == 0;
    }
  }
}

void Tracks::climb(size_t i, int32_t steps, const Tolerance& tolerance) {
  Details& of = details_[i];
  of.z() = wrapped(of.z() + int64_t{steps} * tolerance.step);
  of.climb_velocity = Track::to_velocity(
      of.climb_velocity + int64_t{steps} * velocity_for(tolerance.step, kHeightGain));
  may_climb_ = true;
}

void Tracks::level_off(size_t i, int32_t by) {
  details_[i].z() = wrapped(int64_t{details_[i].z()} + by);
  details_[i].climb_velocity = 0;
}

void Tracks::rest(size_t i, std::array<int32_t, 3> by, int32_t facing) {
  Group& group = groups_[i / kLanes];
  const size_t lane = i % kLanes;
  for (size_t axis = 0; axis < 2; ++axis) {
    group.place[axis][lane] = static_cast<int16_t>(int64_t{group.place[axis][lane]} + by[axis]);
    group.velocity[axis][lane] = 0;
  }
  group.facing[lane] = static_cast<uint8_t>(facing);
  level_off(i, by[2]);
}

}  // namespace hordewire
