#include "sim/import/tiled/tile_data.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <bit>
#include <cstring>
#include <memory>
#include <vector>

#include "base/text.h"
#include "sim/import/common/lines.h"

namespace hordewire {
namespace {

static_assert(std::endian::native == std::endian::little, "Tiles are unpacked straight into place");

using PackedTiles = std::vector<unsigned char>;

Result<PackedTiles> from_base64(std::string_view text) {
  const std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> decoder(
      EVP_ENCODE_CTX_new(), EVP_ENCODE_CTX_free);
  if (!decoder) throw std::bad_alloc();
  EVP_DecodeInit(decoder.get());
  PackedTiles bytes(text.size() / 4 * 3 + 3);
  int size = 0;
  int last_size = 0;
  if (EVP_DecodeUpdate(decoder.get(), bytes.data(), &size,
                       reinterpret_cast<const unsigned char*>(text.data()),
                       static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(decoder.get(), bytes.data() + size, &last_size) < 0) {
    return invalid("", "the tiles are not valid base64");
  }
  bytes.resize(size + last_size);
  return bytes;
}

// Each of these returns the unpacked size in bytes, or SIZE_MAX if it is more than fits.

Result<size_t> unpack_deflate(PackedTiles& packed, bool gzip, std::span<uint32_t> gids) {
  z_stream stream{.next_in = packed.data(),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = reinterpret_cast<Bytef*>(gids.data()),
                  .avail_out = static_cast<uInt>(gids.size_bytes())};
  if (inflateInit2(&stream, MAX_WBITS + (gzip ? 16 : 0)) != Z_OK) throw std::bad_alloc();
  const int status = inflate(&stream, Z_FINISH);
  const std::string cause = stream.msg ? stream.msg : "it is cut short";
  inflateEnd(&stream);
  if (status == Z_STREAM_END) return size_t{stream.total_out};
  if (status == Z_BUF_ERROR && stream.avail_in > 0) return SIZE_MAX;
  return invalid("", fmt::format("the {} data is damaged: {}", gzip ? "gzip" : "zlib", cause));
}

Result<size_t> unpack_zstd(const PackedTiles& packed, std::span<uint32_t> gids) {
  const size_t size = ZSTD_decompress(gids.data(), gids.size_bytes(), packed.data(), packed.size());
  if (!ZSTD_isError(size)) return size;
  if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) return SIZE_MAX;
  return invalid("", "the zstd data is damaged: " + lower_case(ZSTD_getErrorName(size)));
}

Result<size_t> unpack(PackedTiles& packed, TileCompression compression, std::span<uint32_t> gids) {
  switch (compression) {
    case TileCompression::kGzip: return unpack_deflate(packed, true, gids);
    case TileCompression::kZlib: return unpack_deflate(packed, false, gids);
    case TileCompression::kZstd: return unpack_zstd(packed, gids);
    case TileCompression::kNone: break;
  }
  if (packed.size() > gids.size_bytes()) return SIZE_MAX;
  std::memcpy(gids.data(), packed.data(), packed.size());
  return packed.size();
}

}  // namespace

MaybeFault check_tile_count(size_t found, size_t expected) {
  if (found == expected) return {};
  return invalid("", fmt::format("has {} tiles, but width and height make {}",
                                 found < expected ? fmt::to_string(found) : "more", expected));
}

MaybeFault decode_csv_tiles(std::string_view text, std::span<uint32_t> gids) {
  const auto is_gap = [](char letter) {
    return letter == ' ' || ('\t' <= letter && letter <= '\r');
  };
  const char* const end = text.data() + text.size();
  size_t count = 0;
  for (const char* at = text.data(); (at = std::find_if_not(at, end, is_gap)) != end; ++count) {
    if (count == gids.size()) return check_tile_count(count + 1, gids.size());
    const auto [after, error] = std::from_chars(at, end, gids[count]);
    const char* const next = std::find_if_not(after, end, is_gap);
    if (error != std::errc() || (next != end && *next != ',')) {
      return invalid("",
                     fmt::format("tile {} must be a whole number from 0 to {}, not {}", count + 1,
                                 UINT32_MAX, in_quotes(trim({at, std::find(at, end, ',')}))));
    }
    at = next == end ? end : next + 1;
  }
  return check_tile_count(count, gids.size());
}

MaybeFault decode_base64_tiles(std::string_view text, TileCompression compression,
                               std::span<uint32_t> gids) {
  Result<PackedTiles> packed = from_base64(text);
  const Result<size_t> bytes = packed ? unpack(*packed, compression, gids) : packed.fault();
  return bytes ? check_tile_count(*bytes / sizeof(uint32_t), gids.size()) : bytes.fault();
}

}  // namespace hordewire
