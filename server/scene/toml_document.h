#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "proto/schema/reflect.h"

namespace hordewire {

/// A TOML file that reads into a message, and can say afterwards where any field of it stood.
class TomlDocument {
 public:
  static Result<TomlDocument> parse(std::string_view text, std::filesystem::path path);

  MaybeFault read(Message& message) const;
  /// `fault`, with the file, line and column before its field.
  Fault locate(const Fault& fault) const;

 private:
  struct Content;
  explicit TomlDocument(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

  std::shared_ptr<const Content> content_;
};

}  // namespace hordewire
