#include "proto/schema/validate.h"
#include "sim/import/scene/scene_file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/detour_mesh.h"
#include "tests/support/files.h"
#include "tests/support/gltf.h"
#include "tests/support/storeys.h"

namespace hordewire {
namespace {

/// So small a unit keeps any lawful level from passing for a hang.
constexpr double kMetersPerUnit = 0.5;

void walk_about(const ImportedLevel& level) {
  v1::Scene scene;
  *scene.mutable_surface() = *level.surface;
  scene.mutable_links()->Add(level.links.begin(), level.links.end());
  scene.add_targets()->set_id("p");
  assign(*scene.mutable_targets(0)->mutable_position(), level.extent.max);
  assign(*scene.add_spawns()->add_positions(), level.extent.min);
  const auto simulation = Simulation::create(scene);
  must_hold(simulation || simulation.fault().code == FaultCode::kLimit,
            "what is imported makes a room");
  for (int tick = 0; simulation && tick < 3; ++tick) (*simulation)->step();
}

void fuzz_mesh(const char* name, std::string_view input, v1::LevelFile settings = {}) {
  constexpr double kWidestWalkedM = 100;
  static const TempDir dir;
  dir.write("square.bin", gltf_square_buffer());
  settings.set_max_drop(3);
  settings.set_meters_per_tile(kMetersPerUnit);
  const Result<ImportedLevel> level = import_level(dir.write(name, input), settings);
  if (!level) return must_hold(!level.fault().field.empty(), "an error names its file");
  for (const v1::Obstacle& obstacle : level->obstacles)
    must_hold(!validate(obstacle), "what is imported is valid");
  if (level->surface && length(level->extent.size()) < kWidestWalkedM) walk_about(*level);
}

Storeys small_level() {
  return Storeys().slab({0, 0}, {12, 12}).slab({2, 2}, {6, 8}, 0, 4).slab({6, 2}, {11, 8}, 4);
}

}  // namespace

void fuzz_gltf(std::string_view input) { fuzz_mesh("level.gltf", input); }

std::vector<std::string> gltf_seeds() {
  const char* nodes =
      R"({"children": [1, 2]}, {"mesh": 0, "rotation": [0, 0.6, 0, 0.8], "scale": [1, 1, -1]},
{"mesh": 0, "matrix": [1, 0.2, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 2, 4, 0, 1]})";
  return {as_glb(gltf_with(nodes)), gltf_with(nodes, R"(, "uri": "square.bin")")};
}

void fuzz_detour_set(std::string_view input) { fuzz_mesh("level.navmesh", input); }

std::vector<std::string> detour_set_seeds() {
  const TempDir dir;
  const DetourMesh::Extras extras{{{1, 9}, {5, 11}}, {{Spot{{9, 5}, 4}, Spot{{9, 10}, 0}}}};
  return {DetourMesh(dir.write("a.obj", small_level().obj()), extras).as_a_set()};
}

/// The first byte says whether it is baked, widened or taken as it is.
void fuzz_floors(std::string_view input) {
  if (input.empty()) return;
  v1::LevelFile settings;
  if (input[0] % 3 == 0) settings.mutable_bake()->set_cell_size(0.4F);
  if (input[0] % 3 == 1) settings.set_baked_radius(0.5);
  fuzz_mesh("level.obj", input.substr(1), settings);
}

std::vector<std::string> floor_seeds() {
  return {"0" + small_level().obj(), "1" + small_level().obj(), "2" + small_level().obj()};
}

}  // namespace hordewire
