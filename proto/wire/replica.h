#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "hordewire/v1/stream.pb.h"
#include "proto/wire/track.h"

namespace hordewire {

/// A client's copy of a room, built from frames that may be lost or late.
class Replica {
 public:
  /// Aligned, since a large crowd costs what its cache lines do.
  struct alignas(64) Entity {
    Record record;
    /// The chunk that it was last seen in, by a number that no other has had.
    uint32_t chunk = 0;
    /// The snapshot that `record` is known to be true for.
    uint64_t sequence = 0;
    uint64_t tick = 0;
    Track track;
  };
  struct SnapshotHeader {
    uint64_t sequence = 0;
    uint64_t tick = 0;
    uint64_t time_us = 0;
    uint32_t newest_id = 0;
    /// The replica is exactly the server's snapshot.
    bool complete = false;
  };

  /// Called when the last of a snapshot's frames is in, or else just before a newer one is read.
  std::function<void(const SnapshotHeader&)> on_snapshot;
  std::function<void(Layer, const Entity&)> on_birth;
  /// With no reason, it has left the view, or went while there was no connection.
  std::function<void(Layer, const Entity&, std::optional<uint32_t> reason)> on_death;

  /// Returns whether the frame was decoded whole, and so may be acknowledged. Requires that no
  /// frame is given twice.
  bool apply(const v1::Frame& frame);
  /// The frames that follow are of a new connection. In the same epoch entities are kept until
  /// those show that they have gone.
  void restart(bool same_epoch);

  /// The entities are in no order.
  std::span<const Entity> entities(Layer layer) const { return layers_[size_t(layer)].entities; }
  /// Returns null for an entity that the replica does not hold.
  const Entity* find(Layer layer, uint32_t id) const;
  const SnapshotHeader& newest() const { return newest_; }
  /// Interpolates the tick between the snapshots on either side, or returns that of the nearest
  /// one.
  double tick_at(uint64_t time_us) const;
  /// Whether it was spawned in the last few snapshots or those that are not settled, and since this
  /// client joined.
  bool is_newborn(const Entity& agent) const;
  bool predates_restart(const Entity& entity) const {
    return entity.chunk < first_chunk_since_restart_;
  }

 private:
  struct Version {
    uint64_t sequence = 0;
    Records records;
  };
  struct Chunk {
    uint32_t number = 0;
    /// The versions are in ascending order of sequence, and there is always one.
    std::vector<Version> versions;
    /// For each record that was last read, where its entity was then. It spares most look-ups.
    std::vector<uint32_t> hints;
    /// The records of a forgotten version are kept for their memory.
    Records spare;
  };
  struct Population {
    std::vector<Entity> entities;
    std::unordered_map<uint32_t, uint32_t> index_by_id;
    /// The sequence of each recent death, so that a late frame cannot bring a ghost.
    std::unordered_map<uint32_t, uint64_t> tombstones;
  };
  /// An entity that was not in its chunk at `sequence`. It has crossed to another, died or left.
  struct Absence {
    Layer layer = Layer::kAgents;
    uint32_t id = 0;
    uint32_t chunk = 0;
    uint64_t sequence = 0;
    /// The newest snapshot when `sequence` was settled, or 0 until then.
    uint64_t awaited_until = 0;
  };

  void begin_snapshot(const SnapshotHeader& snapshot);
  bool apply_compact(std::string_view block, const SnapshotHeader& of);
  bool store(const ChunkKey& key, std::optional<Records> records, const SnapshotHeader& of);
  void note_absences(Layer layer, uint32_t chunk, const Records& before, const Version& after);
  void prefetch_entities(Layer layer, const Chunk& chunk) const;
  void update(Layer layer, Chunk& chunk, const Records& records, const SnapshotHeader& of);
  void apply_deaths(const v1::Deaths& deaths);
  void remove(Layer layer, uint32_t index, std::optional<uint32_t> reason);
  void finish_snapshot(bool complete);
  void settle(const SnapshotHeader& up_to, bool complete);
  bool is_forgotten(uint64_t sequence) const;
  void forget_old_versions(Chunk& chunk) const;
  void forget_old();

  std::map<ChunkKey, Chunk> chunks_;
  uint32_t next_chunk_ = 1;
  uint32_t first_chunk_since_restart_ = 0;
  bool restarting_ = false;
  std::array<Population, kLayerCount> layers_;
  std::vector<Absence> absences_;

  SnapshotHeader newest_;
  /// The last few snapshots, oldest first.
  std::deque<SnapshotHeader> recent_;
  /// Up to `synced_` the server knows that nothing is missing here. Up to `settled_`, all that
  /// follows from that has been done.
  uint64_t synced_ = 0;
  uint64_t settled_ = 0;
  bool finished_ = true;
  uint32_t frames_decoded_ = 0;
  /// This is known once the snapshot's last frame has come.
  uint32_t frames_expected_ = 0;
  bool covers_all_ = false;
};

}  // namespace hordewire
