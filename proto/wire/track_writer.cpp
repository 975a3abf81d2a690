#include "proto/wire/track_writer.h"

#include <cstring>

#include "base/assert.h"
#include "proto/wire/bits.h"

namespace hordewire {
namespace {

namespace format = track_format;

/// An agent that has not moved for this many snapshots is sent exactly. With fewer, the pauses of a
/// jostling crowd would each cost a record.
constexpr uint8_t kSnapshotsUntilRest = 4;
/// No track takes more, whatever its values.
constexpr size_t kMostTrackBytes = 96;
// NOLINTNEXTLINE(*-member-init): it is written before it is read, and clearing it would cost most.
struct BlockStorage {
  std::array<char, kMostTrackBytes*(kMaxChunkRecords + 1)> bytes;
};

/// Some of a chunk's tracks, by their place in it.
// NOLINTNEXTLINE(*-member-init): as above.
class List {
 public:
  /// It takes no branch, since whether a track is listed cannot be predicted.
  void add_if(bool listed, size_t index) {
    indices_[count_] = static_cast<uint8_t>(index);
    count_ += listed ? 1 : 0;
  }
  size_t size() const { return count_; }

  /// Writes the list, and calls `write_entry(index)` where each entry's content belongs.
  void write(BitWriter& out, size_t total, auto write_entry) const {
    out.golomb(static_cast<uint32_t>(count_), 0);
    if (count_ == 0) return;
    const unsigned low = format::gap_bits(count_, total);
    unsigned next = 0;
    for (const unsigned index : std::span(indices_).first(count_)) {
      const unsigned gap = index - std::exchange(next, index + 1);
      out.unary(gap >> low);
      if (low > 0) out.fixed(low_bits(gap, low), low);
      write_entry(index);
    }
  }

