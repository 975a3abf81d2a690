// The compact encoding: its codes, its tracks, and how a client follows a chain.

#include <gtest/gtest.h>

#include <numbers>

#include "proto/wire/held_chunk.h"
#include "proto/wire/plain.h"
#include "tests/support/chunk_life.h"
#include "tests/support/records.h"

namespace hordewire {
namespace {

using Outcome = HeldChunk::Outcome;

Outcome give(HeldChunk& held, std::string_view block, uint64_t sequence, int32_t error_bound) {
  BitReader body(block);
  const std::optional<BlockHead> head = read_head(body);
  if (!head) return Outcome::kDamaged;
  const Outcome outcome = held.take(block, *head, body, {sequence}, error_bound);
  for (Outcome next = outcome; next == Outcome::kChanged;) next = held.catch_up(error_bound);
  return outcome;
}

bool are_same(const Tracks& held, const Tracks& sent) {
  return std::ranges::equal(held.list(), sent.list(), [](const Track& one, const Track& other) {
    return one.record == other.record && one.velocity == other.velocity;
  });
}

TEST(TrackFormat, AGapHasAsManyPlainBitsAsTheProtocolSays) {
  for (size_t total = 1; total <= kMaxChunkRecords; ++total) {
    for (size_t count = 1; count <= total; ++count)
      ASSERT_EQ(track_format::gap_bits(count, total), std::bit_width((total - count) / count / 2));
  }
}

TEST(Codes, OfEverySizeComeBackFromAnyBit) {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 20'000; ++round) {
    const unsigned order = round % 32;
    const uint32_t value = round % 7 == 0 ? UINT32_MAX : random() >> random() % 32;
    std::array<char, 64> bytes{};
    BitWriter out(bytes.data());
    out.rice(round % 130, 0);
    out.golomb(value, order);
    out.wide(value);
    out.signed_golomb(static_cast<int32_t>(value), order);
    BitReader in(out.bytes());
    ASSERT_EQ(in.unary(), round % 130);
    ASSERT_EQ(in.golomb(order), value);
    ASSERT_EQ(in.wide(), value);
    ASSERT_EQ(in.signed_golomb(order), static_cast<int32_t>(value));
    ASSERT_TRUE(in.has_ended());
  }
}

TEST(Tracks, AHeadingIsWithinAStepOfTheTrueAngle) {
  for (int32_t x = -32'767; x <= 32'767; x += 331) {
    for (int32_t y = -32'767; y <= 32'767; y += 337) {
      const auto exact =
          static_cast<int32_t>(std::lround(std::atan2(y, x) * 128 / std::numbers::pi));
      const Shorts heading = headings_of(Shorts{int16_t(x)}, Shorts{int16_t(y)});
      ASSERT_LE(std::abs(turns_between(Shorts{int16_t(exact)}, heading)[0]), 1) << x << " " << y;
    }
  }
}

TEST(Tracks, AHeadingIsTheProtocolsFormulaForEverySlope) {
  std::mt19937 random(4);
  for (int round = 0; round < 200'000; ++round) {
    const auto run = static_cast<int16_t>(1 + (random() % INT16_MAX >> round % 8));
    // These are the slopes that lie nearest to a whole number.
    const auto rise = static_cast<int16_t>((run * (round % 257) + round % 2 * 255) / 256);
    const int slope = 256 * rise / run;
    ASSERT_EQ(headings_of(Shorts{run}, Shorts{rise})[0],
              (slope * (11'008 - 11 * slope) + 32'768) >> 16)
        << rise << " over " << run;
  }
}

TEST(Tracks, ASumOfVelocitiesStopsAtTheFastestEitherWay) {
  constexpr std::array<int16_t, 9> kValues{-32'767, -32'766, -6'144, -1,    0,
                                           1,       6'144,   32'766, 32'767};
  for (const int16_t a : kValues) {
    for (const int16_t b : kValues)
      EXPECT_EQ(shorts::limited_sum(Shorts{a}, Shorts{b})[0], Track::to_velocity(a + b));
  }
}

TEST(Tracks, AReaderHasTheWritersWhereverItJoinsAndTheyAreWithinTheBound) {
  for (uint32_t seed = 0; seed < 120; ++seed) {
    const int32_t error_bound = std::array{4, 0, 1, 7, 64}[seed % 5];
    const ChunkKey key{seed % 11 == 0 ? Layer::kTargets : Layer::kAgents,
                       static_cast<int32_t>(seed * 37 % 1024) - 512, -3, seed};
    const bool is_coarse = seed % 3 == 0;
    const int32_t bound = Tolerance::of(error_bound, key.layer, is_coarse).bound;
    ChunkLife life(seed, key, error_bound, is_coarse, seed % 2 == 0 ? kMaxChunkRecords : 9);
    std::vector<HeldChunk> readers;
    for (int round = 0; round < 80; ++round) {
      const std::string step = life.step();
      const ChunkTruth& truth = life.truth();
      for (HeldChunk& reader : readers) {
        if (step.empty()) break;
        ASSERT_EQ(give(reader, step, truth.sequence, error_bound), Outcome::kChanged) << seed;
      }
      if (round % 13 == 0)
        give(readers.emplace_back(std::pmr::get_default_resource()), life.key(), truth.sequence,
             error_bound);
      for (const HeldChunk& reader : readers)
        ASSERT_TRUE(are_same(reader.tracks(), life.tracks())) << seed << " at " << round;
      ASSERT_TRUE(std::ranges::equal(life.tracks().list(), truth.records,
                                     [&](const Track& track, const Record& record) {
                                       return is_within(track.record, record,
                                                        truth.is_paused ? 0 : bound);
                                     }))
          << seed << " at " << round;
      const Records records(truth.records.begin(), truth.records.end());
      ASSERT_EQ(decode_plain(encode_plain(key, records)), records);
      ASSERT_EQ(key_of(encode_plain(key, records)), key);
    }
  }
}

TEST(Tracks, BlocksMayComeInAnyOrderAndTwice) {
  std::mt19937 random(2);
  for (uint32_t seed = 0; seed < 40; ++seed) {
    ChunkLife life(seed, {}, 4, false, 20);
    std::vector<std::pair<uint64_t, std::string>> blocks{{life.truth().sequence, life.key()}};
    for (int round = 0; round < 25; ++round) {
      const std::string step = life.step();
      if (!step.empty()) blocks.insert(blocks.end(), 2, {life.truth().sequence, step});
      if (round == 9) blocks.emplace_back(life.truth().sequence, life.key());
    }
    std::ranges::shuffle(blocks, random);
    HeldChunk held(std::pmr::get_default_resource());
    for (const auto& [sequence, block] : blocks)
      ASSERT_NE(give(held, block, sequence, 4), Outcome::kDamaged);
    EXPECT_TRUE(are_same(held.tracks(), life.tracks())) << seed;
    EXPECT_FALSE(held.is_behind());
  }
}

TEST(Tracks, ADamagedBlockIsRefusedOrStillWellFormed) {
  std::mt19937 random(3);
  ChunkLife life(3, {}, 4, false, 60);
  int refused = 0;
  for (int round = 0; round < 10'000; ++round) {
    Tracks tracks = life.tracks();
    std::string block = life.step();
    if (block.empty() || round % 5 == 0) block = life.key();
    block[random() % block.size()] = static_cast<char>(random());
    if (round % 4 == 0) block.resize(random() % block.size());
    BitReader body(block);
    const std::optional<BlockHead> head = read_head(body);
    refused += head && read_body(body, *head, life.truth().sequence, 4, tracks) ? 0 : 1;
    ASSERT_LE(tracks.size(), kMaxChunkRecords);
    ASSERT_EQ(
        std::ranges::adjacent_find(tracks.details(), std::greater_equal(), &Tracks::Details::id),
        tracks.details().end());
  }
  EXPECT_GT(refused, 5000);
}

/// Sixty-four agents that go as `move(record, snapshot)` says. Returns each snapshot's step.
std::vector<std::string> steps_of(int snapshots, Tracks& tracks, auto move) {
  Records records(64);
  for (uint32_t i = 0; i < records.size(); ++i) records[i].id = i;
  start_tracks({}, {.error_bound = 4, .records = records}, tracks);
  std::vector<std::string> steps(snapshots);
  for (int snapshot = 0; snapshot < snapshots; ++snapshot) {
    const Records previous = records;
    for (Record& record : records) move(record, snapshot);
    write_step({.age = 1}, {snapshot + 1U, false, 4, records, previous, {}}, tracks,
               steps[snapshot]);
  }
  return steps;
}

TEST(Tracks, SteadyMotionSoonCostsUnderABitAndAHalf) {
  Tracks tracks;
  const auto steps = steps_of(90, tracks, [](Record& record, int snapshot) {
    record.values[Record::kX] = static_cast<int32_t>(snapshot * (10 + 0.13 * record.id));
  });
  size_t bytes = 0;
  for (const std::string& step : std::span(steps).last(60)) bytes += step.size();
  EXPECT_LT(8.0 * static_cast<double>(bytes) / 60 / 64, 1.5);
}

TEST(Tracks, AnAgentThatStopsIsExactWithinFourSnapshotsAndThenCostsNothing) {
  Tracks tracks;
  const auto steps = steps_of(30, tracks, [](Record& record, int snapshot) {
    if (snapshot >= 20) return;
    record.values[Record::kY] += 13;
    record.values[Record::kFacing] = 70;
  });
  for (const Track& track : tracks.list()) {
    EXPECT_EQ(track.record, (Record{track.record.id, {0, 260, 70}}));
    EXPECT_FALSE(track.is_moving());
  }
  for (const std::string& step : std::span(steps).subspan(24)) EXPECT_EQ(step, "");
}

TEST(Tracks, OnALevelFloorAfterAStairTheHeightIsExact) {
  Tracks tracks;
  steps_of(25, tracks, [](Record& record, int snapshot) {
    record.values[Record::kX] += 17;
    if (snapshot < 20) record.values[Record::kZ] += static_cast<int32_t>(record.id % 9);
  });
  for (const Track& track : tracks.list()) {
    EXPECT_EQ(track.record.values[Record::kZ], 20 * (track.record.id % 9));
    EXPECT_EQ(track.velocity[2], 0);
  }
}

}  // namespace
}  // namespace hordewire
