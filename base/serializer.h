#pragma once

// The tick's working state as bytes, which only the same simulation version reads. A class takes
// part by listing its members once, for both directions:
//
//   static void serialize(auto& self, auto& archive) { archive(self.first_, self.second_); }

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>

namespace hordewire {

// Plain values are copied as they lie in memory, so bytes pass only between machines that agree on
// this. Such a value must hold no `long`, whose width varies even among those.
static_assert(sizeof(size_t) == 8 && std::endian::native == std::endian::little);

template <class T, class Archive>
concept Serializable = requires(T& value, Archive& archive) { T::serialize(value, archive); };

template <class T>
concept Optional = requires(const T& value) { value.has_value(); };

/// Stops the linter at a type that some bytes are no value of, such as a struct with a `bool`, an
/// optional or a pointer in it. Give that type a `serialize`. GCC cannot make this check.
template <class T>
consteval bool takes_any_bytes() {
#ifdef __clang_analyzer__
  std::array<uint8_t, sizeof(T)> bytes;
  bytes.fill(2);
  (void)std::bit_cast<T>(bytes);
#endif
  return true;
}

class Serializer {
 public:
  static constexpr bool kDeserializes = false;

  explicit Serializer(std::string& out) : out_(out) {}
  void operator()(const auto&... values) { (put(values), ...); }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (Serializable<const T, Serializer>) {
      T::serialize(value, *this);
    } else if constexpr (requires { value.second; }) {
      // This comes first since some libraries let a map's item be copied whole, padding and all.
      (*this)(value.first, value.second);
    } else if constexpr (Optional<T>) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      put_plain(value);
    } else {
      put(uint64_t{value.size()});
      for (const auto& item : value) put(item);
    }
  }

  /// Padding is written as zeros. It could hold anything that the process once had in memory.
  template <class T>
  void put_plain(const T& value) {
    alignas(T) char bytes[sizeof value] = {};  // NOLINT(modernize-avoid-c-arrays)
    std::memcpy(bytes, &value, sizeof value);
#if __has_builtin(__builtin_clear_padding)
    __builtin_clear_padding(reinterpret_cast<T*>(bytes));
#endif
    out_.append(bytes, sizeof value);
  }

  std::string& out_;
};

/// Fills values that are as they were constructed.
class Deserializer {
 public:
  static constexpr bool kDeserializes = true;

  explicit Deserializer(std::string_view in) : in_(in) {}
  void operator()(auto&... values) { (get(values), ...); }
  /// Marks the input as damaged unless `condition` holds, and returns that.
  bool require(bool condition) {
    ok_ &= condition;
    return condition;
  }
  /// A count of items, each of which takes at least a byte.
  size_t count() {
    uint64_t items = 0;
    get(items);
    return require(items <= in_.size()) ? items : 0;
  }
  /// Whether the bytes held just what was asked for.
  bool succeeded() const { return ok_ && in_.empty(); }

 private:
  template <class T>
  void get(T& value) {
    if constexpr (Serializable<T, Deserializer>) {
      T::serialize(value, *this);
    } else if constexpr (std::is_same_v<T, bool>) {
      uint8_t byte = 0;
      get(byte);
      value = require(byte <= 1) && byte == 1;
    } else if constexpr (Optional<T>) {
      bool present = false;
      get(present);
      present ? get(value.emplace()) : value.reset();
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      static_assert(takes_any_bytes<T>());
      if (!require(sizeof value <= in_.size())) return;
      std::memcpy(static_cast<void*>(&value), in_.data(), sizeof value);
      in_.remove_prefix(sizeof value);
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (size_t left = count(); left > 0 && ok_; --left) {
        typename T::key_type key{};
        get(key);
        get(value[key]);
      }
    } else if constexpr (requires { value.resize(0); }) {
      value.resize(count());
      for (auto& item : value) get(item);
    } else if (require(count() == value.size())) {
      for (auto& item : value) get(item);
    }
  }

  std::string_view in_;
  bool ok_ = true;
};

}  // namespace hordewire
