#pragma once

#include <gtest/gtest.h>

#include "server/room/replay.h"
#include "tests/support/fake_network.h"

namespace hordewire {

inline Settings storing(double checkpoint_seconds, bool keep_history = false) {
  return {.state_dir = "state",
          .keep_history = keep_history,
          .checkpoint_every = from_seconds(checkpoint_seconds)};
}

/// The hash in which a replay of the room "test" ends, from its oldest checkpoint or its newest.
/// The test fails if any hash on the way differs from the stored one.
inline std::string replayed_hash(Disk& disk, bool from_the_oldest) {
  const RoomFolder folder(disk, "state/test");
  const std::vector<uint64_t> checkpoints = *Replay::checkpoints_in(folder);
  Result<Replay> replay = Replay::from_checkpoint(
      folder, from_the_oldest ? checkpoints.front() : checkpoints.back(), {});
  if (!replay) return replay.fault().text();
  for (RoomState& state = replay->state();
       !replay->finish_tick() && state.tick() < replay->last_tick();)
    state.run_tick();
  EXPECT_FALSE(replay->mismatch()) << "tick " << replay->mismatch()->tick;
  return replay->state().simulation().state_hash();
}

}  // namespace hordewire
