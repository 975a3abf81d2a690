#pragma once

// Writes whole tracks: those of a key, and those that join a chunk in a step.

#include <span>
#include <utility>

#include "base/assert.h"
#include "proto/wire/bits.h"
#include "proto/wire/track_format.h"

namespace hordewire {

/// Writes what turns `traits` into those of `truth`, and does so.
inline void write_traits(BitWriter& out, const Record& truth, std::span<int32_t> traits) {
  const auto wanted =
      std::span(truth.values).subspan<track_format::kFirstTrait, track_format::kTraits>();
  uint32_t mask = 0;
  for (size_t trait = 0; trait < wanted.size(); ++trait)
    mask |= (wanted[trait] != traits[trait] ? 1U : 0U) << trait;
  out.golomb(mask, track_format::kTraitMaskOrder);
  for (size_t trait = 0; mask >> trait != 0; ++trait) {
    if ((mask >> trait & 1) == 0) continue;
    const auto value = static_cast<uint32_t>(traits[trait] = wanted[trait]);
    trait == 0 ? out.golomb(value, track_format::kStateOrder) : out.wide(value);
  }
}

/// Writes the list of arrivals, each of which goes on from the one before.
class ArrivalWriter {
 public:
  /// The first goes on from the traits of `first_stayer`.
  ArrivalWriter(BitWriter& out, const BlockHead& head, std::span<const Track> arrivals,
                const Record& first_stayer)
      : out_(out), head_(head) {
    out.golomb(static_cast<uint32_t>(arrivals.size()), 0);
    if (arrivals.empty()) return;
    has_heights_ = std::ranges::any_of(arrivals, [](const Track& track) {
      return track.record.values[Record::kZ] != 0 || track.velocity[2] != 0;
    });
    out.flag(has_heights_);
    if (arrivals.size() > 1) {
      const uint32_t spread = arrivals.back().record.id - arrivals.front().record.id;
      id_order_ = std::bit_width(spread / (arrivals.size() - 1) >> 1);
      out.fixed(id_order_, track_format::kIdOrderBits);
    }
    last_ = first_stayer;
    last_.values[Record::kZ] = 0;
  }

  void write_exactly(const Track& track) {
    begin(track);
    write_place(track.record);
    write_height_and_facing(track.record);
    for (size_t axis = 0; axis < moving_axes(track); ++axis)
      out_.signed_golomb(track.velocity[axis], track_format::kVelocityOrder);
    if (track.is_moving()) {
      for (const uint8_t count : track.quiet) out_.fixed(count, track_format::kQuietBits);
    }
    write_traits(out_, track.record, std::span(last_.values).subspan(track_format::kFirstTrait));
  }

  /// Rounds the track as a reader will get it.
  void write_roughly(const Tolerance& tolerance, Track& track) {
    if (!track.is_moving()) return write_exactly(track);
    begin(track);
    for (const auto& [axis, tile] : tiles()) {
      const auto inside = static_cast<uint32_t>(track.record.values[axis] - (tile << kTileBits));
      HORDEWIRE_ASSERT(inside >> kTileBits == 0);
      out_.fixed(inside / tolerance.step, track_format::rough_place_bits(tolerance));
      track.record.values[axis] =
          track_format::rough_place(tile, inside / tolerance.step, tolerance);
    }
    write_height_and_facing(track.record);
    for (size_t axis = 0; axis < moving_axes(track); ++axis)
      out_.signed_golomb(track.velocity[axis] >> Track::kVelocityBits,
                         track_format::kRoughVelocityOrder);
    write_traits(out_, track.record, std::span(last_.values).subspan(track_format::kFirstTrait));
  }

 private:
  std::array<std::pair<Record::Column, int32_t>, 2> tiles() const {
    return {{{Record::kX, head_.key.tile_x}, {Record::kY, head_.key.tile_y}}};
  }
  size_t moving_axes(const Track& track) const {
    return !track.is_moving() ? 0 : has_heights_ ? 3 : 2;
  }

  void begin(const Track& track) {
    const uint32_t id = track.record.id;
    std::exchange(is_first_, false) ? out_.wide(id) : out_.golomb(id - last_.id - 1, id_order_);
    last_.id = id;
    out_.flag(track.is_moving());
  }

  void write_place(const Record& record) {
    for (const auto& [axis, tile] : tiles()) {
      const auto place =
          static_cast<uint32_t>(record.values[axis] - track_format::place_origin(tile));
      HORDEWIRE_ASSERT(place >> track_format::kPlaceBits == 0);
      out_.fixed(place, track_format::kPlaceBits);
    }
  }

  void write_height_and_facing(const Record& record) {
    const int32_t z = record.values[Record::kZ];
    if (has_heights_)
      out_.signed_golomb(wrapped(int64_t{z} - std::exchange(last_.values[Record::kZ], z)),
                         track_format::kHeightOrder);
    out_.fixed(record.values[Record::kFacing], 8);
  }

  BitWriter& out_;
  const BlockHead& head_;
  bool has_heights_ = false;
  unsigned id_order_ = 0;
  bool is_first_ = true;
  Record last_;
};

}  // namespace hordewire
