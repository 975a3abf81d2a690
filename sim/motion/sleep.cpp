#include "sim/motion/sleep.h"

#include <bit>

namespace hordewire {
namespace {

constexpr uint64_t kCensusPeriodSteps = 16;
// Surveys begin when one agent in the first of these stands, and end below one in the second.
constexpr size_t kOneInToBegin = 8;
constexpr size_t kOneInToEnd = 16;
constexpr double kLeastPatchM = 4;
constexpr size_t kAgentsForAPatch = 4;
constexpr size_t kFewestPatches = 256;
/// Nobody sleeps this near to a target that moves, so that they notice it as soon as others would.
constexpr double kAlertM = 12;

/// Numbers the patches. The world is wrapped round a table that grows with the crowd, so that empty
/// ground is free. Patches that share a number only wake each other.
struct PatchGrid {
  explicit PatchGrid(const Step& step)
      : count(static_cast<uint32_t>(
            std::bit_ceil(std::max(step.crowd.size() / kAgentsForAPatch, kFewestPatches)))),
        stride(1U << std::bit_width(count) / 2 | 1),
        shift(std::bit_width(static_cast<uint32_t>(
            to_units(std::max(kLeastPatchM, step.profiles.row_height())) - 1))) {}

  uint32_t number_of(int32_t column, int32_t row) const {
    return (static_cast<uint32_t>(column) + static_cast<uint32_t>(row) * stride) & (count - 1);
  }
  uint32_t at(int32_t x, int32_t y) const { return number_of(x >> shift, y >> shift); }

  void for_each_in(const Rect& box, auto visit) const {
    const Cell first{to_units(box.min.x) >> shift, to_units(box.min.y) >> shift};
    const Cell last{to_units(box.max.x) >> shift, to_units(box.max.y) >> shift};
    if (int64_t{last.x - first.x + 1} * (last.y - first.y + 1) >= count) {
      for (uint32_t patch = 0; patch < count; ++patch) visit(patch);
      return;
    }
    for (int32_t row = first.y; row <= last.y; ++row) {
      for (int32_t column = first.x; column <= last.x; ++column) visit(number_of(column, row));
    }
  }

