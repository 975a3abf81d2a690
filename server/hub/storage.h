#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/hub/host.h"
#include "server/hub/settings.h"
#include "server/store/state_dir.h"

namespace hordewire {

/// How a server's rooms come out of its state directory, go into it and leave it. Every call may
/// block, and may come from any thread.
class Storage {
 public:
  struct Recovered {
    /// These rooms have no epochs yet.
    std::vector<RoomSetup> rooms;
    stored::Answers answers;
  };

  static Result<std::unique_ptr<Storage>> open(Host& host, const Settings& settings);
  Storage(Host& host, const Settings& settings, std::unique_ptr<StateDir> dir)
      : host_(host), settings_(settings), dir_(std::move(dir)) {}

  /// If any room is damaged, no file is changed.
  Result<Recovered> recover();
  /// `answer` is to the request that creates the room. After a fault nothing is left of the room.
  Result<RoomSetup> add(std::unique_ptr<RoomState> state, const stored::Answer& answer);
  /// Requires that the room's journal has ended.
  MaybeFault remove(const std::string& room, const stored::Answer& answer);

 private:
  /// The journal is in `setup` even after a fault, and is then broken.
  MaybeFault start_journal(RoomSetup& setup, uint64_t position, bool keeps_history);

  Host& host_;
  const Settings& settings_;
  std::unique_ptr<StateDir> dir_;
};

}  // namespace hordewire
