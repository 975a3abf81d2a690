#include "clients/c/src/instances.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>

namespace hordewire::capi {
namespace {

constexpr uint32_t kCustomFloats = 4;
constexpr uint32_t kLongestStride = 1024;

/// A place in the engine's units, and the way that a model faces, as long as its scale.
struct Placement {
  float x, y, z;
  float ahead_x, ahead_y;
  float scale;
};

std::array<float, 12> godot_3d(const Placement& p) {
  return {-p.ahead_y, 0, -p.ahead_x, p.x, 0, p.scale, 0, p.z, p.ahead_x, 0, -p.ahead_y, p.y};
}
std::array<float, 8> godot_2d(const Placement& p) {
  return {p.ahead_x, -p.ahead_y, 0, p.x, p.ahead_y, p.ahead_x, 0, p.y};
}
std::array<float, 16> unity_3d(const Placement& p) {
  return {p.ahead_y, 0, -p.ahead_x, 0, 0,   p.scale, 0,   0,
          p.ahead_x, 0, p.ahead_y,  0, p.x, p.z,     p.y, 1};
}
std::array<float, 16> unreal(const Placement& p) {
  return {p.ahead_x, p.ahead_y, 0,       0, -p.ahead_y, p.ahead_x, 0,   0,
          0,         0,         p.scale, 0, p.x,        p.y,       p.z, 1};
}
std::array<float, 16> unity_2d(const Placement& p) {
  return unreal({p.x, p.y, 0, p.ahead_x, p.ahead_y, p.scale});
}

uint32_t least_stride(const hw_instance_format& format) {
  const uint32_t transform = format.layout == HW_LAYOUT_GODOT_3D   ? 12
                             : format.layout == HW_LAYOUT_GODOT_2D ? 8
                                                                   : 16;
  return transform + (format.flags & HW_INSTANCES_CUSTOM_DATA ? kCustomFloats : 0);
}

/// Gives sines and cosines to within 1e-6 at a fraction of the C library's cost. It looks up the
/// nearest of 256 angles, and turns that by what is left.
class UnitCircle {
 public:
  UnitCircle() noexcept {
    for (int i = 0; i < kSteps; ++i) {
      const double angle = i * 2 * std::numbers::pi / kSteps;
      points_[i] = {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))};
    }
  }

  /// Requires an angle that is within two turns of 0.
  std::array<float, 2> at(float degrees) const {
    const float steps = degrees * (kSteps / 360.F);
    const int nearest = static_cast<int>(steps + 0.5F + 2 * kSteps) - 2 * kSteps;
    const float rest =
        (steps - static_cast<float>(nearest)) * (2 * std::numbers::pi_v<float> / kSteps);
    const float cosine = 1 - rest * rest / 2;
    const auto [x, y] = points_[nearest & (kSteps - 1)];
    return {x * cosine - y * rest, y * cosine + x * rest};
  }

 private:
  static constexpr int kSteps = 256;
  std::array<std::array<float, 2>, kSteps> points_{};
};
const UnitCircle kUnitCircle;

std::array<float, kCustomFloats> custom_data(const Client::Agent& agent, double tick,
                                             uint32_t tick_hz) {
  const double ticks =
      agent.action_tick == 0 ? 0 : std::max(tick - static_cast<double>(agent.action_tick), 0.0);
  return {static_cast<float>(agent.state), agent.health,
          static_cast<float>(ticks / std::max(tick_hz, 1U)),
          static_cast<float>(agent.id & 0xffffff)};
}

bool is_chosen(const Client::Agent& agent, const hw_instance_format& format) {
  return !(format.flags & HW_INSTANCES_ONE_PROFILE) || agent.profile == format.profile;
}

/// Requires a format whose defaults have been filled in. It is a copy, so that the compiler knows
/// that writing to the buffer cannot change it.
template <auto kLayOut>
uint32_t write_instances(const Client::Picture& picture, uint32_t tick_hz,
                         const hw_instance_format format, float* buffer, uint32_t capacity) {
  const float units = format.units_per_meter;
  uint32_t written = 0;
  for (const Client::Agent& agent : picture.agents) {
    if (written == capacity) break;
    if (!is_chosen(agent, format)) continue;
    const auto [ahead_x, ahead_y] = kUnitCircle.at(agent.facing_deg + format.turn_deg);
    const auto transform =
        kLayOut({agent.x * units, agent.y * units, (agent.z + format.lift) * units,
                 ahead_x * format.scale, ahead_y * format.scale, format.scale});
    float* out = buffer + size_t{written++} * format.stride_floats;
    std::memcpy(out, transform.data(), sizeof transform);
    if (!(format.flags & HW_INSTANCES_CUSTOM_DATA)) continue;
    const auto custom = custom_data(agent, picture.tick, tick_hz);
    std::memcpy(out + format.stride_floats - kCustomFloats, custom.data(), sizeof custom);
  }
  return written;
}

}  // namespace

MaybeFault check_format(const hw_instance_format& format) {
  if (format.layout < HW_LAYOUT_GODOT_3D || format.layout > HW_LAYOUT_UNREAL)
    return invalid("format.layout", "is not one of HW_LAYOUT_");
  if (format.flags & ~uint32_t{HW_INSTANCES_ONE_PROFILE | HW_INSTANCES_CUSTOM_DATA})
    return invalid("format.flags", "is not a sum of HW_INSTANCES_");
  if (format.stride_floats != 0 &&
      (format.stride_floats < least_stride(format) || format.stride_floats > kLongestStride)) {
    return invalid("format.stride_floats", fmt::format("must be 0, or from {} to {}",
                                                       least_stride(format), kLongestStride));
  }
  for (const auto& [name, value] :
       {std::pair("format.units_per_meter", format.units_per_meter),
        std::pair("format.scale", format.scale), std::pair("format.turn_deg", format.turn_deg),
        std::pair("format.lift", format.lift)}) {
    if (!std::isfinite(value)) return invalid(name, "must be a finite number");
  }
  return {};
}

uint32_t fill_instances(const Client::Picture& picture, uint32_t tick_hz,
                        const hw_instance_format& format, float* buffer, uint32_t capacity) {
  if (!buffer) {
    return static_cast<uint32_t>(std::ranges::count_if(
        picture.agents, [&](const Client::Agent& agent) { return is_chosen(agent, format); }));
  }
  hw_instance_format whole = format;
  if (whole.stride_floats == 0) whole.stride_floats = least_stride(format);
  if (whole.units_per_meter == 0)
    whole.units_per_meter = format.layout == HW_LAYOUT_UNREAL ? 100 : 1;
  if (whole.scale == 0) whole.scale = 1;
  whole.turn_deg = std::remainder(format.turn_deg, 360.F);
  // These are in the order of `HW_LAYOUT_`.
  static constexpr std::array kWriters{write_instances<godot_3d>, write_instances<godot_2d>,
                                       write_instances<unity_3d>, write_instances<unity_2d>,
                                       write_instances<unreal>};
  return kWriters[format.layout](picture, tick_hz, whole, buffer, capacity);
}

}  // namespace hordewire::capi
