// libFuzzer's entry points. HORDEWIRE_FUZZ names the target, whose seeds are written to the folder
// that is the last argument.

#include <fmt/format.h>
#include <google/protobuf/stubs/logging.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "tests/fuzz/targets.h"

namespace {

const hordewire::FuzzTarget* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  spdlog::set_level(spdlog::level::off);
  google::protobuf::SetLogHandler(nullptr);
  const char* name = std::getenv("HORDEWIRE_FUZZ");
  for (const hordewire::FuzzTarget& target : hordewire::fuzz_targets()) {
    if (!name) fmt::print("{}\n", target.name);
    if (name && target.name == name) chosen = &target;
  }
  if (name && !chosen) fmt::print(stderr, "there is no target called {}\n", name);
  if (!chosen) std::exit(name ? 2 : 0);
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  for (int number = 0; const std::string& seed : chosen->seeds())
    std::ofstream(corpus / fmt::format("seed-{}", ++number), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
