#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "proto/wire/replica.h"
#include "server/stream/viewer.h"

namespace hordewire {
namespace {

/// Agents that roam a few tiles, die and are born, with ids that are `stride` apart.
class Roamers {
 public:
  explicit Roamers(uint32_t stride) : stride_(stride) {}

  const Snapshot& next() {
    auto& [records, deaths] = snapshot_[Layer::kAgents];
    deaths.clear();
    std::erase_if(records, [&](const Record& record) {
      const bool dies = random_() % 50 == 0;
      if (dies) deaths.push_back({record.id, 7});
      return dies;
    });
    for (Record& record : records) {
      for (const size_t axis : {Record::kX, Record::kY}) record.values[axis] += within(100);
    }
    while (records.size() < 1500) records.push_back({id_ += stride_, {within(3000), within(3000)}});
    std::ranges::shuffle(records, random_);
    ++snapshot_.sequence;
    return snapshot_;
  }

 private:
  int32_t within(int32_t most) { return std::uniform_int_distribution(-most, most)(random_); }

  std::mt19937 random_{3};
  uint32_t stride_;
  uint32_t id_ = 0;
  Snapshot snapshot_;
};

Records by_id(Records records) {
  std::ranges::sort(records, {}, &Record::id);
  return records;
}

TEST(ChunkTable, HoldsEachRecordOnceAndEachDeathWhateverTheIdsHaveInCommon) {
  for (const uint32_t stride : {1U, 1U << 9}) {
    Roamers roamers(stride);
    ChunkTable table;
    for (int round = 0; round < 30; ++round) {
      const Snapshot& snapshot = roamers.next();
      table.update(snapshot);
      Records held;
      for (const auto& listing : table.chunks()) {
        const Records& records = listing.chunk->records();
        ASSERT_TRUE(std::ranges::is_sorted(records, {}, &Record::id));
        held.insert(held.end(), records.begin(), records.end());
      }
      ASSERT_EQ(by_id(held), by_id(snapshot.layers[0].records));
      std::vector<Death> unreported = snapshot.layers[0].deaths;
      for (const auto& [tile, block] : table.deaths()) {
        v1::Frame frame;
        ASSERT_TRUE(frame.ParseFromString(*block));
        for (const uint32_t id : frame.deaths(0).ids())
          ASSERT_EQ(std::erase_if(unreported, [&](Death death) { return death.id == id; }), 1);
      }
      ASSERT_THAT(unreported, testing::IsEmpty());
    }
  }
}

TEST(Viewer, AnAcknowledgementThatIsInTimeCountsHoweverManySnapshotsHavePassed) {
  Snapshot snapshot;
  snapshot[Layer::kAgents].records = {{.id = 1}};
  ChunkTable table;
  Viewer viewer(v1::ENCODING_COMPACT, std::chrono::milliseconds(1), 1e6);
  const auto blocks_in_next = [&] {
    ++snapshot.sequence;
    table.update(snapshot);
    v1::ServerDatagram datagram;
    viewer.send_frames(Instant() + std::chrono::milliseconds(snapshot.sequence), table,
                       Disc::everything(), false,
                       [&](std::string_view bytes) { parse_message(bytes, datagram); });
    return datagram.frame().compact_blocks_size();
  };
  for (int i = 0; i < 100; ++i) ASSERT_EQ(blocks_in_next(), 1);
  v1::Ack first;
  first.add_runs(1);
  first.add_runs(1);
  viewer.acknowledge(Instant() + std::chrono::milliseconds(100), first);
  EXPECT_EQ(blocks_in_next(), 0);
}

TEST(Viewer, UnderStrainFramesHaveOneLengthAndStillDecode) {
  for (const double strain : {0.0, 0.5}) {
    Roamers roamers(1);
    ChunkTable table;
    const Snapshot& snapshot = roamers.next();
    table.update(snapshot);
    Viewer viewer(v1::ENCODING_COMPACT, std::chrono::seconds(1), 1e6);
    viewer.press(strain);
    Replica replica;
    std::vector<size_t> lengths;
    viewer.send_frames({}, table, Disc::everything(), false, [&](std::string_view bytes) {
      v1::ServerDatagram datagram;
      ASSERT_TRUE(parse_message(bytes, datagram) && replica.apply(datagram.frame()));
      ASSERT_LE(bytes.size() + kSealBytes, kMaxDatagramBytes);
      ASSERT_TRUE(strain > 0 || datagram.padding().empty());
      lengths.push_back(bytes.size());
    });
    EXPECT_EQ(replica.entities(Layer::kAgents).size(), snapshot.layers[0].records.size());
    EXPECT_EQ(std::ranges::count(lengths, std::ranges::max(lengths)) >= 3, strain > 0)
        << testing::PrintToString(lengths);
  }
}

}  // namespace
}  // namespace hordewire
