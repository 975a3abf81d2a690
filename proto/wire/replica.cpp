#include "proto/wire/replica.h"

#include <algorithm>

#include "base/limits.h"
#include "base/prefetch.h"
#include "proto/wire/plain.h"

namespace hordewire {
namespace {

constexpr size_t kSnapshotsKept = 64;
constexpr uint64_t kSweepSnapshots = 16;
constexpr uint64_t kNewbornSnapshots = 8;
/// Nothing that is older than this can still come, since the oldest frame that is read may hold the
/// oldest step that is sent.
constexpr uint64_t kSnapshotsRemembered = kMaxFrameAge + kMaxStepAge;

}  // namespace

void Replica::start(Terms terms, bool same_epoch) {
  terms_ = terms;
  chunks_.clear();
  absences_.clear();
  absences_.reserve(kMaxChunkRecords * 16);
  recent_.reserve(kSnapshotsKept + 1);
  first_chunk_since_restart_ = next_chunk_;
  restarting_ = finished_ = true;
  is_damaged_ = is_whole_ = false;
  if (same_epoch) return;
  for (const Layer layer : {Layer::kAgents, Layer::kTargets}) {
    while (!entities(layer).empty())
      remove(layer, static_cast<uint32_t>(entities(layer).size() - 1), {});
    layers_[size_t(layer)].tombstones.clear();
  }
  newest_ = {};
  shown_ = {};
  recent_.clear();
  synced_ = settled_ = 0;
}

bool Replica::apply(const v1::Frame& frame) {
  const Stamp of{frame.sequence(), frame.tick(), frame.time_us()};
  if (of.sequence > newest_.sequence) begin_snapshot({of, frame.newest_id()});
  if (newest_.sequence - of.sequence > kMaxFrameAge) return false;

  for (const v1::Deaths& deaths : frame.deaths()) apply_deaths(deaths);
  for (const v1::LateBlocks& late : frame.late_blocks()) {
    is_damaged_ |= late.sequence() > of.sequence || of.sequence - late.sequence() > kMaxStepAge;
    for (const std::string& block : late.blocks())
      apply_compact(block, {late.sequence(), late.tick(), late.time_us()});
  }
  for (const std::string& block : frame.compact_blocks()) apply_compact(block, of);
  for (const v1::PlainBlock& block : frame.plain_blocks()) apply_plain(block, of);
  if (is_damaged_) return false;

  synced_ = std::max(synced_, of.sequence - std::min(of.sequence, frame.synced_age()));
  is_whole_ |= !frame.joining();
  if (of.sequence != newest_.sequence) return true;
  if (frame.coverage() != v1::COVERAGE_UNSPECIFIED) {
    frames_expected_ = frame.index() + 1;
    covers_all_ = frame.coverage() == v1::COVERAGE_COMPLETE;
  }
  if (++frames_decoded_ == frames_expected_) finish_snapshot(covers_all_);
  return true;
}

void Replica::begin_snapshot(const SnapshotHeader& snapshot) {
  if (!finished_) finish_snapshot(false);
  const bool sweeps = snapshot.sequence / kSweepSnapshots != newest_.sequence / kSweepSnapshots;
  newest_ = snapshot;
  recent_.push_back(snapshot);
  // The oldest stays until it has settled, or on a link that is far behind none ever would.
  if (recent_.size() > kSnapshotsKept)
    recent_.erase(recent_.begin() + (recent_.front().sequence > settled_ ? 1 : 0));
  finished_ = false;
  frames_decoded_ = frames_expected_ = 0;
  if (sweeps) forget_old();
  if (!std::exchange(restarting_, false)) return;
  for (const Layer layer : {Layer::kAgents, Layer::kTargets}) {
    for (const Entity& entity : entities(layer))
      absences_.push_back({layer, entity.record.id, entity.chunk, snapshot.sequence});
  }
}

void Replica::apply_compact(std::string_view block, Stamp of) {
  BitReader body(block);
  const std::optional<BlockHead> head = read_head(body);
  is_damaged_ |= !head;
  if (is_damaged_ || size_t(head->key.layer) >= kLayerCount) return;
  Chunk& chunk = chunk_at(head->key);
  // A chunk's entities are scattered, and they can be on their way while the block is read.
  const std::span<const Entity> all = entities(head->key.layer);
  chunk.held.tracks().prefetch();
  for (const Member& member : chunk.members) {
    if (member.hint < all.size()) prefetch_object(all[member.hint]);
  }
  follow(head->key.layer, chunk, chunk.held.take(block, *head, body, of, terms_.error_bound));
}

void Replica::apply_plain(const v1::PlainBlock& block, Stamp of) {
  const ChunkKey key = key_of(block);
  const std::optional<Records> records = decode_plain(block);
  is_damaged_ |= !records;
  if (is_damaged_ || size_t(key.layer) >= kLayerCount) return;
  Chunk& chunk = chunk_at(key);
  follow(key.layer, chunk, chunk.held.take_plain(key, *records, of));
}

Replica::Chunk& Replica::chunk_at(const ChunkKey& key) {
  const auto [place, is_new] = chunks_.try_emplace(key, next_chunk_, &memory_);
  next_chunk_ += is_new ? 1 : 0;
  return place->second;
}

void Replica::follow(Layer layer, Chunk& chunk, HeldChunk::Outcome outcome) {
  for (; outcome == HeldChunk::Outcome::kChanged; outcome = chunk.held.catch_up(terms_.error_bound))
    update(layer, chunk, chunk.held.stamp());
  is_damaged_ |= outcome == HeldChunk::Outcome::kDamaged;
}

void Replica::update(Layer layer, Chunk& chunk, Stamp of) {
  const bool is_plain = chunk.held.is_plain();
  const Trail::Source source{
      of, terms_.cadence,
      is_plain ? 0 : Tolerance::of(terms_.error_bound, layer, chunk.held.is_coarse()).bound,
      is_plain, shown_};
  std::vector<Entity>& all = layers_[size_t(layer)].entities;
  std::array<Member, kMaxChunkRecords> before;
  const Member* const end = std::ranges::copy(chunk.members, before.data()).out;
  const Member* old = before.data();
  const auto pass_absent = [&] {
    absences_.push_back({layer, old++->id, chunk.number, of.sequence});
  };
  const Tracks& tracks = chunk.held.tracks();
  chunk.members.resize(tracks.size());
  Member* member = chunk.members.data();
  for (size_t i = 0; i < tracks.size(); ++i) {
    const Track track = tracks[i];
    const uint32_t id = track.record.id;
    while (old != end && old->id < id) pass_absent();
    uint32_t index = old != end && old->id == id ? old++->hint : kNowhere;
    if (index >= all.size() || all[index].record.id != id)
      index = find_or_add(layer, id, of.sequence);
    *member++ = {id, index};
    if (index == kNowhere || of.sequence <= all[index].sequence) continue;
    Entity& entity = all[index];
    const bool is_new = std::exchange(entity.sequence, of.sequence) == 0;
    entity.record = track.record;
    entity.chunk = chunk.number;
    entity.tick = of.tick;
    entity.trail.add(track, source);
    if (is_new && on_birth) on_birth(layer, entity);
  }
  while (old != end) pass_absent();
}

uint32_t Replica::find_or_add(Layer layer, uint32_t id, uint64_t sequence) {
  auto& [all, index_by_id, tombstones] = layers_[size_t(layer)];
  if (const auto known = index_by_id.find(id); known != index_by_id.end()) return known->second;
  const auto tombstone = tombstones.find(id);
  if (sequence <= settled_ || (tombstone != tombstones.end() && sequence < tombstone->second))
    return kNowhere;
  all.push_back({{id}});
  return index_by_id[id] = static_cast<uint32_t>(all.size() - 1);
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

void Replica::finish_snapshot(bool covers_all) {
  finished_ = true;
  newest_.complete = covers_all && std::ranges::none_of(chunks_, [](const auto& item) {
                       return item.second.held.is_behind();
                     });
  newest_.whole = is_whole_ |= newest_.complete;
  const auto after = std::ranges::upper_bound(
      recent_, newest_.complete ? newest_.sequence : synced_, {}, &SnapshotHeader::sequence);
  if (after != recent_.begin() && after[-1].sequence > settled_) settle(after[-1]);
  if (on_snapshot) on_snapshot(newest_);
}

// Nothing up to this snapshot is still to come. So a chunk that has not come has not changed, and
// an entity that has turned up in no other is gone.
void Replica::settle(Stamp up_to) {
  for (auto& [key, chunk] : chunks_) {
    if (chunk.held.stamp().sequence < up_to.sequence) update(key.layer, chunk, up_to);
  }
  size_t kept = 0;
  for (const Absence& absence : absences_) {
    if (absence.sequence > up_to.sequence) {
      absences_[kept++] = absence;
      continue;
    }
    const Entity* entity = find(absence.layer, absence.id);
    if (!entity || entity->chunk != absence.chunk || entity->sequence >= absence.sequence) continue;
    remove(absence.layer, static_cast<uint32_t>(entity - entities(absence.layer).data()), {});
  }
  absences_.resize(kept);
  settled_ = up_to.sequence;
}

void Replica::forget_old() {
  const uint64_t oldest = newest_.sequence - std::min(newest_.sequence, kSnapshotsRemembered);
  for (auto item = chunks_.begin(); item != chunks_.end();) {
    HeldChunk& held = item->second.held;
    held.forget_before(oldest);
    const bool spent = held.tracks().empty() && !held.is_behind() && held.stamp().sequence < oldest;
    item = spent ? chunks_.erase(item) : std::next(item);
  }
  // A chunk that is behind may still hold an agent whose death has come.
  for (Population& population : layers_) {
    std::erase_if(population.tombstones, [&](const auto& tombstone) {
      return tombstone.second < std::min(oldest, settled_);
    });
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
