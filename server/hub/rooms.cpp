#include "server/hub/rooms.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "proto/wire/bytes.h"
#include "proto/wire/seal.h"
#include "server/room/growth.h"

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

Fault stuck_room() { return {FaultCode::kUnavailable, "room", "is stuck, and ends when it can"}; }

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
    if (auto fault = admit(start(std::move(setup)))) return *fault;
  }
  return std::move(found->answers);
}

MaybeFault Rooms::check_vacancy(const std::string& name) const {
  if (is_draining_) return Fault{FaultCode::kUnavailable, "", "the server is shutting down"};
  if (name.empty()) return invalid("room", "is required");
  if (name == kEveryRoom || name == "." || name == "..")
    return invalid("room", "cannot be " + in_quotes(name));
  if (channels_.contains(name) || unremoved_.contains(name) || in_transit_.contains(name)) {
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
                                              .y_down = scene.level.y_down,
                                              .id = new_epoch()},
                                     std::move(scene.simulation), scene.paused);
}

Result<RoomSetup> Rooms::store(std::unique_ptr<RoomState> state,
                               const stored::Answer& answer) const {
  if (!storage_) return RoomSetup{std::move(state)};
  return storage_->add(std::move(state), answer);
}

Result<Rooms::Started> Rooms::start(RoomSetup setup) const {
  const std::string name = setup.state->info.name;
  const Simulation& simulation = setup.state->simulation();
  spdlog::info("room {}: {} agents and {} obstacles at {} Hz", name,
               simulation.world().crowd().size(), simulation.registry().obstacles.size(),
               setup.state->info.tick_hz);
  const std::weak_ptr<Journal> journal = setup.journal;
  setup.state->memory = memory_;
  try {
    return Started{Channel::start(host_, std::move(setup)), journal};
  } catch (const std::exception& error) {
    return hordewire::failure_of("the room's start", error);
  }
}

MaybeFault Rooms::admit(Result<Started> room) {
  if (!room) return room.fault();
  const std::string& name = room->channel->info().name;
  channels_[name] = room->channel;
  journals_[name] = room->journal;
  failed_.erase(name);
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
  return setup ? admit(start(std::move(*setup))) : setup.fault();
}

Result<std::pair<Rooms::Started, v1::Reply>> Rooms::make(Submission asked) const {
  stored::Answer answer = IdempotencyCache::answer_for(asked);
  MemoryBudget::Hold growth;
  const auto afford = [&](const v1::Scene& whole) -> MaybeFault {
    const Result<MemoryBudget::Hold> hold = memory_.reserve(growth_of(whole));
    if (!hold) return hold.fault();
    growth = *hold;
    return {};
  };
  Result<LoadedScene> loaded =
      load_sent_scene(std::move(*asked.request.mutable_commands(0)->mutable_create_room()),
                      {settings_.scene_dir, "--scene-dir"}, settings_.executor_options, afford);
  if (!loaded) return loaded.fault();
  growth.reset();  // Only now is it known what its routes may take.
  const Result<MemoryBudget::Hold> whole = memory_.reserve(Footprint(*loaded->simulation).bytes());
  if (!whole) return whole.fault();
  const std::string name = loaded->room;
  const std::vector<std::string> warnings = loaded->warnings;
  std::unique_ptr<RoomState> state = state_of(std::move(*loaded));
  v1::Reply reply = creation_reply(*state, warnings);
  answer.set_reply(reply.SerializeAsString());
  Result<RoomSetup> setup = store(std::move(state), answer);
  if (!setup) return for_a_client(setup.fault());
  Result<Started> room = start(std::move(*setup));
  if (room) return std::pair(std::move(*room), std::move(reply));
  if (storage_) storage_->remove(name, {});
  return room.fault();
}

void Rooms::create(Submission& submission, const ReplyHandler& done) {
  const auto refuse = [done](const Fault& fault) {
    done(error_reply(fault.within("create_room").within("commands", 0)));
  };
  const std::string name = submission.request.commands(0).create_room().room();
  if (const MaybeFault fault = check_vacancy(name)) return refuse(*fault);
  in_transit_[name].making_since = host_.now();
  host_.offload_to(
      name, Executor::kMaking,
      [this, asked = std::move(submission)]() mutable { return make(std::move(asked)); },
      [this, name, done, refuse](auto made) {
        in_transit_.erase(name);
        if (!made) return refuse(made.fault());
        admit(std::move(made->first));
        done(std::move(made->second));
        if (ending_) end_all(*ending_);
      });
}

