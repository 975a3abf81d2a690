#pragma once

// Byte strings are `std::string`, as in protobuf.

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace hordewire {

static_assert(std::endian::native == std::endian::little, "the wire is little-endian");

constexpr uint32_t zigzag(int32_t value) {
  return static_cast<uint32_t>(value) << 1 ^ static_cast<uint32_t>(value >> 31);
}
constexpr int32_t unzigzag(uint32_t value) {
  return static_cast<int32_t>(value >> 1 ^ (0U - (value & 1)));
}

constexpr size_t varint_size(uint64_t value) { return (std::bit_width(value | 1) + 6) / 7; }

inline void append_varint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

/// Removes a varint from the front of `in`. Nothing if it is cut short or longer than 5 bytes.
inline std::optional<uint64_t> take_varint(std::string_view& in) {
  uint64_t value = 0;
  for (size_t i = 0; i < in.size() && i < 5; ++i) {
    value |= uint64_t{static_cast<uint8_t>(in[i]) & 0x7fU} << (7 * i);
    if (static_cast<uint8_t>(in[i]) >= 0x80) continue;
    in.remove_prefix(i + 1);
    return value;
  }
  return {};
}

/// What comes before so many bytes as field `number` of a protobuf message.
inline std::string field_head(int number, size_t size) {
  std::string out;
  append_varint(out, static_cast<uint64_t>(number) << 3 | 2);
  append_varint(out, size);
  return out;
}

/// Such fields can simply be joined.
inline std::string as_field(int number, std::string_view content) {
  return field_head(number, content.size()).append(content);
}

bool parse_message(std::string_view bytes, auto& message) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

template <class Integer>
Integer read_fixed(const char* bytes) {
  Integer value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class Integer>
void append_fixed(std::string& out, Integer value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace hordewire
