#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <sys/stat.h>
#include <zlib.h>
#include <zstd.h>

#include "base/hash.h"
#include "tests/import/levels.h"

namespace hordewire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using TiledFiles = LevelTest;

std::string packed(const std::vector<uint32_t>& gids, std::string_view compression) {
  std::vector<Bytef> raw(4 * gids.size());
  std::memcpy(raw.data(), gids.data(), raw.size());
  std::vector<Bytef> bytes(raw.size() + 1000);
  if (compression.empty()) {
    bytes = raw;
  } else if (compression == "zstd") {
    bytes.resize(ZSTD_compress(bytes.data(), bytes.size(), raw.data(), raw.size(), 1));
  } else {
    z_stream stream{.next_in = raw.data(),
                    .avail_in = static_cast<uInt>(raw.size()),
                    .next_out = bytes.data(),
                    .avail_out = static_cast<uInt>(bytes.size())};
    deflateInit2(&stream, 1, Z_DEFLATED, compression == "gzip" ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
    deflate(&stream, Z_FINISH);
    bytes.resize(stream.total_out);
    deflateEnd(&stream);
  }
  std::vector<Bytef> text(2 * bytes.size() + 4);
  const int size = EVP_EncodeBlock(text.data(), bytes.data(), static_cast<int>(bytes.size()));
  return {text.begin(), text.begin() + size};
}

std::string base64_layer(std::string_view compression, std::string_view text) {
  return fmt::format(
      "<layer name='Collision'><data encoding='base64' compression='{}'>\n {}\n </data></layer>",
      compression, text);
}

std::string tmj(std::string_view layers, std::string_view tilesets = "", Cell size = {10, 10}) {
  return fmt::format(R"({{"height": {}, "layers": [
{}], "tileheight": 16, "tilesets": [{}], "tilewidth": 16, "type": "map", "width": {}}})",
                     size.y, layers, tilesets, size.x);
}

TEST_F(TiledFiles, RandomMapsAreSolidExactlyWhereTheirTilesAreInEveryEncoding) {
  constexpr Cell kSize{13, 9};
  // Tile 1 fills its cell, and tile 2 the top left quarter.
  dir.write("set.tsx", tileset(tile_with("<object width='8' height='8'/>", 1)));
  const std::string set = "<tileset firstgid='1' source='set.tsx'/>";
  for (uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::vector<uint32_t> gids(kSize.x * kSize.y);
    for (size_t i = 0; i < gids.size(); ++i) {
      if (noise(seed, i, 0) * 12 > static_cast<double>(seed + 1)) continue;
      gids[i] = (noise(seed, i, 1) < 0.4 ? 1 : 2) | static_cast<uint32_t>(8 * noise(seed, i, 2))
                                                        << 29;
    }
    const auto xml = [&](const std::string& layer) {
      return load("a.tmx", tmx(set + layer, kSize));
    };
    const auto json = [&](const std::string& data) {
      return load("a.tmj", tmj("{" + data + R"(, "name": "Collision", "type": "tilelayer"})",
                               R"({"firstgid": 1, "source": "set.tsx"})", kSize));
    };
    const Loaded level = xml(fmt::format(
        "<layer name='Collision'><data encoding='csv'>{}</data></layer>", fmt::join(gids, ",\n")));
    EXPECT_EQ(level->level.solid_tiles, gids.size() - std::ranges::count(gids, 0));
    for (int y = 0; y < 2 * kSize.y; ++y) {
      for (int x = 0; x < 2 * kSize.x; ++x) {
        const uint32_t gid = gids[y / 2 * kSize.x + x / 2];
        const bool in_quarter = uint32_t(x % 2) == gid >> 31 && uint32_t(y % 2) == (gid >> 30 & 1);
        ASSERT_EQ(level.solid_at(Vec2{x + 0.5, y + 0.5} * 0.5),
                  (gid & 3) == 1 || ((gid & 3) == 2 && in_quarter));
      }
    }
    EXPECT_EQ(xml(fmt::format("<layer name='Collision'><data><tile gid='{}'/></data></layer>",
                              fmt::join(gids, "'/><tile gid='")))
                  .hash(),
              level.hash());
    EXPECT_EQ(json(fmt::format(R"("data": [{}])", fmt::join(gids, ", "))).hash(), level.hash());
    for (const char* compression : {"", "gzip", "zlib", "zstd"}) {
      const std::string text = packed(gids, compression);
      EXPECT_EQ(xml(base64_layer(compression, text)).hash(), level.hash()) << compression;
      EXPECT_EQ(json(fmt::format(R"("compression": "{}", "data": "{}", "encoding": "base64")",
                                 compression, text))
                    .hash(),
                level.hash());
    }
  }
}

