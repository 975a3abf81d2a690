#include "server/replication/chunk_table.h"

#include <algorithm>

#include "base/prefetch.h"

namespace hordewire {
namespace {

constexpr size_t kDeathsPerBlock = 200;
static_assert(5 * kDeathsPerBlock + 32 <= kMaxBlockBytes);

}  // namespace

void ChunkTable::update(const Snapshot& snapshot) {
  header_.set_sequence(snapshot.sequence);
  header_.set_tick(snapshot.tick);
  header_.set_time_us(snapshot.time_us);
  header_.set_newest_id(snapshot.newest_id);
  deaths_.clear();
  targets_ = snapshot.targets;
  for (const Layer layer : {Layer::kAgents, Layer::kTargets}) {
    distribute(layer, snapshot.layers[size_t(layer)].records);
    encode_deaths(layer, snapshot.layers[size_t(layer)].deaths);
  }
  list_chunks();
  newest_steps_.clear();
  for (std::vector<uint32_t>& ids : member_ids_) ids.clear();
  const Chunk::Moment moment{{snapshot.sequence, snapshot.tick, snapshot.time_us},
                             snapshot.is_paused,
                             snapshot.error_bound};
  for (size_t i = 0; i < listings_.size(); ++i) {
    if (const Chunk* ahead = chunk_at(i + 3)) prefetch_object(*ahead);
    if (const Chunk* ahead = chunk_at(i + 2)) ahead->prefetch_chains();
    if (const Chunk* ahead = chunk_at(i + 1)) ahead->prefetch_tracks(snapshot.sequence);
    Listing& listing = listings_[i];
    Chunk& chunk = *listing.chunk;
    chunk.commit(moment);
    blocks_encoded_ += chunk.take_blocks_encoded();
    std::vector<uint32_t>& ids = member_ids_[size_t(listing.key.layer)];
    ids.resize(ids.size() + chunk.records().size());
    std::ranges::transform(chunk.records(), ids.end() - std::ssize(chunk.records()), &Record::id);
    listing.records = static_cast<uint16_t>(chunk.records().size());
    for (size_t form = 0; form < kFormCount; ++form) {
      listing.tips[form] = chunk.tip(Form(form));
      listing.usual_bytes[form] = chunk.usual_bytes(Form(form));
    }
    listing.chains = {chunk.find_chain(Form::kFine), chunk.find_chain(Form::kCoarse)};
    if (const Chain::Tip& tip = listing.tips[size_t(Form::kFine)];
        tip.stepped_at == snapshot.sequence)
      newest_steps_ += tip.block();
  }
  const char* step = newest_steps_.data();
  for (Listing& listing : listings_) {
    Chain::Tip& tip = listing.tips[size_t(Form::kFine)];
    if (tip.stepped_at == snapshot.sequence)
      tip.block_start = std::exchange(step, step + tip.block_size);
  }
}

void ChunkTable::list_chunks() {
  listings_.clear();
  keys_.clear();
  for (auto item = chunks_.begin(); item != chunks_.end();) {
    if (item->second.records().empty()) {
      item = chunks_.erase(item);
      continue;
    }
    listings_.push_back({.key = item->first, .chunk = &item->second});
    keys_.emplace_back(item++->first);
  }
}

// Those who stay go first, so that a newcomer never takes a member's place.
void ChunkTable::distribute(Layer layer, const std::vector<Record>& records) {
  index_.build(records, member_ids_[size_t(layer)]);
  departures_.clear();
  crossers_.clear();
  std::vector<uint32_t> gone;
  for (size_t i = 0; i < listings_.size(); ++i) {
    const ChunkKey& key = listings_[i].key;
    if (key.layer != layer) continue;
    if (const Chunk* ahead = chunk_at(i + 2)) prefetch_object(*ahead);
    if (const Chunk* ahead = chunk_at(i + 1)) ahead->prefetch_records();
    for (const Form form : {Form::kFine, Form::kCoarse}) {
      if (listings_[i].is_used[size_t(form)]) listings_[i].chunk->note_use(form);
    }
    listings_[i].chunk->keep_members(index_, gone, crossers_);
    for (const uint32_t id : gone) departures_.push_back({id, key.first_page()});
    gone.clear();
  }
  admit_newcomers(layer);
}

// Tile by tile, so that each is looked up once and a page that is full is not tried again.
void ChunkTable::admit_newcomers(Layer layer) {
  newcomers_.clear();
  index_.for_each_untaken([&](const Record& record) {
    newcomers_.push_back({record.values[Record::kX] >> kTileBits,
                          record.values[Record::kY] >> kTileBits, record.id, &record});
  });
  std::ranges::sort(newcomers_);
  std::ranges::sort(crossers_, {}, &Record::id);
  auto open = chunks_.end();
  for (const auto& [x, y, id, record] : newcomers_) {
    ChunkKey key{layer, x, y};
    if (open == chunks_.end() || open->first.first_page() != key)
      open = chunks_.try_emplace(key, key).first;
    const auto crosser = std::ranges::lower_bound(crossers_, id, {}, &Record::id);
    const Record* before = crosser != crossers_.end() && crosser->id == id ? &*crosser : nullptr;
    while (!open->second.admit(*record, before)) {
      key.page = open->first.page + 1;
      open = chunks_.try_emplace(std::next(open), key, key);
    }
  }
}

// One that came and went between two snapshots was never sent, and so is left out.
void ChunkTable::encode_deaths(Layer layer, const std::vector<Death>& deaths) {
  std::ranges::sort(departures_, {}, &Departure::id);
  std::map<std::pair<ChunkKey, uint32_t>, std::vector<uint32_t>> by_tile_and_reason;
  for (const Death& death : deaths) {
    const auto gone = std::ranges::lower_bound(departures_, death.id, {}, &Departure::id);
    if (gone == departures_.end() || gone->id != death.id) continue;
    by_tile_and_reason[{gone->tile, death.reason}].push_back(death.id);
  }
  v1::Deaths block;
  block.set_layer(static_cast<v1::Layer>(layer));
  block.set_sequence(header_.sequence());
  for (const auto& [group, ids] : by_tile_and_reason) {
    block.set_killed(group.second == kKilled);
    block.set_reason(block.killed() ? 0 : group.second);
    for (size_t done = 0; done < ids.size(); done += kDeathsPerBlock) {
      const auto some = std::span(ids).subspan(done, std::min(kDeathsPerBlock, ids.size() - done));
      block.mutable_ids()->Assign(some.begin(), some.end());
      deaths_.emplace(group.first, std::make_shared<const std::string>(block.SerializeAsString()));
    }
  }
}

}  // namespace hordewire
