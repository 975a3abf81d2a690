#include "clients/c/src/local_opening.h"

#include "base/file.h"
#include "clients/c/src/job_system.h"
#include "clients/c/src/local_room.h"
#include "clients/c/src/saved_room.h"
#include "proto/schema/call.h"
#include "proto/schema/selector_rules.h"
#include "proto/schema/validate.h"
#include "sim/import/scene/scene_file.h"

namespace hordewire::capi {
namespace {

/// The threads that a room is to run on.
struct Executor {
  std::unique_ptr<ParallelFor> jobs;
  ExecutorOptions options;
};

Result<Executor> executor_for(const hw_local_options& options) {
  constexpr uint32_t kMostThreads = 256;
  if (options.threads > kMostThreads) return invalid("options.threads", "must be at most 256");
  if (options.reserved != 0) return invalid("options.reserved", "must be 0");
  Executor executor{options.parallel_for ? std::make_unique<JobSystem>(options) : nullptr};
  executor.options.threads = std::max(options.threads, 1U);
  executor.options.host = executor.jobs.get();
  return executor;
}

/// Rewords what the server's code has found, for somebody who gave a scene and ran no server.
Fault for_a_game(Fault fault) {
  constexpr std::string_view kWrapper = "commands[0].create_room";
  if (fault.field.starts_with(kWrapper)) fault.field.erase(0, kWrapper.size() + 1);
  return fault;
}

Result<LoadedScene> load_json_scene(std::string_view json, const char* scene_dir,
                                    const ExecutorOptions& options) {
  if (json.size() > kMaxSceneBytes)
    return Fault{FaultCode::kLimit, "scene", "is too long: the limit is 256 MiB"};
  // This is more likely a file that could not be read than a wish for an empty room.
  if (json.empty()) return invalid("scene_json", "is empty; {} makes a room with nothing in it");
  if (scene_dir && !is_utf8(scene_dir)) return invalid("options.scene_dir", "is not UTF-8");
  Result<v1::Request> request = parse_call("create_room", json);
  if (!request) return request.fault();
  if (auto fault = validate_request(*request)) return *fault;
  if (auto fault = check_selectors(*request)) return *fault;
  return load_sent_scene(std::move(*request->mutable_commands(0)->mutable_create_room()),
                         {path_from_utf8(scene_dir && *scene_dir ? scene_dir : "."), "scene_dir"},
                         options, {});
}

Result<std::unique_ptr<RoomState>> restore_state(std::string_view bytes,
                                                 const ExecutorOptions& options) {
  const Result<stored::Checkpoint> checkpoint = read_saved_room(bytes);
  if (!checkpoint) return checkpoint.fault();
  if (auto fault = check_fields_are_known(*checkpoint)) return *fault;
  Result<std::unique_ptr<RoomState>> state = RoomState::restore(*checkpoint, options);
  if (state && checkpoint->simulation().version() == kSimulationVersion &&
      (*state)->simulation().state_hash() != checkpoint->state_hash())
    return invalid("", "does not give the state hash that it was saved with");
  return state;
}

std::unique_ptr<RoomSource> start_local(Executor executor, std::unique_ptr<RoomState> state,
                                        const std::vector<std::string>& warnings) {
  state->info.epoch = 1;
  return std::make_unique<LocalRoom>(std::move(executor.jobs), std::move(state), warnings);
}

}  // namespace

Result<std::unique_ptr<RoomSource>> open_room(std::string_view scene_json,
                                              const hw_local_options& options) {
  Result<Executor> executor = executor_for(options);
  if (!executor) return executor.fault();
  Result<LoadedScene> scene = load_json_scene(scene_json, options.scene_dir, executor->options);
  if (!scene) return for_a_game(scene.fault());
  auto state =
      std::make_unique<RoomState>(RoomInfo{.name = scene->room.empty() ? "local" : scene->room,
                                           .snapshot_every = scene->snapshot_every,
                                           .idle_timeout = scene->idle_timeout,
                                           .y_down = scene->level.y_down},
                                  std::move(scene->simulation), scene->paused);
  return start_local(std::move(*executor), std::move(state), scene->warnings);
}

Result<std::unique_ptr<RoomSource>> load_room(std::string_view bytes,
                                              const hw_local_options& options) {
  Result<Executor> executor = executor_for(options);
  if (!executor) return executor.fault();
  Result<std::unique_ptr<RoomState>> state = restore_state(bytes, executor->options);
  if (!state) return invalid("saved room", state.fault().text());
  return start_local(std::move(*executor), std::move(*state), {});
}

}  // namespace hordewire::capi
