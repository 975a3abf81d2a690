#include "server/room/scene_pages.h"

#include <gtest/gtest.h>

#include <random>

#include "proto/wire/bytes.h"
#include "proto/wire/protocol.h"
#include "proto/wire/scene_mirror.h"

namespace hordewire {
namespace {

v1::SceneUpdate read_update(const std::vector<SharedBlock>& blocks) {
  MessageReader reader;
  for (const SharedBlock& block : blocks) reader.feed(*block);
  std::string joined;
  v1::ServerMessage message;
  while (const auto bytes = *reader.next(kMaxServerMessageBytes)) {
    EXPECT_TRUE(parse_message(*bytes, message));
    joined += message.part().data();
    if (!message.part().last()) continue;
    EXPECT_GT(joined.size(), kMaxPartBytes);
    EXPECT_TRUE(parse_message(joined, message));
  }
  EXPECT_TRUE(message.has_scene_update());
  return message.scene_update();
}

TEST(ScenePages, WhoeverJoinsGetsTheSumOfAllChangesAndAChangeEncodesLittle) {
  std::mt19937 random(1);
  SceneEncoder encoder;
  ScenePages pages;
  SceneMirror truth;
  for (int round = 0; round < 400; ++round) {
    v1::SceneUpdate update;
    const bool grows = round % 200 < 100;
    const size_t changes = round % 10 == 0 ? 60 : 1;
    for (size_t i = 0; i < changes; ++i) {
      if (!grows && !truth.obstacles.empty()) {
        update.add_removed_obstacles(
            std::next(truth.obstacles.begin(), static_cast<int>(random() % truth.obstacles.size()))
                ->first);
        continue;
      }
      v1::Obstacle& obstacle = *update.add_obstacles();
      obstacle.set_id(std::to_string(random() % 900));
      obstacle.add_tags(std::string(random() % 400 == 0 ? 70'000 : random() % 300, 't'));
    }
    random() % 2 == 0 ? update.add_targets()->set_number(random() % 9)
                      : update.add_removed_targets(random() % 9);
    truth.apply(update);
    const SceneNews news = encoder.encode(update);
    if (changes == 1) {
      EXPECT_LE(news.pages.size(), 5);
    }
    pages.apply(news);

    const v1::SceneUpdate whole = read_update(pages.whole());
    ASSERT_EQ(whole.obstacles_size(), truth.obstacles.size()) << round;
    ASSERT_EQ(whole.targets_size(), truth.targets.size()) << round;
    auto sent = whole.obstacles().begin();
    for (const auto& [id, obstacle] : truth.obstacles)
      ASSERT_EQ(sent++->SerializeAsString(), obstacle.SerializeAsString()) << round;
  }
}

}  // namespace
}  // namespace hordewire
