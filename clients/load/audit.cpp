#include "clients/load/audit.h"

#include "clients/cpp/src/pictures.h"
#include "proto/schema/reflect.h"

namespace hordewire {
namespace {

constexpr double kWidestAuditM = 12;
/// A query tests bodies, so it finds agents whose centres are this far outside.
constexpr double kBodyM = 1;
/// This is what rounding to the wire's units can add, with a little for floats.
constexpr double kRoundingM = 0.51 / kWireUnitsPerMeter + 1e-3;

}  // namespace

std::optional<Audit> Audit::of(Peer& peer, const std::string& target, double view_radius,
                               Instant now) {
  const auto info = std::ranges::find_if(
      peer.scene.targets, [&](const auto& item) { return item.second.id() == target; });
  const Replica::Entity* own =
      info == peer.scene.targets.end() ? nullptr : peer.replica.find(Layer::kTargets, info->first);
  if (!own) return {};
  const auto place_of = [](const Client::Agent& agent) { return Vec2{agent.x, agent.y}; };
  const ShownTime shown = peer.shown_time(now);
  Audit audit;
  audit.tick_ = peer.replica.newest().tick;
  audit.drawn_tick_ = shown.tick;
  audit.center_ = place_of(to_agent(*own));
  audit.radius_ = std::clamp(view_radius - 2 * kBodyM, 0.0, kWidestAuditM);
  constexpr double kUnitM = 1.0 / kWireUnitsPerMeter;
  for (const Replica::Entity& entity : peer.replica.entities(Layer::kAgents)) {
    const Client::Agent agent = to_agent(entity);
    const double bound_m = kUnitM * entity.trail.bound();
    if (length(place_of(agent) - audit.center_) > audit.radius_ + kBodyM + 2 * bound_m) continue;
    const Trail::Pose drawn = peer.replica.pose_at(entity, shown);
    audit.held_.push_back({agent, bound_m, Vec2{drawn.x, drawn.y} * kUnitM, drawn.z * kUnitM});
  }
  std::ranges::sort(audit.held_, {}, [](const Held& held) { return held.agent.id; });
  return audit;
}

v1::Request Audit::question() const {
  v1::Request request;
  for (const double tick : {static_cast<double>(tick_), drawn_tick_}) {
    v1::Overlap& overlap = *request.add_commands()->mutable_overlap();
    assign(*overlap.mutable_area()->mutable_circle()->mutable_center(), center_);
    overlap.mutable_area()->mutable_circle()->set_radius(radius_);
    overlap.set_at_tick(tick);
  }
  return request;
}

const Audit::Held* Audit::find(uint32_t id) const {
  const auto held =
      std::ranges::lower_bound(held_, id, {}, [](const Held& one) { return one.agent.id; });
  return held != held_.end() && held->agent.id == id ? &*held : nullptr;
}

Audit::Verdict Audit::judge(const v1::FoundAgents& answer, bool exact) const {
  if (answer.at_tick() != static_cast<double>(tick_))
    return {0, exact ? 1U : 0U};  // Asked too late.
  Verdict verdict;
  std::vector<bool> found(held_.size());
  for (const v1::Agent& truth : answer.agents()) {
    const Held* held = find(truth.id());
    if (held) found[held - held_.data()] = true;
    if (!exact && !(held && held->agent.tick == tick_)) continue;
    ++verdict.checked;
    const auto is_near = [&](double value, double wanted) {
      return std::abs(value - wanted) <= kRoundingM + (exact ? 0 : held->bound_m);
    };
    const bool same = held && is_near(held->agent.x, truth.position().x()) &&
                      is_near(held->agent.y, truth.position().y()) &&
                      is_near(held->agent.z, truth.position().z()) &&
                      held->agent.state == truth.state() &&
                      held->agent.user_data == truth.user_data();
    verdict.wrong += same ? 0 : 1;
  }
  for (size_t i = 0; i < held_.size(); ++i) {
    const Client::Agent& agent = held_[i].agent;
    const bool well_inside =
        length(Vec2{agent.x, agent.y} - center_) < radius_ - 2 * held_[i].bound_m;
    verdict.wrong += !found[i] && well_inside && (exact || agent.tick == tick_) ? 1 : 0;
  }
  return verdict;
}

void Audit::measure_drawing(const v1::FoundAgents& answer, Histogram& errors_m) const {
  if (answer.at_tick() != drawn_tick_) return;
  for (const v1::Agent& truth : answer.agents()) {
    if (const Held* held = find(truth.id())) {
      errors_m.add(std::hypot(length(held->drawn - to_vec2(truth.position())),
                              held->drawn_z - truth.position().z()));
    }
  }
}

}  // namespace hordewire
