#include "sim/commands/selector.h"

#include "sim/commands/convert.h"

namespace hordewire {

Criteria::Criteria(const World& world, const NameRegistry& registry, const v1::Selector& selector)
    : world_(world),
      ids_(selector.ids().begin(), selector.ids().end()),
      target_(world.targets.find(selector.target())) {
  std::ranges::sort(ids_);
  for (const std::string& name : selector.profiles())
    profiles_.set(registry.find_profile(name).value());
  for (const int state : selector.states()) states_.set(state);
  if (profiles_.none() && selector.ByteSizeLong() > 0) profiles_.set();
  if (states_.none()) states_.set();
  if (selector.has_area()) area_ = to_area(selector.area(), world.targets);
}

const v1::Selector& everybody() {
  static const v1::Selector selector = [] {
    v1::Selector all;
    all.set_all(true);
    return all;
  }();
  return selector;
}

std::vector<uint32_t> select(const World& world, const NameRegistry& registry,
                             const v1::Selector& selector) {
  const Criteria criteria(world, registry, selector);
  const Crowd& crowd = world.crowd;
  std::vector<uint32_t> selected;
  for (uint32_t i = 0; i < crowd.size(); ++i) {
    if (criteria.admit_id(crowd.id[i]) && criteria.admit(AgentSample::partial(crowd, i)))
      selected.push_back(i);
  }
  return selected;
}

void order_by_id(const Crowd& crowd, std::vector<uint32_t>& indices, size_t limit) {
  const auto id_of = [&](uint32_t index) { return crowd.id[index]; };
  if (limit < indices.size()) {
    std::ranges::nth_element(indices, indices.begin() + static_cast<ptrdiff_t>(limit), {}, id_of);
    indices.resize(limit);
  }
  std::ranges::sort(indices, {}, id_of);
}

}  // namespace hordewire
