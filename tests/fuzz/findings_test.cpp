// Each file in findings/ once showed a fault. Its name starts with that of its target.

#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <random>

#include "tests/fuzz/targets.h"
#include "tests/support/files.h"

namespace hordewire {
namespace {

class Fuzzing : public testing::TestWithParam<size_t> {
 protected:
  Fuzzing() { spdlog::set_level(spdlog::level::off); }
  const FuzzTarget& target_ = fuzz_targets()[GetParam()];
};
INSTANTIATE_TEST_SUITE_P(Target, Fuzzing, testing::Range<size_t>(0, fuzz_targets().size()),
                         [](const auto& item) {
                           return std::string(fuzz_targets()[item.param].name);
                         });

TEST_P(Fuzzing, ItsFindingsItsSeedsAndDamagedCopiesOfThoseShowNoFault) {
  for (const auto& file :
       std::filesystem::directory_iterator(HORDEWIRE_ROOT "/tests/fuzz/findings")) {
    if (!file.path().filename().string().starts_with(target_.name)) continue;
    EXPECT_NO_THROW(target_.run(read_file(file.path()))) << file.path();
  }
  const std::vector<std::string> seeds = target_.seeds();
  std::mt19937 random(1);
  for (size_t i = 0; i < std::max<size_t>(seeds.size(), 100); ++i) {
    std::string input = seeds[i % seeds.size()];
    if (i >= seeds.size()) input[random() % input.size()] = static_cast<char>(random());
    EXPECT_NO_THROW(target_.run(input)) << i;
  }
}

}  // namespace
}  // namespace hordewire
