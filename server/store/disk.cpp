#include "server/store/disk.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "base/file.h"

namespace hordewire {
namespace {

Fault cannot(const char* be_done, const FilePath& path, int error = errno) {
  return {FaultCode::kUnavailable, printable_path(path),
          std::string("cannot be ") + be_done + ": " + std::generic_category().message(error)};
}

class PosixFile final : public File {
 public:
  static Result<std::shared_ptr<PosixFile>> open(const FilePath& path, int flags) {
    const int handle = ::open(path.c_str(), flags | O_CLOEXEC, 0640);
    if (handle < 0) return cannot("written", path);
    return std::make_shared<PosixFile>(path, handle);
  }
  PosixFile(FilePath path, int handle) : path_(std::move(path)), handle_(handle) {}
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override {
    if (reserved_ > size_) std::ignore = ftruncate(handle_, static_cast<off_t>(size_));
    close(handle_);
  }

  MaybeFault append(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t written = write(handle_, bytes.data(), bytes.size());
      if (written < 0 && errno == EINTR) continue;
      if (written < 0) return cannot("written", path_);
      size_ += static_cast<size_t>(written);
      bytes.remove_prefix(static_cast<size_t>(written));
    }
    return {};
  }

  MaybeFault reserve(size_t bytes) override {
    if (rlimit most{}; getrlimit(RLIMIT_FSIZE, &most) == 0 && bytes > most.rlim_cur)
      return cannot("extended", path_, EFBIG);
    reserved_ = std::max(reserved_, bytes);
    // Where the file system cannot reserve, a full disk shows as a write that fails.
    if (fallocate(handle_, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes)) == 0 ||
        errno == EOPNOTSUPP)
      return {};
    return cannot("extended", path_);
  }

  MaybeFault sync() override {
    return fsync(handle_) == 0 ? MaybeFault() : cannot("synced", path_);
  }
  size_t size() const override { return size_; }
  bool try_lock() const { return flock(handle_, LOCK_EX | LOCK_NB) == 0; }

 private:
  FilePath path_;
  int handle_;
  size_t size_ = 0;
  size_t reserved_ = 0;
};

MaybeFault sync_path(const FilePath& path) {
  const auto file = PosixFile::open(path, O_RDONLY);
  return file ? (*file)->sync() : file.fault();
}

/// A name lasts only once the folder that holds it has been synced.
MaybeFault sync_name(const FilePath& path) {
  return sync_path(path.has_parent_path() ? path.parent_path() : ".");
}

class PosixDisk final : public Disk {
 public:
  Result<std::shared_ptr<File>> create(const FilePath& path) override {
    const auto file = PosixFile::open(path, O_WRONLY | O_CREAT | O_TRUNC);
    if (!file) return file.fault();
    return std::shared_ptr<File>(*file);
  }

  Result<std::string> read(const FilePath& path) override {
    std::error_code error;
    const size_t size = std::filesystem::file_size(path, error);
    if (error) return cannot("read", path, error.value());
    std::string bytes(size, 0);
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
      return cannot("read", path);
    return bytes;
  }

  Result<std::vector<std::string>> list(const FilePath& folder) override {
    std::error_code error;
    std::vector<std::string> names;
    for (std::filesystem::directory_iterator next(folder, error), end; !error && next != end;
         next.increment(error)) {
      names.push_back(next->path().filename());
    }
    if (error && error.value() != ENOENT && error.value() != ENOTDIR)
      return cannot("read", folder, error.value());
    std::ranges::sort(names);
    return names;
  }

  MaybeFault check_writable(const FilePath& folder) override {
    return faccessat(AT_FDCWD, folder.c_str(), W_OK | X_OK, AT_EACCESS) == 0
               ? MaybeFault()
               : cannot("written", folder);
  }

  MaybeFault sync(const FilePath& path) override { return sync_path(path); }

  MaybeFault make_folder(const FilePath& path) override {
    std::error_code error;
    const bool made = std::filesystem::create_directories(path, error);
    if (error) return cannot("made", path, error.value());
    return made ? sync_name(path) : MaybeFault();
  }

  MaybeFault rename(const FilePath& from, const FilePath& to) override {
    if (std::rename(from.c_str(), to.c_str()) != 0) return cannot("renamed", from);
    if (auto fault = sync_name(to)) return fault;
    return from.parent_path() == to.parent_path() ? MaybeFault() : sync_name(from);
  }

  MaybeFault remove(const FilePath& path) override {
    std::error_code error;
    std::filesystem::remove_all(path, error);
    return error ? cannot("removed", path, error.value()) : MaybeFault();
  }

  Result<std::shared_ptr<File>> lock(const FilePath& path) override {
    const auto file = PosixFile::open(path, O_WRONLY | O_CREAT);
    if (!file) return file.fault();
    if ((*file)->try_lock()) return std::shared_ptr<File>(*file);
    if (errno != EWOULDBLOCK) return cannot("locked", path);
    return Fault{FaultCode::kUnavailable, printable_path(path.parent_path()),
                 "is in use by another server"};
  }
};

}  // namespace

Disk& real_disk() {
  static PosixDisk disk;
  return disk;
}

}  // namespace hordewire
