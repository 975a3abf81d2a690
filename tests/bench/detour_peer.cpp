#include "tests/bench/detour_peer.h"

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>

#include <array>
#include <stdexcept>

namespace hordewire {
namespace {

constexpr uint16_t kSideM = 1000;
constexpr float kRadiusM = 0.4F;
constexpr float kSpeed = 4;

void require(bool done) {
  if (!done) throw std::runtime_error("DetourCrowd could not be set up");
}

std::shared_ptr<dtNavMesh> flat_mesh() {
  constexpr uint16_t kBorder = 0x800f;
  const std::array<uint16_t, 12> vertices{0, 0, 0, 0, 0, kSideM, kSideM, 0, kSideM, kSideM, 0, 0};
  const std::array<uint16_t, 8> polygon{0, 1, 2, 3, kBorder, kBorder, kBorder, kBorder};
  const uint16_t flags = 1;
  const uint8_t area = 0;
  dtNavMeshCreateParams params{};
  params.verts = vertices.data();
  params.vertCount = params.nvp = 4;
  params.polys = polygon.data();
  params.polyFlags = &flags;
  params.polyAreas = &area;
  params.polyCount = 1;
  params.bmin[0] = params.bmin[2] = -kSideM / 2.F;
  params.bmax[0] = params.bmax[2] = kSideM / 2.F;
  params.bmax[1] = params.cs = params.ch = params.walkableClimb = 1;
  params.walkableHeight = 2;
  params.walkableRadius = kRadiusM;
  unsigned char* data = nullptr;
  int size = 0;
  require(dtCreateNavMeshData(&params, &data, &size));
  std::shared_ptr<dtNavMesh> mesh(dtAllocNavMesh(), dtFreeNavMesh);
  require(dtStatusSucceed(mesh->init(data, size, DT_TILE_FREE_DATA)));
  return mesh;
}

std::array<float, 3> to_3d(Vec2 v) { return {static_cast<float>(v.x), 0, static_cast<float>(v.y)}; }

}  // namespace

DetourPeer::DetourPeer(const Bodies& start)
    : mesh_(flat_mesh()), crowd_(dtAllocCrowd(), dtFreeCrowd) {
  require(crowd_->init(static_cast<int>(start.size()), kRadiusM, mesh_.get()));
  dtCrowdAgentParams params{};
  params.radius = kRadiusM;
  params.height = 2;
  params.maxAcceleration = 40;
  params.maxSpeed = kSpeed;
  params.collisionQueryRange = params.pathOptimizationRange = 1;
  params.separationWeight = 2;
  params.updateFlags = DT_CROWD_SEPARATION;
  for (const Body& body : start) {
    const int index = crowd_->addAgent(to_3d(body.position).data(), &params);
    require(index >= 0 && crowd_->getAgent(index)->state == DT_CROWDAGENT_STATE_WALKING);
  }
}

void DetourPeer::aim(Vec2 target) {
  for (int i = 0; i < crowd_->getAgentCount(); ++i) {
    const float* at = crowd_->getAgent(i)->npos;
    crowd_->requestMoveVelocity(i, to_3d(unit(target - Vec2{at[0], at[2]}) * kSpeed).data());
  }
}

void DetourPeer::update() { crowd_->update(1.F / 30, nullptr); }

Bodies DetourPeer::bodies() const {
  Bodies all;
  for (int i = 0; i < crowd_->getAgentCount(); ++i) {
    const float* at = crowd_->getAgent(i)->npos;
    all.push_back({.position = {at[0], at[2]}, .radius = kRadiusM});
  }
  return all;
}

}  // namespace hordewire
