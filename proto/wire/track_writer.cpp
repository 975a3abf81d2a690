#include "proto/wire/track_writer.h"

#include <cstring>
#include <utility>

#include "base/assert.h"
#include "proto/wire/arrival_writer.h"
#include "proto/wire/bits.h"
#include "proto/wire/track_list.h"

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

bool exceeds(int32_t error, int32_t bound) {
  return static_cast<uint32_t>(error) + bound > 2 * static_cast<uint32_t>(bound);
}

/// Returns the nearest whole number of steps, or 0 for an error that is within the bound.
int32_t steps_for(int32_t error, int32_t bound, int32_t step) {
  const auto size = static_cast<uint32_t>(std::abs(int64_t{error}));
  const int64_t steps = (size + step / 2) / step * (exceeds(error, bound) ? 1 : 0);
  return wrapped(error < 0 ? -steps : steps);
}

/// Packs the low bits of x and y.
uint32_t place_of(const Record& record) {
  return static_cast<uint16_t>(record.values[Record::kX]) |
         static_cast<uint32_t>(record.values[Record::kY]) << 16;
}

void note_truth(Tracks::Details& held, const Record& truth) {
  held.true_place = place_of(truth);
  held.true_z = static_cast<uint16_t>(truth.values[Record::kZ]);
  held.true_facing = static_cast<uint8_t>(truth.values[Record::kFacing]);
}

bool has_same_pose(const Record& one, const Record& other) {
  const auto differs = [&](Record::Column column) {
    return one.values[column] ^ other.values[column];
  };
  return (differs(Record::kX) | differs(Record::kY) | differs(Record::kZ) |
          differs(Record::kFacing)) == 0;
}

bool has_same_traits(const Tracks::Details& held, const Record& truth) {
  return std::memcmp(held.values.data(), &truth.values[format::kFirstTrait],
                     format::kTraits * sizeof(int32_t)) == 0;
}

bool has_same_details(const Tracks::Details& held, const Record& truth) {
  const auto agree = [&](size_t first) {
    return shorts::load(&held.values[first]) ==
           shorts::load(&truth.values[format::kFirstTrait + first]);
  };
  static_assert(sizeof held.values <= 2 * sizeof(Shorts));
  return shorts::all_of(agree(0) & agree(held.values.size() - 4));
}

const Record* find_record(std::span<const Record> records, uint32_t id) {
  const auto found = std::ranges::lower_bound(records, id, {}, &Record::id);
  return found != records.end() && found->id == id ? &*found : nullptr;
}

