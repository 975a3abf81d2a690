#include "clients/c/src/local_room.h"

#include "clients/c/src/saved_room.h"
#include "proto/schema/selector_rules.h"
#include "proto/schema/validate.h"

namespace hordewire::capi {
namespace {

MaybeFault check_local_request(const v1::Request& request) {
  if (auto fault = validate_request(request)) return fault;
  const Field& first = *field_of(request.commands(0));
  if (info_of(first).of_server())
    return Fault{FaultCode::kConflict, "",
                 name_of(first) + " needs a server, and this room is local"};
  return check_selectors(request);
}

}  // namespace

LocalRoom::LocalRoom(std::unique_ptr<ParallelFor> jobs, std::unique_ptr<RoomState> state,
                     const std::vector<std::string>& warnings)
    : jobs_(std::move(jobs)), state_(std::move(state)) {
  for (const std::string& warning : warnings) warn(warning);
  state_->simulation().remember();
  // As for a game that joins a server's room, what came before is no news.
  state_->simulation().take_changes();
  follow_world();
}

Client::Picture LocalRoom::poll(double elapsed_seconds) {
  for (int i = 0; i < kMostTicksInAPoll && state_->is_stepping(); ++i) run_tick();
  if (!state_->is_paused()) run_due_ticks(elapsed_seconds);
  follow_world();
  if (state_->is_paused()) picture_.hold();
  return picture_.at(static_cast<float>(tick_share_));
}

void LocalRoom::run_due_ticks(double elapsed_seconds) {
  // Sixty sixtieths may add up to a hair under a second.
  constexpr double kRoundingTicks = 1e-6;
  constexpr double kLongestPollSeconds = 86'400;
  tick_share_ += std::min(elapsed_seconds, kLongestPollSeconds) * state_->info.tick_hz;
  const auto due = static_cast<int64_t>(tick_share_ + kRoundingTicks);
  tick_share_ = std::max(tick_share_ - static_cast<double>(due), 0.0);
  const int64_t run = std::min<int64_t>(due, kMostTicksInAPoll);
  state_->dropped_ticks += due - run;
  for (int64_t left = run; left > 0; --left) {
    // The picture glides from where the last tick began.
    if (left == 1 && picture_.tick() != state_->tick()) follow_world();
    run_tick();
  }
}

void LocalRoom::run_tick() {
  const Instant start = Clock::now();
  state_->run_live_tick();
  state_->tick_seconds += to_seconds(Clock::now() - start);
  is_picture_stale_ = true;
  take_changes();
}

void LocalRoom::take_changes() {
  for (const Fault& warning : state_->simulation().take_warnings()) warn(warning.text());
  const Changes changes = state_->simulation().take_changes();
  if (!changes.obstacles.empty() || !changes.links.empty() || !changes.profiles.empty())
    ++scene_revision_;
  for (const v1::Event& event : changes.events) {
    events.add(event);
    if (event.has_despawned()) picture_.note_removal(event.despawned());
  }
}

void LocalRoom::follow_world() {
  if (std::exchange(is_picture_stale_, false)) picture_.follow(world(), turnover);
}

void LocalRoom::warn(const std::string& warning) {
  if (warnings_.size() < 64 * kKiB) warnings_ += (warnings_.empty() ? "" : "\n") + warning;
}

void LocalRoom::describe(RoomStatus& status) {
  const RoomInfo& info = state_->info;
  status.room = info.name;
  if (status.warnings.size() != warnings_.size()) status.warnings = warnings_;
  status.numbers = {.tick = state_->tick(),
                    .scene_revision = scene_revision_,
                    .state = HW_STATE_READY,
                    .transport = HW_TRANSPORT_LOCAL,
                    .tick_hz = info.tick_hz,
                    .epoch = info.epoch,
                    .y_down = info.y_down,
                    .has_whole_view = 1};
  if (info.ground.size() == WorldSettings().ground.size()) return;
  status.numbers.min_x = static_cast<float>(info.ground.min.x);
  status.numbers.min_y = static_cast<float>(info.ground.min.y);
  status.numbers.max_x = static_cast<float>(info.ground.max.x);
  status.numbers.max_y = static_cast<float>(info.ground.max.y);
}

void LocalRoom::send(v1::Request request, Client::ReplyHandler done) {
  if (const MaybeFault fault = check_local_request(request)) return done(error_reply(*fault));
  const Submission submission{std::move(request)};
  is_picture_stale_ |= !submission.is_query();
  state_->serve(submission, std::move(done));
  take_changes();
}

v1::Reply LocalRoom::call(v1::Request request) {
  // The handler is kept by the room until it is called, even if a tick throws.
  const auto reply = std::make_shared<std::optional<v1::Reply>>();
  send(std::move(request), [reply](const v1::Reply& answer) { *reply = answer; });
  while (!*reply) run_tick();
  return std::move(**reply);
}

MaybeFault LocalRoom::report_move(const v1::Request& move) {
  move_reply_.Clear();
  state_->simulation().execute(move.commands(), move_reply_);
  if (move_reply_.has_error())
    return Fault{to_fault(move_reply_.error()).code, "target", move_reply_.error().message()};
  // A running room's next tick shows it.
  is_picture_stale_ |= state_->is_paused();
  return {};
}

void LocalRoom::for_each_obstacle(const Visit<v1::Obstacle>& visit) const {
  for (const auto& [id, entry] : registry().obstacles) visit(entry.message);
}

void LocalRoom::for_each_link(const Visit<v1::Link>& visit) const {
  for (const auto& [id, entry] : registry().links) visit(entry.message);
}

void LocalRoom::for_each_profile(const Visit<v1::ProfileInfo>& visit) const {
  v1::ProfileInfo info;
  for (size_t i = 0; i < registry().profiles.size(); ++i) {
    info.set_number(static_cast<uint32_t>(i));
    info.set_name(registry().profiles[i].name);
    *info.mutable_profile() = registry().profiles[i].message;
    visit(info);
  }
}

v1::Surface LocalRoom::surface() const {
  v1::Surface surface;
  HORDEWIRE_REQUIRE(surface.ParseFromString(registry().surface));
  return surface;
}

Result<uint64_t> LocalRoom::state_hash() const { return state_->simulation().state_digest(); }

MaybeFault LocalRoom::save(std::string& out) const {
  stored::Checkpoint checkpoint;
  state_->save(checkpoint);
  return write_saved_room(checkpoint, out);
}

}  // namespace hordewire::capi
