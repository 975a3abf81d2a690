#include <gtest/gtest.h>

#include "proto/schema/reflect.h"
#include "proto/wire/framing.h"
#include "proto/wire/plain.h"
#include "proto/wire/seal.h"

namespace hordewire {
namespace {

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
