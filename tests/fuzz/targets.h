#pragma once

// The parsers under test, for libFuzzer and for the tests that keep its findings.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hordewire {

struct FuzzTarget {
  std::string_view name;
  /// Throws or crashes if the input shows a fault.
  void (*run)(std::string_view input);
  /// Sound inputs to start from.
  std::vector<std::string> (*seeds)();
};

std::span<const FuzzTarget> fuzz_targets();

// In file_targets.cpp.
void fuzz_level_files(std::string_view input);
std::vector<std::string> level_file_seeds();
void fuzz_scene(std::string_view input);
std::vector<std::string> scene_seeds();
void fuzz_journal(std::string_view input);
std::vector<std::string> journal_seeds();

// In library_targets.cpp.
void fuzz_connect_options(std::string_view input);
std::vector<std::string> connect_option_seeds();
void fuzz_saved_room(std::string_view input);
std::vector<std::string> saved_room_seeds();

// In mesh_targets.cpp.
void fuzz_gltf(std::string_view input);
std::vector<std::string> gltf_seeds();
void fuzz_detour_set(std::string_view input);
std::vector<std::string> detour_set_seeds();
void fuzz_floors(std::string_view input);
std::vector<std::string> floor_seeds();

/// The parts of an input that holds several, each after its length as a varint. What is left over
/// is the last.
std::vector<std::string_view> parts_of(std::string_view input);
void must_hold(bool condition, const char* promise);

}  // namespace hordewire
