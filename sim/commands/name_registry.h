#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "base/limits.h"
#include "hordewire/store/v1/store.pb.h"
#include "hordewire/v1/commands.pb.h"
#include "hordewire/v1/events.pb.h"
#include "sim/level/heights.h"
#include "sim/level/shape.h"

namespace hordewire {

inline constexpr std::string_view kDefaultProfile = "default";

inline uint64_t digest_of(const google::protobuf::Message& message) {
  Hasher hasher;
  hasher.add_text(message.SerializeAsString());
  return hasher.digest();
}

/// What a set of obstacles counts for against a room's limits.
struct ObstacleLoad {
  static ObstacleLoad of(const Shape& shape) {
    return {1, std::ssize(shape.edges()), static_cast<int64_t>(shape.outline_m())};
  }
  void add(const ObstacleLoad& other, int64_t sign) {
    count += sign * other.count;
    edges += sign * other.edges;
    outline_m += sign * other.outline_m;
    zones += sign * other.zones;
  }

  int64_t count = 0;
  int64_t edges = 0;
  int64_t outline_m = 0;
  int64_t zones = 0;
  // These two are only for a single obstacle.
  bool has_health = false;
  HeightRange heights;
};

/// What clients have yet to be told.
struct Changes {
  std::set<std::string> obstacles;
  std::set<std::string> links;
  bool has_surface = false;
  std::set<size_t> profiles;
  std::set<uint16_t> targets;
  std::vector<uint32_t> removed_target_numbers;
  std::vector<v1::Event> events;
  /// Where the agents of each event that lists ids stood, by the event's `seq`. A projectile's
  /// events have the two ends of its whole way.
  std::map<uint64_t, std::vector<Vec2>> places;
};

/// The names and messages of a world: what commands know of it and the tick does not need.
struct NameRegistry {
  struct ProfileEntry {
    std::string name;
    v1::Profile message;
    uint32_t version = 0;
    /// What `message` was before its first change, if it has had one.
    std::optional<v1::Profile> original;
  };
  struct ObstacleEntry {
    v1::Obstacle message;
    uint32_t handle = 0;
    ObstacleLoad load;
  };

  struct LinkEntry {
    v1::Link message;
    uint32_t number = 0;
  };

  /// An empty name is the default profile's.
  std::optional<size_t> find_profile(std::string_view name) const {
    const auto found =
        std::ranges::find(profiles, name.empty() ? kDefaultProfile : name, &ProfileEntry::name);
    return found == profiles.end() ? std::optional<size_t>() : found - profiles.begin();
  }

  const std::string& team_of(size_t profile) const {
    return profiles[profile].message.targeting().team();
  }

  /// Returns an empty id for a number that no spawner has.
  std::string spawner_id(uint32_t number) const {
    for (const auto& [id, spawner] : spawners) {
      if (spawner.number() == number) return id;
    }
    return {};
  }

  v1::Event& add_event(uint64_t tick) {
    v1::Event& event = changes.events.emplace_back();
    event.set_seq(++event_seq);
    event.set_tick(tick);
    return event;
  }

  std::vector<ProfileEntry> profiles;
  std::map<std::string, ObstacleEntry, std::less<>> obstacles;
  /// The ids are indexed by handle.
  std::vector<std::string> obstacle_ids;
  std::map<std::string, store::v1::Spawner, std::less<>> spawners;
  std::map<std::string, LinkEntry, std::less<>> links;
  size_t link_lanes = 0;
  /// This is a serialised `v1::Surface`, or empty in a flat room.
  std::string surface;
  ObstacleLoad obstacle_load;
  /// The sum of the hashes of the surface, obstacles and links, so that a state hash need not read
  /// them all.
  uint64_t level_digest = 0;
  uint64_t event_seq = 0;
  Changes changes;
};

}  // namespace hordewire
