// The library trusts what it reads: it follows paths anywhere, decodes pictures, and uses some
// indices unchecked. So it is shown a copy of the file's JSON that has only what is safe and
// needed.

#include "sim/import/navmesh/gltf_model.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "proto/schema/json.h"

namespace hordewire {
namespace {

constexpr std::string_view kBinaryTag = "glTF";
constexpr size_t kJsonChunkAt = 20;
constexpr size_t kMostValues = 1'000'000;
constexpr size_t kMostInAList = 100'000;

const Json& member(const Json& object, const char* key) {
  static const Json none;
  return object.is_object() && object.contains(key) ? object[key] : none;
}

const Json& list_in(const Json& object, const char* key) {
  static const Json none = Json::array();
  return member(object, key).is_array() ? member(object, key) : none;
}

Json only(const Json& object, std::initializer_list<const char*> keys) {
  Json kept = Json::object();
  for (const char* key : keys) {
    if (!member(object, key).is_null()) kept[key] = member(object, key);
  }
  return kept;
}

Json only_of_each(const Json& list, std::initializer_list<const char*> keys) {
  Json kept = Json::array();
  for (const Json& item : list) kept.push_back(only(item, keys));
  return kept;
}

bool is_an_index(const Json& index, const Json& list) {
  return index.is_number_unsigned() && index < list.size();
}

MaybeFault check_size(std::string_view text) {
  const size_t values =
      std::ranges::count_if(text, [](char c) { return c == ',' || c == '{' || c == '['; });
  if (values <= kMostValues) return {};
  return Fault{FaultCode::kLimit, "",
               fmt::format("its JSON has too many values: the limit is {}", kMostValues)};
}

MaybeFault check_extensions(const Json& file) {
  for (const Json& name : list_in(file, "extensionsRequired")) {
    const std::string text = name.is_string() ? name.get<std::string>() : "";
    if (text.find("_mesh") != std::string::npos)
      return invalid(
          "",
          fmt::format("needs {}, which is not read; export it without compression or instancing",
                      in_quotes(text)));
  }
  for (const Json& node : list_in(file, "nodes")) {
    if (!member(member(node, "extensions"), "EXT_mesh_gpu_instancing").is_null())
      return invalid("", "has GPU instances, which are not read; export it without them");
  }
  return {};
}

Result<Json> meshes_of(const Json& file) {
  const Json& accessors = list_in(file, "accessors");
  Json meshes = Json::array();
  for (const Json& mesh : list_in(file, "meshes")) {
    Json primitives = Json::array();
    for (const Json& primitive : list_in(mesh, "primitives")) {
      Json kept = only(primitive, {"indices", "mode"});
      const Json& position = kept["attributes"]["POSITION"] =
          member(member(primitive, "attributes"), "POSITION");
      if (position.is_null()) continue;
      for (const Json& index : {position, kept.value("indices", position)}) {
        if (!is_an_index(index, accessors))
          return invalid("",
                         fmt::format("mesh {} names an accessor that is not there", meshes.size()));
        const Json& accessor = accessors[index.get<size_t>()];
        if (!member(accessor, "sparse").is_null() ||
            !is_an_index(member(accessor, "bufferView"), list_in(file, "bufferViews")))
          return invalid(
              "", fmt::format("accessor {} is sparse or has no buffer view, which is not read",
                              index.get<size_t>()));
      }
      primitives.push_back(std::move(kept));
    }
    meshes.push_back({{"primitives", std::move(primitives)}});
  }
  return meshes;
}

std::string percent_decoded(std::string_view uri) {
  std::string text;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t byte = 0;
    const bool is_coded =
        uri[i] == '%' && i + 3 <= uri.size() &&
        std::from_chars(&uri[i + 1], &uri[i + 1] + 2, byte, 16).ptr == &uri[i + 1] + 2;
    text += is_coded ? static_cast<char>(byte) : uri[i];
    i += is_coded ? 2 : 0;
  }
  return text;
}

/// Makes `uri` mean one file in the folder of `path`, and returns that file's size.
Result<size_t> confine(const std::filesystem::path& path, std::string& uri) {
  const std::string name = percent_decoded(uri);
  const auto refused = [&](FaultCode code, const char* why) {
    return Fault{code, "", fmt::format("its buffer {} {}", in_quotes(name), why)};
  };
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::weakly_canonical(beside(path, "."), error);
  const std::filesystem::path inside =
      std::filesystem::weakly_canonical(beside(folder / "file", name), error)
          .lexically_relative(folder);
  if (error || inside.empty() || *inside.begin() == ".." ||
      name.find_first_of(std::string_view(":\0", 2)) != std::string::npos)
    return refused(FaultCode::kDenied, "is outside its folder");
  const size_t size = std::filesystem::file_size(folder / inside, error);
  if (error) return refused(FaultCode::kNotFound, "cannot be read");
  uri.clear();
  for (const char c : inside.generic_string())
    uri += fmt::format("%{:02X}", static_cast<uint8_t>(c));
  return size;
}

Result<Json> buffers_of(const Json& file, const std::filesystem::path& path) {
  Json buffers = only_of_each(list_in(file, "buffers"), {"uri", "byteLength"});
  size_t total = 0;
  for (Json& buffer : buffers) {
    const Json& stated = member(buffer, "byteLength");
    if (!stated.is_number_unsigned() || stated == 0)
      return invalid("", "has a buffer with no byteLength");
    Result<size_t> size = size_t{0};
    if (auto* uri = buffer.contains("uri") ? buffer["uri"].get_ptr<std::string*>() : nullptr;
        uri && !uri->starts_with("data:"))
      size = confine(path, *uri);
    if (!size) return size.fault();
    total += std::min(std::max(*size, stated.get<size_t>()), kMaxLevelFileBytes + 1);
    if (total > kMaxLevelFileBytes)
      return Fault{
          FaultCode::kLimit, "",
          fmt::format("its buffers are too large: the limit is {} bytes", kMaxLevelFileBytes)};
    if (member(buffer, "uri").is_string() &&
        buffer["uri"].get_ref<std::string&>().starts_with("data:") &&
        !tinygltf::IsDataURI(buffer["uri"]))
      return invalid("", "has a buffer whose data is not in base64");
  }
  return buffers;
}

Result<std::string> geometry_in(std::string_view text, const std::filesystem::path& path) {
  if (auto fault = check_size(text)) return *fault;
  const Result<Json> file = parse_json(text);
  if (!file) return invalid("", file.fault().text());
  const Json& version = member(member(*file, "asset"), "version");
  if (!version.is_string() || !version.get<std::string>().starts_with("2."))
    return invalid("", "is no glTF file of version 2");
  if (auto fault = check_extensions(*file)) return *fault;
  for (const char* list : {"scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers"}) {
    if (list_in(*file, list).size() > kMostInAList)
      return Fault{FaultCode::kLimit, "",
                   fmt::format("has too many {}: the limit is {}", list, kMostInAList)};
  }
  Result<Json> meshes = meshes_of(*file);
  Result<Json> buffers = meshes ? buffers_of(*file, path) : meshes;
  if (!buffers) return buffers.fault();
  Json kept = only(*file, {"scene"});
  kept["asset"]["version"] = "2.0";
  kept["scenes"] = only_of_each(list_in(*file, "scenes"), {"nodes"});
  kept["nodes"] = only_of_each(list_in(*file, "nodes"),
                               {"children", "mesh", "matrix", "translation", "rotation", "scale"});
  kept["accessors"] = only_of_each(list_in(*file, "accessors"),
                                   {"bufferView", "byteOffset", "componentType", "count", "type"});
  kept["bufferViews"] = only_of_each(list_in(*file, "bufferViews"),
                                     {"buffer", "byteOffset", "byteLength", "byteStride"});
  kept["meshes"] = std::move(*meshes);
  kept["buffers"] = std::move(*buffers);
  return kept.dump();
}

uint32_t word_at(std::string_view bytes, size_t at) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + at, sizeof word);
  return word;
}

