#include "sim/import/tiled/json_as_tmx.h"

#include <fmt/format.h>

#include <array>
#include <istream>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/limits.h"
#include "base/text.h"
#include "sim/import/common/imported_level.h"

namespace hordewire {
namespace {

constexpr const char* kOffsetKey = "@";
/// A group takes two levels, and what is in the innermost takes some more.
constexpr size_t kMaxJsonDepth = 4 * kMaxNesting;

/// How TMX spells a list: the element round it, if any, and the element of each item.
struct ListSpelling {
  std::string_view key;
  const char* wrapper = nullptr;
  const char* item = nullptr;
};
constexpr std::array<ListSpelling, 8> kListSpellings{{{"layers", nullptr, "layer"},
                                                      {"tilesets", nullptr, "tileset"},
                                                      {"tiles", nullptr, "tile"},
                                                      {"objects", nullptr, "object"},
                                                      {"chunks", "data", "chunk"},
                                                      {"properties", "properties", "property"},
                                                      {"polygon", "polygon", "point"},
                                                      {"polyline", "polyline", "point"}}};

/// pugixml reports a lack of memory only so, and a tree with gaps must not be read.
void must_store(bool stored) {
  if (!stored) throw std::bad_alloc();
}

void add_attribute(pugi::xml_node node, const char* key, auto value) {
  must_store(node.append_attribute(key).set_value(value));
}

bool is_called(pugi::xml_node node, std::string_view name) { return name == node.name(); }

void copy_attribute(pugi::xml_node from, const char* key, pugi::xml_node to, const char* as) {
  if (const pugi::xml_attribute given = from.attribute(key)) add_attribute(to, as, given.value());
}

void respell_points(pugi::xml_node line) {
  std::string points;
  for (const pugi::xml_node point : line) {
    points += fmt::format("{},{} ", point.attribute("x").value(), point.attribute("y").value());
  }
  line.remove_children();
  add_attribute(line, "points", points.c_str());
}

/// Before Tiled 1.2, properties were a table of values by name.
void respell_property_table(pugi::xml_node table) {
  for (const pugi::xml_attribute entry : table.attributes()) {
    const pugi::xml_node property = table.append_child("property");
    add_attribute(property, "name", entry.name());
    add_attribute(property, "value", entry.value());
  }
}

void respell_tile(pugi::xml_node tile) {
  if (!tile.attribute("imagewidth")) return;
  const pugi::xml_node image = tile.append_child("image");
  copy_attribute(tile, "imagewidth", image, "width");
  copy_attribute(tile, "imageheight", image, "height");
}

/// Before Tiled 1.2, tiles were a table by id, and their properties another.
void respell_tile_table(pugi::xml_node table) {
  while (pugi::xml_node entry = table.first_child()) {
    pugi::xml_node tile = entry;
    const std::string id = entry.name();
    if (is_called(table, "tileproperties")) {
      respell_property_table(entry);
      entry.set_name("properties");
      tile = table.append_child("tile");
      tile.append_move(entry);
    }
    tile.set_name("tile");
    add_attribute(tile, "id", id.c_str());
    respell_tile(tile);
    table.parent().append_move(tile);
  }
}

void respell_object(pugi::xml_node object) {
  for (const char* shape : {"ellipse", "capsule", "point"}) {
    if (object.attribute(shape).as_bool()) must_store(object.append_child(shape));
  }
}

/// Returns whether its type is known.
bool respell_layer(pugi::xml_node layer) {
  const std::string type = lower_case(layer.attribute("type").value());
  if (type != "tilelayer") {
    layer.set_name(type.c_str());
    return type == "objectgroup" || type == "group" || type == "imagelayer";
  }
  const pugi::xml_node data = layer.child("data");
  if (!data) return true;
  const char* encoding = layer.attribute("encoding").value();
  add_attribute(data, "encoding", *encoding != 0 ? encoding : "csv");
  copy_attribute(layer, "compression", data, "compression");
  return true;
}

/// Lets the parser read a string in place, and tells how far it has got.
class TextCursor : public std::streambuf {
 public:
  explicit TextCursor(std::string& text) { setg(text.data(), text.data(), &text[text.size()]); }
  size_t offset() const { return gptr() - eback(); }
};

/// Tables become elements and single values attributes. Each is respelled as it closes. A list of
/// tiles becomes CSV, since a node for each would take tens of times the file's size.
class TmxBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  TmxBuilder(const TextCursor& cursor, const char* kind, size_t& values, pugi::xml_node tree)
      : cursor_(cursor), values_(values), open_{{tree}}, key_(kind) {}

  std::optional<JsonFlaw> flaw() const { return flaw_; }

  bool null() override { return open_.back().item.empty() || add_value("null"); }
  bool boolean(bool value) override { return add_value(value ? "true" : "false"); }
  bool number_integer(int64_t value) override { return add_value(fmt::format_int(value).c_str()); }
  bool number_unsigned(uint64_t value) override {
    return add_value(fmt::format_int(value).c_str());
  }
  bool number_float(double value, const std::string& /*text*/) override {
    return add_value(fmt::to_string(value).c_str());
  }
  bool string(std::string& value) override { return add_value(value.c_str()); }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(std::string& name) override {
    key_ = name.substr(0, kMaxNameBytes);
    return true;
  }

