#include "server/room/scene_pages.h"

#include <fmt/format.h>

#include <ranges>

#include "proto/wire/bytes.h"
#include "proto/wire/protocol.h"

namespace hordewire {
namespace {

/// A page that has grown to twice this is split.
constexpr size_t kScenePageBytes = 12 * kKiB;

/// This sorts after all other keys.
constexpr const char* kSurfaceKey = "z";

std::string numbered_key(char kind, uint32_t number) {
  return fmt::format("{}{:08x}", kind, number);
}

}  // namespace

SceneNews SceneEncoder::encode(const v1::SceneUpdate& update) {
  using Update = v1::SceneUpdate;
  SceneNews news{frame_server_message(
      as_field(v1::ServerMessage::kSceneUpdateFieldNumber, update.SerializeAsString()))};
  std::set<std::string> changed;
  const auto touch = [&](std::string key) {
    changed.insert(*std::prev(page_starts_.upper_bound(key)));
    return key;
  };
  const auto put = [&](const std::string& key, int field, const auto& item) {
    items_[touch(key)] = as_field(field, item.SerializeAsString());
  };
  for (const std::string& id : update.removed_obstacles()) items_.erase(touch("o" + id));
  for (const uint32_t number : update.removed_targets()) {
    items_.erase(touch(numbered_key('t', number)));
    news.target_names[number] = "";
  }
  for (const v1::Obstacle& obstacle : update.obstacles())
    put("o" + obstacle.id(), Update::kObstaclesFieldNumber, obstacle);
  for (const std::string& id : update.removed_links()) items_.erase(touch("l" + id));
  for (const v1::Link& link : update.links()) put("l" + link.id(), Update::kLinksFieldNumber, link);
  // It is large and never changes, so it has a page to itself.
  if (update.has_surface()) {
    page_starts_.insert(kSurfaceKey);
    put(kSurfaceKey, Update::kSurfaceFieldNumber, update.surface());
  }
  for (const v1::ProfileInfo& profile : update.profiles())
    put(numbered_key('p', profile.number()), Update::kProfilesFieldNumber, profile);
  for (const v1::TargetInfo& target : update.targets()) {
    put(numbered_key('t', target.number()), Update::kTargetsFieldNumber, target);
    news.target_names[target.number()] = target.id();
  }
  for (const std::string& start : changed) encode_page(start, news);
  return news;
}

void SceneEncoder::encode_page(const std::string& start, SceneNews& news) {
  const auto next_start = page_starts_.upper_bound(start);
  const auto end =
      next_start == page_starts_.end() ? items_.end() : items_.lower_bound(*next_start);
  const std::ranges::subrange items(items_.lower_bound(start), end);
  size_t total = 0;
  for (const auto& [key, item] : items) total += item.size();
  if (total == 0 && !start.empty()) page_starts_.erase(start);

  std::string first_key = start;
  std::string fields;
  const auto end_page = [&] {
    std::string parts;
    append_parts(parts, fields, false);
    news.pages[first_key] = {to_block(std::move(parts)), fields.size()};
    fields.clear();
  };
  for (const auto& [key, item] : items) {
    if (total > 2 * kScenePageBytes && !fields.empty() &&
        fields.size() + item.size() > kScenePageBytes) {
      end_page();
      page_starts_.insert(first_key = key);
    }
    fields += item;
  }
  end_page();
}

void ScenePages::apply(const SceneNews& news) {
  for (const auto& [start, page] : news.pages)
    page.bytes == 0 ? void(pages_.erase(start)) : void(pages_[start] = page);
}

std::vector<SharedBlock> ScenePages::whole() const {
  size_t bytes = 0;
  for (const auto& [start, page] : pages_) bytes += page.bytes;
  std::string head = field_head(v1::ServerMessage::kSceneUpdateFieldNumber, bytes);
  // Each page of so small a scene is one part.
  if (bytes <= kMaxPartBytes) {
    for (const auto& [start, page] : pages_)
      head.append(*page.parts, page.parts->size() - page.bytes);
    return {frame_server_message(head)};
  }
  const auto as_part = [](std::string_view data, bool last) {
    std::string part;
    append_parts(part, data, last);
    return to_block(std::move(part));
  };
  std::vector<SharedBlock> blocks{as_part(head, false)};
  for (const auto& [start, page] : pages_) blocks.push_back(page.parts);
  blocks.push_back(as_part("", true));
  return blocks;
}

}  // namespace hordewire