/// Puts the geometry in place of the JSON chunk of a binary file.
MaybeFault trim_binary(std::string& bytes, const std::filesystem::path& path) {
  constexpr size_t kWholeSizeAt = 8;
  constexpr size_t kJsonSizeAt = 12;
  constexpr size_t kChunkHead = 8;
  Fault cut_short = invalid("", "is damaged, or cut short");
  if (bytes.size() < kJsonChunkAt || word_at(bytes, kJsonSizeAt) > bytes.size() - kJsonChunkAt)
    return cut_short;
  const size_t json_size = word_at(bytes, kJsonSizeAt);
  const std::string_view rest = std::string_view(bytes).substr(kJsonChunkAt + json_size);
  if (!rest.empty() && (rest.size() < kChunkHead || word_at(rest, 0) > rest.size() - kChunkHead))
    return cut_short;
  Result<std::string> json =
      geometry_in(std::string_view(bytes).substr(kJsonChunkAt, json_size), path);
  if (!json) return json.fault();
  json->resize((json->size() + 3) / 4 * 4, ' ');
  bytes.replace(kJsonChunkAt, json_size, *json);
  for (const auto& [at, size] :
       {std::pair(kWholeSizeAt, bytes.size()), std::pair(kJsonSizeAt, json->size())}) {
    const auto word = static_cast<uint32_t>(size);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
  return {};
}

}  // namespace

MaybeFault load_gltf_model(const std::filesystem::path& path, tinygltf::Model& model) {
  Result<std::string> bytes = read_binary_file(path, kMaxLevelFileBytes);
  if (!bytes) return bytes.fault();
  const bool is_binary = bytes->starts_with(kBinaryTag);
  if (auto fault = is_binary ? trim_binary(*bytes, path) : MaybeFault()) return fault;
  if (!is_binary) bytes = geometry_in(*bytes, path);
  if (!bytes) return bytes.fault();

  tinygltf::TinyGLTF loader;
  std::string errors;
  std::string warnings;
  const std::string folder = beside(path, ".").string();
  const auto size = static_cast<unsigned>(bytes->size());
  const bool is_loaded =
      is_binary
          ? loader.LoadBinaryFromMemory(&model, &errors, &warnings,
                                        reinterpret_cast<const unsigned char*>(bytes->data()), size,
                                        folder)
          : loader.LoadASCIIFromString(&model, &errors, &warnings, bytes->data(), size, folder);
  if (is_loaded && errors.empty()) return {};
  // The library names a buffer by its whole path, which a client need not know.
  if (errors.starts_with("File size mismatch"))
    return invalid("", "has a buffer whose file is not as long as its byteLength");
  return invalid("", "is damaged: " + printable(errors.substr(0, errors.find('\n'))));
}

}  // namespace hordewire
