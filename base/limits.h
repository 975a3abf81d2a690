#pragma once

// docs/limits.md lists these for users. Ranges of single fields are in the .proto files.

#include <cstddef>
#include <cstdint>

namespace hordewire {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

inline constexpr double kMaxCoordinateM = 16384;
inline constexpr size_t kMaxAgents = 2'000'000;
inline constexpr size_t kMaxTargets = 4096;
inline constexpr size_t kMaxProfiles = 256;
/// Each different `body.passes_tags` has its own copy of the level.
inline constexpr size_t kMaxPassingSets = 7;
/// A route through an obstacle that has health goes on from all round it.
inline constexpr int64_t kMaxBreakableOutlineM = 2000;
/// Those who besiege a base read its whole outline.
inline constexpr size_t kMaxBaseEdges = 1024;
inline constexpr size_t kMaxZones = 16'384;
/// An agent is reported in so many zones at once, which bounds the lists of who is where.
inline constexpr size_t kMaxReportedZones = 8;
inline constexpr size_t kMaxProjectiles = 16'384;
inline constexpr size_t kMaxSpawners = 1024;
inline constexpr size_t kMaxObstacles = 250'000;
/// These two count all of a room's obstacles together, and so bound the memory of the wall index.
inline constexpr size_t kMaxObstacleEdges = 2'000'000;
inline constexpr double kMaxOutlineM = 4'000'000;

/// A link has a lane for each metre of its width, and each way that it can be crossed.
inline constexpr size_t kMaxLinkLanes = 100'000;
/// A level's surface is cut into sheets, none of which lies over itself. A storey takes up to
/// three.
inline constexpr size_t kMaxFloors = 64;
inline constexpr size_t kMaxSurfaceFaces = 1'000'000;
inline constexpr size_t kMaxNameBytes = 128;
inline constexpr size_t kMaxTextBytes = 4096;
inline constexpr size_t kMaxNesting = 32;

/// These three limit a request from a backend, from a designer, and from anybody else.
inline constexpr size_t kMaxRequestBytes = 16 * kMiB;
inline constexpr size_t kMaxDesignerRequestBytes = kMiB;
inline constexpr size_t kMaxGuestRequestBytes = 8 * kKiB;
/// A `create_room` may be as large as any scene that `get_scene` gives.
inline constexpr size_t kMaxSceneBytes = 256 * kMiB;
inline constexpr size_t kMaxHelloBytes = 8 * kKiB;
inline constexpr size_t kMaxHttpHeadBytes = 16 * kKiB;
/// These rates hold for each subject that is not a backend.
inline constexpr int kGuestRequestsPerSecond = 250;
inline constexpr int kGuestEventsPerSecond = 500'000;
inline constexpr size_t kMaxPlayerConnections = 8;
inline constexpr size_t kMaxGuestConnections = 256;
/// This counts the messages and datagrams, of any kind, on each connection that is not a backend's.
inline constexpr int kGuestMessagesPerSecond = 1000;
/// One address may have this many connections that have shown no token yet.
inline constexpr size_t kMaxUnauthenticated = 1024;
/// These two limit the requests that wait for one room.
inline constexpr size_t kMaxWaitingRequests = 65'536;
inline constexpr size_t kMaxWaitingBytes = 64 * kMiB;
/// A request's commands that go through the whole crowd, times the size of the crowd.
inline constexpr size_t kMaxAgentVisits = 64'000'000;
inline constexpr size_t kMaxRecordsListed = 1'000'000;
inline constexpr size_t kMaxRemovedListed = 100'000;

/// The most that a request's `damage` commands with `at_tick` could hit, which the journal must
/// hold.
inline constexpr size_t kMaxRewoundHits = 8'000'000;
/// The agents of a request's `hidden` spawns, times the targets that might see them.
inline constexpr size_t kMaxHiddenSpawnPairs = 2'000'000;
inline constexpr size_t kMaxOrdersListed = 1024;
inline constexpr size_t kMaxSceneValues = 16'000'000;
/// A level's file together with those that it refers to.
inline constexpr size_t kMaxLevelFileBytes = 256 * kMiB;
/// This counts the tiles of all layers together.
inline constexpr size_t kMaxTiles = size_t{8192} * 8192;
static_assert(kMaxTiles * sizeof(uint32_t) == kMaxLevelFileBytes);
/// Unbroken rows of solid tiles.
inline constexpr size_t kMaxTileRuns = 4'000'000;
/// The keys, elements or vertices of a level. In memory each takes far more room than
/// in the file, so it is this and not the file's size that bounds a reader.
inline constexpr size_t kMaxFileValues = 8'000'000;
inline constexpr size_t kMaxLevelLayers = 10'000;
/// A Tiled map's objects, tilesets and tiles with something said of them.
inline constexpr size_t kMaxLevelObjects = 1'000'000;

/// Clients are told how often something has been put somewhere, modulo this.
inline constexpr uint32_t kJumpsModulus = 128;
/// Clients are told the share of its health that an agent has lost, in so many steps.
inline constexpr int32_t kWoundSteps = 127;
/// The reason for the removal of an agent that has run out of health. A backend's own are lower.
inline constexpr uint32_t kKilled = 256;

}  // namespace hordewire
