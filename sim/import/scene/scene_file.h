#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/commands/simulation.h"
#include "sim/import/scene/level_file.h"

namespace hordewire {

/// A scene at tick 0, and what was learnt in loading it.
struct LoadedScene {
  std::string room;
  uint32_t snapshot_every = 0;
  bool paused = false;
  double idle_timeout = 0;
  /// The level's obstacles, surface and links have been moved into the simulation.
  ImportedLevel level;
  std::vector<std::string> warnings;
  std::unique_ptr<Simulation> simulation;
};

/// Loads a TOML scene or a bare level. A fault's text starts with the file, line and field.
Result<LoadedScene> load_scene(const std::filesystem::path& path, ExecutorOptions executor_options);

/// Sees a scene with all that its files bring in, before anything is built, and may refuse it.
using SceneCheck = std::function<MaybeFault(const v1::Scene&)>;

/// The folder under which a sent scene may name files. With no path, it may name none.
struct SceneDir {
  std::filesystem::path path;
  /// Faults call the folder by the name of the setting that gave it.
  std::string setting;
};

/// Loads a validated scene that a client sent. A fault's field is a path in the scene.
Result<LoadedScene> load_sent_scene(v1::Scene scene, const SceneDir& scene_dir,
                                    ExecutorOptions executor_options, const SceneCheck& check);

using SceneReader = std::function<Result<std::string>(const std::filesystem::path&)>;
Result<std::string> read_scene_file(const std::filesystem::path& path);

/// Loads `toml` as if it were the content of `path`. `read` gets the scene that it takes profiles
/// from.
Result<LoadedScene> load_scene_text(std::string_view toml, const std::filesystem::path& path,
                                    ExecutorOptions executor_options,
                                    const SceneReader& read = read_scene_file);

}  // namespace hordewire
