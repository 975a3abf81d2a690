#include "server/stream/chunk_table.h"

#include <algorithm>

#include "proto/base/prefetch.h"
#include "proto/wire/compact.h"

namespace hordewire {
namespace {

/// An agent keeps its chunk this far outside the tile, so that one on a border does not flicker.
constexpr int32_t kStickyUnits = kWireUnitsPerMeter;
constexpr uint32_t kManyAskers = 6;
/// In snapshots. Each costs about a tenth more bits.
constexpr uint64_t kMostBaselineSlack = 2;
constexpr size_t kDeathsPerBlock = 200;
static_assert(5 * kDeathsPerBlock + 32 <= kMaxBlockBytes);

bool is_near_tile(const ChunkKey& key, const Record& record) {
  const auto is_near = [](int32_t tile, int32_t units) {
    const int32_t inside = units - (tile << kTileBits);
    return -kStickyUnits <= inside && inside < (1 << kTileBits) + kStickyUnits;
  };
  return is_near(key.tile_x, record.values[Record::kX]) &&
         is_near(key.tile_y, record.values[Record::kY]);
}

}  // namespace

void Chunk::expect_members() const {
  prefetch<Record>(records());
  prefetch<Record>(admitted_);
}

void Chunk::keep_members(RecordIndex& index, std::vector<uint32_t>& gone) {
  for (const Record& member : records()) index.expect(member.id);
  admitted_.resize(records().size());
  auto kept = admitted_.begin();
  PlainSize size(key_);
  for (const Record& member : records()) {
    const Record* record = index.find(member.id);
    if (!record) {
      gone.push_back(member.id);
    } else if (is_near_tile(key_, *record) && size.add(*record)) {
      *kept++ = *record;
      index.take(*record);
    }
  }
  admitted_.erase(kept, admitted_.end());
  admitted_size_ = size;
}

bool Chunk::admit(const Record& record) {
  if (!admitted_size_.add(record)) return false;
  admitted_.insert(std::ranges::upper_bound(admitted_, record.id, {}, &Record::id), record);
  return true;
}

void Chunk::commit(uint64_t sequence) {
  sequence_ = sequence;
  block_count_ = 0;
  if (askers_ > 0) askers_before_ = std::exchange(askers_, 0);
  if (versions_.empty() || versions_.back().records != admitted_) {
    versions_.push_back({sequence, std::exchange(admitted_, {})});
  }
  while (versions_.size() > 1 && versions_[1].since + kMaxBaselineAge <= sequence) {
    admitted_ = std::move(versions_.front().records);  // For its storage.
    versions_.erase(versions_.begin());
  }
}

Baseline Chunk::baseline_at(uint64_t sequence) const {
  const auto after = std::ranges::upper_bound(versions_, sequence, {}, &Version::since);
  if (after == versions_.begin() || sequence_ - sequence > kMaxBaselineAge) return {};
  return {static_cast<uint32_t>(sequence_ - sequence), &std::prev(after)->records};
}

void Chunk::encode(Block& block) const {
  const Records none;
  const Records& records = versions_.empty() ? none : versions_.back().records;
  const auto fill = [&](int field, std::string_view content) {
    block.bytes.assign(field_head(field, content.size())).append(content);
  };
  if (block.encoding == v1::ENCODING_COMPACT) {
    Baselines baselines{baseline_at(block.newer)};
    if (baselines.newer.age != 0) baselines.older = baseline_at(block.older);
    for (const Records* each : {&records, baselines.newer.records, baselines.older.records}) {
      if (each) prefetch<Record>(*each);
    }
    std::string content = encode_compact(key_, records, baselines);
    // A key block takes about five bytes a record, so most deltas need not be compared with one.
    if (baselines.newer.age != 0 && content.size() > 4 * records.size()) {
      std::string key_block = encode_compact(key_, records, {});
      if (key_block.size() < content.size()) content = std::move(key_block);
    }
    fill(v1::Frame::kCompactBlocksFieldNumber, content);
    if (block.bytes.size() <= kMaxBlockBytes) return;
  }
  fill(v1::Frame::kPlainBlocksFieldNumber, encode_plain(key_, records).SerializeAsString());
}

const Chunk::Block* Chunk::find_shareable(const Receipts& receipts) const {
  const uint64_t slack = std::min<uint64_t>(block_count_, kMostBaselineSlack);
  const Block* best = nullptr;
  for (const Block& block : blocks()) {
    const bool fits = block.older != 0 && block.newer + slack >= receipts.newest() &&
                      receipts.has(block.newer) && receipts.has(block.older);
    if (fits && (!best || block.newer > best->newer)) best = &block;
  }
  return best;
}

// With many clients, loss and jitter would each call for a block of its own. So there a client
// takes one with slightly older baselines than it could have, and a block that must be added is
// built on older ones, which more of those who are still to ask will have.
const std::string& Chunk::block(v1::Encoding encoding, const Receipts& receipts) {
  ++askers_;
  const auto usable = [&](uint64_t of) {
    return encoding == v1::ENCODING_COMPACT && sequence_ - of <= kMaxBaselineAge ? of : 0;
  };
  uint64_t newer = usable(receipts.newest());
  uint64_t older = usable(receipts.before(newer));
  for (const Block& block : blocks()) {
    if (block.newer == newer && block.older == older && block.encoding == encoding)
      return block.bytes;
  }
  if (older != 0 && askers_before_ >= kManyAskers && block_count_ > 0) {
    if (const Block* shared = find_shareable(receipts)) return shared->bytes;
    const uint64_t oldest = usable(receipts.before(older));
    if (oldest != 0 && older + std::min<uint64_t>(block_count_ + 1, kMostBaselineSlack) >= newer)
      newer = std::exchange(older, oldest);
  }
  if (block_count_ == blocks_.size()) blocks_.emplace_back();
  Block& block = blocks_[block_count_++];
  block = {encoding, newer, older, std::move(block.bytes)};
  encode(block);
  return block.bytes;
}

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
  listings_.clear();
  for (auto item = chunks_.begin(); item != chunks_.end();) {
    Chunk& chunk = item->second;
    chunk.commit(snapshot.sequence);
    if (!chunk.empty()) listings_.push_back({chunk.key(), chunk.changed_at(), &chunk});
    item = chunk.empty() ? chunks_.erase(item) : std::next(item);
  }
}

