#pragma once

#include <memory>
#include <string>
#include <vector>

#include "clients/c/src/local_picture.h"
#include "clients/c/src/room_source.h"
#include "server/room/room_state.h"

namespace hordewire::capi {

/// A room in this process. It changes only through the `RoomState` that a server's rooms have too,
/// which is why the two agree.
class LocalRoom final : public RoomSource {
 public:
  /// A frame that is late must not make the next one later still.
  static constexpr int kMostTicksInAPoll = 5;

  /// `jobs` is what the state's simulation has borrowed, if anything.
  LocalRoom(std::unique_ptr<ParallelFor> jobs, std::unique_ptr<RoomState> state,
            const std::vector<std::string>& warnings);

  Client::Picture poll(double elapsed_seconds) override;
  void describe(RoomStatus& status) override;

  void send(v1::Request request, Client::ReplyHandler done) override;
  v1::Reply call(v1::Request request) override;
  MaybeFault report_move(const v1::Request& move) override;
  void set_view(const v1::View& /*view*/) override {}
  void set_token(const std::string& /*token*/) override {}

  const Level* level() override { return &world().level(); }
  void for_each_obstacle(const Visit<v1::Obstacle>& visit) const override;
  void for_each_link(const Visit<v1::Link>& visit) const override;
  void for_each_profile(const Visit<v1::ProfileInfo>& visit) const override;
  v1::Surface surface() const override;

  Result<uint64_t> state_hash() const override;
  MaybeFault save(std::string& out) const override;

 private:
  const World& world() const { return state_->simulation().world(); }
  const NameRegistry& registry() const { return state_->simulation().registry(); }
  void run_due_ticks(double elapsed_seconds);
  void run_tick();
  void take_changes();
  void follow_world();
  void warn(const std::string& warning);

  std::unique_ptr<ParallelFor> jobs_;
  std::unique_ptr<RoomState> state_;
  LocalPicture picture_;
  bool is_picture_stale_ = true;
  /// The share of the next tick that has gone by.
  double tick_share_ = 0;
  uint64_t scene_revision_ = 1;
  std::string warnings_;
  /// This is kept, so that a move allocates nothing.
  v1::Reply move_reply_;
};

}  // namespace hordewire::capi
