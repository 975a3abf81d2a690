#include <gtest/gtest.h>

#include <random>

#include "proto/schema/reflect.h"
#include "proto/wire/compact.h"
#include "proto/wire/framing.h"
#include "proto/wire/plain.h"
#include "proto/wire/rice.h"
#include "proto/wire/seal.h"

namespace hordewire {
namespace {

/// Chunks that drift, with agents coming and going and values of every size.
class Codec : public testing::Test {
 protected:
  int32_t value() { return static_cast<int32_t>(random_()) >> random_() % 32; }

  Records next_version(const Records& before) {
    Records after;
    const uint32_t settled = 1 + random_() % 40;
    for (Record record : before) {
      for (int32_t& column : record.values) column ^= random_() % settled == 0 ? value() : 0;
      if (random_() % 12 != 0) after.push_back(record);
    }
    for (size_t more = random_() % 30; more > 0 && after.size() < kMaxChunkRecords; --more) {
      const Record record{static_cast<uint32_t>(value()),
                          {value(), value(), value(), value(), 0, value()}};
      if (std::ranges::count(after, record.id, &Record::id) == 0) after.push_back(record);
    }
    for (Record& record : after) record.values[Record::kFacing] &= 255;
    std::ranges::sort(after, {}, &Record::id);
    return after;
  }

  static std::optional<Records> decode(std::string_view block, const Records& newer,
                                       const Records& older) {
    std::optional<CompactHeader> header = read_compact_header(block);
    if (!header) return {};
    header->baselines.newer.records = &newer;
    header->baselines.older.records = &older;
    return decode_compact(*header);
  }

