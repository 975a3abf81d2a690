#pragma once

// The benchmarks of the server round the tick.

#include "sim/world/world.h"
#include "tests/e2e/programs.h"

namespace hordewire {

/// Throws if the command is refused.
v1::Outcome must(Client& client, std::string_view command, std::string_view json = "");
/// Rooms of one scene, with a connection to each.
std::vector<Client> open_rooms(const LiveServer& server, const std::string& prefix, size_t count,
                               std::string_view scene);

struct Service {
  uint64_t dropped_ticks = 0;
  double p99_reply_ticks = 0;
};
/// Moves each room's target in turn for 300 ticks. A reply's time counts from when it was asked.
Service command_for_ten_seconds(std::vector<Client>& clients);

void noisy_neighbors(ExecutorOptions one);
void many_rooms_and_rays(ExecutorOptions one);
void bits_for_an_agent(ExecutorOptions one);
void a_thousand_clients(ExecutorOptions one);
void codec_speed(ExecutorOptions one);
void cost_of_storing(ExecutorOptions one);

// In navmesh.cpp.
void on_a_navmesh(ExecutorOptions one);

}  // namespace hordewire
