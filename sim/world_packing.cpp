// The half of `World` that carries its working state across a checkpoint.

#include "sim/packing.h"
#include "sim/world.h"

namespace hordewire {

void World::transfer(auto& self, auto& archive) {
  archive(self.steps_, self.routes_, self.traffic_, self.planner_, self.target_table_, self.targets,
          self.level, self.patrols);
}

void World::pack_working_state(std::string& out) const {
  Packer packer(out);
  transfer(*this, packer);
}

bool World::unpack_working_state(std::string_view bytes) {
  Unpacker unpacker(bytes);
  transfer(*this, unpacker);
  return unpacker.succeeded();
}

void World::start_work_afresh() {
  for (size_t i = 0; i < crowd.size(); ++i) replan(i);
  prepare_routes();
}

}  // namespace hordewire
