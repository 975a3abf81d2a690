#pragma once

// Groups of small numbers as bits, lowest bit first. The reader knows how many a group has.

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "base/assert.h"
#include "proto/wire/lanes.h"
#include "proto/wire/protocol.h"

namespace hordewire {

/// Up to a chunk's worth of numbers, with room to take them several at a time.
class Group {
 public:
  size_t size() const { return size_; }
  /// The numbers are then whatever was there.
  void resize(size_t size) { size_ = size; }
  void push(uint32_t value) { values_[size_++] = value; }
  /// Fills the last eight with zeros.
  void pad() {
    set_four(size_, Four{});
    set_four(size_ + 4, Four{});
  }

  uint32_t& operator[](size_t index) { return values_[index]; }
  std::span<const uint32_t> values() const { return {values_.data(), size_}; }
  Four four(size_t first) const { return load_four(&values_[first]); }
  void set_four(size_t first, Four four) { store_four(&values_[first], four); }

 private:
  alignas(Four) std::array<uint32_t, kMaxChunkRecords + 8> values_;
  size_t size_ = 0;
};
static_assert((kMaxChunkRecords + 1) % 16 == 0, "quotients are read sixteen at a time");

class BitWriter {
 public:
  /// The most that a group takes: two modes, and a mask bit and an escape for each value.
  static constexpr size_t kMostGroupBytes = 3 + kMaxChunkRecords * 52 / 8;
  static constexpr size_t kMostBits = 56;

  /// `out` needs 8 spare bytes beyond what is written.
  explicit BitWriter(char* out) : at_(out) {}
  /// Requires a value that fits, and at most `kMostBits`.
  void put(uint64_t value, size_t bits) {
    HORDEWIRE_ASSERT(bits <= kMostBits && value >> bits == 0);
    pending_ |= value << pending_bits_;
    std::memcpy(at_, &pending_, sizeof pending_);
    pending_bits_ += bits;
    at_ += pending_bits_ / 8;
    pending_ >>= pending_bits_ & ~size_t{7};
    pending_bits_ %= 8;
  }
  void put_group(Group& group);
  /// The same as a group of so many zeros.
  void put_zeros(size_t count);
  /// Returns the end of the bytes, the last of which is padded with zeros.
  char* end() const { return at_ + (pending_bits_ > 0 ? 1 : 0); }

 private:
  void put_short(std::span<const uint32_t> values);
  void put_inner(Group& group);
  /// Writes Rice codes for values that are at most `bound`.
  void put_rice(const Group& group, uint32_t parameter, uint32_t bound);
  // For values that fit 15 bits, and so go eight to a vector.
  void put_narrow_remainders(const Group& group, uint32_t parameter);
  bool put_narrow_quotients(const Group& group, uint32_t parameter);
  void put_sparse(const Group& group);
  void put_masked(const Group& group);

  char* at_;
  uint64_t pending_ = 0;
  size_t pending_bits_ = 0;
};

/// Reads zeros past the end, and then is no longer `ok`.
class BitReader {
 public:
  explicit BitReader(std::string_view in);
  uint32_t get(size_t bits);
  /// Requires a count of at most `kMaxChunkRecords`.
  void get_group(size_t count, Group& group);
  bool ok() const { return !malformed_ && position_ <= 8 * size_; }

 private:
  /// No column is longer than this.
  static constexpr size_t kMostBytes = 2 * BitWriter::kMostGroupBytes + 8;

  /// Returns at least 56 bits from `position` on.
  uint64_t peek(size_t position) const;
  void get_short(std::span<uint32_t> values);
  void get_inner(size_t count, Group& group);
  void get_rice(uint32_t parameter, Group& group);
  bool get_quotients(Group& group);
  void get_sparse(Group& group);
  void get_masked(Group& group);

  /// A copy with zeros after it, so that every load can be a whole word.
  std::array<char, kMostBytes + sizeof(uint64_t)> bytes_;
  size_t size_;
  size_t position_ = 0;
  bool malformed_ = false;
};

}  // namespace hordewire
