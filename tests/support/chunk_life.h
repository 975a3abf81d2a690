#pragma once

#include <algorithm>
#include <random>
#include <string>

#include "proto/wire/track_writer.h"

namespace hordewire {

/// One made-up chunk, and its chain. Its agents run, jostle, stand, climb, jump, come and go, with
/// values of every size.
class ChunkLife {
 public:
  ChunkLife(uint32_t seed, const ChunkKey& key, int32_t error_bound, bool is_coarse, size_t most)
      : random_(seed), head_{.key = key, .is_coarse = is_coarse}, most_(most) {
    truth_ = {.sequence = 1 + below(2) * uint64_t{UINT32_MAX - 20}, .error_bound = error_bound};
    change();
    start_tracks(head_, truth_, tracks_);
    stepped_at_ = truth_.sequence;
  }

  /// Goes on to another snapshot, and returns its step, which is empty if there is no news.
  std::string step() {
    truth_.sequence += below(12) == 0 ? 1 + below(4) : 1;
    change();
    BlockHead head = head_;
    head.age = static_cast<uint32_t>(truth_.sequence - stepped_at_);
    std::string block;
    if (write_step(head, truth_, tracks_, block) == StepResult::kWritten)
      stepped_at_ = truth_.sequence;
    return block;
  }

  std::string key() const {
    BlockHead head = head_;
    head.is_key = true;
    head.age = static_cast<uint32_t>(truth_.sequence - stepped_at_);
    std::string block;
    write_key(head, tracks_, block);
    return block;
  }

  const ChunkTruth& truth() const { return truth_; }
  const Tracks& tracks() const { return tracks_; }

 private:
  enum Mood : uint8_t { kRuns, kJostles, kStands, kClimbs, kWild, kPaused, kMoods };

  uint32_t below(uint32_t limit) { return static_cast<uint32_t>(random_() % limit); }
  int32_t within(int32_t most) { return static_cast<int32_t>(below(2 * most + 1)) - most; }
  int32_t any_size() {
    const uint32_t shift = below(32);
    return static_cast<int32_t>(static_cast<uint32_t>(random_()) >> shift);
  }
  int32_t corner(size_t axis) const {
    return (axis == 0 ? head_.key.tile_x : head_.key.tile_y) * (1 << kTileBits);
  }

  void change() {
    if (rounds_++ % 8 == 0) mood_ = Mood(below(kMoods));
    truth_.is_paused = mood_ == kPaused;
    previous_ = records_;
    crossers_.clear();
    if (mood_ != kStands) {
      for (Record& record : records_) move(record);
      std::erase_if(records_, [&](const Record& record) {
        const auto is_outside = [&](size_t axis) {
          return std::abs(record.values[axis] - corner(axis) - 1024) > 1024 + 64;
        };
        return is_outside(0) || is_outside(1) || below(40) == 0;
      });
    }
    const size_t wanted =
        previous_.empty() ? most_ : records_.size() + below(mood_ == kStands ? 1 : 3);
    while (records_.size() < std::min(wanted, most_)) add();
    std::ranges::sort(records_, {}, &Record::id);
    std::ranges::sort(crossers_, {}, &Record::id);
    truth_.records = records_;
    truth_.previous = previous_;
    truth_.crossers = crossers_;
  }

  void move(Record& record) {
    auto& values = record.values;
    const auto own = static_cast<int32_t>(record.id % 41) - 20;
    const int32_t noise = mood_ == kWild ? 300 : mood_ == kJostles ? 9 : 1;
    values[Record::kX] += (mood_ == kRuns ? own : 0) + within(noise);
    values[Record::kY] += (mood_ == kRuns ? 7 - own / 2 : 0) + within(noise);
    values[Record::kFacing] = (values[Record::kFacing] + within(noise)) & 255;
    if (mood_ == kClimbs) values[Record::kZ] = wrapped(int64_t{values[Record::kZ]} + own / 2);
    if (below(20) == 0) values[Record::kState] = static_cast<int32_t>(below(9));
    if (mood_ == kWild && below(3) == 0) {
      const size_t column = Record::kState + below(Record::kColumnCount - Record::kState);
      values[column] = any_size();
    }
  }

  void add() {
    Record record{mood_ == kWild ? static_cast<uint32_t>(any_size()) : below(5000)};
    for (const Records* taken : {&records_, &previous_}) {
      if (std::ranges::count(*taken, record.id, &Record::id) > 0) return;
    }
    for (const size_t axis : {0, 1})
      record.values[axis] = corner(axis) + static_cast<int32_t>(below(1 << kTileBits));
    record.values[Record::kFacing] = static_cast<int32_t>(below(256));
    record.values[Record::kState] = static_cast<int32_t>(below(2));
    if (mood_ == kClimbs) record.values[Record::kZ] = within(500);
    records_.push_back(record);
    if (below(4) == 0) return;
    move(record);
    crossers_.push_back(record);
  }

  std::mt19937 random_;
  BlockHead head_;
  size_t most_;
  uint32_t rounds_ = 0;
  Mood mood_ = kRuns;
  Records records_;
  Records previous_;
  Records crossers_;
  ChunkTruth truth_;
  Tracks tracks_;
  uint64_t stepped_at_ = 0;
};

}  // namespace hordewire
