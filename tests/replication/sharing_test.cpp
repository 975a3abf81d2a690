#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "proto/wire/replica.h"
#include "server/replication/replicator.h"
#include "tests/support/records.h"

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
        v1::Deaths deaths;
        ASSERT_TRUE(deaths.ParseFromString(*block));
        for (const uint32_t id : deaths.ids())
          ASSERT_EQ(std::erase_if(unreported, [&](Death death) { return death.id == id; }), 1);
      }
      ASSERT_THAT(unreported, testing::IsEmpty());
    }
  }
}

TEST(Replicator, AnAcknowledgementThatIsInTimeCountsHoweverManySnapshotsHavePassed) {
  Snapshot snapshot;
  snapshot[Layer::kAgents].records = {{.id = 1}};
  ChunkTable table;
  Replicator viewer(v1::ENCODING_COMPACT, std::chrono::milliseconds(1), 1e6);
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

TEST(Replicator, AReliableClientThatSkipsSnapshotsGetsEveryStepOnceAndInOrder) {
  struct Reader {
    Replicator viewer{v1::ENCODING_COMPACT, std::chrono::milliseconds(50), 1e7};
    std::map<ChunkKey, uint64_t> stepped_at;
  };
  std::array<Reader, 12> readers;
  Roamers roamers(1);
  ChunkTable table;
  std::mt19937 random(1);
  size_t late_steps = 0;
  for (uint64_t sequence = 1; sequence <= 40; ++sequence) {
    table.update(roamers.next());
    const Instant now = Instant() + std::chrono::milliseconds(50 * sequence);
    for (Reader& reader : readers) {
      if (random() % 3 == 0) continue;
      const auto read = [&](const std::string& block, uint64_t of) {
        BitReader body(block);
        const BlockHead head = read_head(body).value();
        uint64_t& stepped_at = reader.stepped_at[head.key];
        ASSERT_TRUE(head.is_key || stepped_at == of - head.age);
        stepped_at = head.is_key ? of - head.age : of;
        late_steps += of < sequence ? 1 : 0;
      };
      v1::Ack ack;
      reader.viewer.send_frames(now, table, Disc::everything(), true, [&](std::string_view bytes) {
        v1::ServerMessage message;
        ASSERT_TRUE(parse_message(bytes, message));
        ack.add_runs(message.frame().number());
        ack.add_runs(1);
        for (const v1::LateBlocks& late : message.frame().late_blocks()) {
          for (const std::string& block : late.blocks()) read(block, late.sequence());
        }
        for (const std::string& block : message.frame().compact_blocks()) read(block, sequence);
      });
      reader.viewer.acknowledge(now, ack);
    }
  }
  EXPECT_GT(late_steps, 500);
}

TEST(Replicator, AChunkWhoseKeyIsTooLongForADatagramComesPlain) {
  Snapshot snapshot{.error_bound = 4};
  ChunkTable table;
  Replicator viewer(v1::ENCODING_COMPACT, std::chrono::seconds(1), 1e6);
  Replica replica;
  replica.start({.error_bound = 4}, false);
  Records& records = snapshot[Layer::kAgents].records;
  int plain_blocks = 0;
  for (snapshot.sequence = 1; snapshot.sequence <= 2; ++snapshot.sequence) {
    records.clear();
    for (uint32_t id = 1; id <= 120; ++id) {
      const int32_t far = (id + snapshot.sequence) % 2 == 0 ? 2000 : 0;
      records.push_back({id, {far, far}});
    }
    table.update(snapshot);
  }
  viewer.send_frames({}, table, Disc::everything(), false, [&](std::string_view bytes) {
    v1::ServerDatagram datagram;
    ASSERT_LE(bytes.size() + kSealBytes, kMaxDatagramBytes);
    ASSERT_TRUE(parse_message(bytes, datagram) && replica.apply(datagram.frame()));
    plain_blocks += datagram.frame().plain_blocks_size();
  });
  EXPECT_GT(plain_blocks, 0);
  for (const Record& record : records) {
    const Replica::Entity* held = replica.find(Layer::kAgents, record.id);
    ASSERT_TRUE(held && is_within(held->record, record, 0));
  }
}

TEST(Replicator, AChunkThatWakesFromALongRestDoesNotSetBackWhatIsSynced) {
  Snapshot snapshot;
  snapshot[Layer::kAgents].records = {{.id = 1}};
  ChunkTable table;
  Replicator viewer(v1::ENCODING_COMPACT, std::chrono::milliseconds(100), 1e6);
  const auto send_next = [&] {
    ++snapshot.sequence;
    table.update(snapshot);
    const Instant now = Instant() + std::chrono::milliseconds(100 * snapshot.sequence);
    v1::ServerDatagram datagram;
    viewer.send_frames(now, table, Disc::everything(), false,
                       [&](std::string_view bytes) { parse_message(bytes, datagram); });
    v1::Ack ack;
    ack.add_runs(datagram.frame().number());
    ack.add_runs(1);
    viewer.acknowledge(now, ack);
    return datagram.frame().synced_age();
  };
  for (int i = 0; i < 40; ++i) send_next();
  ASSERT_EQ(send_next(), 0);
  ++snapshot[Layer::kAgents].records[0].values[Record::kX];
  EXPECT_EQ(send_next(), 1);
}

TEST(Replicator, EverybodyInTheCircleIsSentWhicheverChunkHasKeptThem) {
  Roamers roamers(1);
  ChunkTable table;
  for (int round = 0; round < 8; ++round) table.update(roamers.next());
  const Snapshot& snapshot = roamers.next();
  table.update(snapshot);
  std::mt19937 random(2);
  std::uniform_real_distribution<double> meters(-40, 40);
  for (int trial = 0; trial < 300; ++trial) {
    const Disc view{{meters(random), meters(random)}, std::abs(meters(random))};
    Replicator viewer(v1::ENCODING_COMPACT, std::chrono::seconds(1), 1e6);
    Replica replica;
    viewer.send_frames({}, table, view, true, [&](std::string_view bytes) {
      v1::ServerMessage message;
      ASSERT_TRUE(parse_message(bytes, message) && replica.apply(message.frame()));
    });
    for (const Record& record : snapshot.layers[0].records) {
      const Vec2 at = Vec2{1.0 * record.values[Record::kX], 1.0 * record.values[Record::kY]} *
                      (1.0 / kWireUnitsPerMeter);
      ASSERT_TRUE(length(at - view.center) > view.radius || replica.find(Layer::kAgents, record.id))
          << "trial " << trial;
    }
  }
}

TEST(Replicator, UnderStrainFramesHaveOneLengthAndStillDecode) {
  for (const bool pads : {false, true}) {
    Roamers roamers(1);
    ChunkTable table;
    const Snapshot& snapshot = roamers.next();
    table.update(snapshot);
    Replicator viewer(v1::ENCODING_COMPACT, std::chrono::seconds(1), 1e6);
    viewer.pad_frames(pads);
    Replica replica;
    std::vector<size_t> lengths;
    viewer.send_frames({}, table, Disc::everything(), false, [&](std::string_view bytes) {
      v1::ServerDatagram datagram;
      ASSERT_TRUE(parse_message(bytes, datagram) && replica.apply(datagram.frame()));
      ASSERT_LE(bytes.size() + kSealBytes, kMaxDatagramBytes);
      ASSERT_TRUE(pads || datagram.padding().empty());
      lengths.push_back(bytes.size());
    });
    EXPECT_EQ(replica.entities(Layer::kAgents).size(), snapshot.layers[0].records.size());
    EXPECT_EQ(std::ranges::count(lengths, std::ranges::max(lengths)) >= 3, pads)
        << testing::PrintToString(lengths);
  }
}

}  // namespace
}  // namespace hordewire
