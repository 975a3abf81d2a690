#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "server/hub/channel.h"
#include "server/hub/storage.h"
#include "sim/import/scene/scene_file.h"

namespace hordewire {

/// A server's rooms, by name: how they begin and end.
class Rooms {
 public:
  using ByName = std::map<std::string, std::shared_ptr<Channel>, std::less<>>;

  Rooms(Host& host, const Settings& settings, MemoryBudget memory)
      : host_(host), settings_(settings), memory_(std::move(memory)) {}

  /// Opens the state directory and every room in it, before any other. Returns the answers to the
  /// requests that created and closed rooms. Like `open`, it blocks.
  Result<stored::Answers> recover();
  /// Opens a room from a scene, unless a stored room has its name.
  MaybeFault open(LoadedScene scene);
  /// These two require a submission of that command, and to close, `can_close`.
  void create(Submission& submission, const ReplyHandler& done);
  void close(const Submission& submission, const ReplyHandler& done);
  bool can_close(const std::string& name) const {
    return channels_.contains(name) || unremoved_.contains(name) || failed_.contains(name);
  }
  /// Ends the rooms that are idle or have failed, and stops waiting for those that are stuck.
  void handle_time();
  /// From now on no room is made.
  void drain() { is_draining_ = true; }
  bool is_draining() const { return is_draining_; }
  /// Ends every room, and keeps those that are stored. A room's subscribers are dismissed once it
  /// has ended.
  void end_all(const Fault& reason);
  /// The reason given to `end_all`, once it has been called.
  const MaybeFault& ending() const { return ending_; }
  /// Whether every room has ended, but for those that are stuck.
  bool have_ended() const;
  /// Counts the stuck rooms among those that are open, beginning or ending.
  size_t count_stuck() const;
  /// Rooms that have failed stay known until they are closed or made again.
  MaybeFault failure_of(std::string_view name) const;
  size_t count_failed() const { return failed_.size(); }

  bool have_begun() const { return had_a_room_; }
  /// Whether none is left, even on the disk.
  bool have_all_closed() const {
    return channels_.empty() && in_transit_.empty() && unremoved_.empty();
  }

  const ByName& all() const { return channels_; }

 private:
  /// A room that runs, and that no client can find yet.
  struct Started {
    std::shared_ptr<Channel> channel;
    std::weak_ptr<Journal> journal;
  };
  /// A room that is beginning or ending.
  struct Transit {
    /// This is set for a room that is being made.
    Instant making_since = Instant::max();
    /// This is set for a room whose thread has been asked to end.
    std::shared_ptr<Channel> ending;
    std::function<void()> if_stuck;
  };

  MaybeFault check_vacancy(const std::string& name) const;
  /// Any thread may make a room's state, store it and start it.
  static std::unique_ptr<RoomState> state_of(LoadedScene scene);
  Result<RoomSetup> store(std::unique_ptr<RoomState> state, const stored::Answer& answer) const;
  Result<Started> start(RoomSetup setup) const;
  Result<std::pair<Started, v1::Reply>> make(Submission asked) const;
  MaybeFault admit(Result<Started> room);
  bool is_stuck(const Transit& transit) const;
  void set_aside(const std::string& name, const Fault& failure);
  /// Calls `then` when the room has answered its last request, and its files are still. If it is
  /// stuck before that, its subscribers are dismissed and `if_stuck` is called.
  void stop(const std::string& name, bool to_be_kept, std::function<void(Channel&)> then,
            std::function<void()> if_stuck = {});
  void remove(const std::string& name, const stored::Answer& answer,
              std::function<void(const MaybeFault&)> then);
  void close(const std::string& name, const std::string& why, const stored::Answer& answer,
             std::function<void(const MaybeFault&)> then);

  Host& host_;
  const Settings& settings_;
  MemoryBudget memory_;
  /// This is null if there is no state directory.
  std::unique_ptr<Storage> storage_;
  ByName channels_;
  std::map<std::string, std::weak_ptr<Journal>> journals_;
  std::map<std::string, Transit> in_transit_;
  /// The rooms that the log has said are stuck.
  std::set<std::string> known_stuck_;
  std::map<std::string, Fault, std::less<>> failed_;
  /// The rooms that have stopped and are still on the disk, because they have failed or could not
  /// be deleted. Closing one tries again.
  std::set<std::string> unremoved_;
  MaybeFault ending_;
  bool is_draining_ = false;
  bool had_a_room_ = false;
};

}  // namespace hordewire
