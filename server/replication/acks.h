#pragma once

#include <bit>
#include <cstdint>

namespace hordewire {

/// The recent snapshots in which a client is known to have had one chunk. 0 is none.
class Acks {
 public:
  void add(uint64_t sequence) {
    if (sequence > newest_) {
      bits_ = sequence - newest_ < kKept ? bits_ << (sequence - newest_) : 0;
      newest_ = sequence;
    }
    if (newest_ - sequence < kKept) bits_ |= 1U << (newest_ - sequence);
  }

  uint64_t newest() const { return newest_; }
  bool has(uint64_t sequence) const {
    return newest_ - sequence < kKept && (bits_ >> (newest_ - sequence) & 1) != 0;
  }
  /// The newest that is older than `sequence`, which must be one of them or 0.
  uint64_t before(uint64_t sequence) const {
    const uint32_t older = has(sequence) ? bits_ >> (newest_ - sequence) >> 1 : 0;
    return older == 0 ? 0 : sequence - 1 - std::countr_zero(older);
  }

 private:
  static constexpr uint64_t kKept = 32;

  uint64_t newest_ = 0;
  /// Bit i: it had it i snapshots before the newest.
  uint32_t bits_ = 0;
};

}  // namespace hordewire
