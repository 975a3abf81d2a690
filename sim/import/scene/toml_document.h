#pragma once

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string_view>

#include "proto/schema/reflect.h"

namespace hordewire {

/// A TOML file that reads into a message, and can say afterwards where any field of it stood.
class TomlDocument {
 public:
  static Result<TomlDocument> parse(std::string_view text, std::filesystem::path path);

  MaybeFault read(Message& message) const;
  /// Whether the value under these keys is `[]`, which a message cannot tell from no value.
  bool has_empty_list(std::initializer_list<std::string_view> keys) const;
  /// Returns `fault`, with the file, line and column before its field.
  Fault locate(const Fault& fault) const;

 private:
  struct Content;
  explicit TomlDocument(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

  std::shared_ptr<const Content> content_;
};

}  // namespace hordewire
