#pragma once

// Stands in for glibc's allocator in the program that links it, to count what is asked of that.

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Returns how many bytes this thread has ever allocated.
size_t bytes_allocated(void);
/// Has this thread's allocation fail after so many more have succeeded. A negative number is never.
void fail_allocation_after(long count);

#ifdef __cplusplus
}
#endif
