#pragma once

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "proto/base/program.h"
#include "proto/base/text.h"

namespace hordewire {

/// Reads a program's flags and variables. Returns an exit code if it should end there, as after
/// `--help` or a mistake.
inline std::optional<int> parse_command_line(CLI::App& app, int argc, char** argv) {
  const auto is_no_flag = [](const std::string& value) {
    return value.starts_with("--") ? "needs a value before " + value : std::string();
  };
  // NaN passes every check of a range.
  const auto is_finite = [](const std::string& value) -> std::string {
    return std::isfinite(std::strtod(value.c_str(), nullptr)) ? "" : "must be a number";
  };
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
      const std::string type = option->get_type_name();
      if (type.starts_with("FILE") || type.starts_with("DIR")) option->check(is_no_flag);
      if (type.starts_with("FLOAT")) option->check(is_finite);
      if (type.starts_with("INT") || type.starts_with("UINT") || type.starts_with("TICK"))
        option->transform(without_leading_zeros);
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