TEST_F(TiledFiles, OldAndNewJsonSayWhatXmlSays) {
  const std::string xml = R"(<map infinite='1' tilewidth='16' tileheight='16'>
    <tileset firstgid='5' tilewidth='16' tileheight='16'><tileoffset x='2' y='3'/>
      <tile id='0'><properties><property name='solid' type='bool' value='true'/></properties></tile>
      <tile id='1'><image width='16' height='32'/>
        <objectgroup><object x='1' width='9' height='5'><ellipse/></object></objectgroup></tile>
    </tileset>
    <group offsetx='8'>
      <layer name='A'><data encoding='csv'>
        <chunk x='-4' y='-1' width='3' height='1'>5,6,7</chunk></data></layer>
      <objectgroup name='B'>
        <object class='wall' x='1.5' rotation='30'><polygon points='0,0 9,1 -2,7.5'/></object>
        <object type='wall' y='40'><polyline points='0,0 9,1'/></object>
        <object name='wall' width='8' height='20'><capsule/></object>
        <object type='wall' width='8' height='8'><text>A</text></object>
        <object width='8' height='8'><properties><property name='solid'>true</property></properties>
        </object>
      </objectgroup>
    </group></map>)";
  const auto json = [](const char* tiles, const char* properties) {
    return R"({"infinite": true, "tilewidth": 16, "tileheight": 16, "layers": [
      {"type": "imagelayer"},
      {"type": "group", "offsetx": 8, "layers": [
        {"type": "tilelayer", "name": "A",
         "chunks": [{"data": [5, 6, 7], "x": -4, "y": -1, "width": 3, "height": 1}]},
        {"type": "objectgroup", "name": "B", "objects": [
          {"class": "wall", "x": 1.5, "rotation": 30, "ellipse": false,
           "polygon": [{"x": 0, "y": 0}, {"x": 9, "y": 1}, {"x": -2, "y": 7.5}]},
          {"type": "wall", "y": 40, "polyline": [{"x": 0, "y": 0}, {"x": 9, "y": 1}]},
          {"name": "wall", "width": 8, "height": 20, "capsule": true},
          {"type": "wall", "width": 8, "height": 8, "text": {"text": "A"}},
          {"width": 8, "height": 8, "properties": )" +
           std::string(properties) + R"(}]}]}],
      "tilesets": [{"firstgid": 5, "tilewidth": 16, "tileheight": 16,
                    "tileoffset": {"x": 2, "y": 3}, )" +
           replaced(tiles, "SHAPE", R"("imagewidth": 16, "imageheight": 32, "objectgroup":
             {"objects": [{"x": 1, "width": 9, "height": 5, "ellipse": true}]})") +
           "}]}";
  };
  const Loaded level = load("a.tmx", xml);
  EXPECT_EQ(level.obstacles(), 6);
  EXPECT_EQ(load("a.tmj", json(R"("tiles": [{"id": 1, SHAPE},
                                   {"id": 0, "properties": [{"name": "solid", "value": true}]}])",
                               R"([{"name": "solid", "type": "bool", "value": true}])"))
                .hash(),
            level.hash());
  EXPECT_EQ(load("a.json", json(R"("tileproperties": {"0": {"solid": "true"}},
                                   "tiles": {"1": {SHAPE}})",
                                R"({"solid": true})"))
                .hash(),
            level.hash());
}

TEST_F(TiledFiles, AnObjectTakesFromItsTemplateWhatItDoesNotSayItself) {
  std::filesystem::create_directory(dir / "kit");
  dir.write("set.tsj", R"({"type": "tileset", "tilewidth": 16, "tileheight": 16, "tiles": [
      {"id": 2, "objectgroup": {"objects": [{"width": 8, "height": 16}]}}]})");
  dir.write("kit/post.tx", R"(<template><tileset firstgid='1' source='../set.tsj'/>
      <object name='post' gid='3' width='32' height='32'/></template>)");
  dir.write("kit/box.tj", R"({"type": "template", "object": {"width": 32, "height": 16,
      "rotation": 90, "properties": [{"name": "solid", "value": true}]}})");
  const Loaded level =
      load("a.tmx", tmx("<tileset firstgid='50' source='set.tsj'/>" + objects(R"(
      <object template='kit/post.tx' x='16' y='48'/>
      <object template='kit/post.tx' name='flipped' gid='2147483700' x='16' y='48'/>
      <object template='kit\box.tj' name='turned' x='64' y='64'/>
      <object template='kit/box.tj' name='own' x='64' y='64' width='48' height='48' rotation='0'/>
      <object template='kit/box.tj'>)" + property("solid", "false") + "</object>",
                                                                              "Things")));
  EXPECT_EQ(level.obstacles(), 5);
  EXPECT_EQ(level.covers("post"), "x 1 to 2, y 1 to 3");
  EXPECT_EQ(level.covers("flipped"), "x 2 to 3, y 1 to 3");
  EXPECT_EQ(level.covers("turned"), "x 3 to 4, y 4 to 6");
  EXPECT_EQ(level.covers("own"), "x 4 to 7, y 4 to 7");
}

