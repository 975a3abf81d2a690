#include "sim/import/scene/scene_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/file.h"
#include "base/text.h"
#include "proto/schema/patch.h"
#include "proto/schema/validate.h"
#include "sim/import/common/lines.h"
#include "sim/import/scene/toml_document.h"

namespace hordewire {
namespace {

using Locate = std::function<Fault(const Fault&)>;

/// Empties the lists of a lent profile that the borrower's file sets to `[]`.
void empty_lists(v1::Profile& lent, const std::string& name, const TomlDocument& borrower) {
  for (const Field* group : fields_of(*v1::Profile::descriptor())) {
    for (const Field* field : fields_of(*group->message_type())) {
      if (borrower.has_empty_list({"profiles", name, group->name(), field->name()}))
        clear_field(lent, fmt::format("{}.{}", group->name(), field->name()));
    }
  }
}

/// `source` is the file that `scene` was read from, or null.
MaybeFault borrow_profiles(v1::Scene& scene, const TomlDocument* source,
                           const std::filesystem::path& path, const SceneReader& read) {
  const Result<std::string> text = read(path);
  const Result<TomlDocument> document = text ? TomlDocument::parse(*text, path) : text.fault();
  if (!document) return document.fault();
  v1::Scene lender;
  if (auto fault = document->read(lender)) return fault;
  if (const auto fault = validate(lender)) return document->locate(*fault);
  if (!lender.profiles_from().empty()) {
    return document->locate(invalid("profiles_from", "a scene that lends profiles cannot borrow"));
  }
  for (auto& [name, profile] : *lender.mutable_profiles()) {
    v1::Profile& own = (*scene.mutable_profiles())[name];
    if (source) empty_lists(profile, name, *source);
    apply_patch(profile, own);
    own = profile;
  }
  return {};
}

/// The ids that a scene gives its own obstacles.
std::unordered_set<std::string> obstacle_ids(const v1::Scene& scene) {
  std::unordered_set<std::string> ids;
  for (int i = 0; i < scene.obstacles_size(); ++i) {
    const std::string& id = scene.obstacles(i).id();
    ids.insert(id.empty() ? fmt::format("#{}", i) : id);
  }
  return ids;
}

/// Whether `fault` is about an item that follows the scene's `own` in a list, as "links[" begins.
bool is_of_level(const Fault& fault, std::string_view list, int own) {
  if (!fault.field.starts_with(list)) return false;
  const std::string index = fault.field.substr(list.size(), fault.field.find(']') - list.size());
  return parse_number<int>(index) >= own;
}

void add_level(v1::Scene& scene, ImportedLevel& level) {
  for (v1::Obstacle& obstacle : level.obstacles) *scene.add_obstacles() = std::move(obstacle);
  level.obstacles = {};
  for (v1::Link& link : std::exchange(level.links, {})) *scene.add_links() = std::move(link);
  if (level.surface) *scene.mutable_surface() = *std::exchange(level.surface, {});
  if (scene.has_bounds() || level.extent.empty() || level.endless) return;
  assign(*scene.mutable_bounds()->mutable_min(), level.extent.min);
  assign(*scene.mutable_bounds()->mutable_max(), level.extent.max);
}

Result<LoadedScene> build(v1::Scene& scene, ImportedLevel level, const std::filesystem::path& path,
                          ExecutorOptions executor_options, const Locate& locate,
                          const SceneCheck& check = {}) {
  const int own_obstacles = scene.obstacles_size();
  const int own_links = scene.links_size();
  if (level.surface && scene.has_surface())
    return locate(invalid("surface", "cannot be given together with a level that has floors"));
  add_level(scene, level);
  if (scene.has_y_down()) level.y_down = scene.y_down();
  fill_defaults(scene);
  if (auto fault = check ? check(scene) : MaybeFault()) return *fault;
  auto simulation = Simulation::create(scene, executor_options);
  if (!simulation) {
    const Fault& fault = simulation.fault();
    return locate(is_of_level(fault, "obstacles[", own_obstacles) ||
                          is_of_level(fault, "links[", own_links)
                      ? Fault{fault.code, "level.file", fault.message}
                      : fault);
  }
  LoadedScene loaded{.room = scene.room().empty() ? printable(path.stem().string()) : scene.room(),
                     .snapshot_every = scene.snapshot_every(),
                     .paused = scene.paused(),
                     .idle_timeout = scene.idle_timeout(),
                     .level = std::move(level),
                     .simulation = std::move(*simulation)};
  for (const Fault& warning : loaded.level.warnings) loaded.warnings.push_back(warning.text());
  for (const Fault& warning : loaded.simulation->take_warnings()) {
    loaded.warnings.push_back(locate(warning).text());
  }
  return loaded;
}

/// Brings in the files that a scene at `path` refers to.
Result<LoadedScene> resolve(v1::Scene& scene, const TomlDocument* source,
                            const std::filesystem::path& path, ExecutorOptions executor_options,
                            const SceneReader& read, const Locate& locate,
                            const SceneCheck& check = {}) {
  if (!scene.scene().empty()) return locate(invalid("scene", "is only for create_room"));
  // One that is too long is left for validation to refuse.
  if (!scene.profiles_from().empty() && scene.profiles_from().size() <= kMaxTextBytes) {
    const std::filesystem::path lender = beside(path, scene.profiles_from());
    if (const auto fault = borrow_profiles(scene, source, lender, read)) {
      return locate({fault->code, "profiles_from", fault->text()});
    }
  }
  if (!scene.has_level()) return build(scene, {}, path, executor_options, locate, check);

  if (const auto fault = validate(scene.level())) return locate(fault->within("level"));
  Result<ImportedLevel> level =
      import_level(beside(path, scene.level().file()), scene.level(), obstacle_ids(scene));
  if (!level) return locate({level.fault().code, "level.file", level.fault().text()});
  return build(scene, std::move(*level), path, executor_options, locate, check);
}

/// Replaces a name that a client gave with the whole path of that file under `dir`.
MaybeFault confine(std::string& name, const SceneDir& dir, const char* field) {
  if (dir.path.empty())
    return Fault{FaultCode::kDenied, field, "names a file, and the server has no " + dir.setting};
  std::ranges::replace(name, '\\', '/');
  const std::filesystem::path given = path_from_utf8(name);
  Fault outside{FaultCode::kDenied, field, "must name a file under " + dir.setting};
  if (name.find('\0') != std::string::npos || given.has_root_path() ||
      std::ranges::count(given, "..") > 0)
    return outside;
  std::error_code error;
  const std::filesystem::path root = std::filesystem::canonical(dir.path, error);
  const std::filesystem::path real = std::filesystem::canonical(root / given, error);
  if (error)
    return Fault{FaultCode::kNotFound, field,
                 "no file " + in_quotes(name) + " under " + dir.setting};
  if (std::ranges::mismatch(root, real).in1 != root.end()) return outside;
  name = (root / given).string();
  return {};
}

/// Settings replace those of `base`, profiles patch its own, and lists follow its own.
void add_to_scene(v1::Scene& base, v1::Scene more) {
  for (const auto& [name, profile] : more.profiles())
    apply_patch((*base.mutable_profiles())[name], profile);
  more.clear_profiles();
  more.clear_scene();
  if (more.has_level()) base.clear_level();
  if (more.has_surface()) base.clear_surface();
  if (more.has_bounds()) base.clear_bounds();
  base.MergeFrom(more);
}

}  // namespace

Result<std::string> read_scene_file(const std::filesystem::path& path) {
  return read_text_file(path, kMaxSceneBytes);
}

Result<LoadedScene> load_scene_text(std::string_view toml, const std::filesystem::path& path,
                                    ExecutorOptions executor_options, const SceneReader& read) {
  const Result<TomlDocument> document = TomlDocument::parse(toml, path);
  if (!document) return document.fault();
  v1::Scene scene;
  if (auto fault = document->read(scene)) return *fault;
  return resolve(scene, &*document, path, executor_options, read,
                 [&](const Fault& fault) { return document->locate(fault); });
}

Result<LoadedScene> load_sent_scene(v1::Scene scene, const SceneDir& scene_dir,
                                    ExecutorOptions executor_options, const SceneCheck& check) {
  if (!scene.scene().empty() && !std::filesystem::path(scene.scene()).has_extension())
    *scene.mutable_scene() += ".toml";
  MaybeFault fault;
  if (scene.has_level())
    fault = confine(*scene.mutable_level()->mutable_file(), scene_dir, "level.file");
  if (!fault && !scene.profiles_from().empty())
    fault = confine(*scene.mutable_profiles_from(), scene_dir, "profiles_from");
  if (!fault && !scene.scene().empty()) fault = confine(*scene.mutable_scene(), scene_dir, "scene");
  if (fault) return *fault;
  const Locate as_it_is = [](const Fault& found) { return found; };
  const std::filesystem::path path = path_from_utf8(scene.scene());
  if (path.empty())
    return resolve(scene, nullptr, path, executor_options, read_scene_file, as_it_is, check);

  v1::Scene base;
  std::optional<TomlDocument> source;
  if (is_level_file(path)) {
    base.mutable_level()->set_file(path.string());
  } else {
    const Result<std::string> text = read_scene_file(path);
    const Result<TomlDocument> document = text ? TomlDocument::parse(*text, path) : text.fault();
    fault = document ? document->read(base) : document.fault();
    if (fault) return Fault{fault->code, "scene", fault->text()};
    source = *document;
  }
  add_to_scene(base, std::move(scene));
  return resolve(base, source ? &*source : nullptr, path, executor_options, read_scene_file,
                 as_it_is, check);
}

Result<LoadedScene> load_scene(const std::filesystem::path& path,
                               ExecutorOptions executor_options) {
  if (!is_level_file(path)) {
    const Result<std::string> text = read_scene_file(path);
    if (!text) return text.fault();
    Result<LoadedScene> scene = load_scene_text(*text, path, executor_options);
    if (scene || lower_case(path.extension().string()) == ".toml" || !path.has_extension())
      return scene;
    return invalid(
        printable_path(path),
        fmt::format("is not a file that can be read: a scene is .toml, and {} (as a scene: {})",
                    kLevelFormatsRead, scene.fault().message));
  }
  Result<ImportedLevel> level = import_level(path, {});
  if (!level) return level.fault();
  v1::Scene scene;
  return build(scene, std::move(*level), path, executor_options, [&](const Fault& fault) {
    return Fault{fault.code, printable_path(path), fault.message};
  });
}

}  // namespace hordewire
