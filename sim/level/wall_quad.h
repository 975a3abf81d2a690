#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "sim/level/capsule.h"

namespace hordewire {

/// Four walls in single precision, for testing them together and without a branch. It errs only
/// towards "maybe", and an exact test follows, so its rounding never changes an answer.
class alignas(64) WallQuad {
 public:
  static constexpr size_t kLanes = 4;
  using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));
  using Ints = decltype(Lanes{} < Lanes{});

  /// A capsule as a start, a direction and a length.
  struct Probe {
    explicit Probe(const Capsule& of)
        : x(static_cast<float>(of.a.x)),
          y(static_cast<float>(of.a.y)),
          radius(static_cast<float>(of.radius)) {
      const Vec2 way = of.b - of.a;
      const auto way_x = static_cast<float>(way.x);
      const auto way_y = static_cast<float>(way.y);
      length = std::sqrt(way_x * way_x + way_y * way_y);
      // Single precision is quicker, but would use up too much of the margin on a long way.
      if (length > 1e-6F && length < 1000) [[likely]] {
        along_x = way_x / length;
        along_y = way_y / length;
        return;
      }
      const double span = hordewire::length(way);
      length = static_cast<float>(span);
      along_x = static_cast<float>(span > 0 ? way.x / span : 1);
      along_y = static_cast<float>(span > 0 ? way.y / span : 0);
    }
    float x, y, along_x, along_y, length, radius;
  };

  void set(size_t lane, uint32_t handle, const Capsule& wall, bool blocks_movement) {
    const Probe probe(wall);
    x_[lane] = probe.x;
    y_[lane] = probe.y;
    along_x_[lane] = probe.along_x;
    along_y_[lane] = probe.along_y;
    length_[lane] = probe.length;
    radius_[lane] = probe.radius + kRoundingM;
    handles_[lane] = handle;
    blocks_movement_[lane] = blocks_movement ? -1 : 0;
  }
  void clear(size_t lane) {
    x_[lane] = y_[lane] = kNowhere;
    handles_[lane] = kNoHandle;
    blocks_movement_[lane] = 0;
  }
  uint32_t handle(size_t lane) const { return handles_[lane]; }
  Ints handles() const { return std::bit_cast<Ints>(handles_); }
  /// The first lanes are the ones in use.
  size_t size() const { return kLanes - std::ranges::count(handles_, kNoHandle); }

  /// The point is at least this far from each wall's surface.
  [[gnu::always_inline]] Lanes distances(float x, float y) const {
    Lanes apart = spine_distances_sq(x, y);
    for (size_t lane = 0; lane < kLanes; ++lane) apart[lane] = std::sqrt(apart[lane]);
    return apart - radius_;
  }
  static Lanes least(Lanes a, Lanes b) { return a < b ? a : b; }
  static float lowest(Lanes of) {
    const Lanes halves = least(of, Lanes{of[2], of[3], of[0], of[1]});
    return least(halves, Lanes{halves[1], halves[0], halves[3], halves[2]})[0];
  }

  static int32_t total(Ints of) {
    const Ints halves = of + Ints{of[2], of[3], of[0], of[1]};
    return halves[0] + halves[1];
  }

  /// A bit for each wall whose surface may be within `range` of the point.
  [[gnu::always_inline]] unsigned near(float x, float y, float range) const {
    const Lanes reach = radius_ + range;
    return bits(spine_distances_sq(x, y) < reach * reach);
  }

  /// A bit for each wall that no axis separates from the probe: not its length, its width, or the
  /// wall's own width.
  [[gnu::always_inline]] unsigned across(const Probe& probe) const {
    const Frame frame = frame_of(probe);
    const Lanes gap = most(frame.gap_across, gap_to(frame.ahead, frame.reach) - probe.length / 2);
    return bits(gap < radius_ + probe.radius);
  }

  struct Verdict {
    /// A wall that blocks movement is surely within the core's radius of the probe's spine.
    bool is_blocked = false;
    /// A bit for each wall that may touch the probe.
    unsigned maybe = 0;
  };
  /// Settles most of what `across` leaves open, by the distance between the spines.
  [[gnu::always_inline]] Verdict judge(const Probe& probe, float core_radius) const {
    const Frame frame = frame_of(probe);
    const auto to_probe_sq = [&](Lanes ahead, Lanes aside) {
      const Lanes beyond = most(most(ahead, -ahead) - probe.length / 2, Lanes{});
      return beyond * beyond + aside * aside;
    };
    const Lanes apart_sq =
        least(least(to_probe_sq(frame.ahead, frame.aside),
                    to_probe_sq(frame.ahead + frame.reach, frame.aside + frame.drift)),
              least(spine_distances_sq(probe.x, probe.y),
                    spine_distances_sq(probe.x + probe.along_x * probe.length,
                                       probe.y + probe.along_y * probe.length)));
    const Lanes inner = most(radius_ + (core_radius - 2 * kRoundingM), Lanes{});
    const Lanes outer = radius_ + probe.radius;
    return {bits(blocks_movement_ &
                 ((frame.gap_across < -kRoundingM) | (apart_sq < inner * inner))) != 0,
            bits((frame.gap_across < kRoundingM) | (apart_sq < outer * outer))};
  }

 private:
  /// This is over twice what rounding can do to the longest wall at the edge of the world.
  static constexpr float kRoundingM = 0.02F;
  static constexpr float kNowhere = 1e9F;
  static constexpr uint32_t kNoHandle = UINT32_MAX;

  /// The walls as seen from the middle of a probe.
  struct Frame {
    /// Where each wall starts, and how far it runs, along the probe and to its left.
    Lanes ahead, reach, aside, drift;
    /// This is negative only if each of the two spines has an end on either side of the other.
    Lanes gap_across;
  };
  [[gnu::always_inline]] Frame frame_of(const Probe& probe) const {
    const Lanes off_x = x_ - probe.x;
    const Lanes off_y = y_ - probe.y;
    const Lanes sine = probe.along_x * along_y_ - probe.along_y * along_x_;
    const Lanes cosine = probe.along_x * along_x_ + probe.along_y * along_y_;
    const Lanes aside = probe.along_x * off_y - probe.along_y * off_x;
    const Lanes off_wall = along_x_ * off_y - along_y_ * off_x;
    return {probe.along_x * off_x + probe.along_y * off_y - probe.length / 2, cosine * length_,
            aside, sine * length_,
            most(gap_to(aside, sine * length_), gap_to(off_wall, sine * probe.length))};
  }

  [[gnu::always_inline]] Lanes spine_distances_sq(float x, float y) const {
    const Lanes off_x = x - x_;
    const Lanes off_y = y - y_;
    const Lanes progress = least(most(off_x * along_x_ + off_y * along_y_, Lanes{}), length_);
    const Lanes gap_x = off_x - along_x_ * progress;
    const Lanes gap_y = off_y - along_y_ * progress;
    return gap_x * gap_x + gap_y * gap_y;
  }
  static Lanes most(Lanes a, Lanes b) { return a > b ? a : b; }
  /// How far from 0 the stretch is that runs `span` from `start`. Negative if it holds 0.
  static Lanes gap_to(Lanes start, Lanes span) {
    return most(least(start, start + span), -most(start, start + span));
  }
  static unsigned bits(Ints mask) {
#ifdef __SSE__
    return __builtin_ia32_movmskps(std::bit_cast<Lanes>(mask));
#else
    const auto halves = std::bit_cast<std::array<uint64_t, 2> >(mask & Ints{1, 2, 4, 8});
    const uint64_t both = halves[0] | halves[1];
    return static_cast<unsigned>(both | both >> 32);
#endif
  }

  Lanes x_ = Lanes{} + kNowhere;
  Lanes y_ = Lanes{} + kNowhere;
  Lanes along_x_ = Lanes{} + 1;
  Lanes along_y_{};
  Lanes length_{};
  Lanes radius_{};
  Ints blocks_movement_{};
  std::array<uint32_t, kLanes> handles_{kNoHandle, kNoHandle, kNoHandle, kNoHandle};
};

}  // namespace hordewire