TEST_F(TiledFiles, AFileThatIsNamedOftenIsReadOnce) {
  // Read each time, they would pass the limit on bytes many times over.
  const std::string padding(100'000, ' ');
  dir.write("set.tsx", tileset(padding));
  dir.write("t.tx", "<template><object/>" + padding + "</template>");
  const std::string map = tmx(repeated("<tileset firstgid='1' source='set.tsx'/>", 20'000) +
                              objects(repeated("<object template='./t.tx'/>", 20'000)));
  EXPECT_EQ(refusal("a.tmx", map), "no fault");
}

TEST_F(TiledFiles, AMapAsPeopleSaveItReadsLikeACleanOne) {
  const std::string clean = read_file(HORDEWIRE_ROOT "/scenes/crypt.tmx");
  const std::string hash = load("a.tmx", clean).hash();
  for (const std::string& text :
       {"\xef\xbb\xbf" + clean, replaced(clean, "\n", " \r\n"), replaced(clean, "\n", ""),
        replaced(clean, "<map", "<!DOCTYPE map SYSTEM \"map.dtd\"><!-- A note. --><map"),
        replaced(clean, "\n</data>", ",</data>")}) {
    EXPECT_EQ(load("A.TMX", text).hash(), hash);
  }
  const std::string latin = tmx(objects("<object name='T\xfcr' width='1' height='1'/>"));
  EXPECT_THAT(load("a.tmx", "<?xml version='1.0' encoding='ISO-8859-1'?>" + latin)->level.walls.ids,
              ElementsAre("Tür"));
  EXPECT_THAT(refusal("a.tmx", latin), HasSubstr("name is not UTF-8"));
}

TEST_F(TiledFiles, ADamagedOrUnsupportedMapNamesThePlaceAndCause) {
  dir.write("loop.tsx", "<tileset source='./loop.tsx'/>");
  dir.write("set.tsx", tileset(tile_with("<object template='t.tx'/>")));
  dir.write("t.tx", "<template><tileset firstgid='1' source='set.tsx'/><object/></template>");
  dir.write("bad.tsx", "<tileset\ntilewidth='16'/>");
  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), 0600), 0);
  const auto using_set = [](const char* source) {
    return tmx(fmt::format("<tileset firstgid='1' source='{}'/>", source));
  };
  const auto csv = [](const char* text) {
    return tmx(fmt::format("<layer name='A'><data encoding='csv'>{}</data></layer>", text), {2, 2});
  };
  const std::vector<uint32_t> hundred(100, 1);
  for (const auto& [text, expected] : std::vector<std::array<std::string, 2>>{
           {"", "a.tmx: is not a Tiled map"},
           {tileset(), "a.tmx:1:1: is not a Tiled map, but a \"tileset\""},
           {tmx("<layer>"), "a.tmx:3:3: damaged XML: start-end tags mismatch"},
           {replaced(tmx(""), "orthogonal", "isometric"), "isometric maps are not supported"},
           {replaced(tmx(""), "orthogonal", "staggered"), "staggered maps are not supported"},
           {replaced(tmx(""), "orthogonal", "hexagonal"), "hexagonal maps are not supported"},
           {replaced(tmx(""), "'16'", "'0'"), "tilewidth must be a whole number from 1 to"},
           {using_set("gone.tsx"), "a.tmx:2:1: tileset gone.tsx: cannot be read: No such file"},
           {using_set("a&#10;b"), "tileset a\\x0ab: cannot be read"},
           {using_set("pipe"), "tileset pipe: is a pipe or a device"},
           {using_set("."), "cannot be read: Is a directory"},
           {using_set("a.tmx"), "is not a Tiled tileset, but a \"map\""},
           {using_set("bad.tsx"), "bad.tsx:1:1: the tileset has no tileheight"},
           {using_set("loop.tsx"), "loop.tsx:1:1: the tileset loop.tsx refers to itself"},
           {using_set("set.tsx"), "t.tx:1:11: the tileset set.tsx refers to itself"},
           {tmx(objects("<object template='gone.tx'/>")), "template gone.tx: cannot be read"},
           {tmx(objects("<object id='7' x='1,5'/>")),
            R"(a.tmx:2:31: layer "Collision": object 7: x must be a number, not "1,5")"},
           {tmx(objects("<object x='nan'/>")), "x must be a number"},
           {tmx(objects("<object><polygon points='0,0 1'/></object>")), "a point must be two"},
           {tmx(objects("<object id='7' width='1e6' height='1'/>")),
            R"(a.tmx: layer "Collision": object 7: reaches (62500, 0.0625) m; the limit is 16384)"},
           {tmx("<layer name='A'/>"), "layer \"A\": has no data"},
           {csv("1,1,1"), "a.tmx:2:17: layer \"A\": has 3 tiles, but width and height make 4"},
           {csv("1,1,1,1,1"), "has more tiles"},
           {csv("1,1 1,1"), "tile 2 must be a whole number from 0 to 4294967295, not \"1 1\""},
           {csv("1,1,1,4294967296"), "tile 4 must be"},
           {tmx(base64_layer("", "AA!A")), "not valid base64"},
           {tmx(base64_layer("lzma", "AAAA")), "compression \"lzma\" is not supported"},
           {tmx(base64_layer("zlib", packed(hundred, "zlib").substr(0, 12))), "cut short"},
           {tmx(base64_layer("zstd", packed(hundred, "gzip"))), "the zstd data is damaged"},
           {"{\n\"width\": 1,,", "a.tmx:2:12: damaged JSON: unexpected ','"},
           {R"({"name": "a package"})", "the map has no tilewidth"},
           {tmj(R"({"name": "A"})"), "a.tmx:2:1: a layer's type must be"},
           {tmj(R"({"type": "tilelayer", "data": [1, null]})"), "tile 2 must be"},
           {tmj(R"({"type": "objectgroup", "objects": [{"id": 3, "x": [1]}]})"),
            "a.tmx:2:37: object 3: x must be a single value"}}) {
    EXPECT_THAT(refusal("a.tmx", text), HasSubstr(expected));
  }
}

TEST_F(TiledFiles, AnOversizedMapIsRefusedByTheLimitThatItPasses) {
  const std::vector<uint32_t> bomb(1'000'000);
  dir.write("t.tx", "<template><object><polygon points='" + repeated("0,0 ", 100'000) +
                        "'/></object></template>");
  const auto chunk = [](const char* place) {
    return replaced(tmx(fmt::format("<layer name='Collision'><data encoding='csv'><chunk y='0' "
                                    "height='1' {}>1</chunk></data></layer>",
                                    place)),
                    "<map", "<map infinite='1'");
  };
  for (const auto& [text, expected] : std::vector<std::array<std::string, 2>>{
           {tmx(base64_layer("gzip", packed(bomb, "gzip"))), "has more tiles"},
           {tmx(base64_layer("zstd", packed(bomb, "zstd"))), "has more tiles"},
           {tmx("", {20'000, 10}), "20000 by 10 tiles of 1 m is too large"},
           {tmx(base64_layer("", ""), {10'000, 10'000}), "the limit is 67108864 tiles"},
           {chunk("x='2147483647' width='1'"), "x must be a whole number from -1638400"},
           {chunk("x='20000' width='1'"), "the limit is 16384 m"},
           {tmx(repeated("<group>", 50'000) + repeated("</group>", 50'000)), "deeper than 32"},
           {"{\"a\": " + repeated("[", 50'000), "nests deeper than 128"},
           {tmx(repeated("<group/>", 10'001)), "the limit is 10000 layers"},
           {tmx(std::string(kMaxFileValues, '<')), "the limit is 8000000 values"},
           {tmx(objects(repeated("<object template='t.tx'/>", 100))), "8000000 values"}}) {
    EXPECT_THAT(refusal("a.tmx", text), testing::AllOf(StartsWith("a.tmx"), HasSubstr(expected)));
  }
}

TEST_F(TiledFiles, EntitiesThatAFileDeclaresStayText) {
  const std::string map = "<!DOCTYPE map [<!ENTITY a 'aaaa'><!ENTITY b SYSTEM 'a.tmx'>]>" +
                          tmx(objects("<object name='&a;&b;' width='1' height='1'/>"));
  EXPECT_THAT(load("a.tmx", map)->level.walls.ids, ElementsAre("&a;&b;"));
}

TEST_F(TiledFiles, ATileOfNoTilesetFillsItsCellWithAWarning) {
  const Loaded level =
      load("a.tmx", tmx(tileset("", {16, 16}, "tilecount='4'") + layer_with("Solid", {2, 5}, 9)));
  EXPECT_EQ(level.covers(), "x 2 to 3, y 5 to 6");
  EXPECT_THAT(level->warnings, ElementsAre(HasSubstr("tile 9 is in none of the map's tilesets")));
}

}  // namespace
}  // namespace hordewire
