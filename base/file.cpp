#include "base/file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "base/text.h"

namespace hordewire {

std::filesystem::path path_from_utf8(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

std::filesystem::path beside(const std::filesystem::path& file, std::string name) {
  std::ranges::replace(name, '\\', '/');
  return file.parent_path() / path_from_utf8(name);
}

std::string printable_path(const std::filesystem::path& path) {
  std::filesystem::path result;
  for (const std::filesystem::path& part : path) result /= path_from_utf8(printable(part.string()));
  return result.generic_string();
}

Fault fault_in_file(const std::filesystem::path& path, size_t line, size_t column,
                    std::string message, FaultCode code) {
  std::string place = printable_path(path);
  if (line > 0) place += fmt::format(":{}", line);
  if (column > 0) place += fmt::format(":{}", column);
  return {code, std::move(place), std::move(message)};
}

Result<std::string> read_binary_file(const std::filesystem::path& path, size_t limit_bytes) {
  const auto unreadable = [&](std::error_code error) {
    return Fault{FaultCode::kNotFound, printable_path(path), "cannot be read: " + error.message()};
  };
  std::error_code error;
  if (std::filesystem::is_other(path, error)) {
    return invalid(printable_path(path), "is a pipe or a device, not a file");
  }
  const size_t size = std::filesystem::file_size(path, error);
  if (error) return unreadable(error);
  if (size > limit_bytes) {
    return Fault{FaultCode::kLimit, printable_path(path),
                 fmt::format("has {} bytes; the limit is {}", size, limit_bytes)};
  }
  std::string text(size, 0);
  std::ifstream in(path, std::ios::binary);
  if (!in.read(text.data(), static_cast<std::streamsize>(size))) {
    return unreadable({errno, std::generic_category()});
  }
  return text;
}

Result<std::string> read_text_file(const std::filesystem::path& path, size_t limit_bytes) {
  Result<std::string> bytes = read_binary_file(path, limit_bytes);
  if (!bytes) return bytes;
  std::string& text = *bytes;
  if (text.find('\0') != std::string::npos) {
    return invalid(printable_path(path), "is binary or UTF-16; save it as UTF-8 text");
  }
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return bytes;
}

}  // namespace hordewire