void Rooms::stop(const std::string& name, bool to_be_kept, std::function<void(Channel&)> then,
                 std::function<void()> if_stuck) {
  const std::shared_ptr<Channel> channel = channels_.extract(name).mapped();
  std::shared_ptr<Journal> journal = journals_.extract(name).mapped().lock();
  in_transit_[name] = {.ending = channel, .if_stuck = [channel, next = std::move(if_stuck)] {
                         if (next) next();
                         channel->dismiss(stuck_room());
                       }};
  const std::function<void()> resume = [this, &host = host_, name, next = std::move(then)] {
    host.run(Executor::kSessions, [this, name, next] {
      const std::shared_ptr<Channel> ended = in_transit_.extract(name).mapped().ending;
      ended->release_room();
      next(*ended);
    });
  };
  // A journal ends after its room does.
  const bool is_stored = journal != nullptr;
  if (is_stored) std::exchange(journal, nullptr)->notify_on_end(to_be_kept, resume);
  channel->end(is_stored ? std::function<void()>([] {}) : resume);
}

void Rooms::remove(const std::string& name, const stored::Answer& answer,
                   std::function<void(const MaybeFault&)> then) {
  unremoved_.erase(name);
  failed_.erase(name);
  in_transit_[name] = {};
  const auto finish = [this, name, next = std::move(then)](const MaybeFault& fault) {
    in_transit_.erase(name);
    if (fault) unremoved_.insert(name);
    next(fault ? for_a_client(*fault) : fault);
  };
  if (!storage_) return finish({});
  host_.offload_to(
      name, Executor::kClosing, [=, this] { return storage_->remove(name, answer); }, finish);
}

void Rooms::close(const std::string& name, const std::string& why, const stored::Answer& answer,
                  std::function<void(const MaybeFault&)> then) {
  if (!channels_.contains(name)) return remove(name, answer, std::move(then));
  spdlog::info("room {}: closed {}", name, why);
  const auto answer_once =
      [next = std::make_shared<decltype(then)>(std::move(then))](const MaybeFault& fault) {
        if (*next) std::exchange(*next, {})(fault);
      };
  stop(
      name, false,
      [=, this](Channel& ended) {
        remove(name, answer, [=, channel = ended.shared_from_this()](const MaybeFault& fault) {
          answer_once(fault);  // First, since the asker may be in that room.
          channel->dismiss({FaultCode::kNotFound, "", "the room was closed " + why});
        });
      },
      [answer_once] { answer_once(stuck_room()); });
}

void Rooms::close(const Submission& submission, const ReplyHandler& done) {
  v1::Reply reply;
  reply.add_results();
  stored::Answer answer = IdempotencyCache::answer_for(submission);
  answer.set_reply(reply.SerializeAsString());
  close(submission.request.commands(0).close_room().room(), "by the backend", answer,
        [reply, done](const MaybeFault& fault) {
          done(fault ? error_reply(fault->within("close_room").within("commands", 0)) : reply);
        });
}

void Rooms::set_aside(const std::string& name, const Fault& failure) {
  spdlog::error("room {}: {}{}", name, failure.message,
                storage_ ? "; it comes back as last stored when the server starts again" : "");
  failed_[name] = failure;
  stop(name, true, [this, name, failure](Channel& ended) {
    if (storage_) unremoved_.insert(name);
    ended.dismiss(failure);
  });
}

MaybeFault Rooms::failure_of(std::string_view name) const {
  const auto found = failed_.find(name);
  return found == failed_.end() ? MaybeFault() : found->second;
}

bool Rooms::is_stuck(const Transit& transit) const {
  // A large level may fairly take a while to make, so that counts only when it holds up the end.
  return transit.ending ? transit.ending->is_stuck()
                        : ending_ && transit.making_since < host_.now() - Channel::kStuckAfter;
}

size_t Rooms::count_stuck() const {
  return std::ranges::count_if(channels_,
                               [](const auto& room) { return room.second->is_stuck(); }) +
         std::ranges::count_if(in_transit_,
                               [&](const auto& room) { return is_stuck(room.second); });
}

bool Rooms::have_ended() const { return channels_.empty() && count_stuck() == in_transit_.size(); }

void Rooms::handle_time() {
  std::set<std::string> stuck;
  for (auto next = channels_.begin(); next != channels_.end();) {
    const auto [name, channel] = *next++;
    if (channel->is_stuck()) stuck.insert(name);
    if (const MaybeFault& failure = channel->failure()) {
      set_aside(name, *failure);
    } else if (channel->has_idled_out()) {
      close(name, "for being idle", {}, [](const MaybeFault&) {});
    }
  }
  for (auto& [name, transit] : in_transit_) {
    if (!is_stuck(transit)) continue;
    stuck.insert(name);
    if (transit.if_stuck) std::exchange(transit.if_stuck, {})();
  }
  for (const std::string& name : stuck) {
    if (!known_stuck_.contains(name))
      spdlog::error("room {}: stuck in one piece of work for {} s", name,
                    Channel::kStuckAfter.count());
  }
  known_stuck_ = std::move(stuck);
}

void Rooms::end_all(const Fault& reason) {
  ending_ = reason;
  while (!channels_.empty()) {
    stop(std::string(channels_.begin()->first), true,
         [this](Channel& ended) { ended.dismiss(*ending_); });
  }
}

}  // namespace hordewire
