#pragma once

// A room's surface, obstacles, links, profiles and target names are kept encoded, in pages. A
// change encodes one page again, on the room's thread, and a client who joins is sent the pages as
// they are.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "hordewire/v1/stream.pb.h"
#include "proto/wire/framing.h"

namespace hordewire {

/// Some fields of a `SceneUpdate`, as `Part`s.
struct ScenePage {
  SharedBlock parts;
  /// This counts the fields alone. A page with no bytes is gone.
  size_t bytes = 0;
};

/// One change to the scene.
struct SceneNews {
  SharedBlock framed;
  /// The pages that have changed, by the key of their first item.
  std::map<std::string, ScenePage> pages;
  /// The names of the targets that have come, by number. One that has gone has an empty name.
  std::map<uint32_t, std::string> target_names;
};

class SceneEncoder {
 public:
  SceneNews encode(const v1::SceneUpdate& update);

 private:
  void encode_page(const std::string& start, SceneNews& news);

  /// Each item is encoded as a field of a `SceneUpdate`.
  std::map<std::string, std::string> items_;
  std::set<std::string> page_starts_{""};
};

/// The sum of a room's `SceneNews`.
class ScenePages {
 public:
  void apply(const SceneNews& news);
  /// The one update that builds the scene from nothing.
  std::vector<SharedBlock> whole() const;

 private:
  std::map<std::string, ScenePage> pages_;
};

}  // namespace hordewire
