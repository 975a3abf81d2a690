#include "sim/simd/column_memory.h"

#include <cstdlib>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <vector>
#endif

namespace hordewire {

ColumnMemory allocate_sparse(size_t bytes) {
  void* memory = std::calloc(bytes, 1);
  if (!memory) throw std::bad_alloc();
  return ColumnMemory(memory);
}

#ifdef __linux__
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kSlabBytes = 8 * kHugePageBytes;
/// A smaller crowd would not fill one huge page.
constexpr size_t kLeastBlockBytes = size_t{128} << 10;

size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

}  // namespace

/// A mapping that holds blocks of one size. Any thread may take a block or give one back.
class Slab {
 public:
  explicit Slab(size_t block_bytes)
      : block_bytes_(block_bytes), is_taken_(std::max<size_t>(kSlabBytes / block_bytes, 1)) {
    mapping_ =
        mmap(nullptr, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping_ == MAP_FAILED) throw std::bad_alloc();
    const auto address = reinterpret_cast<uintptr_t>(mapping_);
    first_ = static_cast<std::byte*>(mapping_) + (round_up(address, kHugePageBytes) - address);
    // A kernel that has no huge pages refuses, and the small ones serve.
    madvise(first_, is_taken_.size() * block_bytes_, MADV_HUGEPAGE);
  }
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;
  ~Slab() { munmap(mapping_, mapped_bytes()); }

  /// Returns null if its blocks are of another size, or all taken.
  void* take(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto vacant = std::find(is_taken_.begin(), is_taken_.end(), false);
    if (bytes != block_bytes_ || vacant == is_taken_.end()) return nullptr;
    *vacant = true;
    return first_ + (vacant - is_taken_.begin()) * block_bytes_;
  }

  void give_back(void* block) {
    // The kernel keeps pages that a game has locked, and they must read as zeros all the same.
    if (madvise(block, block_bytes_, MADV_DONTNEED) != 0) std::memset(block, 0, block_bytes_);
    const std::scoped_lock lock(mutex_);
    is_taken_[(static_cast<std::byte*>(block) - first_) / block_bytes_] = false;
  }

 private:
  size_t mapped_bytes() const { return is_taken_.size() * block_bytes_ + kHugePageBytes; }

  size_t block_bytes_;
  std::vector<bool> is_taken_;
  void* mapping_;
  std::byte* first_;
  std::mutex mutex_;
};

void FreeColumnMemory::operator()(void* memory) const {
  slab ? slab->give_back(memory) : std::free(memory);
}

ColumnMemory allocate_dense(size_t bytes) {
  if (bytes < kLeastBlockBytes) return allocate_sparse(bytes);
  bytes = round_up(bytes, static_cast<size_t>(sysconf(_SC_PAGESIZE)));
  static std::mutex mutex;
  static std::vector<std::weak_ptr<Slab>> slabs;
  const std::scoped_lock lock(mutex);
  std::erase_if(slabs, [](const std::weak_ptr<Slab>& slab) { return slab.expired(); });
  for (const std::weak_ptr<Slab>& known : slabs) {
    const std::shared_ptr<Slab> slab = known.lock();
    if (void* block = slab ? slab->take(bytes) : nullptr) return {block, {slab}};
  }
  const auto fresh = std::make_shared<Slab>(bytes);
  slabs.push_back(fresh);
  return {fresh->take(bytes), {fresh}};
}
#else
void FreeColumnMemory::operator()(void* memory) const { std::free(memory); }

ColumnMemory allocate_dense(size_t bytes) { return allocate_sparse(bytes); }
#endif

}  // namespace hordewire
