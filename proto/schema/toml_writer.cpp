#include "proto/schema/toml_writer.h"

#include <fmt/format.h>

#include "proto/schema/json.h"

namespace hordewire {
namespace {

/// An empty list or name says no more than its absence.
bool is_blank(const OrderedJson& value) { return value == "" || value == OrderedJson::array(); }

// JSON's numbers, flags and strings are also TOML's.
std::string inline_toml(const OrderedJson& value) {
  if (!value.is_structured()) return to_text(value);
  if (value.size() == 2 && value.contains("x")) {
    return fmt::format("[{}, {}]", to_text(value["x"]), to_text(value["y"]));
  }
  std::vector<std::string> items;
  for (const auto& [key, item] : value.items()) {
    if (value.is_array()) items.push_back(inline_toml(item));
    if (value.is_object() && !is_blank(item)) items.push_back(key + " = " + inline_toml(item));
  }
  return value.is_array() ? fmt::format("[{}]", fmt::join(items, ", "))
                          : fmt::format("{{ {} }}", fmt::join(items, ", "));
}

std::string toml_lines(const OrderedJson& table) {
  std::string text;
  for (const auto& [key, value] : table.items()) {
    if (!is_blank(value)) text += key + " = " + inline_toml(value) + "\n";
  }
  return text;
}

}  // namespace

std::string to_toml(const v1::Scene& scene) {
  const OrderedJson json = to_json(scene);
  OrderedJson top = OrderedJson::object();
  std::string sections;
  for (const auto& [key, value] : json.items()) {
    const Field& field = *v1::Scene::descriptor()->FindFieldByName(key);
    if (!field.is_repeated()) {
      top[key] = value;
      continue;
    }
    for (const auto& [name, item] : value.items()) {
      sections += field.is_map() ? fmt::format("\n[{}.{}]\n", key, to_text(name))
                                 : fmt::format("\n[[{}]]\n", key);
      sections += toml_lines(item);
    }
  }
  return toml_lines(top) + sections;
}

}  // namespace hordewire
