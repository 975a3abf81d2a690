#pragma once

// The codes that compact blocks are made of. Bits go lowest first, and so do those of each number.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "proto/wire/bytes.h"

namespace hordewire {

constexpr uint64_t low_bits(uint64_t value, unsigned count) {
  return value & ((uint64_t{1} << count) - 1);
}

class BitWriter {
 public:
  /// The storage must have eight bytes more than will be written.
  explicit BitWriter(char* storage) : first_(storage), next_(storage) {}

  /// Requires a value that fits in `count` bits, which are at most 56.
  [[gnu::always_inline]] void fixed(uint64_t value, unsigned count) {
    pending_ |= value << filled_;
    filled_ += count;
    std::memcpy(next_, &pending_, sizeof pending_);
    next_ += filled_ / 8;
    pending_ >>= filled_ & ~7U;
    filled_ %= 8;
  }
  void flag(bool value) { fixed(value ? 1 : 0, 1); }
  /// Writes as many zeros as the value has above its `low` bits, a one, and then those bits. Up to
  /// 16 more bits may follow in the same stroke.
  [[gnu::always_inline]] void rice(unsigned value, unsigned low, uint64_t more = 0,
                                   unsigned more_count = 0) {
    unsigned zeros = value >> low;
    for (; zeros > 32; zeros -= 32) fixed(0, 32);
    fixed(((more << low | low_bits(value, low)) * 2 + 1) << zeros, zeros + 1 + low + more_count);
  }
  /// Writes the exponential Golomb code of this order, in which each doubling costs two bits.
  [[gnu::always_inline]] void golomb(uint32_t value, unsigned order) {
    const uint64_t shifted = value + (uint64_t{1} << order);
    const unsigned width = std::bit_width(shifted) - 1;
    fixed(uint64_t{1} << (width - order), width - order + 1);
    fixed(low_bits(shifted, width), width);
  }
  [[gnu::always_inline]] void signed_golomb(int32_t value, unsigned order) {
    golomb(zigzag(value), order);
  }
  /// Writes a number that may be of any size: its width, and then all but its highest bit.
  void wide(uint32_t value) {
    const unsigned width = std::bit_width(value);
    fixed(width, 6);
    if (width > 1) fixed(low_bits(value, width - 1), width - 1);
  }

  std::string_view bytes() const { return {first_, next_ + (filled_ > 0 ? 1 : 0)}; }

 private:
  char* first_;
  char* next_;
  uint64_t pending_ = 0;
  unsigned filled_ = 0;
};

/// Past the end, or after a code that no writer makes, it gives zeros and is no longer `ok`.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes)
      : bytes_(bytes), tail_start_(8 * (bytes.size() - std::min(bytes.size(), sizeof tail_))) {
    if (bytes.size() >= sizeof tail_) {
      std::memcpy(&tail_, &bytes[tail_start_ / 8], sizeof tail_);
    } else if (!bytes.empty()) {
      std::memcpy(&tail_, bytes.data(), bytes.size());
    }
  }

  static constexpr unsigned kPeekedBits = 56;
  /// Returns at least so many of the next bits, and leaves them unread.
  [[gnu::always_inline]] uint64_t peek() const {
    if (position_ >= tail_start_)
      return position_ - tail_start_ < 64 ? tail_ >> (position_ - tail_start_) : 0;
    uint64_t word = 0;
    std::memcpy(&word, &bytes_[position_ / 8], sizeof word);
    return word >> position_ % 8;
  }
  void skip(unsigned count) { position_ += count; }

  /// Reads at most 32 bits.
  uint32_t fixed(unsigned count) {
    const auto value = static_cast<uint32_t>(low_bits(peek(), count));
    skip(count);
    return value;
  }
  bool flag() { return fixed(1) != 0; }
  unsigned unary() {
    for (unsigned zeros = 0; ok(); zeros += 48, skip(48)) {
      if (const unsigned more = std::countr_zero(peek()); more < 48) {
        skip(more + 1);
        return zeros + more;
      }
    }
    return 0;
  }
  [[gnu::always_inline]] uint32_t golomb(unsigned order) {
    const uint64_t bits = peek();
    const unsigned zeros = std::countr_zero(bits | uint64_t{1} << 32);
    if (zeros + order > 24) [[unlikely]]
      return long_golomb(order);
    skip(2 * zeros + 1 + order);
    return static_cast<uint32_t>(low_bits(bits >> (zeros + 1), zeros + order) +
                                 (((1U << zeros) - 1) << order));
  }
  int32_t signed_golomb(unsigned order) { return unzigzag(golomb(order)); }
  uint32_t wide() {
    const unsigned width = fixed(6);
    if (width > 32) return fail();
    return width == 0 ? 0 : 1U << (width - 1) | fixed(width - 1);
  }

  /// Marks the bytes as damaged, and returns 0.
  uint32_t fail() {
    position_ = 8 * bytes_.size() + 1;
    return 0;
  }
  bool ok() const { return position_ <= 8 * bytes_.size(); }
  /// Whether all has been read but the zeros that fill the last byte.
  bool has_ended() const { return ok() && position_ + 8 > 8 * bytes_.size() && peek() == 0; }

 private:
  uint32_t long_golomb(unsigned order) {
    const unsigned width = unary() + order;
    if (width > 32) return fail();
    const uint64_t value = (uint64_t{1} << width) + fixed(width) - (uint64_t{1} << order);
    return value > UINT32_MAX ? fail() : static_cast<uint32_t>(value);
  }

  std::string_view bytes_;
  size_t position_ = 0;
  /// The last eight bytes are kept apart, since a load from among them would pass the end.
  size_t tail_start_;
  uint64_t tail_ = 0;
};

}  // namespace hordewire
