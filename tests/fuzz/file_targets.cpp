#include <array>

#include "proto/schema/validate.h"
#include "proto/wire/framing.h"
#include "server/room/replay.h"
#include "sim/import/scene/scene_file.h"
#include "sim/import/scene/toml_document.h"
#include "tests/fuzz/targets.h"
#include "tests/support/fake_disk.h"
#include "tests/support/files.h"
#include "tests/support/random_commands.h"
#include "tests/support/scenario.h"
#include "tests/support/storeys.h"

namespace hordewire {
namespace {

constexpr std::array kLevelEndings{".map", ".tmx", ".tmj", ".obj"};

constexpr const char* kLayersMap =
    R"(<map orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16" infinite="1">
<tileset firstgid="1" tilewidth="16" tileheight="32" tilecount="4"><tileoffset x="4" y="0"/>
<tile id="0"><objectgroup><object x="0" y="0" width="8" height="8"><ellipse/></object></objectgroup></tile></tileset>
<group offsetx="8"><layer name="a"><data encoding="csv"><chunk x="-2" y="0" width="2" height="1">1,2147483649</chunk></data></layer>
<layer name="b"><data encoding="base64" compression="zlib"><chunk x="0" y="0" width="1" height="1">eJxjZGBgAAAACAAC</chunk></data></layer>
<objectgroup name="c"><object name="wall" x="1" y="2" rotation="30"><polygon points="0,0 20,0 9,30"/></object>
<object gid="1" x="5" y="40" width="16" height="32"/></objectgroup></group></map>)";

constexpr const char* kJsonMap =
    R"({"type": "map", "orientation": "orthogonal", "width": 2, "height": 2, "tilewidth": 8, "tileheight": 8,
"tilesets": [{"firstgid": 1, "tilewidth": 8, "tileheight": 8, "tiles": [{"id": 0, "properties": [{"name": "solid", "type": "bool", "value": true}]}]}],
"layers": [{"type": "tilelayer", "name": "a", "width": 2, "height": 2, "data": [1, 0, 0, 1]},
{"type": "objectgroup", "name": "b", "objects": [{"name": "wall", "x": 1, "y": 1, "polyline": [{"x": 0, "y": 0}, {"x": 9, "y": 4}]}]}]})";

constexpr const char* kMesh =
    "v 0 0 0\nv 9 0 0\nv 9 0 9\nv 0 0 9\nv 18 0 0\nv 9 0 4\nf 1/1/1 2 3 4\nf 2 -2 -1\n";

/// Not so long, and not so large, that a lawful journal passes for a hang.
bool is_light(const stored::Entry& entry) {
  return entry.tick() <= 4 && std::ranges::all_of(entry.submission().request().commands(),
                                                  [](const v1::Command& command) {
                                                    return command.spawn().count() <= 1000;
                                                  });
}

}  // namespace

/// The first byte chooses the kind of file.
void fuzz_level_files(std::string_view input) {
  static const TempDir dir;
  if (input.empty()) return;
  const std::string path = dir.write(
      std::string("level") + kLevelEndings[static_cast<uint8_t>(input[0]) % kLevelEndings.size()],
      input.substr(1));
  const Result<ImportedLevel> level = import_level(path, {});
  if (!level) return must_hold(!level.fault().field.empty(), "an error names its file");
  for (const v1::Obstacle& obstacle : level->obstacles)
    must_hold(!validate(obstacle), "what is imported is valid");
}

std::vector<std::string> level_file_seeds() {
  return {"0type octile\nheight 3\nwidth 4\nmap\n.@@.\n.T..\n....\n",
          "1" + example_scene("crypt.tmx"), std::string("1") + kLayersMap,
          std::string("2") + kJsonMap, std::string("3") + kMesh};
}

void fuzz_scene(std::string_view input) {
  const Result<TomlDocument> document = TomlDocument::parse(input, "s.toml");
  v1::Scene scene;
  if (!document || document->read(scene)) return;
  if (const MaybeFault fault = validate(scene))
    must_hold(document->locate(*fault).text().starts_with("s.toml"), "a fault names its file");
}

std::vector<std::string> scene_seeds() {
  return {playground(5), playground(5) + decks_over_the_playground()};
}

/// As a segment's own bytes, and as entries whose checksums are right.
void fuzz_journal(std::string_view input) {
  static const stored::Checkpoint start = [] {
    stored::Checkpoint saved;
    RoomState({.name = "r", .snapshot_every = 2}, Scenario(playground(10)).release(), false)
        .save(saved);
    return saved;
  }();
  FakeDisk disk;
  const RoomFolder folder(disk, "r");
  (*disk.create(folder.segment_path(0)))->append(input);
  JournalReader reader(folder, {0}, 0);
  stored::Entry entry;
  for (Result<bool> found = true; found && *found;) found = reader.next(entry);

  std::string segment = start_of_file(0);
  for (const std::string_view part : parts_of(input)) {
    if (entry.ParseFromString(std::string(part)) && is_light(entry)) append_record(segment, entry);
  }
  disk.newest(".journal") = segment;
  folder.write_checkpoint(0, start);
  Result<Replay> recovered = Replay::recover(folder, {});
  if (!recovered) return;
  stored::Checkpoint end;
  recovered->state().save(end);
  const auto again = RoomState::restore(end, {});
  must_hold(again && (*again)->simulation().state_hash() == end.state_hash(),
            "what is recovered can be stored again");
}

std::vector<std::string> journal_seeds() {
  std::vector<std::string> seeds(12);
  std::string segment = start_of_file(0);
  RandomCommands commands(2);
  for (size_t i = 0; i < 4 * seeds.size(); ++i) {
    stored::Entry entry;
    entry.set_tick(i % 4 / 2);
    save_submission({commands.next(), "me"}, *entry.mutable_submission());
    entry.mutable_submission()->mutable_request()->set_request_id("id");
    if (i % 4 == 3) entry.set_state_hash("0123");
    if (i % 8 == 2) entry.mutable_presence()->set_subject("you");
    append_message(seeds[i / 4], entry.SerializeAsString());
    if (i < 4) append_record(segment, entry);
  }
  seeds.push_back(segment);
  return seeds;
}

}  // namespace hordewire
