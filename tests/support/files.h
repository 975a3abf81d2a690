#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

namespace hordewire {

/// A folder of a test's own, removed with all in it.
class TempDir {
 public:
  TempDir() {
    std::string name = std::filesystem::temp_directory_path() / "hordewire-XXXXXX";
    if (!mkdtemp(name.data())) throw std::runtime_error("cannot make a temporary folder");
    path_ = name;
  }
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir() { std::filesystem::remove_all(path_); }

  std::string operator/(std::string_view name) const { return path_ / name; }
  std::string write(std::string_view name, std::string_view content) const {
    std::ofstream(path_ / name, std::ios::binary) << content;
    return *this / name;
  }

 private:
  std::filesystem::path path_;
};

inline std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// A public data file that is not part of the project, or "" where there is none. The folder is
/// HORDEWIRE_DATA, or else shared/data beside the checkout.
inline std::string public_data(std::string_view name) {
  const char* folder = std::getenv("HORDEWIRE_DATA");
  const auto path =
      std::filesystem::path(folder ? folder : HORDEWIRE_ROOT "/../shared/data") / name;
  return std::filesystem::exists(path) ? path.string() : "";
}

}  // namespace hordewire
