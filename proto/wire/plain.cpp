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

#define HORDEWIRE_WRITE_COLUMN(name, field) write(Record::name, block.mutable_##field());
  HORDEWIRE_RECORD_COLUMNS(HORDEWIRE_WRITE_COLUMN)
#undef HORDEWIRE_WRITE_COLUMN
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

#define HORDEWIRE_READ_COLUMN(name, field) \
  if (!read(Record::name, block.field())) return {};
  HORDEWIRE_RECORD_COLUMNS(HORDEWIRE_READ_COLUMN)
#undef HORDEWIRE_READ_COLUMN
  return records;
}

}  // namespace hordewire
