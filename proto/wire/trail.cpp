#include "proto/wire/trail.h"

#include <algorithm>

#include "base/assert.h"

namespace hordewire {
namespace {

constexpr double kMostCoastSnapshots = 3;
constexpr float kFadeSnapshots = 5;

int32_t microseconds_between(uint64_t from, uint64_t to) { return static_cast<int32_t>(to - from); }

bool are_neighbors(uint32_t from_us, uint32_t to_us, Cadence cadence) {
  return microseconds_between(from_us, to_us) < int64_t{cadence.interval_us} * 3 / 2;
}

}  // namespace

void Trail::add(const Track& track, const Source& source) {
  const auto& values = track.record.values;
  const Sample sample{
      {static_cast<float>(values[Record::kX]), static_cast<float>(values[Record::kY]),
       static_cast<float>(values[Record::kZ])},
      static_cast<uint32_t>(source.stamp.time_us),
      static_cast<uint16_t>(values[Record::kFacing] << 8),
      static_cast<uint8_t>(values[Record::kJumps])};
  const Sample last = back(0);
  const bool goes_on = count_ > 0 && last.jumps == sample.jumps;
  // A sample smooths the one before it, and so changes the picture from two before it on.
  const bool is_late = goes_on && source.shown.time_us != 0 &&
                       microseconds_between(last.time_us, source.shown.time_us) >
                           -source.cadence.interval_us / 8 * 7;
  const Pose drawn = is_late ? at(source.shown, source.cadence) : Pose();

  // One that stood is not sent until it moves, and so it stood until the snapshot before.
  if (goes_on && !are_neighbors(last.time_us, sample.time_us, source.cadence) && velocity_.x == 0 &&
      velocity_.y == 0 && velocity_.z == 0) {
    push({last.point, sample.time_us - source.cadence.interval_us, last.facing, last.jumps},
         source);
  }
  if (source.is_plain) {
    const int32_t elapsed_us = microseconds_between(back(0).time_us, sample.time_us);
    const float rate = goes_on && elapsed_us > 0 ? static_cast<float>(source.cadence.interval_us) /
                                                       static_cast<float>(elapsed_us)
                                                 : 0;
    velocity_ = {rate * (sample.point.x - last.point.x), rate * (sample.point.y - last.point.y),
                 rate * (sample.point.z - last.point.z)};
  } else {
    const auto speed = [&](size_t axis) {
      return static_cast<float>(track.velocity[axis]) / (1 << Track::kVelocityBits);
    };
    velocity_ = {speed(0), speed(1), speed(2)};
  }
  push(sample, source);
  tick_ = static_cast<uint32_t>(source.stamp.tick);
  bound_ = static_cast<uint16_t>(source.bound);

  has_offset_ =
      is_late || (has_offset_ && goes_on && offset_share(source.shown, source.cadence) > 0);
  if (!is_late) return;
  const Pose now = unfaded_at(source.shown, source.cadence);
  offset_ = {drawn.x - now.x, drawn.y - now.y, drawn.z - now.z};
  offset_time_us_ = static_cast<uint32_t>(source.shown.time_us);
}

// The newest sample so far becomes the mean of itself and its neighbours, with weights 1, 2, 1.
void Trail::push(const Sample& sample, const Source& source) {
  Sample& middle = samples_[newest_];
  const Point before = std::exchange(unsmoothed_, middle.point);
  const uint16_t facing_before = std::exchange(unsmoothed_facing_, middle.facing);
  if (source.bound > 0 && count_ > 1 && back(1).jumps == sample.jumps &&
      are_neighbors(back(1).time_us, middle.time_us, source.cadence) &&
      are_neighbors(middle.time_us, sample.time_us, source.cadence)) {
    const float most = static_cast<float>(source.bound) / 2;
    const auto smooth = [&](float from, float& value, float to) {
      value += std::min(std::max(((from - value) + (to - value)) / 4, -most), most);
    };
    smooth(before.x, middle.point.x, sample.point.x);
    smooth(before.y, middle.point.y, sample.point.y);
    smooth(before.z, middle.point.z, sample.point.z);
    middle.facing += (static_cast<int16_t>(facing_before - middle.facing) +
                      static_cast<int16_t>(sample.facing - middle.facing)) /
                     4;
  }
  newest_ = newest_ + 1 == kSamples ? 0 : newest_ + 1;
  count_ = std::min<uint8_t>(count_ + 1, kSamples);
  samples_[newest_] = sample;
}

Trail::Pose Trail::at(ShownTime time, Cadence cadence) const {
  Pose pose = unfaded_at(time, cadence);
  if (!has_offset_) return pose;
  const float share = offset_share(time, cadence);
  pose.x += share * offset_.x;
  pose.y += share * offset_.y;
  pose.z += share * offset_.z;
  return pose;
}

float Trail::offset_share(ShownTime time, Cadence cadence) const {
  const float snapshots = static_cast<float>(microseconds_between(offset_time_us_, time.time_us)) /
                          static_cast<float>(cadence.interval_us);
  return std::clamp(1 - snapshots / kFadeSnapshots, 0.F, 1.F);
}

Trail::Pose Trail::unfaded_at(ShownTime time, Cadence cadence) const {
  HORDEWIRE_ASSERT(count_ > 0);
  size_t age = 0;
  while (age + 1 < count_ && microseconds_between(back(age).time_us, time.time_us) < 0) ++age;
  const Sample& from = back(age);
  const auto moved = [&](Point way, int32_t turn, float share) {
    return Pose{from.point.x + share * way.x, from.point.y + share * way.y,
                (static_cast<float>(from.facing) + share * static_cast<float>(turn)) / 256,
                from.point.z + share * way.z};
  };
  const int32_t since_us = microseconds_between(from.time_us, time.time_us);
  if (since_us <= 0) return moved({}, 0, 0);
  if (age == 0) {
    // It goes by ticks, which stand while the room is paused.
    const auto whole = static_cast<uint64_t>(time.tick);
    const double ticks = static_cast<int32_t>(static_cast<uint32_t>(whole) - tick_) +
                         (time.tick - static_cast<double>(whole));
    return moved(velocity_, 0,
                 static_cast<float>(std::clamp(ticks / cadence.ticks, 0.0, kMostCoastSnapshots)));
  }
  const Sample& to = back(age - 1);
  if (from.jumps != to.jumps) return moved({}, 0, 0);
  return moved({to.point.x - from.point.x, to.point.y - from.point.y, to.point.z - from.point.z},
               static_cast<int16_t>(to.facing - from.facing),
               static_cast<float>(since_us) / static_cast<float>(to.time_us - from.time_us));
}

}  // namespace hordewire
