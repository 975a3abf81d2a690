#pragma once

#include <filesystem>
#include <string>

#include "base/result.h"

namespace hordewire {

/// A regular file's content. A fault's field is the path. Scenes, levels and all that they refer to
/// are read by this function and no other.
Result<std::string> read_binary_file(const std::filesystem::path& path, size_t limit_bytes);
/// The same, without a UTF-8 byte-order mark.
Result<std::string> read_text_file(const std::filesystem::path& path, size_t limit_bytes);

/// On Windows a path that is made straight from text would read its bytes as Latin-1.
std::filesystem::path path_from_utf8(std::string_view text);

/// The file that `file` means by `name`, which is relative or absolute, with either kind of slash.
std::filesystem::path beside(const std::filesystem::path& file, std::string name);

/// Returns `path` in a form that is safe in a log line.
std::string printable_path(const std::filesystem::path& path);

/// A fault at `path:line:column`. Zeros are left out.
Fault fault_in_file(const std::filesystem::path& path, size_t line, size_t column,
                    std::string message, FaultCode code = FaultCode::kInvalid);

}  // namespace hordewire
