#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace hordewire {

/// Spreads every bit of `value` over the result, and never maps two values to one.
constexpr uint64_t scramble(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

/// A number from 0 up to 1 that looks random and depends only on the arguments.
constexpr double noise(uint64_t seed, uint64_t subject, uint64_t purpose) {
  const uint64_t bits = scramble(scramble(scramble(seed + 1) + subject) + purpose);
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

/// A running digest for telling states apart. It is no defence against forgery.
class Hasher {
 public:
  void add(uint64_t value) { state_ = scramble(state_ + value) + 1; }
  void add_number(double value) { add(std::bit_cast<uint64_t>(value)); }
  void add_text(std::string_view text) { add_bytes(std::as_bytes(std::span(text))); }
  void add_bytes(std::span<const std::byte> bytes) {
    add(bytes.size());
    // The words are summed, each salted by its place, so that they do not wait for one another.
    uint64_t sum = 0;
    size_t at = 0;
    for (uint64_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
      std::memcpy(&word, &bytes[at], sizeof word);
      sum += scramble(word + (at + 1) * 0x9e3779b97f4a7c15);
    }
    add(sum);
    for (const std::byte rest : bytes.subspan(at)) add(static_cast<uint64_t>(rest));
  }
  uint64_t digest() const { return state_; }

 private:
  uint64_t state_ = 1;
};

}  // namespace hordewire
