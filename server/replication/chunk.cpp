#include "server/replication/chunk.h"

#include <algorithm>
#include <bit>

#include "base/prefetch.h"
#include "proto/wire/compact.h"

namespace hordewire {
namespace {

constexpr int32_t kStickyUnits = kStickyM * kWireUnitsPerMeter;
constexpr uint32_t kManyAskers = 6;
/// A shared baseline may be this many snapshots older than a client's newest. Each costs about a
/// tenth more bits.
constexpr uint64_t kMostBaselineSlack = 2;

bool is_near_tile(const ChunkKey& key, const Record& record) {
  const auto is_near = [](int32_t tile, int32_t units) {
    const int32_t inside = units - (tile << kTileBits);
    return -kStickyUnits <= inside && inside < (1 << kTileBits) + kStickyUnits;
  };
  return is_near(key.tile_x, record.values[Record::kX]) &&
         is_near(key.tile_y, record.values[Record::kY]);
}

}  // namespace

void Chunk::prefetch_versions() const { prefetch_span<Version>(versions_); }

void Chunk::prefetch_blocks() const {
  block_count_ == 0 ? prefetch_versions() : prefetch_span<Block>(blocks());
}

void Chunk::prefetch_members() const {
  prefetch_span<uint32_t>(member_ids_);
  prefetch_span<Record>(admitted_);
  prefetch_object(records().front());
}

void Chunk::keep_members(RecordIndex& index, std::vector<uint32_t>& gone) {
  for (const uint32_t id : member_ids_) index.prefetch(id);
  // With room for newcomers, and in few sizes, so that an old version's storage usually fits.
  const size_t room = std::min(std::bit_ceil(member_ids_.size() + 1), kMaxChunkRecords);
  if (admitted_.capacity() < room) {
    admitted_.clear();
    admitted_.reserve(room);
  }
  admitted_.resize(member_ids_.size());
  auto kept = admitted_.begin();
  PlainSize size(key_);
  auto kept_id = member_ids_.begin();
  for (const uint32_t id : member_ids_) {
    const Record* record = index.find(id);
    if (!record) {
      gone.push_back(id);
    } else if (is_near_tile(key_, *record) && size.add(*record)) {
      *kept++ = *record;
      *kept_id++ = id;
      index.take(*record);
    }
  }
  admitted_.erase(kept, admitted_.end());
  member_ids_.erase(kept_id, member_ids_.end());
  admitted_size_ = size;
  changed_ = admitted_ != records();
}

bool Chunk::admit(const Record& record) {
  if (!admitted_size_.add(record)) return false;
  const auto place = std::ranges::upper_bound(member_ids_, record.id) - member_ids_.begin();
  member_ids_.insert(member_ids_.begin() + place, record.id);
  admitted_.insert(admitted_.begin() + place, record);
  changed_ = true;
  return true;
}

void Chunk::commit(uint64_t sequence) {
  sequence_ = sequence;
  block_count_ = 0;
  if (askers_ > 0) askers_before_ = std::exchange(askers_, 0);
  if (changed_) versions_.push_back({sequence, std::exchange(admitted_, {})});
  while (versions_.size() > 1 && versions_[1].since + kMaxBaselineAge <= sequence) {
    admitted_ = std::move(versions_.front().records);  // This reuses its storage.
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
      if (each) prefetch_span<Record>(*each);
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

const Chunk::Block* Chunk::find_shareable(const Acks& acks) const {
  const uint64_t slack = std::min<uint64_t>(block_count_, kMostBaselineSlack);
  const Block* best = nullptr;
  for (const Block& block : blocks()) {
    const bool fits = block.older != 0 && block.newer + slack >= acks.newest() &&
                      acks.has(block.newer) && acks.has(block.older);
    if (fits && (!best || block.newer > best->newer)) best = &block;
  }
  return best;
}

// With many clients, loss and jitter would each call for a block of its own. So there a client
// takes one with slightly older baselines than it could have, and a block that must be added is
// built on older ones, which more of those who are still to ask will have.
const std::string& Chunk::block(v1::Encoding encoding, const Acks& acks, bool reliable) {
  ++askers_;
  const auto usable = [&](uint64_t of) {
    return encoding == v1::ENCODING_COMPACT && sequence_ - of <= kMaxBaselineAge ? of : 0;
  };
  uint64_t newer = usable(acks.newest());
  uint64_t older = usable(acks.before(newer));
  for (const Block& block : blocks()) {
    if (block.newer == newer && block.older == older && block.encoding == encoding)
      return block.bytes;
  }
  if (!reliable && older != 0 && askers_before_ >= kManyAskers && block_count_ > 0) {
    if (const Block* shared = find_shareable(acks)) return shared->bytes;
    const uint64_t oldest = usable(acks.before(older));
    if (oldest != 0 && older + std::min<uint64_t>(block_count_ + 1, kMostBaselineSlack) >= newer)
      newer = std::exchange(older, oldest);
  }
  if (block_count_ == blocks_.size()) blocks_.emplace_back();
  Block& block = blocks_[block_count_++];
  block = {encoding, newer, older, std::move(block.bytes)};
  encode(block);
  return block.bytes;
}

}  // namespace hordewire
