#include "proto/wire/track_reader.h"

#include <span>

namespace hordewire {
namespace {

namespace format = track_format;

/// With fewer zeros than this, one look at the bits has all of a gap.
constexpr unsigned kLongestShortGap = 32;
/// With fewer than this, it has two whole entries of a gap and a nudge each.
constexpr unsigned kLongestQuickGap =
    BitReader::kPeekedBits / 2 - format::gap_bits(1, kMaxChunkRecords) - format::kLongestNudgeCode;

[[gnu::always_inline]] inline size_t read_gap(BitReader& in, unsigned low) {
  const uint64_t bits = in.peek();
  const unsigned zeros = std::countr_zero(bits | uint64_t{1} << kLongestShortGap);
  if (zeros == kLongestShortGap) [[unlikely]] {
    const size_t high = in.unary();
    return (high << low) + in.fixed(low);
  }
  in.skip(zeros + 1 + low);
  return (size_t{zeros} << low) + low_bits(bits >> (zeros + 1), low);
}

/// Calls `read(index)` for each of `total` tracks that a list names, when `in` is at what is said
/// of it.
void read_list(BitReader& in, size_t total, auto read) {
  const size_t count = in.golomb(0);
  if (count == 0) return;
  if (count > total) return void(in.fail());
  const unsigned low = format::gap_bits(count, total);
  for (size_t i = 0, index = 0; i < count; ++i) {
    index += read_gap(in, low);
    if (index >= total) return void(in.fail());
    read(index++);
  }
}

struct Nudge {
  int8_t x = 0;
  int8_t y = 0;
  /// This is 0 where the bits begin a larger correction.
  uint16_t length = 0;
};

/// The nudges, by the next bits of a block.
constexpr auto kNudges = [] {
  std::array<Nudge, 1 << format::kLongestNudgeCode> nudges;
  format::for_each_nudge([&](int x, int y, format::Code code) {
    for (size_t bits = code.bits; bits < nudges.size(); bits += size_t{1} << code.length)
      nudges[bits] = {static_cast<int8_t>(x), static_cast<int8_t>(y), code.length};
  });
  return nudges;
}();

/// Reads an entry of any size from the list of corrections, and returns the index that it names.
[[gnu::noinline]] size_t read_correction(BitReader& in, size_t index, unsigned low,
                                         const Tolerance& tolerance, Tracks& tracks) {
  index += read_gap(in, low);
  if (index >= tracks.size()) return index;
  const Nudge nudge = kNudges[in.peek() % kNudges.size()];
  const bool is_large = nudge.length == 0;
  in.skip(is_large ? 2 : nudge.length);
  const int32_t x = is_large ? in.signed_golomb(format::kCorrectionOrder) : nudge.x;
  const int32_t y = is_large ? in.signed_golomb(format::kCorrectionOrder) : nudge.y;
  tracks.correct(index, x, y, tolerance);
  return index;
}

/// Most of a step is this list. So a short gap and a nudge are taken from one look at the bits, and
/// the nudges are then applied together.
void read_corrections(BitReader& reader, const Tolerance& tolerance, Tracks& tracks) {
  const size_t count = reader.golomb(0);
  const size_t total = tracks.size();
  if (count == 0) return;
  if (count > total) return void(reader.fail());
  const unsigned low = format::gap_bits(count, total);
  std::array<Shorts, Tracks::kMostGroups> nudges;
#pragma GCC unroll 16
  for (Shorts& group : nudges)
    group = Shorts{};     // An initialiser would be a slow string operation.
  BitReader in = reader;  // A copy can stay in registers.
  uint64_t bits = in.peek();
  for (size_t left = count, index = 0; left > 0; --left, ++index) {
    // This look is for the next entry, which then need not wait for memory.
    const uint64_t ahead = in.peek();
    const unsigned zeros = std::countr_zero(bits | 1U << kLongestQuickGap);
    const Nudge& nudge = kNudges[(bits >> (low + 1) >> zeros) % kNudges.size()];
    const size_t named = index + (size_t{zeros} << low) + low_bits(bits >> 1 >> zeros, low);
    if (zeros < kLongestQuickGap && nudge.length != 0 && named < total) [[likely]] {
      const unsigned length = zeros + 1 + low + nudge.length;
      in.skip(length);
      bits = ahead >> length;
      index = named;
      std::memcpy(&std::as_writable_bytes(std::span(nudges))[2 * index], &nudge, 2);
      continue;
    }
    reader = in;
    index = read_correction(reader, index, low, tolerance, tracks);
    if (index >= total) return void(reader.fail());
    in = reader;
    bits = in.peek();
  }
  reader = in;
  tracks.nudge(nudges, tolerance);
}

/// Reads a count of steps that is not zero.
[[gnu::always_inline]] inline int32_t read_steps(BitReader& in) {
  const bool is_negative = in.flag();
  const int64_t size = int64_t{in.golomb(0)} + 1;
  return wrapped(is_negative ? -size : size);
}

void read_climb(BitReader& in, const Tolerance& tolerance, Tracks& tracks, size_t i) {
  in.flag() ? tracks.level_off(i, in.signed_golomb(format::kRestOrder))
            : tracks.climb(i, read_steps(in), tolerance);
}

void read_rest(BitReader& in, Tracks& tracks, size_t i) {
  std::array<int32_t, Track::kAxes.size()> by{};
  for (int32_t& along : by) along = in.signed_golomb(format::kRestOrder);
  tracks.rest(i, by, static_cast<int32_t>(in.fixed(8)));
}

void read_traits(BitReader& in, std::span<int32_t> traits) {
  const uint32_t mask = in.golomb(format::kTraitMaskOrder);
  if (mask >> format::kTraits != 0) return void(in.fail());
  for (size_t trait = 0; mask >> trait != 0; ++trait) {
    if ((mask >> trait & 1) == 0) continue;
    traits[trait] = static_cast<int32_t>(trait == 0 ? in.golomb(format::kStateOrder) : in.wide());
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
  read_traits(in, std::span(values).subspan(format::kFirstTrait));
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
  if (!tracks.empty()) track.record = tracks[0].record;
  track.record.values[Record::kZ] = 0;
  for (size_t i = 0; i < count && in.ok(); ++i) {
    const uint64_t id = i == 0 ? in.wide() : uint64_t{track.record.id} + 1 + in.golomb(id_order);
    track.record.id = static_cast<uint32_t>(id);
    read_arrival(in, head, tolerance, has_heights, track);
    if (id > UINT32_MAX || !tracks.insert(track)) return void(in.fail());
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
    tracks.reset(head.key);
  } else {
    size_t left = 0;
    read_list(in, tracks.size(), [&](size_t i) { tracks.erase(i - left++); });
    tracks.advance(Tracks::Span::ending_at(sequence, head.age), tolerance);
    read_corrections(in, tolerance, tracks);
    const auto read = [&](auto entry) { read_list(in, tracks.size(), entry); };
    read([&](size_t i) { read_climb(in, tolerance, tracks, i); });
    read([&](size_t i) { tracks.turn(i, int64_t{read_steps(in)} * tolerance.facing_step); });
    read([&](size_t i) { read_rest(in, tracks, i); });
    read([&](size_t i) { read_traits(in, tracks.details()[i].values); });
  }
  read_arrivals(in, head, tolerance, tracks);
  return in.has_ended();
}

}  // namespace hordewire
