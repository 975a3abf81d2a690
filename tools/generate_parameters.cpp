// Writes the tick's plain copy of profile.proto, so that a parameter is declared only once:
//
//   sim/state/parameters.h              `Parameters`, and `ParameterTable` for vector code
//   sim/commands/parameters_reader.h    `read_parameters`, which fills the first from a message
//
// The only argument is the folder that they go under.

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "base/program.h"
#include "base/text.h"
#include "hordewire/v1/profile.pb.h"

namespace hordewire {
namespace {

using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;

/// Turns IDLE_ACTION_STAND, of the enum IdleAction, into kStand.
std::string constant_name(const google::protobuf::EnumValueDescriptor& value) {
  std::string camel;
  for (const std::string_view word : split(value.name(), '_'))
    camel += word[0] + lower_case(word.substr(1));
  return "k" + camel.substr(value.type()->name().size());
}

class Generator {
 public:
  void add_group(const FieldDescriptor& group) {
    const auto& type = *group.message_type();
    members_ += fmt::format("  struct {} {{\n", type.name());
    tables_ += "  struct {\n";
    reading_ += type.FindFieldByName("enabled")
                    ? fmt::format("  if (in.{}().enabled()) {{\n", group.name())
                    : "  {\n";
    for (int i = 0; i < type.field_count(); ++i) add_parameter(group, *type.field(i));
    members_ += fmt::format("  }} {}{{}};\n", group.name());
    tables_ += fmt::format("  }} {};\n", group.name());
    reading_ += "  }\n";
  }

  std::string parameters_header() const {
    return fmt::format(R"(#include <array>
#include <cstdint>
#include "base/limits.h"
#include "sim/level/tags.h"
namespace hordewire {{
/// A group that is disabled is all zeros.
struct Parameters {{
{}{}}};
/// Every number, flag and choice, by profile.
struct ParameterTable {{
  using Values = std::array<float, kMaxProfiles>;
{}  void set(size_t index, const Parameters& from) {{
{}  }}
}};
}}
)",
                       enums_, members_, tables_, tabulating_);
  }

  std::string reader_header() const {
    return fmt::format(R"(#include "hordewire/v1/profile.pb.h"
#include "sim/state/parameters.h"
namespace hordewire {{
inline Parameters read_parameters(const v1::Profile& in) {{
  Parameters out;
{}  return out;
}}
}}
)",
                       reading_);
  }

 private:
  void add_parameter(const FieldDescriptor& group, const FieldDescriptor& field) {
    const std::string member = fmt::format("{}.{}", group.name(), field.name());
    const std::string getter = fmt::format("in.{}().{}()", group.name(), field.name());
    if (field.is_repeated() && field.cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
      members_ += fmt::format("    Tags {};\n", field.name());
      reading_ += fmt::format("    for (const auto& tag : {}) out.{}.add(tag);\n", getter, member);
      return;
    }
    if (field.cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
      members_ += fmt::format("    Tag {};\n", field.name());
      reading_ += fmt::format("    out.{} = Tag({});\n", member, getter);
      return;
    }
    const std::string type = scalar_type(field);
    members_ += fmt::format("    {} {};\n", type, field.name());
    reading_ += fmt::format("    out.{} = {}({});\n", member, type, getter);
    tables_ += fmt::format("    Values {};\n", field.name());
    tabulating_ += fmt::format("    {0}[index] = static_cast<float>(from.{0});\n", member);
  }

  std::string scalar_type(const FieldDescriptor& field) {
    if (!field.is_repeated()) {
      if (field.cpp_type() == FieldDescriptor::CPPTYPE_FLOAT) return "float";
      if (field.cpp_type() == FieldDescriptor::CPPTYPE_BOOL) return "bool";
      if (field.cpp_type() == FieldDescriptor::CPPTYPE_UINT32) return "uint32_t";
      if (field.enum_type()) return declare(*field.enum_type());
    }
    throw std::runtime_error(fmt::format(
        "{}: a parameter is a float, a bool, a uint32, an enum, a string or a list of strings",
        field.full_name()));
  }

  std::string declare(const EnumDescriptor& type) {
    if (declared_.insert(&type).second) {
      enums_ += fmt::format("  enum class {} : uint8_t {{\n", type.name());
      for (int i = 0; i < type.value_count(); ++i)
        enums_ +=
            fmt::format("    {} = {},\n", constant_name(*type.value(i)), type.value(i)->number());
      enums_ += "  };\n";
    }
    return fmt::format("Parameters::{}", type.name());
  }

  std::set<const EnumDescriptor*> declared_;
  std::string enums_;
  std::string members_;
  std::string tables_;
  std::string tabulating_;
  std::string reading_;
};

/// Leaves a file alone if it has this content already, so that nothing is compiled again.
MaybeFault write_header(const std::filesystem::path& path, const std::string& content) {
  const std::string text = "// Generated from profile.proto.\n// NOLINTBEGIN\n#pragma once\n" +
                           content + "// NOLINTEND\n";
  std::ostringstream old;
  old << std::ifstream(path).rdbuf();
  if (old.str() == text) return {};

  std::filesystem::create_directories(path.parent_path());
  OutputFile file;
  if (auto fault = file.open(path)) return fault;
  file.stream() << text;
  return file.close();
}

int run(int argc, char** argv) {
  if (argc != 2) return exit_code(invalid("", "give the folder to write to"));
  Generator generator;
  const auto& profile = *v1::Profile::descriptor();
  for (int i = 0; i < profile.field_count(); ++i) generator.add_group(*profile.field(i));

  const std::filesystem::path folder = argv[1];
  const MaybeFault fault =
      write_header(folder / "sim/state/parameters.h", generator.parameters_header());
  return exit_code(
      fault ? fault
            : write_header(folder / "sim/commands/parameters_reader.h", generator.reader_header()));
}

}  // namespace
}  // namespace hordewire

int main(int argc, char** argv) { return hordewire::guard(hordewire::run, argc, argv); }
