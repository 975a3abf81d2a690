// The half of `World` that carries its working state across a checkpoint.

#include "base/serializer.h"
#include "sim/world/world.h"

namespace hordewire {

void World::serialize(auto& self, auto& archive) {
  archive(self.steps_, self.flow_fields_, self.traffic_, self.planner_, self.target_table_,
          self.targets, self.level, self.patrols);
}

void World::save_working_state(std::string& out) const {
  Serializer packer(out);
  serialize(*this, packer);
}

bool World::load_working_state(std::string_view bytes) {
  Deserializer unpacker(bytes);
  serialize(*this, unpacker);
  return unpacker.succeeded();
}

void World::start_work_afresh() {
  for (size_t i = 0; i < crowd.size(); ++i) replan(i);
  prepare_navigation();
}

}  // namespace hordewire
