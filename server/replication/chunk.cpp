#include "server/replication/chunk.h"

#include <algorithm>

#include "base/assert.h"
#include "base/prefetch.h"

namespace hordewire {
namespace {

constexpr int32_t kStickyUnits = kStickyM * kWireUnitsPerMeter;

bool is_near_tile(const ChunkKey& key, const Record& record) {
  const auto is_near = [](int32_t tile, int32_t units) {
    const int32_t inside = units - (tile << kTileBits);
    return -kStickyUnits <= inside && inside < (1 << kTileBits) + kStickyUnits;
  };
  return is_near(key.tile_x, record.values[Record::kX]) &&
         is_near(key.tile_y, record.values[Record::kY]);
}

}  // namespace

void Chunk::prefetch_records() const {
  prefetch_lines<1>(records_.data());
  prefetch_lines<4>(previous_.data());
}

void Chunk::prefetch_chains() const {
  prefetch_span<Record>(records_);
  for (const std::unique_ptr<Chain>& kept : chains_) prefetch_lines<3>(kept.get());
}

void Chunk::prefetch_tracks(uint64_t sequence) const {
  for (const std::unique_ptr<Chain>& kept : chains_) {
    if (kept) kept->prefetch_for_follow(sequence, has_changed_);
  }
}

void Chunk::keep_members(RecordIndex& index, std::vector<uint32_t>& gone, Records& crossers) {
  std::swap(records_, previous_);
  crossers_.clear();
  records_.resize(previous_.size());
  auto kept = records_.begin();
  PlainSize size(key_);
  for (const Record& before : previous_) {
    const Record* record = index.find_next();
    HORDEWIRE_ASSERT(!record || record->id == before.id);
    if (!record) {
      gone.push_back(before.id);
    } else if (is_near_tile(key_, *record) && size.add(*record)) {
      *kept++ = *record;
      index.take(*record);
    } else {
      crossers.push_back(before);
    }
  }
  records_.erase(kept, records_.end());
  size_ = size;
  has_changed_ = records_ != previous_;
}

bool Chunk::admit(const Record& record, const Record* before) {
  if (!size_.add(record)) return false;
  records_.insert(std::ranges::upper_bound(records_, record.id, {}, &Record::id), record);
  if (before) crossers_.push_back(*before);
  has_changed_ = true;
  return true;
}

void Chunk::commit(const Moment& moment) {
  moment_ = moment;
  if (has_changed_) changed_at_ = moment.stamp.sequence;
  for (size_t form = 0; form < chains_.size(); ++form) {
    std::unique_ptr<Chain>& kept = chains_[form];
    if (kept && kept->is_spent(moment.stamp.sequence)) kept.reset();
    if (!kept) continue;
    kept->follow(truth(), moment.stamp, has_changed_);
    if (kept->bytes_per_record() > 0) bytes_per_record_[form] = kept->bytes_per_record();
    blocks_encoded_ += kept->take_blocks_encoded();
  }
}

ChunkTruth Chunk::truth() const {
  return {moment_.stamp.sequence,
          moment_.is_paused,
          moment_.error_bound,
          records_,
          previous_,
          crossers_};
}

Chain::Tip Chunk::tip(Form form) const {
  if (form == Form::kPlain) return {.stepped_at = changed_at_};
  const std::unique_ptr<Chain>& kept = chains_[size_t(form)];
  return kept ? kept->tip() : Chain::Tip{moment_.stamp.sequence, moment_.stamp.sequence};
}

void Chunk::note_use(Form form) {
  if (chains_[size_t(form)]) chains_[size_t(form)]->note_use();
}

float Chunk::usual_bytes(Form form) const {
  const bool is_changing = changed_at_ + 1 >= moment_.stamp.sequence;
  return is_changing ? bytes_per_record_[size_t(form)] * static_cast<float>(records_.size()) : 0;
}

Chain& Chunk::chain(Form form) {
  std::unique_ptr<Chain>& kept = chains_[size_t(form)];
  if (!kept) kept = std::make_unique<Chain>(key_, form == Form::kCoarse, truth());
  kept->note_use();
  return *kept;
}

const std::string& Chunk::plain_block() {
  if (std::exchange(plain_as_of_, changed_at_) == changed_at_) return plain_block_;
  encode_plain(key_, records_).SerializeToString(&plain_block_);
  ++blocks_encoded_;
  return plain_block_;
}

uint64_t Chunk::take_blocks_encoded() { return std::exchange(blocks_encoded_, 0); }

}  // namespace hordewire