/// `before` is the agent in the snapshot before, or null.
Track track_of(const Record& record, const Record* before, const ChunkTruth& truth) {
  Track track{record};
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

[[gnu::always_inline]] inline void write_head(BitWriter& out, const BlockHead& head) {
  out.golomb(static_cast<uint32_t>(head.key.layer), 0);
  out.signed_golomb(head.key.tile_x, format::kTileOrder);
  out.signed_golomb(head.key.tile_y, format::kTileOrder);
  out.golomb(head.key.page, 0);
  out.flag(head.is_key);
  out.flag(head.is_coarse);
  out.golomb(head.age - (head.is_key ? 0 : 1), 0);
}

/// Numbers the nudges from 1, for one or for a vector of them.
constexpr auto number_of_nudge(auto x, auto y) {
  return (x + format::kLargestNudge) * (2 * format::kLargestNudge + 1) + y + format::kLargestNudge +
         1;
}

constexpr auto kNudgeCodes = [] {
  std::array<format::Code, number_of_nudge(format::kLargestNudge, format::kLargestNudge) + 1> codes;
  format::for_each_nudge(
      [&](int x, int y, format::Code code) { codes[number_of_nudge(x, y)] = code; });
  return codes;
}();

/// Writes the steps for an error that exceeds its bound, and returns them.
[[gnu::always_inline]] inline int32_t write_steps(BitWriter& out, int32_t error, int32_t bound,
                                                  int32_t step) {
  const int32_t steps = steps_for(error, bound, step);
  out.flag(steps < 0);
  out.golomb(static_cast<uint32_t>(std::abs(int64_t{steps}) - 1), 0);
  return steps;
}

/// Works out one step in passes: who has left or come, who needs what, and then the bits.
// NOLINTNEXTLINE(*-member-init): the arrays are written before they are read.
class StepWriter {
 public:
  StepWriter(const BlockHead& head, const ChunkTruth& truth, Tracks& tracks)
      : head_(head),
        truth_(truth),
        tolerance_(Tolerance::of(truth.error_bound, head.key.layer, head.is_coarse)),
        tracks_(tracks) {}

  StepResult run(std::string& block) {
    // Those who leave are advanced too, so that one pass can both match and judge the others.
    HORDEWIRE_ASSERT(tracks_.size() == truth_.previous.size());
    const size_t held = tracks_.size();
    const bool has_moved =
        tracks_.advance(Tracks::Span::ending_at(truth_.sequence, head_.age), tolerance_);
    match_members();
    find_errors();
    const bool is_quiet = leavers_.empty() && arrival_count_ == 0 && corrections_.empty() &&
                          climbs_.empty() && turns_.empty() && rests_.empty() && changes_.empty();
    if (is_quiet && !has_moved)
      return exact_.size() == tracks_.size() ? StepResult::kAtRest : StepResult::kNoNews;
    BlockStorage storage;
    BitWriter out(storage.bytes.data());
    write_head(out, head_);
    leavers_.write(out, held, [](BitWriter& /*out*/, size_t /*index*/) {});
    write_stayers(out);
    write_arrivals(out);
    block = out.bytes();
    return StepResult::kWritten;
  }

 private:
  template <class Value>
  using Column = std::array<Value, (Tracks::kMostGroups + 1) * Tracks::kLanes>;
  using Vectors = std::array<Shorts, Tracks::kMostGroups>;

  void match_members() {
    std::span<const Record> left = truth_.records;
    for (size_t kept = 0, gone = 0; kept < tracks_.size() || !left.empty();) {
      const bool has_track = kept < tracks_.size();
      if (!has_track || (!left.empty() && left.front().id < tracks_.details()[kept].id)) {
        arrivals_[arrival_count_++] = &left.front();
        left = left.subspan(1);
      } else if (left.empty() || left.front().id > tracks_.details()[kept].id) {
        leavers_.add_if(true, kept + gone++);
        tracks_.erase(kept);
      } else {
        const size_t count =
            judge_stayers(kept, left.first(std::min(left.size(), tracks_.size() - kept)));
        kept += count;
        left = left.subspan(count);
      }
    }
  }

  /// Judges the tracks from `first` on, for as long as the records are theirs, and returns how many
  /// that is. Most only move on the level, and need no more than this.
  size_t judge_stayers(size_t first, std::span<const Record> records) {
    const uint8_t usual_level = truth_.is_paused ? UINT8_MAX : kSnapshotsUntilRest;
    Tracks::Details* held = &tracks_.details()[first];
    size_t i = first;
    for (const Record& truth : records) {
      if (held->id != truth.id) break;
      const uint32_t place = place_of(truth);
      const auto facing = static_cast<uint8_t>(truth.values[Record::kFacing]);
      places_[i] = place;
      facings_[i] = facing;
      if (place != held->true_place && held->level == usual_level &&
          has_same_details(*held, truth)) {
        held->still = 0;
        held->true_place = place;
        held->true_facing = facing;
      } else {
        judge_details(i, truth);
      }
      ++held;
      ++i;
    }
    return i - first;
  }

  [[gnu::noinline]] void judge_details(size_t i, const Record& truth) {
    Tracks::Details& held = tracks_.details()[i];
    const auto count = [](uint8_t& snapshots, bool goes_on) {
      snapshots = std::min<uint8_t>(snapshots + 1, kSnapshotsUntilRest) * (goes_on ? 1 : 0);
    };
    const bool is_level = held.true_z == static_cast<uint16_t>(truth.values[Record::kZ]);
    count(held.still, is_level && held.true_place == places_[i] && held.true_facing == facings_[i]);
    count(held.level, is_level);
    note_truth(held, truth);
    stayers_[i] = &truth;
    bool is_exact = held.still == kSnapshotsUntilRest || truth_.is_paused;
    if (!has_same_traits(held, truth)) {
      changes_.add_if(true, i);
      is_exact |= held.values[Record::kJumps - format::kFirstTrait] != truth.values[Record::kJumps];
    }
    if (is_exact) {
      const Track track = tracks_[i];
      exact_.add_if(true, i);
      rests_.add_if(track.is_moving() || !has_same_pose(track.record, truth), i);
    } else if (const int32_t error = height_error_of(i); (error | held.climb_velocity) != 0) {
      climbs_.add_if(held.level == kSnapshotsUntilRest || exceeds(error, tolerance_.bound), i);
    }
  }

  /// Works out how far off each track is, and lists those that are too far.
  void find_errors() {
    const auto bound = static_cast<int16_t>(tolerance_.bound);
    const auto facing_bound = static_cast<int16_t>(tolerance_.facing_bound);
    static_assert(format::kLargestNudge == 2);
    const auto one_step = static_cast<int16_t>(2 * tolerance_.step - tolerance_.step / 2 - 1);
    const auto two_steps = static_cast<int16_t>(one_step + tolerance_.step);
    const auto steps_of = [&](Shorts error) {
      const Shorts less_size = (shorts::abs(error) > bound) + (shorts::abs(error) > one_step);
      return error < 0 ? less_size : -less_size;
    };
    std::fill_n(&places_[tracks_.size()], Tracks::kLanes, 0);
    std::fill_n(&facings_[tracks_.size()], Tracks::kLanes, 0);
    for (size_t g = 0; const Tracks::Group& group : tracks_.groups()) {
      const size_t first = g * Tracks::kLanes;
      const auto [true_x, true_y] = shorts::load_pairs(&places_[first]);
      const Shorts x = errors_[0][g] = shorts::difference(true_x, group.place[0]);
      const Shorts y = errors_[1][g] = shorts::difference(true_y, group.place[1]);
      turns_wanted_[g] = turns_between(group.facing, shorts::load(&facings_[first]));
      const Shorts is_judged = ~shorts::lanes_of(exact_.group_at(first));
      const Shorts off = shorts::max(shorts::abs(x), shorts::abs(y)) & is_judged;
      const Shorts is_nudged = (off <= two_steps) & is_judged;
      const Shorts x_steps = steps_of(x) & is_nudged;
      const Shorts y_steps = steps_of(y) & is_nudged;
      nudges_[g] = (x_steps & 255) | (y_steps * 256);
      nudge_numbers_[g] = number_of_nudge(x_steps, y_steps) & is_nudged;
      corrections_.add_group(shorts::bits_of(off > bound), first);
      turns_.add_group(shorts::bits_of((shorts::abs(turns_wanted_[g]) & is_judged) > facing_bound),
                       first);
      ++g;
    }
  }

  static int16_t lane_of(const Vectors& all, size_t i) {
    int16_t value = 0;
    std::memcpy(&value, &std::as_bytes(std::span(all))[i * sizeof value], sizeof value);
    return value;
  }

  int32_t height_error_of(size_t i) {
    return wrapped(int64_t{stayers_[i]->values[Record::kZ]} - tracks_.details()[i].z());
  }

  void write_stayers(BitWriter& writer) {
    const size_t total = tracks_.size();
    const Tolerance tolerance = tolerance_;
    const auto nudge_code = [&](size_t i) { return kNudgeCodes[lane_of(nudge_numbers_, i)]; };
    corrections_.write(
        writer, total, nudge_code, [&](BitWriter& out, size_t i) __attribute__((always_inline)) {
          const int32_t x = steps_for(lane_of(errors_[0], i), tolerance.bound, tolerance.step);
          const int32_t y = steps_for(lane_of(errors_[1], i), tolerance.bound, tolerance.step);
          out.fixed(3, 2);
          out.signed_golomb(x, format::kCorrectionOrder);
          out.signed_golomb(y, format::kCorrectionOrder);
          tracks_.correct(i, x, y, tolerance_);
        });
    if (!corrections_.empty()) tracks_.nudge(nudges_, tolerance_);
    climbs_.write(writer, total, [&](BitWriter& out, size_t i) { write_climb(out, i); });
    turns_.write(writer, total, [&](BitWriter& out, size_t i) {
      const int32_t steps = write_steps(out, lane_of(turns_wanted_, i), tolerance.facing_bound,
                                        tolerance.facing_step);
      tracks_.turn(i, int64_t{steps} * tolerance.facing_step);
    });
    rests_.write(writer, total, [&](BitWriter& out, size_t i) { write_rest(out, i); });
    changes_.write(writer, total, [&](BitWriter& out, size_t i) {
      write_traits(out, *stayers_[i], tracks_.details()[i].values);
    });
  }

  /// On a level floor the height is made exact, so that feet neither sink nor bob.
  void write_climb(BitWriter& out, size_t i) {
    const int32_t error = height_error_of(i);
    const bool is_level = tracks_.details()[i].level == kSnapshotsUntilRest;
    out.flag(is_level);
    if (!is_level)
      return tracks_.climb(i, write_steps(out, error, tolerance_.bound, tolerance_.step),
                           tolerance_);
    out.signed_golomb(error, format::kRestOrder);
    tracks_.level_off(i, error);
  }

  void write_rest(BitWriter& out, size_t i) {
    const std::array<int32_t, 3> errors{lane_of(errors_[0], i), lane_of(errors_[1], i),
                                        height_error_of(i)};
    const int32_t facing = stayers_[i]->values[Record::kFacing];
    for (const int32_t error : errors) out.signed_golomb(error, format::kRestOrder);
    out.fixed(facing, 8);
    tracks_.rest(i, errors, facing);
  }

  void write_arrivals(BitWriter& out) {
    if (arrival_count_ == 0) return out.golomb(0, 0);
    std::array<std::byte, 8 * sizeof(Track)> space;
    std::pmr::monotonic_buffer_resource memory(space.data(), space.size());
    std::pmr::vector<Track> arrivals(&memory);
    arrivals.reserve(arrival_count_);
    for (const Record* record : std::span(arrivals_).first(arrival_count_))
      arrivals.push_back(track_of(*record, find_record(truth_.crossers, record->id), truth_));
    ArrivalWriter writer(out, head_, arrivals, tracks_.empty() ? Record() : tracks_[0].record);
    for (size_t i = 0; i < arrivals.size(); ++i) {
      writer.write_roughly(tolerance_, arrivals[i]);
      note_truth(*tracks_.insert(arrivals[i]), *arrivals_[i]);
    }
  }

  const BlockHead& head_;
  const ChunkTruth& truth_;
  Tolerance tolerance_;
  Tracks& tracks_;

  // These are by the place of each track that stays.
  Column<uint32_t> places_;
  Column<int16_t> facings_;
  /// Only those whose details have been judged are here.
  Column<const Record*> stayers_;
  std::array<Vectors, 2> errors_;
  Vectors turns_wanted_;
  Vectors nudges_;
  /// This is 0 for a correction that is larger than a nudge.
  Vectors nudge_numbers_;

  Column<const Record*> arrivals_;
  size_t arrival_count_ = 0;
  TrackList exact_;
  TrackList leavers_;
  TrackList corrections_;
  TrackList climbs_;
  TrackList turns_;
  TrackList rests_;
  TrackList changes_;
};

}  // namespace

void start_tracks(const BlockHead& head, const ChunkTruth& truth, Tracks& tracks) {
  tracks.reset(head.key);
  for (const Record& record : truth.records) {
    const Record* before = find_record(truth.previous, record.id);
    if (!before) before = find_record(truth.crossers, record.id);
    note_truth(*tracks.insert(track_of(record, before, truth)), record);
  }
}

void write_key(const BlockHead& head, const Tracks& tracks, std::string& block) {
  const std::vector<Track> all = tracks.list();
  BlockStorage storage;
  BitWriter out(storage.bytes.data());
  write_head(out, head);
  ArrivalWriter writer(out, head, all, {});
  for (const Track& track : all) writer.write_exactly(track);
  block = out.bytes();
}

StepResult write_step(const BlockHead& head, const ChunkTruth& truth, Tracks& tracks,
                      std::string& block) {
  return StepWriter(head, truth, tracks).run(block);
}

}  // namespace hordewire
