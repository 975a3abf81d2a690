#include "base/assert.h"

#include <cstdio>
#include <cstdlib>

namespace hordewire {

void contract_broken(const char* condition, const char* file, int line) noexcept {
  std::fprintf(stderr, "%s:%d: broken contract: %s\n", file, line, condition);
  std::abort();
}

}  // namespace hordewire
