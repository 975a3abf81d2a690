#include "proto/schema/patch.h"
#include "sim/commands/convert.h"
#include "sim/commands/edits.h"

namespace hordewire {

v1::Link patched_link(v1::Link link, const v1::Link& patch) {
  patch_message(link, patch, patch.clear());
  fill_defaults(link);
  link.clear_clear();
  return link;
}

size_t lanes_of(const v1::Link& link) {
  return OffMeshLink::lanes_in(link.width()) * (link.both_ways() ? 2 : 1);
}

void add_link(World& world, NameRegistry& registry, const v1::Link& link, uint32_t number) {
  world.add_link(number, to_link(link, registry));
  registry.link_lanes += lanes_of(link);
  registry.level_digest += digest_of(link);
  registry.links[link.id()] = {link, number};
  registry.changes.links.insert(link.id());
}

void set_link(World& world, NameRegistry& registry, const v1::Link& patch) {
  const auto old = registry.links.find(patch.id());
  if (old == registry.links.end())
    return add_link(world, registry, patched_link({}, patch), world.level().links().free_number());
  const auto [before, number] = old->second;
  const v1::Link link = patched_link(before, patch);
  if (digest_of(link) == digest_of(before)) return;
  remove_link(world, registry, patch.id());
  add_link(world, registry, link, number);
}

void remove_link(World& world, NameRegistry& registry, const std::string& id) {
  const auto removed = registry.links.extract(id);
  const auto& [link, number] = removed.mapped();
  world.remove_link(number);
  registry.link_lanes -= lanes_of(link);
  registry.level_digest -= digest_of(link);
  registry.changes.links.insert(id);
}

}  // namespace hordewire
