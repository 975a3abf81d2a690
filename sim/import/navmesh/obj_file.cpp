#include "sim/import/navmesh/obj_file.h"

#include <fmt/format.h>

#include <array>

#include "base/limits.h"
#include "base/text.h"
#include "sim/import/common/lines.h"

namespace hordewire {
namespace {

/// Any other statement is refused: were it a damaged `v`, every later face would be misread.
constexpr std::array<std::string_view, 16> kStatementsPassedOver{
    "vn", "vt",  "vp",    "o",      "g",      "s",      "l",          "p",
    "mg", "lod", "bevel", "usemtl", "mtllib", "usemap", "shadow_obj", "maplib"};

class ObjReader {
 public:
  ObjReader(Lines lines, double meters_per_unit)
      : lines_(std::move(lines)), meters_per_unit_(meters_per_unit) {}

  Result<Mesh> read() {
    while (next_line()) {
      if (auto fault = read_statement()) return *fault;
    }
    if (vertices_needed_ <= mesh_.vertices.size()) return std::move(mesh_);
    return lines_.fault_at(needed_by_line_,
                           fmt::format("the face names vertex {}, but the file has {}",
                                       vertices_needed_, mesh_.vertices.size()));
  }

 private:
  bool next_line() {
    const bool more = lines_.next();
    rest_ = trim(lines_.text().substr(0, lines_.text().find('#')));
    return more;
  }

  /// A backslash carries a statement on to the next line.
  std::string_view next_word() {
    while (rest_ == "\\") next_line();
    return take_word(rest_);
  }

  MaybeFault read_statement() {
    const std::string_view word = next_word();
    const std::string keyword = lower_case(word);
    if (keyword == "v") return read_vertex();
    if (keyword == "f") return read_face();
    if (!keyword.empty() && std::ranges::count(kStatementsPassedOver, keyword) == 0) {
      return lines_.fault(in_quotes(word) + " is no statement of a polygon mesh, such as v or f");
    }
    while (rest_.ends_with(" \\")) next_line();
    return {};
  }

  MaybeFault read_vertex() {
    std::array<double, 3> xyz{};
    size_t count = 0;  // A weight or a colour may follow.
    for (std::string_view word = next_word(); !word.empty(); word = next_word(), ++count) {
      const std::optional<double> value = parse_number<double>(word);
      if (!value) return lines_.fault("expected a number such as -1.5, not " + in_quotes(word));
      if (count < xyz.size()) xyz[count] = *value * meters_per_unit_;
    }
    if (count < xyz.size()) return lines_.fault("a vertex needs x, y and z");
    return on_this_line(mesh_.add_vertex(xyz[0], xyz[1], xyz[2]));
  }

  MaybeFault read_face() {
    const size_t first = mesh_.corners.size();
    for (std::string_view word = next_word(); !word.empty(); word = next_word()) {
      const int64_t given = parse_number<int32_t>(word.substr(0, word.find('/'))).value_or(0);
      const int64_t number = given < 0 ? std::ssize(mesh_.vertices) + 1 + given : given;
      if (number < 1) {
        return lines_.fault(in_quotes(word) +
                            " names no vertex: they count up from 1, or back from -1");
      }
      if (std::cmp_greater(number, vertices_needed_)) {
        vertices_needed_ = number;
        needed_by_line_ = lines_.number();
      }
      mesh_.corners.push_back(static_cast<uint32_t>(number - 1));
      if (auto fault = on_this_line(mesh_.check_size())) return fault;
    }
    if (mesh_.corners.size() < first + 3) return lines_.fault("a face needs three vertices");
    mesh_.end_face();
    return {};
  }

  MaybeFault on_this_line(const MaybeFault& fault) const {
    return fault ? lines_.fault(fault->message, fault->code) : fault;
  }

  Lines lines_;
  std::string_view rest_;
  double meters_per_unit_;
  Mesh mesh_;
  // A face may come before its vertices, so the highest number is checked at the end.
  size_t vertices_needed_ = 0;
  size_t needed_by_line_ = 0;
};

}  // namespace

Result<Mesh> read_obj_file(const std::filesystem::path& path, double meters_per_unit) {
  const Result<std::string> text = read_text_file(path, kMaxLevelFileBytes);
  if (!text) return text.fault();
  return ObjReader(Lines(path, *text), meters_per_unit).read();
}

}  // namespace hordewire
