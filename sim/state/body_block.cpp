#include "sim/state/body_block.h"

#include <algorithm>
#include <vector>

namespace hordewire {
namespace {

constexpr double kBlockedHopM = 0.1;
/// A body backs another up if the gap between them is less than this, and it lies within this cone.
constexpr double kBackingGapM = 0.3;
constexpr double kBackingCosine = 0.2;
constexpr size_t kMostBacking = 32;
constexpr double kSinksM = 0.001;

bool outweighs(const SolidBody& first, Vec2 push, double mass, std::span<const SolidBody> bodies) {
  std::vector<const SolidBody*> pack{&first};
  for (size_t next = 0; next < pack.size(); ++next) {
    const SolidBody& front = *pack[next];
    if ((mass -= front.mass) < 0) return true;
    for (const SolidBody& body : bodies) {
      const Vec2 offset = body.position - front.position;
      const double touching = front.radius + body.radius + kBackingGapM;
      if (pack.size() < kMostBacking && length_sq(offset) < touching * touching &&
          dot(offset, push) > kBackingCosine * length(offset) &&
          std::ranges::count(pack, &body) == 0)
        pack.push_back(&body);
    }
  }
  return false;
}

}  // namespace

Vec2 stop_at_bodies(const Target& target, Vec2 from, Vec2 wanted,
                    std::span<const SolidBody> bodies) {
  const Vec2 way = clamp_length(wanted - from, kLongestBlockedMoveM);
  const Vec2 end = way == wanted - from ? wanted : from + way;
  // A body that already overlaps it only keeps it from going deeper.
  const auto least_distance = [&](const SolidBody& body) {
    return std::min(body.radius + target.radius, length(body.position - from));
  };
  const auto blocker_at = [&](Vec2 point) {
    return std::ranges::find_if(bodies, [&](const SolidBody& body) {
      const double distance = length(body.position - point);
      return distance < body.radius + target.radius && distance < least_distance(body) - kSinksM &&
             outweighs(body, unit(body.position - from), target.mass, bodies);
    });
  };
  const int hops = 1 + static_cast<int>(length(way) / kBlockedHopM);
  bool touched = false;
  for (int hop = 0; hop < hops; ++hop) {
    Vec2 next = from + way * (1.0 / hops);
    if (const auto body = blocker_at(next); body != bodies.end()) {
      touched = true;
      next = body->position + unit(next - body->position) * least_distance(*body);
      if (blocker_at(next) != bodies.end()) break;
    }
    from = next;
  }
  return touched ? from : end;
}

}  // namespace hordewire
