#pragma once

// Flags that the client programs share.

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "hordewire/client.h"
#include "proto/schema/reflect.h"

namespace hordewire {

/// A flag that takes the short names of an enum's values.
template <class Enum>
void add_choice(CLI::App& verb, const std::string& flag, Enum& value, const std::string& help) {
  const auto& type = *google::protobuf::GetEnumDescriptor<Enum>();
  const std::vector<std::string> names = short_names(type);
  const auto choose = [&value, &type, names](const std::string& name) {
    const auto index = static_cast<int>(std::ranges::find(names, name) - names.begin());
    value = static_cast<Enum>(type.value(index)->number());
  };
  verb.add_option_function<std::string>(flag, choose, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->default_str(names.front());
}

inline void add_stream_choices(CLI::App& verb, Client::Options& options) {
  add_choice(verb, "--transport", options.transport, "auto is UDP while it works, else TCP");
  add_choice(verb, "--encoding", options.encoding, "How state is packed");
  verb.add_option("--max-kbps", options.max_kbps,
                  "Hold the stream to this rate [what the network carries]")
      ->check(CLI::Range(32, 100'000'000));
}

}  // namespace hordewire
