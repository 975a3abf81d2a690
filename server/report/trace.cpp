#include "server/report/trace.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <numeric>

#include "base/text.h"
#include "proto/schema/reflect.h"

namespace hordewire {

void write_trace_header(std::ostream& out) {
  out << "tick,id,x,y,vx,vy,facing_deg,radius,state,profile,target,z\n";
}

void write_trace_rows(std::ostream& out, const Simulation& simulation) {
  const World& world = simulation.world();
  const Crowd& crowd = world.crowd();
  std::vector<std::string> profiles;
  for (const auto& entry : simulation.registry().profiles)
    profiles.push_back(csv_field(entry.name));
  std::vector<std::string> targets(world.targets().span());
  for (const auto& [id, index] : world.targets().by_id()) targets[index] = csv_field(id);
  std::vector<uint32_t> order(crowd.size());
  std::iota(order.begin(), order.end(), 0);
  order_by_id(crowd, order);

  fmt::memory_buffer row;
  for (const uint32_t i : order) {
    const Vec2 position = get(crowd.position, i);
    row.clear();
    fmt::format_to(fmt::appender(row),
                   FMT_COMPILE("{},{},{:.5f},{:.5f},{:.4f},{:.4f},{:.2f},{},{},{},{},{:.3f}\n"),
                   world.tick(), crowd.id[i], position.x, position.y, crowd.moved.x[i],
                   crowd.moved.y[i], crowd.facing[i] * 360,
                   world.profiles()[crowd.profile_of(i)].body.radius,
                   state_name(static_cast<int>(crowd.state_of(i))), profiles[crowd.profile_of(i)],
                   targets[crowd.target_of(i)], crowd.z_of(i));
    out.write(row.data(), static_cast<std::streamsize>(row.size()));
  }
}

}  // namespace hordewire
