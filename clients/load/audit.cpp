#include "clients/load/audit.h"

#include "clients/cpp/src/pictures.h"
#include "proto/schema/reflect.h"

namespace hordewire {
namespace {

constexpr double kWidestAuditM = 12;
/// A query tests bodies, so it finds agents whose centres are this far outside.
constexpr double kBodyM = 1;

}  // namespace

std::optional<Audit> Audit::of(const Peer& peer, const std::string& target, double view_radius) {
  PictureBuffer picture;
  picture.fill(peer, {});
  const auto own = std::ranges::find(picture.targets, target, &Client::Target::id);
  if (own == picture.targets.end()) return {};
  Audit audit;
  audit.tick_ = peer.replica.newest().tick;
  audit.center_ = {own->x, own->y};
  audit.radius_ = std::clamp(view_radius - 2 * kBodyM, 0.0, kWidestAuditM);
  for (const Client::Agent& agent : picture.agents) {
    if (length(Vec2{agent.x, agent.y} - audit.center_) <= audit.radius_ + kBodyM)
      audit.held_.push_back(agent);
  }
  std::ranges::sort(audit.held_, {}, &Client::Agent::id);
  return audit;
}

v1::Request Audit::question() const {
  v1::Request request;
  v1::Overlap& overlap = *request.add_commands()->mutable_overlap();
  assign(*overlap.mutable_area()->mutable_circle()->mutable_center(), center_);
  overlap.mutable_area()->mutable_circle()->set_radius(radius_);
  overlap.set_at_tick(static_cast<double>(tick_));
  return request;
}

Audit::Verdict Audit::judge(const v1::FoundAgents& answer, bool exact) const {
  if (answer.at_tick() != static_cast<double>(tick_))
    return {0, exact ? 1U : 0U};  // Asked too late.
  Verdict verdict;
  std::vector<bool> found(held_.size());
  for (const v1::Agent& truth : answer.agents()) {
    const auto held = std::ranges::lower_bound(held_, truth.id(), {}, &Client::Agent::id);
    const bool has = held != held_.end() && held->id == truth.id();
    if (has) found[held - held_.begin()] = true;
    if (!exact && !(has && held->tick == tick_)) continue;
    ++verdict.checked;
    const bool same =
        has &&
        length(Vec2{held->x, held->y} - to_vec2(truth.position())) <= 1.0 / kWireUnitsPerMeter &&
        held->state == truth.state() && held->user_data == truth.user_data();
    verdict.wrong += same ? 0 : 1;
  }
  for (size_t i = 0; i < held_.size(); ++i) {
    const bool well_inside = length(Vec2{held_[i].x, held_[i].y} - center_) < radius_;
    verdict.wrong += !found[i] && well_inside && (exact || held_[i].tick == tick_) ? 1 : 0;
  }
  return verdict;
}

}  // namespace hordewire
