// compact_vectors.jsonl holds blocks with what they decode to, and every client's decoder is tested
// on it. A step goes on from the line before it.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "proto/schema/json.h"
#include "proto/wire/track_reader.h"
#include "tests/support/chunk_life.h"
#include "tests/support/files.h"

namespace hordewire {
namespace {

constexpr const char* kVectorsPath = HORDEWIRE_ROOT "/tests/wire/compact_vectors.jsonl";

/// Each row has the id, the columns of a plain block, and the three velocities.
OrderedJson rows_of(const Tracks& tracks) {
  OrderedJson rows = OrderedJson::array();
  for (const Track& track : tracks.list()) {
    OrderedJson& row = rows.emplace_back(track.record.values);
    row.insert(row.begin(), track.record.id);
    for (const int16_t speed : track.velocity) row.push_back(speed);
  }
  return rows;
}

/// The lives of a few chunks: one with the usual bound, a full one, a coarse one and exact ones.
std::string make_vectors() {
  struct Case {
    ChunkKey key;
    int32_t error_bound;
    bool is_coarse;
    size_t most;
    int rounds;
  };
  std::string lines;
  for (uint32_t seed = 0; const auto& [key, error_bound, is_coarse, most, rounds] :
                          {Case{{}, 4, false, 10, 130},
                           {{Layer::kAgents, -200, 511, 70}, 4, false, kMaxChunkRecords, 6},
                           {{Layer::kAgents, 3, -1, 1}, 4, true, 6, 40},
                           {{Layer::kAgents, -1, 0, 0}, 0, false, 4, 24},
                           {{Layer::kTargets, 0, 9, 0}, 7, false, 3, 24}}) {
    ChunkLife life(++seed, key, error_bound, is_coarse, most);
    for (int round = 0; round < rounds; ++round) {
      std::string block = life.step();
      if (round % 21 == 0) block = life.key();
      if (block.empty()) continue;
      std::string hex;
      for (const char byte : block) hex += fmt::format("{:02x}", static_cast<uint8_t>(byte));
      const OrderedJson line{{"block", hex},
                             {"sequence", life.truth().sequence},
                             {"error_bound", error_bound},
                             {"layer", key.layer},
                             {"tile_x", key.tile_x},
                             {"tile_y", key.tile_y},
                             {"page", key.page},
                             {"tracks", rows_of(life.tracks())}};
      lines += line.dump() + "\n";
    }
  }
  return lines;
}

// After a change to the encoder, run this once with HORDEWIRE_WRITE_VECTORS=1.
TEST(SharedVectors, AreWhatTheEncoderWrites) {
  const std::string made = make_vectors();
  if (std::getenv("HORDEWIRE_WRITE_VECTORS")) std::ofstream(kVectorsPath) << made;
  EXPECT_TRUE(read_file(kVectorsPath) == made);
}

TEST(SharedVectors, DecodeToTheirTracks) {
  Tracks tracks;
  std::istringstream lines(read_file(kVectorsPath));
  size_t count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    const OrderedJson vector = OrderedJson::parse(line);
    const std::string hex = vector["block"];
    std::string block;
    for (size_t i = 0; i < hex.size(); i += 2)
      block += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
    BitReader body(block);
    const BlockHead head = read_head(body).value();
    ASSERT_EQ(head.key,
              (ChunkKey{vector["layer"], vector["tile_x"], vector["tile_y"], vector["page"]}));
    ASSERT_TRUE(read_body(body, head, vector["sequence"], vector["error_bound"], tracks));
    ASSERT_EQ(rows_of(tracks), vector["tracks"]) << "line " << count + 1;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace hordewire
