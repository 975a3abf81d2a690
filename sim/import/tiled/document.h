#pragma once

#include <filesystem>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/result.h"

namespace hordewire {

/// This is far past any world, yet so small that no product of a few overflows.
inline constexpr double kMostPixels = 1e12;

/// What all the files of one map share: how much they have held, and the first thing found wrong.
/// After a fault, reads give stand-in values and loops end, so a reader need only look at the end.
struct TiledReading {
  MaybeFault fault;
  size_t bytes = 0;
  size_t values = 0;
};

class TiledElement;

/// One of Tiled's files, XML or JSON, as a tree in the vocabulary of TMX.
class TiledDocument {
 public:
  /// `kind` is what the document must be: "map", "tileset" or "template".
  TiledDocument(std::filesystem::path path, const char* kind, TiledReading& reading);

  TiledElement root() const;

 private:
  friend class TiledElement;
  void parse_xml();
  void fail_at(size_t offset, std::string message, FaultCode code = FaultCode::kInvalid) const;

  std::filesystem::path path_;
  TiledReading& reading_;
  std::string text_;
  bool is_json_ = false;
  pugi::xml_document tree_;
};

/// A node of a document, or the lack of one, which has no attributes and no children.
class TiledElement {
 public:
  TiledElement(const TiledDocument& document, pugi::xml_node node)
      : document_(&document), node_(node) {}

  explicit operator bool() const { return !node_.empty(); }
  const std::filesystem::path& path() const { return document_->path_; }
  std::string_view name() const { return node_.name(); }
  std::string_view content() const { return node_.text().get(); }
  TiledElement child(const char* name) const { return {*document_, node_.child(name)}; }
  /// Visits the children called `name`, or with "" all of them.
  void for_each(std::string_view name, auto visit) const {
    for (const pugi::xml_node child : node_) {
      if (failed()) return;
      if (name.empty() || name == child.name()) visit(TiledElement(*document_, child));
    }
  }

  bool has(const char* key) const { return !node_.attribute(key).empty(); }
  std::string_view text(const char* key) const { return node_.attribute(key).value(); }
  /// Text that is passed on, and so must be UTF-8.
  std::string label(const char* key) const;
  double number(const char* key, double otherwise = 0) const;
  /// Required, unless `otherwise` is given.
  int64_t integer(const char* key, int64_t least, int64_t most,
                  std::optional<int64_t> otherwise = {}) const;
  /// Returns which of `words` the value is, in any letter case. One that is left out is the first.
  size_t choice(const char* key, std::initializer_list<std::string_view> words) const;

  bool failed() const { return document_->reading_.fault.has_value(); }
  void fail(std::string_view message, FaultCode code = FaultCode::kInvalid) const;
  /// Adds `amount` to `count`, and fails if that passes `limit`. Returns whether all is well.
  bool spend(size_t& count, size_t amount, size_t limit, std::string_view what) const;

 private:
  std::optional<std::string_view> scalar(const char* key) const;

  const TiledDocument* document_;
  pugi::xml_node node_;
};

}  // namespace hordewire