  std::mt19937 random_{1};
};

TEST_F(Codec, BothEncodingsGiveBackWhatWentIn) {
  Records older;
  Records newer;
  for (int round = 0; round < 3000; ++round) {
    const Records now = next_version(newer);
    const ChunkKey key{Layer(round % 2), value() % 512, value() % 512,
                       static_cast<uint32_t>(round)};
    const uint32_t age = random_() % 8;
    const Baselines baselines{{age, &newer},
                              {age > 0 && round % 3 > 0 ? age + 1 + round % 7 : 0, &older}};
    const std::string block = encode_compact(key, now, baselines);
    ASSERT_EQ(read_compact_header(block).value_or(CompactHeader()).key, key);
    ASSERT_EQ(decode(block, newer, older), now) << round;
    ASSERT_EQ(decode_plain(encode_plain(key, now)), now);
    ASSERT_EQ(key_of(encode_plain(key, now)), key);
    older = std::exchange(newer, now);
  }
}

TEST(Groups, OfEverySizeAndWidthComeBackFromAnyBit) {
  std::mt19937 random(1);
  const auto below = [&](uint32_t bits) { return random() & ((uint64_t{1} << bits) - 1); };
  for (size_t size = 1; size <= kMaxChunkRecords; ++size) {
    for (uint32_t width = 0; width <= 32; ++width) {
      Group sent;
      const uint32_t outlier_width = std::min<uint32_t>(width + random() % 8, 32);
      const size_t outliers_from = random() % size;  // In a row, so that their codes fill a word.
      for (size_t i = 0; i < size; ++i)
        sent.push(below(i >= outliers_from && i < outliers_from + 8 ? outlier_width : width));
      std::array<char, BitWriter::kMostGroupBytes + 16> bytes{};
      BitWriter out(bytes.data());
      const size_t offset = random() % 8;
      out.put(0, offset);
      out.put_group(sent);
      out.put(0x5a, 8);

      BitReader in({bytes.data(), out.end()});
      in.get(offset);
      Group received;
      in.get_group(size, received);
      ASSERT_TRUE(std::ranges::equal(received.values(), sent.values())) << size << " " << width;
      ASSERT_EQ(in.get(8), 0x5a);
      ASSERT_TRUE(in.ok());
    }
  }
}

TEST_F(Codec, DamagedBlocksAreRefusedOrStillWellFormed) {
  Records newer;
  int refused = 0;
  for (int round = 0; round < 20'000; ++round) {
    const Records now = next_version(newer);
    std::string block = encode_compact({}, now, {{1, &newer}});
    block[random_() % block.size()] = static_cast<char>(random_());
    if (round % 4 == 0) block.resize(random_() % block.size());
    const Records decoded = decode(block, newer, newer).value_or(Records());
    refused += decoded.empty() ? 1 : 0;
    ASSERT_LE(decoded.size(), kMaxChunkRecords);
    ASSERT_EQ(std::ranges::adjacent_find(decoded, std::greater_equal(), &Record::id),
              decoded.end());
    newer = now;
  }
  EXPECT_GT(refused, 4000);
}

TEST_F(Codec, SteadyMotionCostsOnlyAHeaderAndUnknownColumnsAreSkipped) {
  std::array<Records, 3> versions;
  for (int32_t time = 0; time < 3; ++time) {
    for (int32_t i = 1; i <= 64; ++i)
      versions[time].push_back({uint32_t(i), {i * time, 900 - 3 * time, i, 3, 1, -i}});
  }
  const std::string block =
      encode_compact({}, versions[2], {{2, &versions[1]}, {4, versions.data()}});
  EXPECT_EQ(block.size(), 4);
  EXPECT_EQ(decode(block + "\x3f"
                           "abc",
                   versions[1], versions[0]),
            versions[2]);
}

TEST(Seal, OpensEachGenuineDatagramOnceInAnyOrder) {
  const std::string up = random_bytes(kKeyBytes);
  const std::string down = random_bytes(kKeyBytes);
  Seal client(7, up, down);
  Seal server(7, down, up);
  Seal::Buffer buffer;
  const auto opened = [&](std::string_view datagram) {
    return server.open(datagram, buffer).value_or(Seal::Opened{0, "refused"}).payload;
  };
  const std::string first = client.seal("first");
  const std::string late = client.seal("late");
  const std::string third = client.seal("third");
  EXPECT_EQ(third.find("third"), std::string::npos);
  for (size_t bit = 0; bit < 8 * third.size(); ++bit) {
    std::string forged = third;
    forged[bit / 8] = static_cast<char>(forged[bit / 8] ^ 1 << bit % 8);
    ASSERT_EQ(opened(forged), "refused");
  }
  EXPECT_EQ(opened(server.seal("reflected")), "refused");
  EXPECT_EQ(opened(third), "third");
  EXPECT_EQ(opened(first), "first");
  EXPECT_EQ(opened(first), "refused");
  for (int i = 0; i < 2000; ++i) client.seal("lost");
  EXPECT_EQ(opened(client.seal("newest")), "newest");
  EXPECT_EQ(opened(late), "refused");
}

TEST(Framing, MessagesSurviveAnySplitAndALongOneIsRefusedByItsLength) {
  const std::vector<std::string> sent{"", "a", std::string(300, 'b'), std::string(20'000, 'c')};
  std::string stream;
  for (const std::string& message : sent) append_message(stream, message);
  for (const size_t piece : {1, 7, 100'000}) {
    MessageReader reader;
    std::vector<std::string> received;
    for (size_t at = 0; at < stream.size(); at += piece) {
      reader.feed(std::string_view(stream).substr(at, piece));
      while (const auto message = *reader.next(20'000)) received.emplace_back(*message);
    }
    EXPECT_EQ(received, sent);
    reader.feed("\xa1\x9c\x01");  // 20,001
    EXPECT_EQ(reader.next(20'000).fault().code, FaultCode::kLimit);
  }
}

TEST(Columns, TheTableListsThoseOfAPlainBlockInOrder) {
#define HORDEWIRE_FIELD_NAME(name, field) #field,
  const std::vector<std::string> table{"ids", HORDEWIRE_RECORD_COLUMNS(HORDEWIRE_FIELD_NAME)};
#undef HORDEWIRE_FIELD_NAME
  std::vector<std::string> lists;
  for (const Field* field : fields_of(*v1::PlainBlock::descriptor())) {
    if (field->is_repeated()) lists.push_back(name_of(*field));
  }
  EXPECT_EQ(table, lists);
}

}  // namespace
}  // namespace hordewire
