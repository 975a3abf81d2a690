/// Godot's dynamic value, over the engine's C interface.
#pragma once

#include <gdextension_interface.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace hordewire::godot {

using Type = GDExtensionVariantType;
inline constexpr Type kNil = GDEXTENSION_VARIANT_TYPE_NIL;
inline constexpr Type kBool = GDEXTENSION_VARIANT_TYPE_BOOL;
inline constexpr Type kInt = GDEXTENSION_VARIANT_TYPE_INT;
inline constexpr Type kFloat = GDEXTENSION_VARIANT_TYPE_FLOAT;
inline constexpr Type kString = GDEXTENSION_VARIANT_TYPE_STRING;
inline constexpr Type kStringName = GDEXTENSION_VARIANT_TYPE_STRING_NAME;
inline constexpr Type kVector3 = GDEXTENSION_VARIANT_TYPE_VECTOR3;
inline constexpr Type kDictionary = GDEXTENSION_VARIANT_TYPE_DICTIONARY;
inline constexpr Type kArray = GDEXTENSION_VARIANT_TYPE_ARRAY;
inline constexpr Type kBytes = GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY;
inline constexpr Type kInts = GDEXTENSION_VARIANT_TYPE_PACKED_INT64_ARRAY;
inline constexpr Type kFloats = GDEXTENSION_VARIANT_TYPE_PACKED_FLOAT32_ARRAY;
inline constexpr Type kVector3s = GDEXTENSION_VARIANT_TYPE_PACKED_VECTOR3_ARRAY;

/// As in a single-precision build of the engine, which the add-on's manifest asks for.
struct Vector3 {
  float x, y, z;
};

/// Call this before anything else here. It returns false if the engine lacks a function.
bool load_engine(GDExtensionInterfaceGetProcAddress find);

class Variant {
 public:
  Variant() = default;
  explicit Variant(bool value);
  explicit Variant(int32_t value) : Variant(int64_t{value}) {}
  explicit Variant(uint32_t value) : Variant(int64_t{value}) {}
  explicit Variant(int64_t value);
  explicit Variant(uint64_t value) : Variant(static_cast<int64_t>(value)) {}
  explicit Variant(double value);
  explicit Variant(const char* text);
  explicit Variant(Vector3 value);
  Variant(Variant&& other) noexcept;
  Variant& operator=(Variant&& other) noexcept;
  ~Variant();

  static Variant name(const char* text);
  static Variant empty(Type type);
  /// Makes an array, or a packed array of zeros. It is empty if the engine has no memory for it.
  static Variant sized(Type type, size_t size);
  /// Copies a value that the engine passes with no variant round it.
  static Variant wrap(Type type, const void* value);
  /// Converts one of the engine's variants. The result is nil if it cannot be.
  static Variant convert(Type type, const void* variant);

  /// These hand the value to the engine, over one that it has already constructed.
  void assign_to_bare(Type type, void* value);
  void assign_to_variant(void* variant);

  Type type() const;
  /// Points at the bare value, which lives as long as this does.
  void* bare() const;
  template <typename T>
  T as() const {
    return *static_cast<const T*>(bare());
  }
  std::string text() const;
  size_t size() const;

  /// Gives the items of a packed array of `T`, for writing.
  template <typename T>
  std::span<T> items() const {
    const size_t count = size();
    return {count == 0 ? nullptr : static_cast<T*>(first_item()), count};
  }

  void set(const Variant& key, const Variant& value);
  /// Sets a dictionary's entry, and returns the dictionary so that calls can be chained.
  template <typename T>
  Variant&& with(const char* key, T&& value) && {
    set(Variant(key), Variant(std::forward<T>(value)));
    return std::move(*this);
  }

 private:
  void* first_item() const;
  Variant call(const char* method, const Variant* argument) const;

  /// All zeros is nil, and the engine allows a variant to be moved by copying its bytes.
  mutable std::array<uint64_t, 3> bytes_{};
};

}  // namespace hordewire::godot