  bool start_object(size_t /*size*/) override {
    const Open& owner = open_.back();
    return open({add_element(owner.item.empty() ? key_.c_str() : owner.item.c_str())});
  }

  bool end_object() override {
    const pugi::xml_node node = open_.back().node;
    open_.pop_back();
    if (is_called(node, "properties") || is_called(node.parent(), "tileproperties")) {
      // Each will become an element with two attributes.
      if (!count_value(3 * std::distance(node.attributes_begin(), node.attributes_end())))
        return false;
    }
    if (is_called(node, "object")) respell_object(node);
    if (is_called(node, "tile")) respell_tile(node);
    if (is_called(node, "properties")) respell_property_table(node);
    if (is_called(node.parent(), "tileset") &&
        (is_called(node, "tiles") || is_called(node, "tileproperties"))) {
      respell_tile_table(node);
    }
    if (open_.back().item != "layer" || respell_layer(node)) return true;
    return fail(json_offset(node),
                "a layer's type must be tilelayer, objectgroup, imagelayer or group");
  }

  bool start_array(size_t /*size*/) override {
    const Open owner = open_.back();
    if (!owner.item.empty()) return open({owner.node, owner.item});
    const auto* list = std::ranges::find(kListSpellings, key_, &ListSpelling::key);
    if (list == kListSpellings.end()) return open({owner.node, key_.empty() ? "item" : key_});
    return open({list->wrapper ? add_element(list->wrapper) : owner.node, list->item});
  }

  bool end_array() override {
    const Open list = std::move(open_.back());
    open_.pop_back();
    if (!open_.back().item.empty()) return true;  // It was a list in a list.
    if (list.item == "point") respell_points(list.node);
    if (list.item == "data") set_data(std::exchange(csv_, {}).c_str());
    return true;
  }

  bool parse_error(size_t offset, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find("; last read"));
    for (const std::string_view lead : {"] ", " - "}) {
      if (const size_t at = cause.find(lead); at != cause.npos)
        cause.remove_prefix(at + lead.size());
    }
    return fail(offset - 1, "damaged JSON: " + printable(cause));
  }

 private:
  struct Open {
    pugi::xml_node node;
    /// What the items of a list are called. Empty in a table.
    std::string item;
  };

  bool fail(size_t offset, std::string message, FaultCode code = FaultCode::kInvalid) {
    flaw_ = {offset, std::move(message), code};
    return false;
  }

  bool count(size_t& sum, size_t amount, size_t limit, std::string_view what) {
    return (sum += amount) <= limit ||
           fail(cursor_.offset(), past_level_limit(limit, what), FaultCode::kLimit);
  }
  bool count_value(size_t amount = 1) { return count(values_, amount, kMaxFileValues, "values"); }

  bool open(Open level) {
    open_.push_back(std::move(level));
    if (open_.size() <= kMaxJsonDepth) return count_value();
    return fail(cursor_.offset(), fmt::format("nests deeper than {}", kMaxJsonDepth),
                FaultCode::kLimit);
  }

  pugi::xml_node add_element(const char* name) {
    ++values_;
    const pugi::xml_node element = open_.back().node.append_child(name);
    add_attribute(element, kOffsetKey, cursor_.offset() - 1);
    return element;
  }

  void set_data(const char* text) {
    const pugi::xml_node owner = open_.back().node;
    must_store((is_called(owner, "chunk") ? owner : add_element("data")).text().set(text));
  }

  bool add_value(const char* text) {
    Open& owner = open_.back();
    if (owner.item == std::string_view("data")) {
      csv_.append(text).push_back(',');
      return count(tiles_, 1, kMaxTiles, "tiles");
    }
    if (!owner.item.empty()) {
      add_element(owner.item.c_str());
    } else if (key_ == "data") {
      set_data(text);
    } else {
      add_attribute(owner.node, key_.c_str(), text);
    }
    return count_value();
  }

  const TextCursor& cursor_;
  size_t& values_;
  std::vector<Open> open_;
  std::string key_;
  std::string csv_;
  size_t tiles_ = 0;
  std::optional<JsonFlaw> flaw_;
};

}  // namespace

std::optional<JsonFlaw> parse_json_as_tmx(std::string& json, const char* kind, size_t& values,
                                          pugi::xml_document& tree) {
  TextCursor cursor(json);
  std::istream stream(&cursor);
  TmxBuilder builder(cursor, kind, values, tree);
  nlohmann::json::sax_parse(stream, &builder);
  pugi::xml_node root = tree.document_element();
  if (const pugi::xml_attribute type = root.attribute("type")) {
    root.set_name(lower_case(type.value()).c_str());
  }
  return builder.flaw();
}

size_t json_offset(pugi::xml_node element) {
  while (element && !element.attribute(kOffsetKey)) element = element.parent();
  return element.attribute(kOffsetKey).as_ullong();
}

}  // namespace hordewire