 private:
  std::array<uint8_t, kMaxChunkRecords + 1> indices_;
  size_t count_ = 0;
};

int32_t error_of(const Track& track, const Record& truth, Record::Column column) {
  return wrapped(int64_t{truth.values[column]} - track.record.values[column]);
}

int32_t facing_error_of(const Track& track, const Record& truth) {
  return turn_between(track.record.values[Record::kFacing], truth.values[Record::kFacing]);
}

bool exceeds(int32_t error, int32_t bound) {
  return static_cast<uint32_t>(error) + bound > 2 * static_cast<uint32_t>(bound);
}

/// Returns the nearest whole number of steps, or 0 for an error that is within the bound.
int32_t steps_for(int32_t error, int32_t bound, int32_t step) {
  const auto size = static_cast<uint32_t>(std::abs(int64_t{error}));
  const int64_t steps = (size + step / 2) / step * (exceeds(error, bound) ? 1 : 0);
  return wrapped(error < 0 ? -steps : steps);
}

bool has_same_pose(const Record& one, const Record& other) {
  const auto differs = [&](Record::Column column) {
    return one.values[column] ^ other.values[column];
  };
  return (differs(Record::kX) | differs(Record::kY) | differs(Record::kZ) |
          differs(Record::kFacing)) == 0;
}

bool has_same_traits(const Record& one, const Record& other) {
  return std::memcmp(&one.values[format::kFirstTrait], &other.values[format::kFirstTrait],
                     format::kTraits * sizeof(int32_t)) == 0;
}

const Record* find_record(std::span<const Record> records, uint32_t id) {
  const auto found = std::ranges::lower_bound(records, id, {}, &Record::id);
  return found != records.end() && found->id == id ? &*found : nullptr;
}

Track track_of(const Record& record, const ChunkTruth& truth) {
  Track track{record};
  const Record* before = find_record(truth.previous, record.id);
  if (!before) before = find_record(truth.crossers, record.id);
  if (truth.is_paused || !before || before->values[Record::kJumps] != record.values[Record::kJumps])
    return track;
  constexpr int64_t kFastest = INT16_MAX >> Track::kVelocityBits;
  for (size_t axis = 0; axis < Track::kAxes.size(); ++axis) {
    const Record::Column column = Track::kAxes[axis];
    const int64_t moved = int64_t{record.values[column]} - before->values[column];
    track.velocity[axis] =
        Track::to_velocity(std::clamp(moved, -kFastest, kFastest) << Track::kVelocityBits);
  }
  return track;
}

void write_head(BitWriter& out, const BlockHead& head) {
  out.golomb(static_cast<uint32_t>(head.key.layer), 0);
  out.signed_golomb(head.key.tile_x, format::kTileOrder);
  out.signed_golomb(head.key.tile_y, format::kTileOrder);
  out.golomb(head.key.page, 0);
  out.flag(head.is_key);
  out.flag(head.is_coarse);
  out.golomb(head.age - (head.is_key ? 0 : 1), 0);
}

void write_correction(BitWriter& out, const Tolerance& tolerance, const Record& truth,
                      Track& track) {
  // Each nudge's code and then its length, by 3 × (x + 1) + (y + 1).
  static constexpr auto kCodes = [] {
    std::array<std::pair<uint8_t, uint8_t>, 9> codes;
    for (uint8_t code = 0; const format::Nudge& nudge : format::kNudges) {
      codes[3 * nudge.x + nudge.y + 4] = {low_bits(code++, nudge.bits), nudge.bits};
    }
    return codes;
  }();
  const int32_t x = steps_for(error_of(track, truth, Record::kX), tolerance.bound, tolerance.step);
  const int32_t y = steps_for(error_of(track, truth, Record::kY), tolerance.bound, tolerance.step);
  if (exceeds(x, 1) || exceeds(y, 1)) {
    out.fixed(3, 2);
    out.signed_golomb(x, format::kCorrectionOrder);
    out.signed_golomb(y, format::kCorrectionOrder);
  } else {
    const auto [code, bits] = kCodes[3 * x + y + 4];
    out.fixed(code, bits);
  }
  track.correct(x, y, tolerance);
}

/// Writes the steps for an error that exceeds its bound, and returns them.
int32_t write_steps(BitWriter& out, int32_t error, int32_t bound, int32_t step) {
  const int32_t steps = steps_for(error, bound, step);
  out.flag(steps < 0);
  out.golomb(static_cast<uint32_t>(std::abs(int64_t{steps}) - 1), 0);
  return steps;
}

/// On a level floor the height is made exact, so that feet neither sink nor bob.
void write_climb(BitWriter& out, const Tolerance& tolerance, const Record& truth, Track& track) {
  const int32_t error = error_of(track, truth, Record::kZ);
  out.flag(track.level == kSnapshotsUntilRest);
  if (track.level < kSnapshotsUntilRest)
    return track.climb(write_steps(out, error, tolerance.bound, tolerance.step), tolerance);
  out.signed_golomb(error, format::kRestOrder);
  track.record.values[Record::kZ] = truth.values[Record::kZ];
  track.velocity[2] = 0;
}

void write_rest(BitWriter& out, const Record& truth, Track& track) {
  for (const Record::Column axis : Track::kAxes) {
    out.signed_golomb(error_of(track, truth, axis), format::kRestOrder);
    track.record.values[axis] = truth.values[axis];
  }
  out.fixed(track.record.values[Record::kFacing] = truth.values[Record::kFacing], 8);
  track.stop();
}

/// Writes what turns the traits of `held` into those of `truth`, and does so.
void write_traits(BitWriter& out, const Record& truth, Record& held) {
  const auto wanted = std::span(truth.values).subspan<format::kFirstTrait, format::kTraits>();
  const auto traits = std::span(held.values).subspan<format::kFirstTrait, format::kTraits>();
  uint32_t mask = 0;
  for (size_t trait = 0; trait < traits.size(); ++trait)
    mask |= (wanted[trait] != traits[trait] ? 1U : 0U) << trait;
  out.golomb(mask, format::kTraitMaskOrder);
  for (size_t trait = 0; mask >> trait != 0; ++trait) {
    if ((mask >> trait & 1) == 0) continue;
    const auto value = static_cast<uint32_t>(traits[trait] = wanted[trait]);
    trait == 0 ? out.golomb(value, format::kStateOrder) : out.wide(value);
  }
}

/// Writes the list of arrivals, each of which goes on from the one before.
class ArrivalWriter {
 public:
  /// `stayers` are the tracks that the chunk holds besides.
  ArrivalWriter(BitWriter& out, const BlockHead& head, std::span<const Track> arrivals,
                std::span<const Track> stayers)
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
      out.fixed(id_order_, format::kIdOrderBits);
    }
    if (!stayers.empty()) last_ = stayers.front().record;
    last_.values[Record::kZ] = 0;
  }