  uint32_t count;
  uint32_t stride;
  int shift;
};

size_t count_standing(const Crowd& crowd) {
  size_t count = 0;
  for (size_t line = 0; line + Words::kInLine <= crowd.size(); line += Words::kInLine) {
    uint32_t in_line = 0;
    for (size_t i = line; i < line + Words::kInLine; ++i)
      in_line += static_cast<int>(crowd.moved.x[i] == 0) & static_cast<int>(crowd.moved.y[i] == 0);
    count += in_line;
  }
  for (size_t i = crowd.size() / Words::kInLine * Words::kInLine; i < crowd.size(); ++i)
    count += get(crowd.moved, i) == Vec2{} ? 1 : 0;
  return count;
}

uint32_t mix(uint32_t digest, uint32_t word) { return std::rotl(digest, 11) + word; }

// The movement pass has not yet filled these two, so a survey borrows them.
uint32_t* patches_of(const Step& step) { return step.scratch.next_position.x.words(); }
uint32_t* agent_digests_of(const Step& step) { return step.scratch.next_position.y.words(); }

/// Finds each agent's patch and digest. One that is moving, or is about to be thrown, gets another
/// digest in every step, even if a backend keeps putting it back.
void digest_agents(const Step& step, const PatchGrid grid) {
  const Crowd& crowd = step.crowd;
  const Scratch& scratch = step.scratch;
  std::vector<const Words*> read{&crowd.position.x,
                                 &crowd.position.y,
                                 &crowd.velocity.x,
                                 &crowd.velocity.y,
                                 &crowd.traits,
                                 &crowd.stalled,
                                 &scratch.desired_velocity.x,
                                 &scratch.desired_velocity.y,
                                 &scratch.heading.x,
                                 &scratch.heading.y,
                                 &scratch.log_mass,
                                 &scratch.row_radius,
                                 &crowd.z,
                                 &crowd.jumps};
  std::vector<const Words*> motion{&crowd.moved.x, &crowd.moved.y, &crowd[kKnockback].x,
                                   &crowd[kKnockback].y};
  for (auto* columns : {&read, &motion})
    std::erase_if(*columns, [](const Words* column) { return !column->allocated(); });
  const auto now = static_cast<uint32_t>(scramble(step.number));
  step.workers.for_ranges(crowd.size(), [&](Range range) {
    for (size_t line = range.begin; line < range.end; line += Words::kInLine) {
      std::array<uint32_t, Words::kInLine> digests{};
      std::array<uint32_t, Words::kInLine> patches;
      const auto fold = [&](std::span<const Words* const> columns, auto add) {
        for (const Words* column : columns) {
          const uint32_t* words = column->words() + line;
#pragma GCC unroll 4
          for (size_t i = 0; i < Words::kInLine; ++i) digests[i] = add(digests[i], words[i]);
        }
      };
      // The sign is shifted out, since a zero may have one.
      fold(motion, [](uint32_t any, uint32_t word) { return any | word << 1; });
      for (uint32_t& digest : digests) digest = digest != 0 ? now : 0;
      fold(read, [](uint32_t digest, uint32_t word) { return mix(digest, word); });
      for (size_t i = 0; i < Words::kInLine; ++i) {
        digests[i] = (digests[i] ^ digests[i] >> 15) * 0x2c1b3c6dU;
        patches[i] = grid.at(crowd.position.x[line + i], crowd.position.y[line + i]);
      }
      std::ranges::copy(digests, agent_digests_of(step) + line);
      std::ranges::copy(patches, patches_of(step) + line);
    }
  });
}

/// Adds what may touch an agent from outside its own patch and the next: a large body, a target or
/// a wall.
void digest_the_rest(const Step& step, const PatchGrid& grid, std::span<const Pair> large_pairs,
                     std::span<const Rect> changes, std::vector<uint32_t>& digests) {
  const auto now = static_cast<uint32_t>(scramble(step.number));
  const auto add = [&](const Rect& box, uint32_t digest) {
    grid.for_each_in(box, [&](uint32_t patch) { digests[patch] += digest; });
  };
  for (const Pair& pair : large_pairs)
    digests[patches_of(step)[pair.self]] += agent_digests_of(step)[pair.other];
  const double reach = step.profiles.largest_radius();
  for (const Rect& change : changes) add(change.grown(reach), now);
  for (const uint16_t index : step.targets.active()) {
    const Target& target = step.targets[index];
    Hasher body;
    for (const double value :
         {target.position.x, target.position.y, target.anchor.z, target.radius})
      body.add_number(value);
    const Rect touched = Rect::around(target.position, target.radius + reach);
    step.targets.is_still(index) ? add(touched, static_cast<uint32_t>(body.digest()))
                                 : add(touched.grown(kAlertM), now);
  }
}

}  // namespace

void Sleep::survey(const Step& step, std::span<const Pair> large_pairs,
                   std::span<const Rect> changes) {
  Crowd& crowd = step.crowd;
  if (step.number % kCensusPeriodSteps == 0)
    is_on_ = count_standing(crowd) * (is_on_ ? kOneInToEnd : kOneInToBegin) >= crowd.size();
  if (!is_on_) return wake_all();

  const PatchGrid grid(step);
  digest_agents(step, grid);
  const uint32_t* patches = patches_of(step);
  const uint32_t* agent_digests = agent_digests_of(step);
  digests_.assign(grid.count, 0);
  for (size_t i = 0, end = crowd.size(); i < end; ++i) digests_[patches[i]] += agent_digests[i];
  digest_the_rest(step, grid, large_pairs, changes, digests_);
  std::swap(digests_, before_);
  if (digests_.size() != before_.size()) return;

  // The table's ends are repeated beyond each other, so that no patch's neighbours wrap round.
  constexpr size_t kRun = 16;
  const size_t margin = grid.stride + 1;
  is_stirred_.resize(grid.count + 2 * margin);
  is_calm_.resize(grid.count);
  for (size_t first = 0; first < grid.count; first += kRun) {
    std::array<uint8_t, kRun> run;
    for (size_t i = 0; i < kRun; ++i) run[i] = digests_[first + i] != before_[first + i] ? 1 : 0;
    std::ranges::copy(run, &is_stirred_[margin + first]);
  }
  std::copy_n(&is_stirred_[grid.count], margin, is_stirred_.begin());
  std::copy_n(&is_stirred_[margin], margin, &is_stirred_[margin + grid.count]);
  for (size_t first = 0; first < grid.count; first += kRun) {
    std::array<uint8_t, kRun> run;
    run.fill(1);
    for (size_t row = 0; row < 3; ++row) {
      const uint8_t* stirred = &is_stirred_[first + row * grid.stride];
      for (size_t i = 0; i < kRun; ++i) run[i] &= ~(stirred[i] | stirred[i + 1] | stirred[i + 2]);
    }
    std::ranges::copy(run, &is_calm_[first]);
  }
  step.workers.for_ranges(crowd.size(), [&, calm = is_calm_.data()](Range range) {
    uint32_t* words = crowd.traits.words();
    for (size_t i = range.begin; i < range.end; ++i)
      words[i] |= uint32_t{calm[patches[i]]} << traits::kAsleep.shift;
  });
}

}  // namespace hordewire
