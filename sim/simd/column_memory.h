#pragma once

#include <cstddef>
#include <memory>

namespace hordewire {

class Slab;

struct FreeColumnMemory {
  void operator()(void* memory) const;
  /// This is null for memory of the heap.
  std::shared_ptr<Slab> slab;
};
using ColumnMemory = std::unique_ptr<void, FreeColumnMemory>;

/// Returns zeros, of which only the pages that are touched take memory. Throws `std::bad_alloc`.
ColumnMemory allocate_sparse(size_t bytes);

/// Does the same for memory that a pass walks from end to end. On Linux, large blocks of one size
/// lie side by side in huge pages, since a pass over forty columns would otherwise wait for the
/// page tables at every thousandth agent. That takes at most 2 MiB more for each size in use.
ColumnMemory allocate_dense(size_t bytes);

}  // namespace hordewire
