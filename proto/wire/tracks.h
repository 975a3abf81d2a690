#pragma once

// Dead reckoning. Both ends of the stream run this same integer arithmetic, so the server knows
// where every client has an agent, and sends a correction only when that is too far off.

#include <memory_resource>
#include <span>
#include <vector>

#include "proto/wire/shorts.h"
#include "proto/wire/track.h"

namespace hordewire {

/// Returns the direction of each vector, in 256ths of a turn, to within one.
Shorts headings_of(Shorts x, Shorts y);
/// Returns the short way from one facing to another, from -128 to 127.
inline Shorts turns_between(Shorts from, Shorts to) {
  return shorts::with_sign((shorts::wrapping(to) - shorts::wrapping(from)) << 8) >> 8;
}

/// One chunk's tracks, in ascending order of id. What changes in every snapshot is kept in columns
/// of 16 bits, so that eight tracks advance at once.
class Tracks {
 public:
  static constexpr size_t kLanes = kShortLanes;

  static constexpr size_t kMostGroups = (kMaxChunkRecords + kLanes - 1) / kLanes;

  /// Eight tracks on the level. The lanes after the last track are zeros, but for `quiet`.
  struct Group {
    /// These are the low bits of x and y. The tile has the rest.
    std::array<Shorts, 2> place{};
    Shorts facing{};
    std::array<Shorts, 2> velocity{};
    std::array<Shorts, 2> quiet{};
  };
  /// What seldom changes of one track.
  struct Details {
    uint32_t id = 0;
    /// These are the record's values from the state on. The last is the height.
    std::array<int32_t, Record::kColumnCount - Record::kState> values{};
    int16_t climb_velocity = 0;
    /// Only the server keeps these. The first two count the snapshots for which the agent itself
    /// has not moved, and has kept its height. The rest are the low bits of its last true pose.
    uint8_t still = 0;
    uint8_t level = 0;
    uint32_t true_place = 0;
    uint16_t true_z = 0;
    uint8_t true_facing = 0;

    int32_t& z() { return values.back(); }
  };
  /// The snapshots that one step spans. The sequence decides in which of them a fraction of a unit
  /// adds up to a whole one, so that positions need no fraction.
  struct Span {
    static constexpr Span ending_at(uint64_t sequence, uint32_t age) {
      const auto from = static_cast<int16_t>((sequence - age) % (1 << Track::kVelocityBits));
      return {from, static_cast<int16_t>(from + std::min(age, 255U))};
    }
    int16_t from = 0;
    int16_t to = 0;
  };

  explicit Tracks(std::pmr::memory_resource* memory = std::pmr::get_default_resource())
      : groups_(memory), details_(memory) {}

  size_t size() const { return details_.size(); }
  bool empty() const { return details_.empty(); }
  [[gnu::always_inline]] Track operator[](size_t i) const {
    const Group& group = groups_[i / kLanes];
    const size_t lane = i % kLanes;
    const auto along = [&](size_t axis) {
      return wrapped(int64_t{corner_[axis]} +
                     static_cast<int16_t>(group.place[axis][lane] - int64_t{corner_[axis]}));
    };
    const Details& of = details_[i];
    const auto& rest = of.values;
    return {
        {of.id,
         {along(0), along(1), group.facing[lane], rest[0], rest[1], rest[2], rest[3], rest[4],
          rest[5], rest[6]}},
        {group.velocity[0][lane], group.velocity[1][lane], of.climb_velocity},
        {static_cast<uint8_t>(group.quiet[0][lane]), static_cast<uint8_t>(group.quiet[1][lane])}};
  }
  std::vector<Track> list() const;
  std::span<const Group> groups() const { return groups_; }
  std::span<Details> details() { return details_; }
  void prefetch() const;

  /// Leaves none. Those to come must keep within 500 m of this chunk's tile.
  void reset(const ChunkKey& key);
  /// Returns null, and changes nothing, if a track has that id.
  Details* insert(const Track& track);
  void erase(size_t i);

  /// Moves each track on, and turns it towards the way that it goes. Returns whether any moves.
  bool advance(Span span, const Tolerance& tolerance);
  /// Moves a track by so many steps along x and y.
  void correct(size_t i, int32_t x, int32_t y, const Tolerance& tolerance);
  /// Does the same for all tracks at once, by a few steps. Each of `nudges` has the steps of
  /// a group's tracks: those along x in the low bytes, and those along y in the high ones.
  void nudge(std::span<const Shorts> nudges, const Tolerance& tolerance);
  void climb(size_t i, int32_t steps, const Tolerance& tolerance);
  /// Moves a track's height by `by`, and stops it there.
  void level_off(size_t i, int32_t by);
  void turn(size_t i, int64_t by) {
    Shorts& facing = groups_[i / kLanes].facing;
    facing[i % kLanes] = static_cast<uint8_t>(facing[i % kLanes] + by);
  }
  /// Moves a track by so much on each axis, and stops it there.
  void rest(size_t i, std::array<int32_t, 3> by, int32_t facing);

 private:
  std::pmr::vector<Group> groups_;
  std::pmr::vector<Details> details_;
  std::array<int32_t, 2> corner_{};
  /// This is false only if no track has a velocity along z.
  bool may_climb_ = false;
};

}  // namespace hordewire
