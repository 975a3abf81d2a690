// Prints docs/reference.md, from the options in the .proto files.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

#include "base/program.h"
#include "base/text.h"
#include "hordewire/v1/commands.pb.h"
#include "hordewire/v1/events.pb.h"
#include "proto/schema/reflect.h"

namespace hordewire {
namespace {

class Page {
 public:
  void write() {
    fmt::print(
        "# Reference\n\n"
        "Generated from the `.proto` files by `./dev docs`. A point is `[x, y]` or a table of `x` "
        "and `y`, each\nwithin ±16,384. Lengths are in metres and times in seconds, unless a name "
        "or a range says otherwise.\n\n"
        "[Profile parameters](#profile-parameters) · [Scene](#scene) · [Commands](#commands) · "
        "[Event](#event) · [Types](#types)\n\n## Profile parameters\n");
    for (const Field* group : fields_of(*v1::Profile::descriptor())) {
      section("###", "`" + name_of(*group) + "`", param_of(*group).help(), *group->message_type());
    }
    section("##", "Scene", "", *v1::Scene::descriptor());
    fmt::print("\n## Commands\n\nSeveral can go as one [batch](commands.md#batches).\n");
    for (const Field* command : command_fields()) write_command(*command);
    section("##", "Event", "It has one of the fields after `tick`.", *v1::Event::descriptor());
    fmt::print("\n## Types\n");
    for (size_t i = 0; i < types_.size(); ++i) section("###", name_of(*types_[i]), "", *types_[i]);
  }

 private:
  void write_command(const Field& command) {
    const v1::CommandInfo& info = info_of(command);
    const auto* kind = v1::CommandKind_descriptor()->FindValueByNumber(info.kind());
    std::string who = info.of_server() ? "backend of every room" : "backend";
    if (info.also() != v1::ROLE_UNSPECIFIED) who += ", " + role_name(info.also());
    std::string text = fmt::format("*{}* · *{}* · {}", short_name(*kind), who, info.help());
    if (const Field* result = v1::Outcome::descriptor()->FindFieldByName(command.name())) {
      text += " Returns " + link_to(*result->message_type()) + ".";
    }
    if (command.message_type() == v1::Scene::descriptor()) {
      return fmt::print("\n### `{}`\n\n{} Its fields are a [scene](#scene)'s.\n", command.name(),
                        text);
    }
    section("###", "`" + name_of(command) + "`", text, *command.message_type());
  }

  void section(std::string_view level, const std::string& title, const std::string& text,
               const MessageType& type) {
    fmt::print("\n{} {}\n", level, title);
    if (!text.empty()) fmt::print("\n{}\n", text);
    if (type.field_count() == 0) return;
    fmt::print("\n| Field | Type | Default | Range | Meaning |\n|---|---|---|---|---|\n");
    for (const Field* field : fields_of(type)) {
      fmt::print("| `{}` | {} | {} | {} | {} |\n", field->name(), type_of(*field),
                 default_of(*field), range_of(*field), param_of(*field).help());
    }
  }

  std::string link_to(const MessageType& type) {
    if (&type == v1::Vec2::descriptor()) return "point";
    if (&type == v1::Profile::descriptor()) return "[profile](#profile-parameters)";
    if (&type == v1::Scene::descriptor()) return "[scene](#scene)";
    if (&type == v1::Command::descriptor()) return "[command](#commands)";
    for (const Field* command : command_fields()) {
      if (command->message_type() == &type)
        return fmt::format("[{}](#{})", type.name(), command->name());
    }
    if (std::ranges::count(types_, &type) == 0) types_.push_back(&type);
    return fmt::format("[{}](#{})", type.name(), lower_case(type.name()));
  }

  std::string type_of(const Field& field) {
    if (field.is_map()) return "table of " + type_of(*field.message_type()->map_value());
    const std::string list = field.is_repeated() ? "list of " : "";
    if (field.message_type()) return list + link_to(*field.message_type());
    if (const auto* choices = field.enum_type()) {
      return fmt::format("{}`{}`", list, fmt::join(short_names(*choices), "`, `"));
    }
    switch (field.cpp_type()) {
      case Field::CPPTYPE_BOOL: return list + "flag";
      case Field::CPPTYPE_STRING: return list + "text";
      case Field::CPPTYPE_DOUBLE:
      case Field::CPPTYPE_FLOAT: return list + "number";
      default: return list + "integer";
    }
  }

  static std::string default_of(const Field& field) {
    const v1::Param& param = param_of(field);
    if (param.required()) return field.real_containing_oneof() ? "one is required" : "required";
    return initial_text(field);
  }

  static std::string range_of(const Field& field) {
    const v1::Param& param = param_of(field);
    std::vector<std::string> parts;
    if (param.min_count() > 0) parts.push_back(fmt::format("at least {},", param.min_count()));
    if (param.has_max_count()) parts.push_back(fmt::format("at most {}", param.max_count()));
    if (param.has_min()) parts.push_back(fmt::format("{} to {}", param.min(), param.max()));
    if (!param.unit().empty()) parts.push_back(param.unit());
    return fmt::to_string(fmt::join(parts, " "));
  }

  /// Those that a table has linked to, in that order.
  std::deque<const MessageType*> types_;
};

int run(int /*argc*/, char** /*argv*/) {
  Page().write();
  return 0;
}

}  // namespace
}  // namespace hordewire

int main(int argc, char** argv) { return hordewire::guard(hordewire::run, argc, argv); }
