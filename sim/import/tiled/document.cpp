#include "sim/import/tiled/document.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/locale/encoding_utf.hpp>

#include "base/text.h"
#include "sim/import/common/imported_level.h"
#include "sim/import/common/lines.h"
#include "sim/import/tiled/json_as_tmx.h"

namespace hordewire {
namespace {

/// No fewer than the elements, texts and attributes that parsing would make.
size_t count_xml_values(std::string_view xml) {
  size_t values = 0;
  bool after_tag = false;
  for (const char letter : xml) {
    if (static_cast<unsigned char>(letter) <= ' ') continue;
    values += letter == '<' || letter == '=' || after_tag ? 1 : 0;
    after_tag = letter == '>';
  }
  return values;
}

}  // namespace

TiledDocument::TiledDocument(std::filesystem::path path, const char* kind, TiledReading& reading)
    : path_(std::move(path)), reading_(reading) {
  Result<std::string> text = read_text_file(path_, kMaxLevelFileBytes);
  if (!text) {
    reading_.fault = text.fault();
    return;
  }
  text_ = std::move(*text);
  if (!root().spend(reading_.bytes, text_.size(), kMaxLevelFileBytes, "bytes")) return;
  // Not by the extension: tilesets are also saved as .xml and .json.
  is_json_ = trim(text_).starts_with('{');
  if (is_json_) {
    if (const auto flaw = parse_json_as_tmx(text_, kind, reading_.values, tree_)) {
      fail_at(flaw->offset, flaw->message, flaw->code);
    }
  } else if (trim(text_).starts_with('<')) {
    parse_xml();
  } else {
    root().fail(fmt::format("is not a Tiled {}, which starts with < or {{", kind));
  }
  if (root().name() != kind) {
    root().fail(fmt::format("is not a Tiled {}, but a {}", kind, in_quotes(root().name())));
  }
}

// pugixml neither expands the entities that a file declares nor opens the files that it names.
void TiledDocument::parse_xml() {
  if (!root().spend(reading_.values, count_xml_values(text_), kMaxFileValues, "values")) return;
  const pugi::xml_parse_result result = tree_.load_buffer(text_.data(), text_.size());
  if (!result) fail_at(result.offset, "damaged XML: " + lower_case(result.description()));
}

TiledElement TiledDocument::root() const { return {*this, tree_.document_element()}; }

void TiledDocument::fail_at(size_t offset, std::string message, FaultCode code) const {
  if (reading_.fault) return;
  const std::string_view before = std::string_view(text_).substr(0, offset);
  const size_t line = 1 + std::ranges::count(before, '\n');
  const size_t column = before.size() - before.rfind('\n');  // With no line end, npos is -1.
  reading_.fault = fault_in_file(path_, line, column, std::move(message), code);
}

void TiledElement::fail(std::string_view message, FaultCode code) const {
  if (failed()) return;
  if (!node_) {
    document_->reading_.fault = fault_in_file(path(), 0, 0, std::string(message), code);
    return;
  }
  std::string owners;  // They are named as in the editor, where the map will be mended.
  for (pugi::xml_node node = node_; node.parent() != node.root(); node = node.parent()) {
    const TiledElement owner(*document_, node);
    const std::string_view kind = owner.name() == "objectgroup" ? "layer" : owner.name();
    if (!owner.text("name").empty()) {
      owners.insert(0, fmt::format("{} {}: ", printable(kind), in_quotes(owner.text("name"))));
    } else if (owner.has("id")) {
      owners.insert(0, fmt::format("{} {}: ", printable(kind), printable(owner.text("id"))));
    }
  }
  const size_t offset = document_->is_json_ ? json_offset(node_) : node_.offset_debug() - 1;
  document_->fail_at(offset, owners + std::string(message), code);
}

bool TiledElement::spend(size_t& count, size_t amount, size_t limit, std::string_view what) const {
  if ((count += amount) > limit) fail(past_level_limit(limit, what), FaultCode::kLimit);
  return !failed();
}

std::optional<std::string_view> TiledElement::scalar(const char* key) const {
  if (has(key)) return trim(text(key));
  if (child(key)) fail(fmt::format("{} must be a single value", key));
  return {};
}

std::string TiledElement::label(const char* key) const {
  std::string label(text(key));
  if (label.size() > kMaxTextBytes) {
    fail(fmt::format("{} is longer than {} bytes", key, kMaxTextBytes), FaultCode::kLimit);
  } else if (boost::locale::conv::utf_to_utf<char>(label) != label) {
    fail(fmt::format("{} is not UTF-8; save the file as UTF-8 text", key));
  }
  return label;
}

double TiledElement::number(const char* key, double otherwise) const {
  const std::optional<std::string_view> word = scalar(key);
  if (!word) return otherwise;
  const std::optional<double> value = parse_number<double>(*word);
  if (value && std::abs(*value) <= kMostPixels) return *value;
  fail(fmt::format("{} must be a number{}, not {}", key,
                   value ? fmt::format(" within {:g} of 0", kMostPixels) : "", in_quotes(*word)));
  return otherwise;
}

int64_t TiledElement::integer(const char* key, int64_t least, int64_t most,
                              std::optional<int64_t> otherwise) const {
  const std::optional<std::string_view> word = scalar(key);
  if (!word) {
    if (!otherwise) fail(fmt::format("the {} has no {}", name(), key));
    return otherwise.value_or(least);
  }
  const double value = parse_number<double>(*word).value_or(0.5);
  if (value == std::floor(value) && double(least) <= value && value <= double(most)) {
    return static_cast<int64_t>(value);
  }
  fail(fmt::format("{} must be a whole number from {} to {}, not {}", key, least, most,
                   in_quotes(*word)));
  return least;
}

size_t TiledElement::choice(const char* key, std::initializer_list<std::string_view> words) const {
  const std::string word = lower_case(scalar(key).value_or(""));
  const auto* found = std::ranges::find(words, word);
  if (found != words.end()) return found - words.begin();
  if (!word.empty()) {
    fail(fmt::format("{} {} is not supported; it must be one of: {}", key, in_quotes(word),
                     fmt::join(words, ", ")));
  }
  return 0;
}

}  // namespace hordewire
