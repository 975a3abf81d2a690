#include "proto/wire/replica.h"

#include <algorithm>

#include "base/limits.h"
#include "base/prefetch.h"
#include "proto/wire/compact.h"
#include "proto/wire/plain.h"

namespace hordewire {
namespace {

constexpr size_t kSnapshotsKept = 64;
constexpr uint64_t kSweepSnapshots = 16;
constexpr uint64_t kNewbornSnapshots = 8;

}  // namespace

bool Replica::apply(const v1::Frame& frame) {
  const SnapshotHeader of{frame.sequence(), frame.tick(), frame.time_us(), frame.newest_id()};
  if (of.sequence > newest_.sequence) begin_snapshot(of);
  if (newest_.sequence - of.sequence > kMaxBaselineAge) return false;

  bool whole = true;
  for (const v1::Deaths& deaths : frame.deaths()) apply_deaths(deaths);
  for (const std::string& block : frame.compact_blocks()) whole &= apply_compact(block, of);
  for (const v1::PlainBlock& block : frame.plain_blocks())
    whole &= store(key_of(block), decode_plain(block), of);
  synced_ = std::max(synced_, of.sequence - std::min(of.sequence, frame.synced_age()));
  if (!whole || of.sequence != newest_.sequence) return whole;
  if (frame.coverage() != v1::COVERAGE_UNSPECIFIED) {
    frames_expected_ = frame.index() + 1;
    covers_all_ = frame.coverage() == v1::COVERAGE_COMPLETE;
  }
  if (++frames_decoded_ == frames_expected_) finish_snapshot(covers_all_);
  return true;
}

void Replica::restart(bool same_epoch) {
  chunks_.clear();
  absences_.clear();
  first_chunk_since_restart_ = next_chunk_;
  restarting_ = finished_ = true;
  if (same_epoch) return;
  for (const Layer layer : {Layer::kAgents, Layer::kTargets}) {
    while (!entities(layer).empty())
      remove(layer, static_cast<uint32_t>(entities(layer).size() - 1), {});
    layers_[size_t(layer)] = {};
  }
  newest_ = {};
  recent_.clear();
  synced_ = settled_ = 0;
}

void Replica::begin_snapshot(const SnapshotHeader& snapshot) {
  if (!finished_) finish_snapshot(false);
  const bool sweeps = snapshot.sequence / kSweepSnapshots != newest_.sequence / kSweepSnapshots;
  newest_ = snapshot;
  recent_.push_back(snapshot);
  if (recent_.size() > kSnapshotsKept) recent_.pop_front();
  finished_ = false;
  frames_decoded_ = frames_expected_ = 0;
  if (sweeps) forget_old();
  if (!std::exchange(restarting_, false)) return;
  for (const Layer layer : {Layer::kAgents, Layer::kTargets}) {
    for (const Entity& entity : entities(layer))
      absences_.push_back({layer, entity.record.id, entity.chunk, snapshot.sequence});
  }
}

bool Replica::apply_compact(std::string_view block, const SnapshotHeader& of) {
  std::optional<CompactHeader> header = read_compact_header(block);
  if (!header) return false;
  if (size_t(header->key.layer) >= kLayerCount) return true;
  const auto chunk = chunks_.find(header->key);
  if (chunk != chunks_.end()) {
    prefetch_span<Version>(chunk->second.versions);
    prefetch_span<uint32_t>(chunk->second.hints);
  }
  for (Baseline* baseline : {&header->baselines.newer, &header->baselines.older}) {
    if (baseline->age == 0) continue;
    if (chunk == chunks_.end()) return false;
    const std::vector<Version>& versions = chunk->second.versions;
    const auto version =
        std::ranges::lower_bound(versions, of.sequence - baseline->age, {}, &Version::sequence);
    if (version == versions.end() || version->sequence != of.sequence - baseline->age) return false;
    baseline->records = &version->records;
    prefetch_span<Record>(version->records);
  }
  Records spare;
  if (chunk != chunks_.end()) {
    spare = std::exchange(chunk->second.spare, {});
    prefetch_span<Record>(spare);
    prefetch_span<Record>(chunk->second.versions.back().records);
    prefetch_entities(header->key.layer, chunk->second);
  }
  return store(header->key, decode_compact(*header, std::move(spare)), of);
}

bool Replica::store(const ChunkKey& key, std::optional<Records> records, const SnapshotHeader& of) {
  if (!records) return false;
  if (size_t(key.layer) >= kLayerCount) return true;  // A newer server has sent it.
  Chunk& chunk = chunks_[key];
  auto& [number, versions, hints, spare] = chunk;
  if (number == 0) number = next_chunk_++;
  update(key.layer, chunk, *records, of);
  const auto place =
      versions.insert(std::ranges::upper_bound(versions, of.sequence, {}, &Version::sequence),
                      {of.sequence, std::move(*records)});
  if (versions.size() > 1)
    note_absences(key.layer, number, std::min(place, versions.end() - 2)->records, versions.back());
  forget_old_versions(chunk);
  return true;
}

void Replica::note_absences(Layer layer, uint32_t chunk, const Records& before,
                            const Version& after) {
  auto kept = after.records.begin();
  for (const Record& record : before) {
    while (kept != after.records.end() && kept->id < record.id) ++kept;
    if (kept == after.records.end() || kept->id != record.id)
      absences_.push_back({layer, record.id, chunk, after.sequence});
  }
}

// A chunk's entities are scattered, and asking for all at once waits for memory only once.
void Replica::prefetch_entities(Layer layer, const Chunk& chunk) const {
  for (const uint32_t hint : chunk.hints) {
    if (hint < entities(layer).size()) prefetch_object(entities(layer)[hint]);
  }
}

void Replica::update(Layer layer, Chunk& chunk, const Records& records, const SnapshotHeader& of) {
  auto& [entities, index_by_id, tombstones] = layers_[size_t(layer)];
  std::array<uint32_t, kMaxChunkRecords> hints;
  std::span<const uint32_t> unused(hints.begin(),
                                   std::ranges::copy(chunk.hints, hints.begin()).out);
  const auto by_hint = [&](uint32_t id) -> std::optional<uint32_t> {
    for (; !unused.empty(); unused = unused.subspan(1)) {
      if (unused.front() >= entities.size()) continue;
      if (entities[unused.front()].record.id >= id) break;
    }
    return !unused.empty() && entities[unused.front()].record.id == id
               ? std::optional(unused.front())
               : std::nullopt;
  };
  chunk.hints.clear();
  for (const Record& record : records) {
    std::optional<uint32_t> index = by_hint(record.id);
    if (const auto known = index ? index_by_id.end() : index_by_id.find(record.id);
        known != index_by_id.end())
      index = known->second;
    const bool is_new = !index;
    if (is_new) {
      const auto tombstone = tombstones.find(record.id);
      if (of.sequence <= settled_ ||
          (tombstone != tombstones.end() && of.sequence < tombstone->second))
        continue;
      index = index_by_id[record.id] = static_cast<uint32_t>(entities.size());
      entities.push_back({record});
    }
    chunk.hints.push_back(*index);
    Entity& entity = entities[*index];
    if (of.sequence <= entity.sequence) continue;
    entity.record = record;
    entity.chunk = chunk.number;
    entity.sequence = of.sequence;
    entity.tick = of.tick;
    entity.track.add(record, of.time_us, of.tick);
    if (is_new && on_birth) on_birth(layer, entity);
  }
}

void Replica::apply_deaths(const v1::Deaths& deaths) {
  if (static_cast<size_t>(deaths.layer()) >= kLayerCount) return;
  Population& population = layers_[deaths.layer()];
  for (const uint32_t id : deaths.ids()) {
    population.tombstones[id] = deaths.sequence();
    const auto known = population.index_by_id.find(id);
    if (known == population.index_by_id.end()) continue;
    if (population.entities[known->second].sequence >= deaths.sequence()) continue;
    remove(static_cast<Layer>(deaths.layer()), known->second,
           deaths.killed() ? kKilled : deaths.reason());
  }
}

void Replica::remove(Layer layer, uint32_t index, std::optional<uint32_t> reason) {
  Population& population = layers_[size_t(layer)];
  const Entity gone = population.entities[index];
  population.entities[index] = population.entities.back();
  population.index_by_id[population.entities[index].record.id] = index;
  population.entities.pop_back();
  population.index_by_id.erase(gone.record.id);
  if (on_death) on_death(layer, gone, reason);
}

void Replica::finish_snapshot(bool complete) {
  finished_ = true;
  newest_.complete = complete;
  const auto after = std::ranges::upper_bound(recent_, complete ? newest_.sequence : synced_, {},
                                              &SnapshotHeader::sequence);
  if (after != recent_.begin() && after[-1].sequence > settled_) settle(after[-1], complete);
  if (on_snapshot) on_snapshot(newest_);
}

// Nothing up to this snapshot is still to come. So a chunk that has not come has not changed, and
// an entity that has turned up in no other is gone, unless the chunk that it crossed to has come
// only as it was later, when the entity had crossed again.
void Replica::settle(const SnapshotHeader& up_to, bool complete) {
  for (auto& [key, chunk] : chunks_) {
    if (chunk.versions.back().sequence >= up_to.sequence) continue;
    prefetch_entities(key.layer, chunk);
    update(key.layer, chunk, chunk.versions.back().records, up_to);
  }
  for (Absence& absence : absences_) {
    if (absence.awaited_until == 0 && absence.sequence <= up_to.sequence)
      absence.awaited_until = newest_.sequence;
  }
  const auto later = std::ranges::stable_partition(absences_, [&](const Absence& absence) {
    return complete || (absence.awaited_until != 0 && absence.awaited_until <= up_to.sequence);
  });
  for (const Absence& absence : std::span(absences_.begin(), later.begin())) {
    const Entity* entity = find(absence.layer, absence.id);
    if (!entity || entity->chunk != absence.chunk || entity->sequence >= absence.sequence) continue;
    remove(absence.layer, static_cast<uint32_t>(entity - entities(absence.layer).data()), {});
  }
  absences_.erase(absences_.begin(), later.begin());
  settled_ = up_to.sequence;
}

// The oldest frame that is still read may refer to a baseline as old again.
bool Replica::is_forgotten(uint64_t sequence) const {
  return sequence + 2 * kMaxBaselineAge < newest_.sequence;
}

void Replica::forget_old_versions(Chunk& chunk) const {
  std::vector<Version>& versions = chunk.versions;
  auto kept = versions.begin();
  while (kept + 1 != versions.end() && is_forgotten(kept->sequence)) ++kept;
  if (kept != versions.begin()) chunk.spare = std::move(kept[-1].records);
  versions.erase(versions.begin(), kept);
}

void Replica::forget_old() {
  for (auto item = chunks_.begin(); item != chunks_.end();) {
    forget_old_versions(item->second);
    const Version& last = item->second.versions.back();
    const bool spent = last.records.empty() && is_forgotten(last.sequence);
    item = spent ? chunks_.erase(item) : std::next(item);
  }
  for (Population& population : layers_) {
    std::erase_if(population.tombstones,
                  [&](const auto& tombstone) { return is_forgotten(tombstone.second); });
  }
}

const Replica::Entity* Replica::find(Layer layer, uint32_t id) const {
  const Population& population = layers_[size_t(layer)];
  const auto known = population.index_by_id.find(id);
  return known == population.index_by_id.end() ? nullptr : &population.entities[known->second];
}

double Replica::tick_at(uint64_t time_us) const {
  if (recent_.empty()) return 0;
  const auto to = std::ranges::upper_bound(recent_, time_us, {}, &SnapshotHeader::time_us);
  if (to == recent_.begin() || to == recent_.end())
    return static_cast<double>((to == recent_.end() ? to[-1] : *to).tick);
  const SnapshotHeader& from = to[-1];
  const double share =
      static_cast<double>(time_us - from.time_us) / static_cast<double>(to->time_us - from.time_us);
  return static_cast<double>(from.tick) + share * static_cast<double>(to->tick - from.tick);
}

bool Replica::is_newborn(const Entity& agent) const {
  const auto before = std::ranges::find_if(recent_, [&](const SnapshotHeader& snapshot) {
    return snapshot.sequence + kNewbornSnapshots >= agent.sequence || snapshot.sequence >= settled_;
  });
  return before != recent_.end() && static_cast<int32_t>(agent.record.id - before->newest_id) > 0;
}

}  // namespace hordewire
