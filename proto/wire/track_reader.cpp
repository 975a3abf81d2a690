#include "proto/wire/track_reader.h"

#include <span>

namespace hordewire {
namespace {

namespace format = track_format;

/// Calls `read(track)` for each track that a list names, when `in` is at what is said of it.
void read_list(BitReader& in, std::span<Track> tracks, auto read) {
  const size_t count = in.golomb(0);
  if (count == 0) return;
  if (count > tracks.size()) return void(in.fail());
  const unsigned low = format::gap_bits(count, tracks.size());
  size_t index = 0;
  for (size_t i = 0; i < count; ++i) {
    index += size_t{in.unary()} << low;
    if (low > 0) index += in.fixed(low);
    if (index >= tracks.size()) return void(in.fail());
    read(tracks[index++]);
  }
}

void read_leavers(BitReader& in, Tracks& tracks) {
  Track* kept = nullptr;
  Track* unmoved = nullptr;
  read_list(in, tracks, [&](Track& leaver) {
    kept = kept ? std::copy(unmoved, &leaver, kept) : &leaver;
    unmoved = &leaver + 1;
  });
  if (kept) tracks.resize(std::copy(unmoved, tracks.data() + tracks.size(), kept) - tracks.data());
}

void read_correction(BitReader& in, const Tolerance& tolerance, Track& track) {
  const format::Nudge nudge = format::kNudges[in.peek() % format::kNudges.size()];
  int32_t x = nudge.x;
  int32_t y = nudge.y;
  in.skip(nudge.bits);
  if (nudge.bits == 0) {
    in.skip(2);
    x = in.signed_golomb(format::kCorrectionOrder);
    y = in.signed_golomb(format::kCorrectionOrder);
  }
  track.correct(x, y, tolerance);
}

/// Reads a count of steps that is not zero.
int32_t read_steps(BitReader& in) {
  const bool is_negative = in.flag();
  const int64_t size = int64_t{in.golomb(0)} + 1;
  return wrapped(is_negative ? -size : size);
}

void read_climb(BitReader& in, const Tolerance& tolerance, Track& track) {
  if (!in.flag()) return track.climb(read_steps(in), tolerance);
  int32_t& z = track.record.values[Record::kZ];
  z = wrapped(int64_t{z} + in.signed_golomb(format::kRestOrder));
  track.velocity[2] = 0;
}

void read_rest(BitReader& in, Track& track) {
  for (const Record::Column axis : Track::kAxes) {
    int32_t& value = track.record.values[axis];
    value = wrapped(int64_t{value} + in.signed_golomb(format::kRestOrder));
  }
  track.record.values[Record::kFacing] = static_cast<int32_t>(in.fixed(8));
  track.stop();
}

void read_traits(BitReader& in, Record& record) {
  const uint32_t mask = in.golomb(format::kTraitMaskOrder);
  if (mask >> format::kTraits != 0) return void(in.fail());
  for (size_t trait = 0; mask >> trait != 0; ++trait) {
    if ((mask >> trait & 1) == 0) continue;
    record.values[format::kFirstTrait + trait] =
        static_cast<int32_t>(trait == 0 ? in.golomb(format::kStateOrder) : in.wide());
  }
}

/// `track` is the arrival before, from which the height and the traits go on.
void read_arrival(BitReader& in, const BlockHead& head, const Tolerance& tolerance,
                  bool has_heights, Track& track) {
  auto& values = track.record.values;
  const bool moves = in.flag();
  const bool is_rough = moves && !head.is_key;
  for (const auto& [axis, tile] :
       {std::pair(Record::kX, head.key.tile_x), {Record::kY, head.key.tile_y}}) {
    values[axis] =
        is_rough
            ? format::rough_place(tile, in.fixed(format::rough_place_bits(tolerance)), tolerance)
            : wrapped(int64_t{format::place_origin(tile)} + in.fixed(format::kPlaceBits));
  }
  if (has_heights)
    values[Record::kZ] =
        wrapped(int64_t{values[Record::kZ]} + in.signed_golomb(format::kHeightOrder));
  values[Record::kFacing] = static_cast<int32_t>(in.fixed(8));
  track.velocity = {};
  track.quiet = {};
  for (size_t axis = 0; moves && axis < (has_heights ? 3 : 2); ++axis) {
    track.velocity[axis] = Track::to_velocity(
        is_rough ? int64_t{in.signed_golomb(format::kRoughVelocityOrder)} << Track::kVelocityBits
                 : in.signed_golomb(format::kVelocityOrder));
  }
  if (moves && !is_rough) {
    for (uint8_t& count : track.quiet) count = static_cast<uint8_t>(in.fixed(format::kQuietBits));
  }
  track.aim(tolerance);
  read_traits(in, track.record);
}

void read_arrivals(BitReader& in, const BlockHead& head, const Tolerance& tolerance,
                   Tracks& tracks) {
  const size_t count = in.golomb(0);
  if (count == 0) return;
  if (count > kMaxChunkRecords - tracks.size()) return void(in.fail());
  const bool has_heights = in.flag();
  const unsigned id_order = count > 1 ? in.fixed(format::kIdOrderBits) : 0;
  // In a step the first goes on from the first who was there, whose traits it most likely has.
  Track track;
  if (!tracks.empty()) track.record = tracks.front().record;
  track.record.values[Record::kZ] = 0;
  for (size_t i = 0; i < count && in.ok(); ++i) {
    const uint64_t id = i == 0 ? in.wide() : uint64_t{track.record.id} + 1 + in.golomb(id_order);
    const auto place =
        std::ranges::lower_bound(tracks, id, {}, [](const Track& held) { return held.record.id; });
    if (id > UINT32_MAX || (place != tracks.end() && place->record.id == id))
      return void(in.fail());
    track.record.id = static_cast<uint32_t>(id);
    read_arrival(in, head, tolerance, has_heights, track);
    tracks.insert(place, track);
  }
}

}  // namespace

std::optional<BlockHead> read_head(BitReader& in) {
  BlockHead head;
  head.key.layer = static_cast<Layer>(std::min<size_t>(in.golomb(0), kLayerCount));
  head.key.tile_x = in.signed_golomb(format::kTileOrder);
  head.key.tile_y = in.signed_golomb(format::kTileOrder);
  head.key.page = in.golomb(0);
  head.is_key = in.flag();
  head.is_coarse = in.flag();
  head.age = in.golomb(0) + (head.is_key ? 0 : 1);
  return in.ok() ? std::optional(head) : std::nullopt;
}

bool read_body(BitReader in, const BlockHead& head, uint64_t sequence, int32_t error_bound,
               Tracks& tracks) {
  const Tolerance tolerance = Tolerance::of(error_bound, head.key.layer, head.is_coarse);
  if (head.is_key) {
    tracks.clear();
  } else {
    read_leavers(in, tracks);
    const Track::Span span = Track::Span::ending_at(sequence, head.age);
    for (Track& track : tracks) track.advance(span);
    read_list(in, tracks, [&](Track& track) { read_correction(in, tolerance, track); });
    read_list(in, tracks, [&](Track& track) { read_climb(in, tolerance, track); });
    read_list(in, tracks,
              [&](Track& track) { track.turn(int64_t{read_steps(in)} * tolerance.facing_step); });
    read_list(in, tracks, [&](Track& track) { read_rest(in, track); });
    read_list(in, tracks, [&](Track& track) { read_traits(in, track.record); });
  }
  read_arrivals(in, head, tolerance, tracks);
  return in.has_ended();
}

}  // namespace hordewire
