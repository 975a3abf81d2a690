#include "sim/import/tiled/wall_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/text.h"
#include "sim/import/common/imported_level.h"

namespace hordewire {
namespace {

enum GuessStep : uint8_t { kCollisionLayers = 1, kMarkedThings, kWallLayers };

bool is_capital(char letter) { return 'A' <= letter && letter <= 'Z'; }
/// Letters outside ASCII count as small ones, so that they end no word.
bool is_small(char letter) {
  return ('a' <= letter && letter <= 'z') || static_cast<unsigned char>(letter) >= 0x80;
}

/// Removes the first word and returns it in lower case, or "" if there is none. "NPCWall_2top"
/// has npc, wall and top.
std::string take_name_word(std::string_view& name) {
  while (!name.empty() && !is_small(name[0]) && !is_capital(name[0])) name.remove_prefix(1);
  const auto small_at = [&](size_t at) { return at < name.size() && is_small(name[at]); };
  size_t end = 0;
  while (end < name.size() && is_capital(name[end]) && (end == 0 || !small_at(end + 1))) ++end;
  while (small_at(end)) ++end;
  const std::string_view word = name.substr(0, end);
  name.remove_prefix(end);
  return lower_case(word);
}

bool is_collision_word(const std::string& word) {
  return word.starts_with("collis") || word.starts_with("collid") || word == "solid" ||
         word == "blocking" || word == "blocked" || word == "boundaries";
}

bool is_wall_word(const std::string& word) {
  return is_collision_word(word) || word == "wall" || word == "obstacle";
}

enum class Verdict : uint8_t { kSilent, kNo, kPerhaps, kYes };

/// What `name` says with its first word that is `wanted`.
Verdict verdict_of(std::string_view name, bool (*wanted)(const std::string&)) {
  bool denied = false;
  for (std::string word; !(word = take_name_word(name)).empty();) {
    if (wanted(word)) return denied ? Verdict::kNo : Verdict::kYes;
    denied |= word == "no" || word == "non" || word == "not";
  }
  return Verdict::kSilent;
}

bool names_a_wall(std::string_view name) { return verdict_of(name, is_wall_word) == Verdict::kYes; }

/// "North wall" is a wall, and "wall torch" may not be.
bool ends_with_a_wall_word(std::string_view name) {
  std::string last;
  for (std::string word; !(word = take_name_word(name)).empty();) last = word;
  return is_wall_word(last);
}

/// "Solid Color BG" and "Camera Boundaries" use a collision word in its everyday sense.
bool is_doubtful(std::string_view name) {
  constexpr std::array kNotOfBodies{"camera", "trigger", "triggers", "sensor",
                                    "audio",  "light",   "ui"};
  size_t words = 0;
  bool collides = false;
  for (std::string word; !(word = take_name_word(name)).empty();) {
    if (std::ranges::count(kNotOfBodies, word) > 0 || word == "boundaries") return true;
    collides |= word.starts_with("colli");
    words += word == "is" || word == "layer" || word == "tiles" || word == "objects" ? 0 : 1;
  }
  return words > 1 && !collides;
}

bool is_collision_flag(const TiledProperties::value_type& property) {
  return property.second && verdict_of(property.first, is_collision_word) == Verdict::kYes;
}

/// The verdict leaves the layer's group aside.
Verdict collision_verdict(const TiledLayer& layer) {
  Verdict verdict = verdict_of(layer.name, is_collision_word);
  if (verdict == Verdict::kYes && is_doubtful(layer.name)) verdict = Verdict::kPerhaps;
  for (const auto& [name, value] : layer.properties) {
    const Verdict said = verdict_of(name, is_collision_word);
    if (said == Verdict::kYes) verdict = std::max(verdict, value ? Verdict::kYes : Verdict::kNo);
    if (said == Verdict::kNo && value) verdict = std::max(verdict, Verdict::kNo);
  }
  return verdict;
}

/// "Walls" and "obstacle 2" are so named, and "Wall shadows" is not.
Verdict wall_verdict(const TiledLayer& layer) {
  std::string_view name = layer.name;
  const std::string word = take_name_word(name);
  const bool wall = word == "wall" || word == "walls" || word == "obstacle" || word == "obstacles";
  if (wall && take_name_word(name).empty()) return Verdict::kYes;
  return collision_verdict(layer);
}

}  // namespace

std::vector<std::string> layer_paths(const TiledMap& map) {
  std::vector<std::string> paths;
  for (const TiledLayer& layer : map.layers) {
    if (!layer.is_group) paths.push_back(layer.path);
  }
  return paths;
}

Result<WallChoice> WallChoice::make(const TiledMap& map, const v1::LevelFile& settings) {
  WallChoice choice(map);
  if (auto fault = choice.take_named(settings)) return *fault;
  if (!std::ranges::all_of(settings.layers(), &v1::LevelLayer::has_zone)) return choice;
  // To name a layer of mud says nothing about the walls.
  choice.zones_ = std::exchange(choice.layers_, {});
  choice.guess();
  return choice;
}

MaybeFault WallChoice::take_named(const v1::LevelFile& settings) {
  std::unordered_map<std::string, const v1::LevelLayer*> by_name;
  for (const v1::LevelLayer& entry : settings.layers()) {
    if (by_name.emplace(entry.name(), &entry).second) continue;
    return invalid("", fmt::format("the layer {} is named twice", in_quotes(entry.name())));
  }
  auto unknown = by_name;
  // The closest name counts: a layer's path, then its name, then whatever counts for its group.
  std::unordered_map<const TiledLayer*, v1::LevelLayer> chosen;
  for (const TiledLayer& layer : map_->layers) {
    if (chosen.contains(layer.group)) chosen[&layer] = chosen[layer.group];
    for (const std::string& name : {layer.name, layer.path}) {
      const auto entry = by_name.find(name);
      if (entry == by_name.end()) continue;
      unknown.erase(name);
      chosen[&layer] = *entry->second;
      if (layer.is_group) chosen[&layer].add_tags(layer.name);
    }
    if (chosen.contains(&layer)) take_if_any_wall(layer, chosen[&layer]);
  }
  for (const v1::LevelLayer& entry : settings.layers()) {
    if (!unknown.contains(entry.name())) continue;
    return Fault{FaultCode::kNotFound, "",
                 fmt::format("has no tile or object layer {}; it has {}", in_quotes(entry.name()),
                             list_of(layer_paths(*map_)))};
  }
  return {};
}

std::vector<WallChoice::Layer> WallChoice::find_by(int step, bool if_sure) {
  step_ = step;
  if_sure_ = if_sure;
  // A layer that says nothing for itself is what its group is.
  std::unordered_map<const TiledLayer*, Verdict> verdicts;
  for (const TiledLayer& layer : map_->layers) {
    const Verdict own = step == kWallLayers ? wall_verdict(layer) : collision_verdict(layer);
    if (std::ranges::count(zones_, &layer, &Layer::layer) > 0) continue;
    const Verdict verdict = own == Verdict::kSilent ? verdicts[layer.group] : own;
    verdicts[&layer] = verdict;
    if (step == kMarkedThings ? verdict != Verdict::kNo
                              : verdict >= (if_sure ? Verdict::kYes : Verdict::kPerhaps)) {
      take_if_any_wall(layer, {});
    }
  }
  return std::exchange(layers_, {});
}

void WallChoice::guess() {
  using Try = std::pair<int, bool>;
  constexpr std::array kTries{Try{kCollisionLayers, true}, Try{kMarkedThings, true},
                              Try{kWallLayers, true}, Try{kCollisionLayers, false},
                              Try{kMarkedThings, false}};
  std::vector<Layer> chosen;
  int chosen_step = 0;
  std::vector<const TiledLayer*> others;
  for (const auto& [step, if_sure] : kTries) {
    // Beside a layer of collisions, one called Walls is only their art.
    if (chosen_step == kCollisionLayers && step == kWallLayers) continue;
    const std::vector<Layer> found = find_by(step, if_sure);
    for (const Layer& candidate : found) others.push_back(candidate.layer);
    if (chosen_step != 0 || found.empty()) continue;
    chosen = step == kMarkedThings ? find_by(step, false) : found;
    chosen_step = step;
  }
  step_ = chosen_step;
  if_sure_ = false;
  layers_ = std::move(chosen);
  std::unordered_set<const TiledLayer*> named;
  for (const Layer& taken : layers_) named.insert(taken.layer);
  for (const TiledLayer* other : others) {
    if (named.insert(other).second) passed_over_.push_back(other->path);
  }
}

void WallChoice::take_if_any_wall(const TiledLayer& layer, const v1::LevelLayer& settings) {
  uint32_t last_gid = 0;
  const auto is_wall_tile = [&](Cell, uint32_t gid) {
    return std::exchange(last_gid, gid) != gid && takes(map_->palette.find(gid));
  };
  const auto is_wall = [&](const TiledObject& object) { return takes(object); };
  if (layer.any_tile(is_wall_tile) || std::ranges::any_of(layer.objects, is_wall)) {
    layers_.push_back({&layer, settings});
  }
}

const WallChoice::TileMarks& WallChoice::marks_of(const TiledTile& tile) const {
  const auto [entry, is_new] = tile_marks_.try_emplace(&tile);
  TileMarks& marks = entry->second;
  if (!is_new) return marks;
  marks.wall_class = names_a_wall(tile.type);
  for (const auto& property : tile.properties) {
    if (is_collision_flag(property)) marks.collision_properties.push_back(&property.first);
  }
  return marks;
}

bool WallChoice::takes(const TileUse& use) const {
  if (step_ != kMarkedThings) return true;
  return use.tile &&
         (!use.tile->colliders.empty() || !marks_of(*use.tile).collision_properties.empty());
}

bool WallChoice::takes(const TiledObject& object) const {
  if (!object.has_substance()) return false;
  const bool is_named =
      names_a_wall(object.name) && (!if_sure_ || ends_with_a_wall_word(object.name));
  if (step_ != kMarkedThings || is_named || names_a_wall(object.type) ||
      std::ranges::any_of(object.properties, is_collision_flag)) {
    return true;
  }
  const TiledTile* tile = object.tile.tile;
  if (!tile) return false;
  // A tile object has its tile's class and properties, where it does not give its own.
  const TileMarks& marks = marks_of(*tile);
  const auto inherited = [&](const std::string* name) {
    return !object.properties.contains(*name);
  };
  return !tile->colliders.empty() || (object.type.empty() && marks.wall_class) ||
         std::ranges::any_of(marks.collision_properties, inherited);
}

std::string WallChoice::reason() const {
  switch (step_) {
    case kCollisionLayers: return "guessed by step 1: layers with a collision word";
    case kMarkedThings: return "guessed by step 2: only the tiles and objects marked as solid";
    case kWallLayers: return "guessed by step 3: layers named walls or obstacles";
    default: return "named in the scene";
  }
}

}  // namespace hordewire
