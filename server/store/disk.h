#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace hordewire {

using FilePath = std::filesystem::path;

/// A file that only grows. `sync` may run on one thread while the rest runs on another.
class File {
 public:
  /// Gives back what was reserved and not used.
  virtual ~File() = default;
  /// After a fault, any part of `bytes` may have been written.
  virtual MaybeFault append(std::string_view bytes) = 0;
  /// Takes the space for the file to grow to this size, which it does not change.
  virtual MaybeFault reserve(size_t bytes) = 0;
  virtual MaybeFault sync() = 0;
  virtual size_t size() const = 0;
};

/// The file system, from any thread. Tests give one that fails and loses power. Every call may
/// block, and a fault's field is the path.
class Disk {
 public:
  virtual ~Disk() = default;
  /// The new file replaces any of that name.
  virtual Result<std::shared_ptr<File>> create(const FilePath& path) = 0;
  virtual Result<std::string> read(const FilePath& path) = 0;
  /// Returns the names in order. There are none for what is missing or is no folder.
  virtual Result<std::vector<std::string>> list(const FilePath& folder) = 0;
  /// Checks permissions only, so a full disk passes.
  virtual MaybeFault check_writable(const FilePath& folder) = 0;
  virtual MaybeFault sync(const FilePath& path) = 0;
  /// These two last through a power cut once they have returned.
  virtual MaybeFault make_folder(const FilePath& path) = 0;
  virtual MaybeFault rename(const FilePath& from, const FilePath& to) = 0;
  /// A folder goes with all that it holds. What is missing is no fault.
  virtual MaybeFault remove(const FilePath& path) = 0;
  /// No other process gets this lock while the result is kept.
  virtual Result<std::shared_ptr<File>> lock(const FilePath& path) = 0;
};

Disk& real_disk();

}  // namespace hordewire