// Those who stay go first, so that a newcomer never takes a member's place.
void ChunkTable::distribute(Layer layer, const std::vector<Record>& records) {
  index_.build(records);
  departures_.clear();
  std::vector<uint32_t> gone;
  for (size_t i = 0; i < listings_.size(); ++i) {
    const auto& [key, changed_at, chunk] = listings_[i];
    if (key.layer != layer) continue;
    if (i + 1 < listings_.size()) listings_[i + 1].chunk->expect_members();
    chunk->keep_members(index_, gone);
    for (const uint32_t id : gone) departures_.push_back({id, key.first_page()});
    gone.clear();
  }
  std::map<ChunkKey, uint32_t> open_pages;
  for (const auto& [id, record] : index_.untaken()) admit_to_tile(layer, *record, open_pages);
}

/// `open_pages` has each tile's first page that is not known to be full.
void ChunkTable::admit_to_tile(Layer layer, const Record& record,
                               std::map<ChunkKey, uint32_t>& open_pages) {
  ChunkKey key{layer, record.values[Record::kX] >> kTileBits,
               record.values[Record::kY] >> kTileBits};
  for (uint32_t& page = open_pages[key];; ++page) {
    key.page = page;
    if (chunks_.try_emplace(key, key).first->second.admit(record)) return;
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
    block.set_reason(group.second);
    for (size_t done = 0; done < ids.size(); done += kDeathsPerBlock) {
      const auto some = std::span(ids).subspan(done, std::min(kDeathsPerBlock, ids.size() - done));
      block.mutable_ids()->Assign(some.begin(), some.end());
      deaths_.emplace(group.first, std::make_shared<const std::string>(as_field(
                                       v1::Frame::kDeathsFieldNumber, block.SerializeAsString())));
    }
  }
}

}  // namespace hordewire
