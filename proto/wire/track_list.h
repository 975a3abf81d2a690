#pragma once

#include <bit>
#include <utility>

#include "proto/wire/bits.h"
#include "proto/wire/track_format.h"
#include "proto/wire/tracks.h"

namespace hordewire {

/// Some of a chunk's tracks, by their place in it.
class TrackList {
 public:
  void add_if(bool listed, size_t index) { add_group(listed ? 1 : 0, index); }
  /// Bit i of `lanes` is the track at `first` + i, and none may pass a multiple of 64.
  void add_group(unsigned lanes, size_t first) {
    words_[first / 64] |= uint64_t{lanes} << first % 64;
  }
  unsigned group_at(size_t first) const { return words_[first / 64] >> first % 64 & 255; }
  bool empty() const { return (words_[0] | words_[1]) == 0; }
  size_t size() const { return std::popcount(words_[0]) + std::popcount(words_[1]); }

  /// Writes the list, and calls `write_entry(out, index)` where each entry's content belongs.
  void write(BitWriter& writer, size_t total, auto write_entry) const {
    write(writer, total, [](size_t) { return track_format::Code{}; }, write_entry);
  }
  /// Does the same, but an entry whose `code_of(index)` is not empty is just that code.
  void write(BitWriter& writer, size_t total, auto code_of, auto write_entry) const {
    if (empty()) return writer.golomb(0, 0);
    BitWriter out = writer;  // A copy can stay in registers.
    const size_t count = size();
    out.golomb(static_cast<uint32_t>(count), 0);
    const unsigned low = track_format::gap_bits(count, total);
    for (unsigned first = 0, next = 0; first < total; first += 64) {
      for (uint64_t left = words_[first / 64]; left != 0; left &= left - 1) {
        const unsigned index = first + std::countr_zero(left);
        const track_format::Code code = code_of(index);
        out.rice(index - std::exchange(next, index + 1), low, code.bits, code.length);
        if (code.length == 0) write_entry(out, index);
      }
    }
    writer = out;
  }

 private:
  static_assert(kMaxChunkRecords <= 128);
  std::array<uint64_t, 2> words_{};
};

}  // namespace hordewire
