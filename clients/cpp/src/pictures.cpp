#include "clients/cpp/src/pictures.h"

#include "base/limits.h"

namespace hordewire {
namespace {

Trail::Pose pose_of(const Record& record) {
  const auto value = [&](Record::Column column) {
    return static_cast<float>(record.values[column]);
  };
  return {value(Record::kX), value(Record::kY), value(Record::kFacing), value(Record::kZ)};
}

void place(auto& out, Trail::Pose pose) {
  constexpr float kTurn = 256;
  out.x = pose.x / kWireUnitsPerMeter;
  out.y = pose.y / kWireUnitsPerMeter;
  out.z = pose.z / kWireUnitsPerMeter;
  out.facing_deg = (pose.facing < kTurn / 2 ? pose.facing : pose.facing - kTurn) * (360 / kTurn);
}

}  // namespace

Client::Agent to_agent(const Replica::Entity& entity) {
  const Record& record = entity.record;
  const auto began = static_cast<uint32_t>(record.values[Record::kActionTick]);
  Client::Agent agent{
      .id = record.id,
      .state = static_cast<v1::AgentState>(record.values[Record::kState]),
      .profile = static_cast<uint32_t>(record.values[Record::kProfile]),
      .user_data = static_cast<uint32_t>(record.values[Record::kUserData]),
      .action_tick = began == 0 ? 0 : entity.tick - static_cast<uint32_t>(entity.tick - began),
      .tick = entity.tick,
      .health = 1 - static_cast<float>(record.values[Record::kWounds]) / kWoundSteps};
  place(agent, pose_of(record));
  return agent;
}

void PictureBuffer::fill(const Peer& peer, std::optional<ShownTime> time) {
  agents.clear();
  for (const Replica::Entity& entity : peer.replica.entities(Layer::kAgents)) {
    agents.push_back(to_agent(entity));
    if (time) place(agents.back(), peer.replica.pose_at(entity, *time));
  }
  size_t count = 0;
  for (const Replica::Entity& entity : peer.replica.entities(Layer::kTargets)) {
    const Record& record = entity.record;
    const auto info = peer.scene.targets.find(record.id);
    if (info == peer.scene.targets.end()) continue;  // A datagram has overtaken its name.
    Client::Target& target = count++ < targets.size() ? targets[count - 1] : targets.emplace_back();
    target.id = info->second.id();
    target.radius = info->second.radius();
    target.team = info->second.team();
    target.active = record.values[Record::kState] == 0;
    target.user_data = static_cast<uint32_t>(record.values[Record::kUserData]);
    target.jumps = static_cast<uint32_t>(record.values[Record::kJumps]);
    place(target, time ? peer.replica.pose_at(entity, *time) : pose_of(record));
  }
  targets.resize(count);
}

}  // namespace hordewire
