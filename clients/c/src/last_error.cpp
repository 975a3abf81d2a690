#include "clients/c/src/last_error.h"

#include <algorithm>
#include <array>
#include <type_traits>

namespace hordewire::capi {
namespace {

struct LastError {
  hw_result code;
  std::array<char, 1024> message;
};
// A destructor would keep the library loaded until every thread that had used it was gone.
static_assert(std::is_trivial_v<LastError>);
thread_local LastError latest_error;

bool continues_a_character(char byte) { return (byte & 0xc0) == 0x80; }

}  // namespace

hw_result fail(hw_result code, std::string_view message) noexcept {
  size_t kept = std::min(message.size(), latest_error.message.size() - 1);
  while (kept > 0 && kept < message.size() && continues_a_character(message[kept])) --kept;
  *std::copy_n(message.begin(), kept, latest_error.message.begin()) = '\0';
  return latest_error.code = code;
}

hw_result fail(const Fault& fault) { return fail(result_of(fault.code), fault.text()); }

const char* last_error() { return latest_error.message.data(); }
hw_result last_error_code() { return latest_error.code; }

}  // namespace hordewire::capi
