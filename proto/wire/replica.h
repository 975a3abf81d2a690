#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory_resource>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "hordewire/v1/stream.pb.h"
#include "proto/wire/held_chunk.h"
#include "proto/wire/trail.h"

namespace hordewire {

/// A client's copy of a room, built from frames that may be lost or late. It allocates only when
/// it holds more than it ever has.
class Replica {
 public:
  /// Aligned, since a large crowd costs what its cache lines do.
  struct alignas(64) Entity {
    Record record;
    /// The chunk that it was last seen in, by a number that no other has had.
    uint32_t chunk = 0;
    /// The snapshot that `record` is known to hold for, to within the trail's bound.
    uint64_t sequence = 0;
    uint64_t tick = 0;
    Trail trail;
  };
  struct SnapshotHeader : Stamp {
    uint32_t newest_id = 0;
    /// The replica holds exactly the agents in view, each as of this snapshot.
    bool complete = false;
    /// No chunk that was in view on joining is still to come.
    bool whole = false;
  };
  /// What a welcome says of the stream.
  struct Terms {
    int32_t error_bound = 0;
    Cadence cadence;
  };

  /// Called when the last of a snapshot's frames is in, or else just before a newer one is read.
  std::function<void(const SnapshotHeader&)> on_snapshot;
  std::function<void(Layer, const Entity&)> on_birth;
  /// With no reason, it has left the view, or went while there was no connection.
  std::function<void(Layer, const Entity&, std::optional<uint32_t> reason)> on_death;

  /// The frames that follow are of a new connection. In the same epoch entities are kept until
  /// those show that they have gone.
  void start(Terms terms, bool same_epoch);
  /// Returns whether the frame may be acknowledged: it is neither too old nor damaged. Requires
  /// that no frame is given twice.
  bool apply(const v1::Frame& frame);
  /// A block of this connection could not be read, and so its chunk will never be right again.
  bool is_damaged() const { return is_damaged_; }

  /// Tells the replica what is being drawn, so that late news does not make the picture jump.
  void note_shown(ShownTime time) { shown_ = time; }
  Trail::Pose pose_at(const Entity& entity, ShownTime time) const {
    return entity.trail.at(time, terms_.cadence);
  }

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
  /// An entity that was in a chunk when that last changed.
  struct Member {
    uint32_t id = 0;
    /// Where it was then among the entities. This spares most look-ups.
    uint32_t hint = 0;
  };
  struct Chunk {
    Chunk(uint32_t its_number, std::pmr::memory_resource* memory)
        : number(its_number), held(memory), members(memory) {}
    uint32_t number;
    HeldChunk held;
    std::pmr::vector<Member> members;
  };
  struct Population {
    explicit Population(std::pmr::memory_resource* memory)
        : index_by_id(memory), tombstones(memory) {}
    std::vector<Entity> entities;
    std::pmr::unordered_map<uint32_t, uint32_t> index_by_id;
    /// The sequence of each recent death, so that a late block cannot bring a ghost.
    std::pmr::unordered_map<uint32_t, uint64_t> tombstones;
  };
  /// An entity that was not in its chunk at `sequence`. It has crossed to another, died or left.
  struct Absence {
    Layer layer = Layer::kAgents;
    uint32_t id = 0;
    uint32_t chunk = 0;
    uint64_t sequence = 0;
  };

  void begin_snapshot(const SnapshotHeader& snapshot);
  void apply_compact(std::string_view block, Stamp of);
  void apply_plain(const v1::PlainBlock& block, Stamp of);
  Chunk& chunk_at(const ChunkKey& key);
  void follow(Layer layer, Chunk& chunk, HeldChunk::Outcome outcome);
  void update(Layer layer, Chunk& chunk, Stamp of);
  /// Returns where the entity is, or `kNowhere` if it is known to have gone since `sequence`.
  uint32_t find_or_add(Layer layer, uint32_t id, uint64_t sequence);
  void apply_deaths(const v1::Deaths& deaths);
  void remove(Layer layer, uint32_t index, std::optional<uint32_t> reason);
  void finish_snapshot(bool covers_all);
  void settle(Stamp up_to);
  void forget_old();

  static constexpr uint32_t kNowhere = UINT32_MAX;

  /// Chunks come, grow and go in every snapshot, and a game's frame must not allocate. So this
  /// takes at once what some 30,000 agents need. The system backs only the pages that are used.
  std::pmr::monotonic_buffer_resource reserve_{8 * kMiB};
  std::pmr::unsynchronized_pool_resource memory_{
      {.max_blocks_per_chunk = 32,
       .largest_required_pool_block = 2 * (kMaxChunkRecords + 1) * sizeof(Tracks::Details)},
      &reserve_};
  Terms terms_;
  ShownTime shown_;
  std::pmr::map<ChunkKey, Chunk> chunks_{&memory_};
  uint32_t next_chunk_ = 1;
  uint32_t first_chunk_since_restart_ = 0;
  bool restarting_ = false;
  bool is_damaged_ = false;
  std::array<Population, kLayerCount> layers_{Population(&memory_), Population(&memory_)};
  std::vector<Absence> absences_;

  SnapshotHeader newest_;
  /// The last few snapshots, oldest first.
  std::vector<SnapshotHeader> recent_;
  /// Up to `synced_` the server knows that nothing is missing here. Up to `settled_`, all that
  /// follows from that has been done.
  uint64_t synced_ = 0;
  uint64_t settled_ = 0;
  bool is_whole_ = false;
  bool finished_ = true;
  uint32_t frames_decoded_ = 0;
  /// This is known once the snapshot's last frame has come.
  uint32_t frames_expected_ = 0;
  bool covers_all_ = false;
};

}  // namespace hordewire
