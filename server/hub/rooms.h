#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "server/hub/channel.h"
#include "server/hub/storage.h"
#include "server/scene/scene_file.h"

namespace hordewire {

/// A server's rooms, by name: how they begin and end.
class Rooms {
 public:
  using ByName = std::map<std::string, std::shared_ptr<Channel>, std::less<>>;

  Rooms(Host& host, const Settings& settings) : host_(host), settings_(settings) {}

  /// Opens the state directory and every room in it, before any other. Returns the answers to the
  /// requests that created and closed rooms. Like `open`, it blocks.
  Result<stored::Answers> recover();
  /// Unless a stored room has its name.
  MaybeFault open(LoadedScene scene);
  /// These two require a submission of that command, and to close, `can_close`.
  void create(Submission submission, const ReplyHandler& done);
  void close(const Submission& submission, const ReplyHandler& done);
  bool can_close(const std::string& name) const {
    return channels_.contains(name) || unremoved_.contains(name);
  }
  void close_idle();
  /// Ends every room, and keeps those that are stored. Their members are dismissed once they are.
  void end_all(const Fault& reason);
  /// The reason given to `end_all`, once it has been called.
  const MaybeFault& ending() const { return ending_; }
  bool have_ended() const { return channels_.empty() && in_transit_.empty(); }

  bool have_begun() const { return had_a_room_; }
  /// Whether none is left, even on the disk.
  bool have_all_closed() const { return have_ended() && unremoved_.empty(); }

  const ByName& all() const { return channels_; }

 private:
  MaybeFault check_vacancy(const std::string& name) const;
  /// Any thread may make a room's state, and store it.
  static std::unique_ptr<RoomState> state_of(LoadedScene scene);
  Result<RoomSetup> store(std::unique_ptr<RoomState> state, const stored::Answer& answer) const;
  MaybeFault start(RoomSetup setup);
  /// Calls `then` when the room has answered its last request, and its files are still.
  void stop(const std::string& name, bool to_be_kept,
            std::function<void(const std::shared_ptr<Channel>&)> then);
  void remove(const std::string& name, const stored::Answer& answer,
              std::function<void(const MaybeFault&)> then);
  void close(const std::string& name, const std::string& why, const stored::Answer& answer,
             std::function<void(const MaybeFault&)> then);

  Host& host_;
  const Settings& settings_;
  /// Null with no state directory.
  std::unique_ptr<Storage> storage_;
  ByName channels_;
  std::map<std::string, std::weak_ptr<Journal>> journals_;
  /// The names of rooms that are beginning or ending.
  std::set<std::string> in_transit_;
  /// Of rooms that have stopped, but that the disk would not let go. Closing them tries again.
  std::set<std::string> unremoved_;
  MaybeFault ending_;
  bool had_a_room_ = false;
};

}  // namespace hordewire