  void write_exactly(const Track& track) {
    begin(track);
    write_place(track.record);
    write_height_and_facing(track.record);
    for (size_t axis = 0; axis < moving_axes(track); ++axis)
      out_.signed_golomb(track.velocity[axis], format::kVelocityOrder);
    if (track.is_moving()) {
      for (const uint8_t count : track.quiet) out_.fixed(count, format::kQuietBits);
    }
    write_traits(out_, track.record, last_);
  }

  /// Rounds the track as a reader will get it.
  void write_roughly(const Tolerance& tolerance, Track& track) {
    if (!track.is_moving()) return write_exactly(track);
    begin(track);
    for (const auto& [axis, tile] : tiles()) {
      const auto inside = static_cast<uint32_t>(track.record.values[axis] - (tile << kTileBits));
      HORDEWIRE_ASSERT(inside >> kTileBits == 0);
      out_.fixed(inside / tolerance.step, format::rough_place_bits(tolerance));
      track.record.values[axis] = format::rough_place(tile, inside / tolerance.step, tolerance);
    }
    write_height_and_facing(track.record);
    for (size_t axis = 0; axis < moving_axes(track); ++axis)
      out_.signed_golomb(track.velocity[axis] >> Track::kVelocityBits, format::kRoughVelocityOrder);
    track.aim(tolerance);
    write_traits(out_, track.record, last_);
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
      const auto place = static_cast<uint32_t>(record.values[axis] - format::place_origin(tile));
      HORDEWIRE_ASSERT(place >> format::kPlaceBits == 0);
      out_.fixed(place, format::kPlaceBits);
    }
  }

  void write_height_and_facing(const Record& record) {
    const int32_t z = record.values[Record::kZ];
    if (has_heights_)
      out_.signed_golomb(wrapped(int64_t{z} - std::exchange(last_.values[Record::kZ], z)),
                         format::kHeightOrder);
    out_.fixed(record.values[Record::kFacing], 8);
  }

  BitWriter& out_;
  const BlockHead& head_;
  bool has_heights_ = false;
  unsigned id_order_ = 0;
  bool is_first_ = true;
  Record last_;
};

/// Works out one step in three passes: who has left or come, who needs what, and then the bits.
// NOLINTNEXTLINE(*-member-init): `stayers_` is written before it is read.
class StepWriter {
 public:
  StepWriter(const BlockHead& head, const ChunkTruth& truth, Tracks& tracks)
      : head_(head),
        truth_(truth),
        tolerance_(Tolerance::of(truth.error_bound, head.key.layer, head.is_coarse)),
        tracks_(tracks) {}

  StepResult run(std::string& block) {
    match_members();
    const size_t listed = leavers_.size() + arrivals_.size() + corrections_.size() +
                          climbs_.size() + turns_.size() + rests_.size() + changes_.size();
    if (listed == 0 && !has_moved_) return is_at_rest_ ? StepResult::kAtRest : StepResult::kNoNews;
    BlockStorage storage;
    BitWriter out(storage.bytes.data());
    write_head(out, head_);
    leavers_.write(out, truth_.previous.size(), [](size_t /*index*/) {});
    write_stayers(out);
    write_arrivals(out);
    block = out.bytes();
    return StepResult::kWritten;
  }

 private:
  void match_members() {
    HORDEWIRE_ASSERT(tracks_.size() == truth_.previous.size());
    const Track::Span span = Track::Span::ending_at(truth_.sequence, head_.age);
    const Record* next = truth_.records.data();
    const Record* const end = next + truth_.records.size();
    size_t kept = 0;
    for (size_t i = 0; i < truth_.previous.size(); ++i) {
      const Record& previous = truth_.previous[i];
      for (; next != end && next->id < previous.id; ++next) arrive(*next);
      if (next == end || next->id != previous.id) {
        leavers_.add_if(true, i);
        continue;
      }
      if (kept != i) tracks_[kept] = tracks_[i];
      stayers_[kept] = next;
      judge(kept, span, previous, *next++);
      ++kept;
    }
    for (; next != end; ++next) arrive(*next);
    tracks_.resize(kept);
  }

  void arrive(const Record& record) { arrivals_.push_back(track_of(record, truth_)); }

