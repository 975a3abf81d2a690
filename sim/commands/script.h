#pragma once

#include <vector>

#include "hordewire/store/v1/store.pb.h"
#include "sim/commands/name_registry.h"
#include "sim/commands/reply_allowance.h"
#include "sim/world/world.h"

namespace hordewire {

namespace stored = store::v1;

/// The edits that a scene has set for later ticks.
class Script {
 public:
  /// Checks the script of `scene` against the world that the rest of the scene has built.
  MaybeFault load(const v1::Scene& scene, const World& world, const NameRegistry& registry);
  /// Applies the edits that are due. One that no longer fits the world adds to `warnings` instead.
  void run(World& world, NameRegistry& registry, std::vector<Fault>& warnings);
  /// Adds what is still to come to `scene`, with its ticks counted from `now`.
  void export_to(v1::Scene& scene, uint64_t now, ReplyAllowance& allowance) const;

  void save(stored::Simulation& out) const {
    out.mutable_script()->Add(items_.begin(), items_.end());
  }
  MaybeFault restore(const stored::Simulation& in);

  /// The edits that are still to come, of which the next is last.
  size_t size() const { return items_.size(); }
  const v1::Command& operator[](size_t index) const { return items_[index].command(); }

 private:
  std::vector<stored::ScriptItem> items_;
};

}  // namespace hordewire
