#include "proto/wire/held_chunk.h"

namespace hordewire {

HeldChunk::Outcome HeldChunk::take(std::string_view block, const BlockHead& head, BitReader body,
                                   Stamp of, int32_t error_bound) {
  if (of.sequence <= stamp_.sequence) return Outcome::kUnchanged;
  if (head.is_key || leads_to(head, of)) return read(head, body, of, error_bound);
  if (block.size() > kMaxBlockBytes) return Outcome::kDamaged;
  const bool is_kept = std::ranges::any_of(
      early_, [&](const EarlyStep& step) { return step.of.sequence == of.sequence; });
  if (!is_kept) early_.push_back({of, head, std::pmr::string(block, early_.get_allocator())});
  return Outcome::kUnchanged;
}

HeldChunk::Outcome HeldChunk::take_plain(const ChunkKey& key, std::span<const Record> records,
                                         Stamp of) {
  if (of.sequence <= stamp_.sequence) return Outcome::kUnchanged;
  tracks_.reset(key);
  for (const Record& record : records) tracks_.insert({record});
  form_ = Form::kPlain;
  stamp_ = of;
  return Outcome::kChanged;
}

HeldChunk::Outcome HeldChunk::catch_up(int32_t error_bound) {
  forget_before(stamp_.sequence + 1);
  const auto next = std::ranges::find_if(
      early_, [&](const EarlyStep& step) { return leads_to(step.head, step.of); });
  if (next == early_.end()) return Outcome::kUnchanged;
  BitReader body(next->block);
  read_head(body);
  const Outcome outcome = read(next->head, body, next->of, error_bound);
  early_.erase(next);
  return outcome;
}

void HeldChunk::forget_before(uint64_t sequence) {
  std::erase_if(early_, [&](const EarlyStep& step) { return step.of.sequence < sequence; });
}

bool HeldChunk::leads_to(const BlockHead& step, Stamp of) const {
  return form_ == form_of(step) && static_cast<uint32_t>(of.sequence - step.age) == stepped_at_;
}

HeldChunk::Outcome HeldChunk::read(const BlockHead& head, BitReader body, Stamp of,
                                   int32_t error_bound) {
  if (!read_body(body, head, of.sequence, error_bound, tracks_)) {
    tracks_.reset(head.key);
    form_ = Form::kPlain;
    return Outcome::kDamaged;
  }
  form_ = form_of(head);
  stamp_ = of;
  stepped_at_ = static_cast<uint32_t>(of.sequence - (head.is_key ? head.age : 0));
  return Outcome::kChanged;
}

}  // namespace hordewire
