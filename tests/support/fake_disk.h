#pragma once

#include <map>
#include <random>

#include "server/store/disk.h"

namespace hordewire {

/// Files in memory, on a disk that fills up, fails and loses power.
class FakeDisk final : public Disk {
 public:
  struct Content {
    std::string bytes;
    size_t synced = 0;
    size_t reserved = 0;
  };

  Result<std::shared_ptr<File>> create(const FilePath& path) override;
  Result<std::string> read(const FilePath& path) override;
  Result<std::vector<std::string>> list(const FilePath& folder) override;
  MaybeFault check_writable(const FilePath& /*folder*/) override { return {}; }
  MaybeFault sync(const FilePath& path) override;
  MaybeFault make_folder(const FilePath& path) override { return operate(path); }
  MaybeFault rename(const FilePath& from, const FilePath& to) override;
  MaybeFault remove(const FilePath& path) override;
  Result<std::shared_ptr<File>> lock(const FilePath& path) override { return create(path); }

  /// Each file keeps some first part of what has not been synced.
  void lose_what_is_not_synced(std::mt19937& random);
  size_t used_bytes() const;
  std::map<std::string, std::string> snapshot() const;
  /// The last whose path ends so.
  std::string& newest(std::string_view ending);

  std::map<std::string, std::shared_ptr<Content>> contents;
  size_t capacity_bytes = SIZE_MAX;
  /// Changes after so many fail, and a write that fails is half done.
  size_t operations_left = SIZE_MAX;

 private:
  class OpenFile;

  MaybeFault operate(const FilePath& path);
  /// The path itself, and all under it.
  std::vector<std::string> paths_at(const FilePath& path) const;
};

}  // namespace hordewire
