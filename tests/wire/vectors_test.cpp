// compact_vectors.jsonl holds blocks with what they decode to, and every client's decoder is tested
// on it. Each line's baselines are the records of the two lines before it.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "proto/schema/json.h"
#include "proto/wire/compact.h"
#include "tests/support/files.h"

namespace hordewire {
namespace {

constexpr const char* kVectorsPath = HORDEWIRE_ROOT "/tests/wire/compact_vectors.jsonl";

/// One chunk's life: walking, nearly still, wild, emptied and full in turn.
class VectorMaker {
 public:
  std::string file() {
    std::string lines;
    for (uint32_t round = 0; round < 96; ++round) lines += line(round).dump() + "\n";
    return lines;
  }

 private:
  OrderedJson line(uint32_t round) {
    const Records now = next_version(round);
    const ChunkKey key{Layer(round % 2), static_cast<int32_t>(round % 5) * 100 - 200,
                       1 - static_cast<int32_t>(round % 3), round * round % 70};
    const uint32_t age = round % 16 == 0 ? 0 : 1 + below(7);
    const uint32_t older_age = age > 0 && round % 5 > 0 ? age + 1 + below(8) : 0;
    std::string block = encode_compact(key, now, {{age, &newer_}, {older_age, &older_}});
    if (round % 10 == 3) block += "\x2e??";  // A column of the future: id 14, two bytes.
    std::string hex;
    for (const char byte : block) hex += fmt::format("{:02x}", static_cast<uint8_t>(byte));
    OrderedJson rows = OrderedJson::array();
    for (const Record& record : now) {
      OrderedJson row = record.values;
      row.insert(row.begin(), record.id);
      rows.push_back(row);
    }
    older_ = std::exchange(newer_, now);
    return {{"block", hex},         {"layer", round % 2}, {"tile_x", key.tile_x},
            {"tile_y", key.tile_y}, {"page", key.page},   {"records", rows}};
  }

  Records next_version(uint32_t round) {
    const uint32_t mood = round / 4 % 3;
    if (round % 32 == 31) return {};
    // A full chunk has sparse groups in one round, and masked ones in the next.
    const uint32_t rarity = round == 29 ? 14 : round == 30 ? 3 : mood == 2 ? 6 : 60;
    Records after;
    for (Record record : newer_) {
      for (int32_t& value : record.values) {
        if (mood == 0) value = static_cast<int32_t>(static_cast<uint32_t>(value) + below(9) - 3);
        if (below(rarity) == 0) value = static_cast<int32_t>(any_size());
      }
      if (mood == 1 || below(8) > 0) after.push_back(record);
    }
    const size_t wanted = round % 32 >= 28 && round < 64 ? kMaxChunkRecords : 4 + below(12);
    while (after.size() < wanted) {
      const Record record{any_size(), {static_cast<int32_t>(below(2048)), -7, 200, 3, 1}};
      if (std::ranges::count(after, record.id, &Record::id) == 0) after.push_back(record);
    }
    for (Record& record : after) record.values[Record::kFacing] &= 255;
    std::ranges::sort(after, {}, &Record::id);
    return after;
  }

  uint32_t below(uint32_t limit) { return static_cast<uint32_t>(random_() % limit); }
  uint32_t any_size() {
    const uint32_t shift = below(3) * 12;
    return static_cast<uint32_t>(random_()) >> shift;
  }

  std::mt19937 random_{13};
  Records newer_;
  Records older_;
};

// After a change to the encoder, run this once with HORDEWIRE_WRITE_VECTORS=1.
TEST(SharedVectors, AreWhatTheEncoderWrites) {
  const std::string made = VectorMaker().file();
  if (std::getenv("HORDEWIRE_WRITE_VECTORS")) std::ofstream(kVectorsPath) << made;
  EXPECT_TRUE(read_file(kVectorsPath) == made);
}

TEST(SharedVectors, DecodeToTheirRecords) {
  Records newer;
  Records older;
  std::istringstream lines(read_file(kVectorsPath));
  size_t count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    const Json vector = Json::parse(line);
    const std::string hex = vector["block"];
    std::string block;
    for (size_t i = 0; i < hex.size(); i += 2)
      block += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
    Records expected;
    for (const Json& row : vector["records"]) {
      Record& record = expected.emplace_back(Record{row[0]});
      std::copy(row.begin() + 1, row.end(), record.values.begin());
    }
    CompactHeader header = read_compact_header(block).value_or(CompactHeader());
    header.baselines.newer.records = &newer;
    header.baselines.older.records = &older;
    ASSERT_EQ(decode_compact(header), expected) << "line " << count + 1;
    older = std::exchange(newer, expected);
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace hordewire
