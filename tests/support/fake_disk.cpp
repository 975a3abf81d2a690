#include "tests/support/fake_disk.h"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace hordewire {

class FakeDisk::OpenFile final : public File {
 public:
  OpenFile(FakeDisk& disk, FilePath path, std::shared_ptr<Content> content)
      : disk_(disk), path_(std::move(path)), content_(std::move(content)) {}
  ~OpenFile() override { content_->reserved = 0; }

  MaybeFault append(std::string_view bytes) override {
    const bool is_last = disk_.operations_left == 1;
    if (auto fault = reserve(size() + bytes.size())) return fault;
    content_->bytes += is_last ? bytes.substr(0, bytes.size() / 2) : bytes;
    return is_last ? disk_.operate(path_) : MaybeFault();
  }
  MaybeFault reserve(size_t bytes) override {
    if (auto fault = disk_.operate(path_)) return fault;
    const size_t taken = std::max(content_->reserved, size());
    if (bytes > taken && disk_.used_bytes() + bytes - taken > disk_.capacity_bytes) {
      return Fault{FaultCode::kUnavailable, path_, "cannot be extended: No space left on device"};
    }
    content_->reserved = std::max(taken, bytes);
    return {};
  }
  MaybeFault sync() override {
    if (auto fault = disk_.operate(path_)) return fault;
    content_->synced = size();
    return {};
  }
  size_t size() const override { return content_->bytes.size(); }

 private:
  FakeDisk& disk_;
  FilePath path_;
  std::shared_ptr<Content> content_;
};

MaybeFault FakeDisk::operate(const FilePath& path) {
  if (operations_left == 0)
    return Fault{FaultCode::kUnavailable, path, "cannot be written: Input/output error"};
  --operations_left;
  return {};
}

std::vector<std::string> FakeDisk::paths_at(const FilePath& path) const {
  std::vector<std::string> paths;
  for (const auto& [name, content] : contents) {
    if (name == path || name.starts_with(path.string() + "/")) paths.push_back(name);
  }
  return paths;
}

Result<std::shared_ptr<File>> FakeDisk::create(const FilePath& path) {
  if (auto fault = operate(path)) return *fault;
  return std::shared_ptr<File>(
      std::make_shared<OpenFile>(*this, path, contents[path] = std::make_shared<Content>()));
}

Result<std::string> FakeDisk::read(const FilePath& path) {
  if (!contents.contains(path))
    return Fault{FaultCode::kUnavailable, path, "cannot be read: No such file or directory"};
  return contents.at(path)->bytes;
}

Result<std::vector<std::string>> FakeDisk::list(const FilePath& folder) {
  std::set<std::string> names;
  for (const std::string& path : paths_at(folder)) {
    if (path != folder) names.insert(*FilePath(path).lexically_relative(folder).begin());
  }
  return std::vector(names.begin(), names.end());
}

MaybeFault FakeDisk::sync(const FilePath& path) {
  if (auto fault = operate(path)) return fault;
  contents.at(path)->synced = contents.at(path)->bytes.size();
  return {};
}

MaybeFault FakeDisk::rename(const FilePath& from, const FilePath& to) {
  if (auto fault = operate(from)) return fault;
  for (const std::string& path : paths_at(from))
    contents[to.string() + path.substr(from.string().size())] = contents.extract(path).mapped();
  return {};
}

MaybeFault FakeDisk::remove(const FilePath& path) {
  if (auto fault = operate(path)) return fault;
  for (const std::string& name : paths_at(path)) contents.erase(name);
  return {};
}

void FakeDisk::lose_what_is_not_synced(std::mt19937& random) {
  for (const auto& [name, content] : contents) {
    content->bytes.resize(content->synced +=
                          random() % (content->bytes.size() - content->synced + 1));
  }
}

size_t FakeDisk::used_bytes() const {
  size_t bytes = 0;
  for (const auto& [name, content] : contents)
    bytes += std::max(content->reserved, content->bytes.size());
  return bytes;
}

std::map<std::string, std::string> FakeDisk::snapshot() const {
  std::map<std::string, std::string> all;
  for (const auto& [name, content] : contents) all[name] = content->bytes;
  return all;
}

std::string& FakeDisk::newest(std::string_view ending) {
  for (auto file = contents.rbegin(); file != contents.rend(); ++file) {
    if (file->first.ends_with(ending)) return file->second->bytes;
  }
  throw std::runtime_error("no such file");
}

}  // namespace hordewire
