// Usage: hordewire-c-tests [PART...], through run.sh. It runs the tests that have one of the parts
// in their names, or else all of them.

#include "check.h"

// A binding copies these layouts, so none may change unless HW_ABI_VERSION does.
_Static_assert(HW_ABI_VERSION == 1 && sizeof(hw_local_options) == 32 && sizeof(hw_reply) == 24 &&
                   sizeof(hw_status) == 128 && sizeof(hw_crowd) == 96 && sizeof(hw_target) == 48 &&
                   sizeof(hw_appearance) == 40 && sizeof(hw_departure) == 44 &&
                   sizeof(hw_event) == 112 && sizeof(hw_instance_format) == 32 &&
                   sizeof(hw_move) == 28 && sizeof(hw_obstacle) == 56 && sizeof(hw_link) == 40 &&
                   sizeof(hw_profile) == 40 && sizeof(hw_surface) == 24,
               "the binary interface has changed");

int main(int argc, char** argv) {
  const Test* const lists[] = {kBadInputTests, kRoomTests,   kDrawingTests,
                               kRemoteTests,   kMemoryTests, kDeterminismTests};
  CHECK(hw_abi_version() == HW_ABI_VERSION && hw_last_error_code() == HW_OK);
  int passed = 0;
  for (size_t i = 0; i < COUNT(lists); ++i) {
    for (const Test* test = lists[i]; test->name; ++test) {
      bool is_chosen = argc == 1;
      for (int part = 1; part < argc; ++part) is_chosen |= strstr(test->name, argv[part]) != NULL;
      if (!is_chosen) continue;
      printf("%s\n", test->name);
      fflush(stdout);
      test->run();
      ++passed;
    }
  }
  printf("hordewire %s: %d passed\n", hw_version(), passed);
  return passed == 0;
}
