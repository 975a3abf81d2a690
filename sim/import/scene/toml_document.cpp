#include "sim/import/scene/toml_document.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <charconv>

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "proto/schema/json.h"

namespace hordewire {
namespace {

/// Returns where the string or comment that starts at `at` ends.
size_t skip_text(std::string_view text, size_t at) {
  if (text[at] == '#') return text.find('\n', at);
  const char quote = text[at];
  const std::string fence(text.substr(at, 3) == std::string(3, quote) ? 3 : 1, quote);
  for (at += fence.size(); at < text.size() && !text.substr(at).starts_with(fence); ++at) {
    if (quote == '"' && text[at] == '\\') ++at;
  }
  return at >= text.size() || fence.size() == 1 ? at + 1 : text.find_first_not_of(quote, at);
}

/// Refuses what the parser would not survive: it overflows its stack on a key of very many parts,
/// and takes a hundred bytes for a value of two.
MaybeFault check_bulk(std::string_view text, const std::filesystem::path& path) {
  size_t dots = 0;
  size_t values = 0;
  for (size_t at = 0; at < text.size();) {
    const char letter = text[at];
    const auto refuse = [&](std::string message) {
      const size_t line = 1 + std::ranges::count(text.substr(0, at), '\n');
      return fault_in_file(path, line, 0, std::move(message), FaultCode::kLimit);
    };
    // Each part of a key makes a table, and the point in a number makes none.
    if (letter == '=' || letter == ',' || letter == '[') ++values;
    if (letter == '=' || (letter == ']' && dots > 1)) values += dots;
    if (letter == '=' || letter == ',' || letter == '\n') dots = 0;
    if (letter == '.' && ++dots > kMaxNesting) {
      return refuse(fmt::format("a key has more than {} parts", kMaxNesting));
    }
    if (values > kMaxSceneValues) {
      return refuse(fmt::format("too many values: the limit is {}", kMaxSceneValues));
    }
    at = letter == '"' || letter == '\'' || letter == '#' ? skip_text(text, at) : at + 1;
  }
  return {};
}

Result<Json> as_json(const toml::node& node, size_t depth) {
  if (depth > kMaxNesting) return invalid("", fmt::format("nests deeper than {}", kMaxNesting));
  if (const toml::table* table = node.as_table()) {
    Json object = Json::object();
    for (const auto& [key, value] : *table) {
      Result<Json> child = as_json(value, depth + 1);
      if (!child) return child.fault().within(printable(key.str()));
      object[key.str()] = std::move(*child);
    }
    return object;
  }
  if (const toml::array* array = node.as_array()) {
    Json list = Json::array();
    for (const toml::node& value : *array) {
      Result<Json> child = as_json(value, depth + 1);
      if (!child) return child.fault().within("", list.size());
      list.push_back(std::move(*child));
    }
    return list;
  }
  if (node.is_string()) return Json(node.as_string()->get());
  if (node.is_integer()) return Json(node.as_integer()->get());
  if (node.is_floating_point()) return Json(node.as_floating_point()->get());
  if (node.is_boolean()) return Json(node.as_boolean()->get());
  return invalid("", "is a date or a time, which no field takes");
}

/// The position of as much of `path` as the document has.
toml::source_position find(const toml::node& node, std::string_view path,
                           toml::source_position here) {
  if (path.starts_with('.')) path.remove_prefix(1);
  if (const toml::array* array = node.as_array(); array && path.starts_with('[')) {
    size_t index = array->size();
    std::from_chars(path.data() + 1, path.data() + path.size(), index);
    if (index >= array->size()) return here;
    return find((*array)[index], path.substr(path.find(']') + 1), (*array)[index].source().begin);
  }
  if (!node.is_table()) return here;
  // A name may itself hold dots, so keys are matched against the path and not the other way round.
  const toml::node* child = nullptr;
  size_t matched = 0;
  for (const auto& [key, value] : *node.as_table()) {
    const std::string name = printable(key.str());
    const std::string_view start = path.substr(0, name.size());
    const bool whole =
        path.size() == name.size() || path.find_first_of(".[", name.size()) == name.size();
    const bool better = name.size() > matched ? lower_case(start) == lower_case(name)
                                              : name.size() == matched && start == name;
    if (!whole || !better) continue;
    child = &value;
    matched = name.size();
    here = key.source().begin;
  }
  return child ? find(*child, path.substr(matched), here) : here;
}

}  // namespace

struct TomlDocument::Content {
  std::filesystem::path path;
  toml::table root;
};

Result<TomlDocument> TomlDocument::parse(std::string_view text, std::filesystem::path path) {
  if (auto fault = check_bulk(text, path)) return *fault;
  try {
    toml::table root = toml::parse(text);
    return TomlDocument(std::make_shared<const Content>(Content{std::move(path), std::move(root)}));
  } catch (const toml::parse_error& error) {
    const toml::source_position at = error.source().begin;
    return fault_in_file(path, at.line, at.column, std::string(error.description()));
  }
}

MaybeFault TomlDocument::read(Message& message) const {
  const Result<Json> json = as_json(content_->root, 0);
  const MaybeFault fault = json ? read_json(*json, message) : json.fault();
  return fault ? locate(*fault) : fault;
}

bool TomlDocument::has_empty_list(std::initializer_list<std::string_view> keys) const {
  toml::node_view<const toml::node> node{content_->root};
  for (const std::string_view key : keys) node = node[key];
  return node.is_array() && node.as_array()->empty();
}

Fault TomlDocument::locate(const Fault& fault) const {
  const toml::source_position at = find(content_->root, fault.field, {});
  return fault_in_file(content_->path, at.line, at.column, fault.text(), fault.code);
}

}  // namespace hordewire
