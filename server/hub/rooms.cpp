#include "server/hub/rooms.h"

#include <spdlog/spdlog.h>

#include "proto/base/text.h"
#include "proto/wire/bytes.h"
#include "proto/wire/seal.h"

namespace hordewire {
namespace {

uint32_t new_epoch() { return read_fixed<uint32_t>(random_bytes(4).data()) >> 1 | 1; }

v1::Reply creation_reply(const RoomState& state, const std::vector<std::string>& warnings) {
  RoomStats stats;
  state.describe(stats);
  v1::Reply reply;
  v1::RoomSummary& summary = *reply.add_results()->mutable_create_room() =
      summarize(state.info, stats);
  summary.mutable_warnings()->Add(warnings.begin(), warnings.end());
  return reply;
}

/// The log has the path, which is none of a client's business.
Fault for_a_client(const Fault& of_the_disk) {
  spdlog::error("{}", of_the_disk.text());
  return {of_the_disk.code, "room", "its folder in the state directory " + of_the_disk.message};
}

}  // namespace

Result<stored::Answers> Rooms::recover() {
  if (settings_.state_dir.empty()) return stored::Answers();
  Result<std::unique_ptr<Storage>> storage = Storage::open(host_, settings_);
  if (!storage) return storage.fault();
  storage_ = std::move(*storage);
  Result<Storage::Recovered> found = storage_->recover();
  if (!found) return found.fault();
  for (RoomSetup& setup : found->rooms) {
    setup.state->info.epoch = new_epoch();
    if (auto fault = start(std::move(setup))) return *fault;
  }
  return std::move(found->answers);
}

MaybeFault Rooms::check_vacancy(const std::string& name) const {
  if (name.empty()) return invalid("room", "is required");
  if (name == kEveryRoom || name == "." || name == "..")
    return invalid("room", "cannot be " + in_quotes(name));
  if (can_close(name) || in_transit_.contains(name)) {
    return Fault{FaultCode::kConflict, "room", "there is already a room called " + in_quotes(name)};
  }
  if (channels_.size() + in_transit_.size() < settings_.max_rooms) return {};
  return Fault{FaultCode::kUnavailable, "",
               fmt::format("too many rooms: the limit is {}", settings_.max_rooms)};
}

std::unique_ptr<RoomState> Rooms::state_of(LoadedScene scene) {
  if (const std::string& walls = scene.level.walls.summary; !walls.empty())
    spdlog::info("room {}: walls: {}", scene.room, walls);
  for (const std::string& warning : scene.warnings)
    spdlog::warn("room {}: {}", scene.room, warning);
  return std::make_unique<RoomState>(RoomInfo{.name = scene.room,
                                              .epoch = new_epoch(),
                                              .snapshot_every = scene.snapshot_every,
                                              .idle_timeout = scene.idle_timeout,
                                              .y_down = scene.level.y_down},
                                     std::move(scene.simulation), scene.paused);
}

Result<RoomSetup> Rooms::store(std::unique_ptr<RoomState> state,
                               const stored::Answer& answer) const {
  if (!storage_) return RoomSetup{std::move(state)};
  return storage_->add(std::move(state), answer);
}

MaybeFault Rooms::start(RoomSetup setup) {
  const std::string name = setup.state->info.name;
  const Simulation& simulation = setup.state->simulation();
  spdlog::info("room {}: {} agents and {} obstacles at {} Hz", name,
               simulation.world().crowd.size(), simulation.catalog().obstacles.size(),
               setup.state->info.tick_hz);
  const std::weak_ptr<Journal> journal = setup.journal;
  try {
    channels_.emplace(name, Channel::start(host_, std::move(setup)));
  } catch (const std::system_error& error) {
    return Fault{FaultCode::kUnavailable, "",
                 fmt::format("cannot start the room's thread: {}", error.what())};
  }
  journals_[name] = journal;
  had_a_room_ = true;
  return {};
}

MaybeFault Rooms::open(LoadedScene scene) {
  if (storage_ && channels_.contains(scene.room)) {
    spdlog::info("room {}: the stored room is used, and not the scene of that name", scene.room);
    return {};
  }
  if (auto fault = check_vacancy(scene.room)) return fault;
  Result<RoomSetup> setup = store(state_of(std::move(scene)), {});
  return setup ? start(std::move(*setup)) : setup.fault();
}

void Rooms::create(Submission submission, const ReplyHandler& done) {
  const auto refuse = [done](const Fault& fault) {
    done(error_reply(fault.within("create_room").within("commands", 0)));
  };
  const std::string name = submission.request.commands(0).create_room().room();
  if (const MaybeFault fault = check_vacancy(name)) return refuse(*fault);
  in_transit_.insert(name);
  using Made = std::pair<RoomSetup, v1::Reply>;
  auto make = [this, asked = std::move(submission)]() mutable -> Result<Made> {
    stored::Answer answer = ReplyMemory::answer_for(asked);
    Result<LoadedScene> loaded =
        load_sent_scene(std::move(*asked.request.mutable_commands(0)->mutable_create_room()),
                        settings_.scene_dir, settings_.hardware);
    if (!loaded) return loaded.fault();
    const std::vector<std::string> warnings = loaded->warnings;
    std::unique_ptr<RoomState> state = state_of(std::move(*loaded));
    v1::Reply reply = creation_reply(*state, warnings);
    answer.set_reply(reply.SerializeAsString());
    Result<RoomSetup> setup = store(std::move(state), answer);
    if (!setup) return for_a_client(setup.fault());
    return Made{std::move(*setup), std::move(reply)};
  };
  host_.offload_to(Lane::kMaking, std::move(make), [this, name, done, refuse](Result<Made> made) {
    in_transit_.erase(name);
    if (!made) return refuse(made.fault());
    if (const MaybeFault fault = start(std::move(made->first))) {
      if (storage_) storage_->remove(name, {});
      return refuse(*fault);
    }
    done(std::move(made->second));
    if (ending_) end_all(*ending_);
  });
}

void Rooms::stop(const std::string& name, bool to_be_kept,
                 std::function<void(const std::shared_ptr<Channel>&)> then) {
  const std::shared_ptr<Channel> channel = channels_.extract(name).mapped();
  std::shared_ptr<Journal> journal = journals_.extract(name).mapped().lock();
  std::shared_ptr<RoomPort> room = channel->take_room();
  in_transit_.insert(name);
  const std::function<void()> resume = [&host = host_, channel, next = std::move(then)] {
    host.run(Lane::kSessions, [channel, next] { next(channel); });
  };
  const bool is_stored = journal != nullptr;
  if (is_stored) std::exchange(journal, nullptr)->expect_end(to_be_kept, resume);
  // A room's end waits for its tick.
  host_.run(Lane::kClosing, [last = std::move(room), is_stored, resume]() mutable {
    last.reset();
    if (!is_stored) resume();
  });
}

void Rooms::remove(const std::string& name, const stored::Answer& answer,
                   std::function<void(const MaybeFault&)> then) {
  unremoved_.erase(name);
  in_transit_.insert(name);
  const auto finish = [this, name, next = std::move(then)](const MaybeFault& fault) {
    in_transit_.erase(name);
    if (fault) unremoved_.insert(name);
    next(fault ? for_a_client(*fault) : fault);
  };
  if (!storage_) return finish({});
  host_.offload_to(Lane::kClosing, [=, this] { return storage_->remove(name, answer); }, finish);
}

void Rooms::close(const std::string& name, const std::string& why, const stored::Answer& answer,
                  std::function<void(const MaybeFault&)> then) {
  if (unremoved_.contains(name)) return remove(name, answer, std::move(then));
  spdlog::info("room {}: closed {}", name, why);
  stop(name, false, [=, this, next = std::move(then)](const std::shared_ptr<Channel>& channel) {
    remove(name, answer, [=](const MaybeFault& fault) {
      next(fault);  // First, since the asker may be in that room.
      channel->dismiss({FaultCode::kNotFound, "", "the room was closed " + why});
    });
  });
}

void Rooms::close(const Submission& submission, const ReplyHandler& done) {
  v1::Reply reply;
  reply.add_results();
  stored::Answer answer = ReplyMemory::answer_for(submission);
  answer.set_reply(reply.SerializeAsString());
  close(submission.request.commands(0).close_room().room(), "by the backend", answer,
        [reply, done](const MaybeFault& fault) {
          done(fault ? error_reply(fault->within("close_room").within("commands", 0)) : reply);
        });
}

void Rooms::close_idle() {
  std::vector<std::string> idle;
  for (const auto& [name, channel] : channels_) {
    if (channel->has_idled_out()) idle.push_back(name);
  }
  for (const std::string& name : idle) close(name, "for being idle", {}, [](const MaybeFault&) {});
}

void Rooms::end_all(const Fault& reason) {
  ending_ = reason;
  while (!channels_.empty()) {
    const std::string name = channels_.begin()->first;
    stop(name, true, [this, name](const std::shared_ptr<Channel>& channel) {
      in_transit_.erase(name);
      channel->dismiss(*ending_);
    });
  }
}

}  // namespace hordewire
