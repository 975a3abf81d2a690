// Registers the class HordeNative with Godot.

#include <hordewire/hordewire.h>

#include <array>
#include <deque>

#include "clients/godot/extension/methods.h"

namespace hordewire::godot {
namespace {

constexpr const char* kClassName = "HordeNative";
constexpr size_t kMaxArguments = 8;
/// This is the engine's PROPERTY_USAGE_DEFAULT, which its C header does not name.
constexpr uint32_t kDefaultUsage = 6;

GDExtensionInterfaceGetProcAddress find_function;
GDExtensionClassLibraryPtr library;

template <typename Function>
Function find(const char* name) {
  return reinterpret_cast<Function>(find_function(name));
}

/// The engine comes here from untyped code, so the arguments may be anything.
void call_with_variants(void* data, void* /*instance*/, const GDExtensionConstVariantPtr* given,
                        GDExtensionInt count, void* result, GDExtensionCallError* error) {
  const Method& method = *static_cast<const Method*>(data);
  const auto wanted = static_cast<int32_t>(method.parameters.size());
  if (count != wanted) {
    *error = {count < wanted ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                             : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
              0, wanted};
    return;
  }
  std::array<Variant, kMaxArguments> arguments;
  for (int32_t i = 0; i < wanted; ++i) {
    const Type type = method.parameters[i].type;
    arguments.at(i) = Variant::convert(type, given[i]);
    if (arguments.at(i).type() != type) {
      *error = {GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i, static_cast<int32_t>(type)};
      return;
    }
  }
  method.run(arguments.data()).assign_to_variant(result);
}

void call_with_bare_values(void* data, void* /*instance*/, const GDExtensionConstTypePtr* given,
                           void* result) {
  const Method& method = *static_cast<const Method*>(data);
  std::array<Variant, kMaxArguments> arguments;
  for (size_t i = 0; i < method.parameters.size(); ++i)
    arguments.at(i) = Variant::wrap(method.parameters[i].type, given[i]);
  Variant value = method.run(arguments.data());
  if (method.result != kNil) value.assign_to_bare(method.result, result);
}

void register_method(const Variant& class_name, const Method& method) {
  const Variant no_hint("");
  std::deque<Variant> names;
  const auto name = [&names](const char* text) {
    return names.emplace_back(Variant::name(text)).bare();
  };
  const auto describe = [&](Parameter parameter) -> GDExtensionPropertyInfo {
    return {parameter.type, name(parameter.name), name(""), 0, no_hint.bare(), kDefaultUsage};
  };
  GDExtensionPropertyInfo result = describe({"", method.result});
  std::vector<GDExtensionPropertyInfo> parameters;
  for (const Parameter& parameter : method.parameters) parameters.push_back(describe(parameter));
  std::array<GDExtensionClassMethodArgumentMetadata, kMaxArguments> metadata{};

  GDExtensionClassMethodInfo info{};
  info.name = name(method.name);
  info.method_userdata = const_cast<Method*>(&method);
  info.call_func = call_with_variants;
  info.ptrcall_func = call_with_bare_values;
  info.method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_STATIC;
  info.has_return_value = method.result != kNil;
  info.return_value_info = &result;
  info.argument_count = parameters.size();
  info.arguments_info = parameters.data();
  info.arguments_metadata = metadata.data();
  find<GDExtensionInterfaceClassdbRegisterExtensionClassMethod>(
      "classdb_register_extension_class_method")(library, class_name.bare(), &info);
}

void start(void* /*data*/, GDExtensionInitializationLevel level) {
  if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
  const Variant class_name = Variant::name(kClassName);
  GDExtensionClassCreationInfo4 info{};
  info.is_abstract = 1;
  info.is_exposed = 1;
  find<GDExtensionInterfaceClassdbRegisterExtensionClass4>("classdb_register_extension_class4")(
      library, class_name.bare(), Variant::name("Object").bare(), &info);
  for (const Method& method : methods()) register_method(class_name, method);
}

void stop(void* /*data*/, GDExtensionInitializationLevel level) {
  if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
  close_rooms();
  find<GDExtensionInterfaceClassdbUnregisterExtensionClass>("classdb_unregister_extension_class")(
      library, Variant::name(kClassName).bare());
}

bool enter(GDExtensionInitialization& initialization) {
  if (hw_abi_version() != HW_ABI_VERSION || !load_engine(find_function) ||
      find_function("classdb_register_extension_class4") == nullptr) {
    find<GDExtensionInterfacePrintError>("print_error")(
        "hordewire: the add-on needs Godot 4.4 or later, and the library that it came with",
        __func__, __FILE__, __LINE__, 1);
    return false;
  }
  initialization = {GDEXTENSION_INITIALIZATION_SCENE, nullptr, start, stop};
  return true;
}

}  // namespace
}  // namespace hordewire::godot

#ifdef _WIN32
#define HORDEWIRE_EXPORT __declspec(dllexport)
#else
#define HORDEWIRE_EXPORT __attribute__((visibility("default")))
#endif

extern "C" HORDEWIRE_EXPORT GDExtensionBool hordewire_godot_init(
    GDExtensionInterfaceGetProcAddress find_function, GDExtensionClassLibraryPtr library,
    GDExtensionInitialization* initialization) {
  hordewire::godot::find_function = find_function;
  hordewire::godot::library = library;
  return hordewire::godot::enter(*initialization);
}