  void judge(size_t index, Track::Span span, const Record& previous, const Record& truth) {
    Track& track = tracks_[index];
    const bool moves = track.is_moving();
    has_moved_ |= moves;
    track.advance(span);
    const auto count = [](uint8_t& snapshots, bool goes_on) {
      snapshots = std::min<uint8_t>(snapshots + 1, kSnapshotsUntilRest) * (goes_on ? 1 : 0);
    };
    count(track.still, has_same_pose(previous, truth));
    count(track.level, previous.values[Record::kZ] == truth.values[Record::kZ]);
    bool is_exact = track.still == kSnapshotsUntilRest || truth_.is_paused;
    if (!has_same_traits(track.record, truth)) {
      changes_.add_if(true, index);
      is_exact |= previous.values[Record::kJumps] != truth.values[Record::kJumps];
    }
    if (is_exact) return rests_.add_if(moves || !has_same_pose(track.record, truth), index);
    is_at_rest_ = false;
    const auto is_off = [&](Record::Column axis) {
      return static_cast<int>(exceeds(error_of(track, truth, axis), tolerance_.bound));
    };
    corrections_.add_if((is_off(Record::kX) | is_off(Record::kY)) != 0, index);
    if ((error_of(track, truth, Record::kZ) | track.velocity[2]) != 0)
      climbs_.add_if(track.level == kSnapshotsUntilRest || is_off(Record::kZ) != 0, index);
    turns_.add_if(exceeds(facing_error_of(track, truth), tolerance_.facing_bound), index);
  }

  void write_stayers(BitWriter& out) {
    const Tolerance tolerance = tolerance_;
    const auto write = [&](const List& list, auto write_entry) {
      list.write(out, tracks_.size(), [&](size_t i) { write_entry(*stayers_[i], tracks_[i]); });
    };
    write(corrections_, [&](const Record& truth, Track& track) {
      write_correction(out, tolerance, truth, track);
    });
    write(climbs_,
          [&](const Record& truth, Track& track) { write_climb(out, tolerance, truth, track); });
    write(turns_, [&](const Record& truth, Track& track) {
      track.turn(int64_t{tolerance.facing_step} * write_steps(out, facing_error_of(track, truth),
                                                              tolerance.facing_bound,
                                                              tolerance.facing_step));
    });
    write(rests_, [&](const Record& truth, Track& track) { write_rest(out, truth, track); });
    write(changes_,
          [&](const Record& truth, Track& track) { write_traits(out, truth, track.record); });
  }

  void write_arrivals(BitWriter& out) {
    ArrivalWriter writer(out, head_, arrivals_, tracks_);
    for (Track& track : arrivals_) {
      writer.write_roughly(tolerance_, track);
      tracks_.insert(std::ranges::upper_bound(tracks_, track.record.id, {},
                                              [](const Track& held) { return held.record.id; }),
                     track);
    }
  }

  const BlockHead& head_;
  const ChunkTruth& truth_;
  Tolerance tolerance_;
  Tracks& tracks_;

  /// The truth for each track that stays.
  std::array<const Record*, kMaxChunkRecords> stayers_;
  std::vector<Track> arrivals_;
  List leavers_;
  List corrections_;
  List climbs_;
  List turns_;
  List rests_;
  List changes_;
  bool has_moved_ = false;
  bool is_at_rest_ = true;
};

}  // namespace

void start_tracks(const BlockHead& head, const ChunkTruth& truth, Tracks& tracks) {
  const Tolerance tolerance = Tolerance::of(truth.error_bound, head.key.layer, head.is_coarse);
  tracks.clear();
  for (const Record& record : truth.records)
    tracks.emplace_back(track_of(record, truth)).aim(tolerance);
}

void write_key(const BlockHead& head, std::span<const Track> tracks, std::string& block) {
  BlockStorage storage;
  BitWriter out(storage.bytes.data());
  write_head(out, head);
  ArrivalWriter writer(out, head, tracks, {});
  for (const Track& track : tracks) writer.write_exactly(track);
  block = out.bytes();
}

StepResult write_step(const BlockHead& head, const ChunkTruth& truth, Tracks& tracks,
                      std::string& block) {
  return StepWriter(head, truth, tracks).run(block);
}

}  // namespace hordewire
