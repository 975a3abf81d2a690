#include "clients/godot/extension/variant.h"

#include <utility>

namespace hordewire::godot {
namespace {

struct Engine {
  GDExtensionInterfaceVariantDestroy destroy;
  GDExtensionInterfaceVariantNewCopy copy;
  GDExtensionInterfaceVariantConstruct construct;
  GDExtensionInterfaceVariantCall call;
  GDExtensionInterfaceVariantSet set;
  GDExtensionInterfaceVariantGetType type_of;
  GDExtensionInterfaceGetVariantFromTypeConstructor wrapper;
  GDExtensionInterfaceGetVariantToTypeConstructor unwrapper;
  GDExtensionInterfaceGetVariantGetInternalPtrFunc bare_getter;
  GDExtensionInterfaceVariantGetPtrDestructor bare_destructor;
  GDExtensionInterfaceStringNewWithUtf8Chars new_string;
  GDExtensionInterfaceStringNameNewWithUtf8Chars new_name;
  GDExtensionInterfaceStringToUtf8Chars to_utf8;
  GDExtensionInterfacePackedByteArrayOperatorIndex byte_at;
  GDExtensionInterfacePackedInt64ArrayOperatorIndex int_at;
  GDExtensionInterfacePackedFloat32ArrayOperatorIndex float_at;
  GDExtensionInterfacePackedVector3ArrayOperatorIndex vector3_at;
} engine;

/// A bare string, like a bare name, is one pointer.
Variant make_text(Type type, void (*construct)(void*, const char*), const char* text) {
  void* bare = nullptr;
  construct(static_cast<void*>(&bare), text == nullptr ? "" : text);
  Variant made = Variant::wrap(type, static_cast<void*>(&bare));
  engine.bare_destructor(type)(static_cast<void*>(&bare));
  return made;
}

}  // namespace

bool load_engine(GDExtensionInterfaceGetProcAddress find) {
  const auto load = [find]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(find(name));
    return function != nullptr;
  };
  return load(engine.destroy, "variant_destroy") && load(engine.copy, "variant_new_copy") &&
         load(engine.construct, "variant_construct") && load(engine.call, "variant_call") &&
         load(engine.set, "variant_set") && load(engine.type_of, "variant_get_type") &&
         load(engine.wrapper, "get_variant_from_type_constructor") &&
         load(engine.unwrapper, "get_variant_to_type_constructor") &&
         load(engine.bare_getter, "variant_get_ptr_internal_getter") &&
         load(engine.bare_destructor, "variant_get_ptr_destructor") &&
         load(engine.new_string, "string_new_with_utf8_chars") &&
         load(engine.new_name, "string_name_new_with_utf8_chars") &&
         load(engine.to_utf8, "string_to_utf8_chars") &&
         load(engine.byte_at, "packed_byte_array_operator_index") &&
         load(engine.int_at, "packed_int64_array_operator_index") &&
         load(engine.float_at, "packed_float32_array_operator_index") &&
         load(engine.vector3_at, "packed_vector3_array_operator_index");
}

Variant::Variant(bool value) : Variant(wrap(kBool, &value)) {}
Variant::Variant(int64_t value) : Variant(wrap(kInt, &value)) {}
Variant::Variant(double value) : Variant(wrap(kFloat, &value)) {}
Variant::Variant(const char* text) : Variant(make_text(kString, engine.new_string, text)) {}
Variant::Variant(Vector3 value) : Variant(wrap(kVector3, &value)) {}
Variant::Variant(Variant&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
Variant::~Variant() { engine.destroy(&bytes_); }

Variant& Variant::operator=(Variant&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  return *this;
}

Variant Variant::name(const char* text) { return make_text(kStringName, engine.new_name, text); }

Variant Variant::empty(Type type) {
  Variant made;
  GDExtensionCallError error{};
  engine.construct(type, &made.bytes_, nullptr, 0, &error);
  return made;
}

Variant Variant::sized(Type type, size_t size) {
  Variant made = empty(type);
  const Variant argument(uint64_t{size});
  made.call("resize", &argument);
  return made;
}

Variant Variant::wrap(Type type, const void* value) {
  Variant made;
  engine.wrapper(type)(&made.bytes_, const_cast<void*>(value));
  return made;
}

Variant Variant::convert(Type type, const void* variant) {
  Variant made;
  GDExtensionCallError error{};
  engine.construct(type, &made.bytes_, &variant, 1, &error);
  return error.error == GDEXTENSION_CALL_OK ? std::move(made) : Variant();
}

void Variant::assign_to_bare(Type type, void* value) {
  if (const GDExtensionPtrDestructor destroy = engine.bare_destructor(type)) destroy(value);
  engine.unwrapper(type)(value, &bytes_);
}

void Variant::assign_to_variant(void* variant) {
  engine.destroy(variant);
  engine.copy(variant, &bytes_);
}

Type Variant::type() const { return engine.type_of(&bytes_); }

void* Variant::bare() const { return engine.bare_getter(type())(&bytes_); }

std::string Variant::text() const {
  std::string text(engine.to_utf8(bare(), nullptr, 0), '\0');
  engine.to_utf8(bare(), text.data(), std::ssize(text));
  return text;
}

size_t Variant::size() const { return call("size", nullptr).as<int64_t>(); }

void Variant::set(const Variant& key, const Variant& value) {
  GDExtensionBool is_valid = 0;
  engine.set(&bytes_, &key.bytes_, &value.bytes_, &is_valid);
}

void* Variant::first_item() const {
  switch (type()) {
    case kBytes: return engine.byte_at(bare(), 0);
    case kInts: return engine.int_at(bare(), 0);
    case kFloats: return engine.float_at(bare(), 0);
    default: return engine.vector3_at(bare(), 0);
  }
}

Variant Variant::call(const char* method, const Variant* argument) const {
  Variant result;
  GDExtensionCallError error{};
  const void* arguments = argument == nullptr ? nullptr : &argument->bytes_;
  engine.call(&bytes_, name(method).bare(), &arguments, argument == nullptr ? 0 : 1, &result.bytes_,
              &error);
  return result;
}

}  // namespace hordewire::godot
