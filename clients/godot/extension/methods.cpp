#include "clients/godot/extension/methods.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>

#include "clients/godot/extension/records.h"

namespace hordewire::godot {
namespace {

using Arguments = const Variant*;

std::mutex rooms_mutex;
std::set<hw_room*> rooms;

/// GDScript holds a room as an integer. The library checks it, so any value is safe.
hw_room* room_of(Arguments in) { return in[0].as<hw_room*>(); }

/// A number out of range becomes one that the library refuses or never finds.
uint32_t uint_of(const Variant& number) {
  return static_cast<uint32_t>(std::min<uint64_t>(number.as<uint64_t>(), UINT32_MAX));
}

float float_of(const Variant& number) { return static_cast<float>(number.as<double>()); }

Variant opened(hw_room* room) {
  const std::scoped_lock lock(rooms_mutex);
  if (room != nullptr) rooms.insert(room);
  return Variant(reinterpret_cast<int64_t>(room));
}

Variant open_room(Arguments in) {
  const std::string scene_dir = in[1].text();
  hw_local_options options{};
  options.scene_dir = scene_dir.empty() ? nullptr : scene_dir.c_str();
  options.threads = uint_of(in[2]);
  return opened(hw_open_with(in[0].text().c_str(), &options));
}

Variant load_room(Arguments in) {
  hw_local_options options{};
  options.threads = uint_of(in[1]);
  const std::span<uint8_t> bytes = in[0].items<uint8_t>();
  return opened(hw_load(bytes.data(), bytes.size(), &options));
}

Variant close_room(Arguments in) {
  hw_close(room_of(in));
  const std::scoped_lock lock(rooms_mutex);
  rooms.erase(room_of(in));
  return {};
}

Variant save(Arguments in) {
  const void* bytes = nullptr;
  Variant saved = Variant::sized(kBytes, std::max<int64_t>(hw_save(room_of(in), &bytes), 0));
  const std::span<uint8_t> items = saved.items<uint8_t>();
  std::copy_n(static_cast<const uint8_t*>(bytes), items.size(), items.begin());
  return saved;
}

template <typename Item, int32_t (*kGet)(hw_room*, const Item**)>
Variant get_list(Arguments in) {
  const Item* items = nullptr;
  const int32_t count = std::max(kGet(room_of(in), &items), 0);
  Variant list = Variant::sized(kArray, count);
  for (int32_t i = 0; i < count; ++i) list.set(Variant(i), record_of(items[i]));
  return list;
}

/// After a failure the library has zeroed the struct, which makes an empty record.
template <typename Struct, hw_result (*kGet)(hw_room*, Struct*)>
Struct get(Arguments in) {
  Struct value{};
  kGet(room_of(in), &value);
  return value;
}

/// A negative profile is every profile.
hw_instance_format format_of(const Variant& profile) {
  hw_instance_format format{};
  format.flags = HW_INSTANCES_CUSTOM_DATA;
  if (profile.as<int64_t>() < 0) return format;
  format.flags |= HW_INSTANCES_ONE_PROFILE;
  format.profile = uint_of(profile);
  return format;
}

Variant count_instances(Arguments in) {
  const hw_instance_format format = format_of(in[1]);
  return Variant(std::max(hw_fill_instances(room_of(in), &format, nullptr, 0), 0));
}

/// The buffer has room for `capacity` instances, since a MultiMesh takes no other size. Each is a
/// transform, the colour white, and the custom data.
Variant fill_instances(Arguments in) {
  hw_instance_format format = format_of(in[1]);
  const bool is_2d = in[3].as<bool>();
  format.layout = is_2d ? HW_LAYOUT_GODOT_2D : HW_LAYOUT_GODOT_3D;
  format.stride_floats = is_2d ? 16 : 20;
  format.units_per_meter = float_of(in[4]);
  format.scale = float_of(in[5]);
  format.turn_deg = float_of(in[6]);
  format.lift = float_of(in[7]);
  const size_t stride = format.stride_floats;
  Variant buffer = Variant::sized(kFloats, stride * std::max<int64_t>(in[2].as<int32_t>(), 0));
  const std::span<float> floats = buffer.items<float>();
  if (floats.empty()) return buffer;
  const int32_t count =
      hw_fill_instances(room_of(in), &format, floats.data(), floats.size() / stride);
  for (int32_t i = 1; i <= count; ++i) {
    std::ranges::fill(floats.subspan(i * stride - 8, 4), 1.0F);
    // The Compatibility renderer keeps custom data as half floats, which are exact up to 2,048.
    float& id = floats[i * stride - 1];
    id = static_cast<float>(static_cast<uint32_t>(id) % 2048);
  }
  return buffer;
}

/// A facing that is not a number is left as it was.
Variant report_move(Arguments in) {
  const std::string target = in[1].text();
  hw_move move{};
  move.position = to_room(in[2].as<Vector3>());
  if (in[3].as<bool>()) move.flags |= HW_MOVE_HEIGHT;
  if (!std::isnan(float_of(in[4]))) {
    move.flags |= HW_MOVE_FACING;
    move.facing_deg = float_of(in[4]);
  }
  return Variant(hw_report_move(room_of(in), target.empty() ? nullptr : target.c_str(), &move));
}

/// A body stays where it is if the room cannot say.
Variant slide(Arguments in) {
  const hw_vec3 from = to_room(in[1].as<Vector3>());
  const hw_vec3 to = to_room(in[2].as<Vector3>());
  hw_vec3 reached{};
  const hw_result result = hw_slide(room_of(in), &from, &to, float_of(in[3]), &reached);
  return Variant(to_godot(result == HW_OK ? reached : from));
}

}  // namespace

const std::vector<Method>& methods() {
  constexpr Parameter kRoom{"room", kInt};
  constexpr Parameter kCommand{"command", kString};
  constexpr Parameter kJson{"json", kString};
  constexpr Parameter kThreads{"threads", kInt};
  constexpr Parameter kProfile{"profile", kInt};
  // clang-format off
  static const std::vector<Method> all = {
      {"last_error", kString, {}, [](Arguments) { return Variant(hw_last_error()); }},
      {"last_error_code", kInt, {}, [](Arguments) { return Variant(hw_last_error_code()); }},
      {"connect_room", kInt, {kJson},
       [](Arguments in) { return opened(hw_connect(in[0].text().c_str())); }},
      {"open_room", kInt, {kJson, {"scene_dir", kString}, kThreads}, open_room},
      {"load_room", kInt, {{"saved", kBytes}, kThreads}, load_room},
      {"close_room", kNil, {kRoom}, close_room},
      {"save", kBytes, {kRoom}, save},
      {"call_command", kString, {kRoom, kCommand, kJson}, [](Arguments in) {
         return Variant(hw_call(room_of(in), in[1].text().c_str(), in[2].text().c_str())); }},
      {"send_command", kInt, {kRoom, kCommand, kJson}, [](Arguments in) {
         return Variant(hw_send(room_of(in), in[1].text().c_str(), in[2].text().c_str())); }},
      {"poll", kInt, {kRoom, {"elapsed_seconds", kFloat}},
       [](Arguments in) { return Variant(hw_poll(room_of(in), in[1].as<double>())); }},
      {"set_view", kInt, {kRoom, kJson},
       [](Arguments in) { return Variant(hw_set_view(room_of(in), in[1].text().c_str())); }},
      {"set_token", kInt, {kRoom, {"token", kString}},
       [](Arguments in) { return Variant(hw_set_token(room_of(in), in[1].text().c_str())); }},
      {"report_move", kInt, {kRoom, {"target", kString}, {"position", kVector3},
                             {"has_height", kBool}, {"facing_deg", kFloat}}, report_move},
      {"slide", kVector3, {kRoom, {"from", kVector3}, {"to", kVector3}, {"radius", kFloat}}, slide},
      {"count_instances", kInt, {kRoom, kProfile}, count_instances},
      {"fill_instances", kFloats, {kRoom, kProfile, {"capacity", kInt}, {"is_2d", kBool},
                                   {"units_per_meter", kFloat}, {"scale", kFloat},
                                   {"turn_deg", kFloat}, {"lift", kFloat}}, fill_instances},
      {"get_status", kDictionary, {kRoom}, [](Arguments in) {
         return record_of(get<hw_status, hw_get_status>(in), get<hw_crowd, hw_get_crowd>(in)); }},
      {"get_crowd", kDictionary, {kRoom},
       [](Arguments in) { return record_of(get<hw_crowd, hw_get_crowd>(in)); }},
      {"get_surface", kDictionary, {kRoom},
       [](Arguments in) { return record_of(get<hw_surface, hw_get_surface>(in)); }},
      {"get_replies", kArray, {kRoom}, get_list<hw_reply, hw_get_replies>},
      {"get_targets", kArray, {kRoom}, get_list<hw_target, hw_get_targets>},
      {"get_appearances", kArray, {kRoom}, get_list<hw_appearance, hw_get_appearances>},
      {"get_departures", kArray, {kRoom}, get_list<hw_departure, hw_get_departures>},
      {"get_events", kArray, {kRoom}, get_list<hw_event, hw_get_events>},
      {"get_obstacles", kArray, {kRoom}, get_list<hw_obstacle, hw_get_obstacles>},
      {"get_links", kArray, {kRoom}, get_list<hw_link, hw_get_links>},
      {"get_profiles", kArray, {kRoom}, get_list<hw_profile, hw_get_profiles>},
  };
  // clang-format on
  return all;
}

void close_rooms() {
  const std::scoped_lock lock(rooms_mutex);
  for (hw_room* room : rooms) hw_close(room);
  rooms.clear();
}

}  // namespace hordewire::godot
