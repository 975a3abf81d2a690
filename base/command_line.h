#pragma once

#include <CLI/CLI.hpp>
#include <optional>

#include "base/program.h"
#include "base/text.h"

namespace hordewire {

/// Says what is wrong with a value for a flag whose help shows `type`, if anything. Left to itself,
/// the parser drops an empty value, lets NaN through a range, reads 010 as 8 and wraps round -1.
inline std::string vet_value(std::string_view type, std::string& value) {
  if (value.empty()) return "is empty";
  if (type.starts_with("FILE") || type.starts_with("DIR")) {
    if (value.starts_with("--")) return "needs a value before " + printable(value);
  } else if (type.starts_with("FLOAT")) {
    value = std::string(trim(value));
    if (!parse_number<double>(value)) return "must be a number, not " + in_quotes(value);
  } else if (type.starts_with("INT") || type.starts_with("UINT") || type.starts_with("TICK")) {
    const auto number = parse_number<uint64_t>(trim(value));
    if (!number) return "must be a whole number in its range, not " + in_quotes(value);
    value = std::to_string(*number);
  }
  return {};
}

/// Reads a program's flags and variables. Returns an exit code if it should end there, as after
/// `--help` or a mistake.
inline std::optional<int> parse_command_line(CLI::App& app, int argc, char** argv) {
  std::vector<CLI::App*> parts = app.get_subcommands({});
  // Or the verbs that were not chosen read their variables too, over the chosen one's flags.
  for (CLI::App* chosen : parts) {
    chosen->preparse_callback([chosen, verbs = parts](size_t /*arguments*/) {
      for (CLI::App* verb : verbs) {
        if (verb == chosen) continue;
        for (CLI::Option* option : verb->get_options()) option->envname("");
      }
    });
  }
  parts.push_back(&app);
  for (CLI::App* part : parts) {
    for (CLI::Option* option : part->get_options()) {
      const auto vet = [type = option->get_type_name()](std::string& value) {
        return vet_value(type, value);
      };
      if (option->nonpositional()) option->transform(CLI::Validator(vet, ""));
    }
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitBadInput;
  }
  return {};
}

}  // namespace hordewire
