#include "server/store/records.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace hordewire {
namespace {

class Segment : public testing::Test {
 protected:
  Segment() {
    for (uint64_t tick = 0; tick < 6; ++tick) {
      stored::Entry entry;
      entry.set_tick(tick);
      if (tick > 0) entry.set_state_hash(std::string(7 * tick, 'a'));
      starts_.push_back(bytes_.size());
      append_record(bytes_, entry);
    }
  }
  /// How many entries it gives.
  static Result<size_t> read(const std::string& bytes, uint64_t position = 9) {
    Result<RecordReader> reader = RecordReader::open("r/9.journal", bytes, position);
    if (!reader) return reader.fault();
    stored::Entry entry;
    for (size_t count = 0;; ++count) {
      const Result<bool> found = reader->next(entry);
      if (!found) return found.fault();
      if (!*found) return count;
      EXPECT_EQ(entry.tick(), count);
    }
  }
  size_t starts_up_to(size_t offset) const {
    return std::ranges::upper_bound(starts_, offset) - starts_.begin();
  }

  std::string bytes_ = start_of_file(9);
  std::vector<size_t> starts_;
};

TEST_F(Segment, CutAtAnyByteItGivesTheWholeRecordsBeforeTheCut) {
  EXPECT_EQ(*read(bytes_), 6);
  for (size_t size = 0; size < bytes_.size(); ++size) {
    const size_t whole = std::max<size_t>(starts_up_to(size), 1) - 1;
    EXPECT_EQ(*read(bytes_.substr(0, size)), whole) << size;
  }
}

TEST_F(Segment, ZerosOrRubbishAfterItAreATornTail) {
  for (const char filler : {'\0', '\xff', 'x'})
    EXPECT_EQ(*read(bytes_ + std::string(5000, filler)), 6);
}

TEST_F(Segment, AnyBitFlippedBeforeTheLastRecordIsAnErrorWithTheRecordsOffset) {
  for (size_t bit = 0; bit < 8 * bytes_.size(); ++bit) {
    std::string damaged = bytes_;
    damaged[bit / 8] ^= static_cast<char>(1 << bit % 8);
    const Result<size_t> count = read(damaged);
    const size_t record = starts_up_to(bit / 8);
    if (record == starts_.size()) {
      EXPECT_EQ(*count, 5);
      continue;
    }
    ASSERT_FALSE(count) << bit;
    const size_t offset = record > 0 ? starts_[record - 1] : bit / 64 > 0 ? 8 : 0;
    EXPECT_THAT(count.fault().text(), testing::StartsWith("r/9.journal: is damaged at offset " +
                                                          std::to_string(offset) + ":"));
  }
}

TEST_F(Segment, ANewerFormatAndAChangedNameAreRefusedAsSuch) {
  EXPECT_EQ(read(bytes_, 8).fault().message, "has been renamed: its number was 9");
  stored::Header header;
  header.set_format_version(kFormatVersion + 1);
  std::string newer = bytes_.substr(0, 8);
  append_record(newer, header);
  EXPECT_THAT(read(newer).fault().message, testing::HasSubstr("use a newer one"));
}

}  // namespace
}  // namespace hordewire
