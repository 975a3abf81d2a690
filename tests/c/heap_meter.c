#include "heap_meter.h"

#include <stdbool.h>

// NOLINTBEGIN(readability-identifier-naming): These are glibc's.
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* memory, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
// NOLINTEND(readability-identifier-naming)

static _Thread_local size_t allocated;
static _Thread_local long until_failure = -1;

size_t bytes_allocated(void) { return allocated; }
void fail_allocation_after(long count) { until_failure = count; }

static bool grant(size_t size) {
  allocated += size;
  if (until_failure < 0) return true;
  return until_failure-- > 0;
}

// Libraries must see these, even in a build that hides its symbols.
#pragma GCC visibility push(default)
void* malloc(size_t size) { return grant(size) ? __libc_malloc(size) : NULL; }
void* calloc(size_t count, size_t size) {
  return grant(count * size) ? __libc_calloc(count, size) : NULL;
}
void* realloc(void* memory, size_t size) {
  return grant(size) ? __libc_realloc(memory, size) : NULL;
}
void* aligned_alloc(size_t alignment, size_t size) {
  return grant(size) ? __libc_memalign(alignment, size) : NULL;
}
#pragma GCC visibility pop
