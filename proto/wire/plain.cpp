#include "proto/wire/plain.h"

#include <algorithm>

namespace hordewire {

v1::PlainBlock encode_plain(const ChunkKey& key, const Records& records) {
  v1::PlainBlock block;
  block.set_layer(static_cast<v1::Layer>(key.layer));
  block.set_tile_x(key.tile_x);
  block.set_tile_y(key.tile_y);
  block.set_page(key.page);
  for (const Record& record : records) block.add_ids(record.id);
  const auto write = [&](Record::Column column, auto* out) {
    const auto is_zero = [&](const Record& record) { return record.values[column] == 0; };
    if (std::ranges::all_of(records, is_zero)) return;
    for (const Record& record : records) out->Add(record.values[column]);
  };
  write(Record::kX, block.mutable_x());
  write(Record::kY, block.mutable_y());
  write(Record::kFacing, block.mutable_facing());
  write(Record::kState, block.mutable_state());
  write(Record::kProfile, block.mutable_profile());
  write(Record::kUserData, block.mutable_user_data());
  write(Record::kActionTick, block.mutable_action_tick());
  write(Record::kJumps, block.mutable_jumps());
  return block;
}

ChunkKey key_of(const v1::PlainBlock& block) {
  return {static_cast<Layer>(block.layer()), block.tile_x(), block.tile_y(), block.page()};
}

std::optional<Records> decode_plain(const v1::PlainBlock& block) {
  const auto& ids = block.ids();
  if (std::cmp_greater(ids.size(), kMaxChunkRecords) ||
      std::adjacent_find(ids.begin(), ids.end(), std::greater_equal()) != ids.end()) {
    return {};
  }
  Records records(ids.size());
  for (int i = 0; i < ids.size(); ++i) records[i].id = ids[i];
  const auto read = [&](Record::Column column, const auto& in) {
    if (in.size() != ids.size()) return in.empty();
    for (int i = 0; i < in.size(); ++i) records[i].values[column] = static_cast<int32_t>(in[i]);
    return true;
  };
  const bool whole =
      read(Record::kX, block.x()) && read(Record::kY, block.y()) &&
      read(Record::kFacing, block.facing()) && read(Record::kState, block.state()) &&
      read(Record::kProfile, block.profile()) && read(Record::kUserData, block.user_data()) &&
      read(Record::kActionTick, block.action_tick()) && read(Record::kJumps, block.jumps());
  return whole ? std::optional(std::move(records)) : std::nullopt;
}

}  // namespace hordewire
