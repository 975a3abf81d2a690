#include "sim/commands/script.h"

#include <fmt/format.h>

#include <algorithm>

#include "proto/schema/reflect.h"
#include "sim/commands/apply.h"
#include "sim/commands/validator.h"

namespace hordewire {

MaybeFault Script::load(const v1::Scene& scene, const World& world, const NameRegistry& registry) {
  for (int i = 0; i < scene.script_size(); ++i) {
    const v1::Command& command = scene.script(i);
    if (!field_of(command)) return invalid("", "names no command").within("script", i);
    if (!command.has_tick()) return invalid("tick", "is required").within("script", i);
    if (kind_of(command) != v1::COMMAND_KIND_EDIT) {
      return invalid(name_of(*field_of(command)),
                     "a script holds only commands that change the world")
          .within("script", i);
    }
    if (is_rewound(command.damage()))
      return invalid("damage.at_tick", "is for a client's shots, and not for a script")
          .within("script", i);
    *items_.emplace_back().mutable_command() = command;
    items_.back().set_place_in_scene(i);
  }
  std::ranges::stable_sort(items_, {},
                           [](const stored::ScriptItem& item) { return item.command().tick(); });

  Validator validator(world, registry);
  for (const stored::ScriptItem& item : items_) {
    validator.next_batch();
    if (auto fault = validator.check(item.command()))
      return fault->within("script", item.place_in_scene());
  }
  std::ranges::reverse(items_);
  return {};
}

MaybeFault Script::restore(const stored::Simulation& in) {
  for (const stored::ScriptItem& item : in.script()) {
    if (!field_of(item.command()) || kind_of(item.command()) != v1::COMMAND_KIND_EDIT)
      return invalid("", "has a script that holds something other than edits");
  }
  items_.assign(in.script().begin(), in.script().end());
  return {};
}

void Script::run(World& world, NameRegistry& registry, std::vector<Fault>& warnings) {
  for (; !items_.empty() && items_.back().command().tick() <= world.tick(); items_.pop_back()) {
    const v1::Command& command = items_.back().command();
    const std::string path = fmt::format("script[{}]", items_.back().place_in_scene());
    // Clients may since have removed what the command names.
    if (const MaybeFault fault = Validator(world, registry).check(command)) {
      warnings.push_back(fault->within(path));
    } else {
      apply_scene_edit(world, registry, command, path, warnings);
    }
  }
}

void Script::export_to(v1::Scene& scene, uint64_t now, ReplyAllowance& allowance) const {
  constexpr size_t kBytesInAPoint = 16;
  for (auto item = items_.rbegin(); item != items_.rend(); ++item) {
    if (!allowance.take(1, item->command().ByteSizeLong() / kBytesInAPoint)) return;
    (*scene.add_script() = item->command()).set_tick(item->command().tick() - now);
  }
}

}  // namespace hordewire
