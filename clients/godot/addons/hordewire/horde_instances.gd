extends RefCounted
## Keeps a MultiMesh filled with a room's agents. The 2D and the 3D node share it.

const EVERY_PROFILE := -1
const NO_PROFILE := 1 << 31

var multimesh := MultiMesh.new()


func _init(format: MultiMesh.TransformFormat) -> void:
	multimesh.transform_format = format
	multimesh.use_custom_data = true
	# With custom data alone, the Compatibility renderer tints a mesh's vertex colours with garbage.
	multimesh.use_colors = true


func fill(room: HordeRoom, profile: String, scale: float, turn_deg: float, lift: float) -> void:
	var number := _number_of(room, profile)
	var count := 0 if number == NO_PROFILE else HordeNative.count_instances(room.handle, number)
	if count > multimesh.instance_count:
		multimesh.instance_count = count + (count >> 2)
	if count > 0:
		var is_2d := multimesh.transform_format == MultiMesh.TRANSFORM_2D
		var units := room.pixels_per_meter if is_2d else 1.0
		multimesh.buffer = HordeNative.fill_instances(
			room.handle, number, multimesh.instance_count, is_2d, units, scale, turn_deg, lift
		)
	multimesh.visible_instance_count = count


static func _number_of(room: HordeRoom, profile: String) -> int:
	if room == null:
		return NO_PROFILE
	if profile.is_empty():
		return EVERY_PROFILE
	for known: Dictionary in room.get_profiles():
		if known["name"] == profile:
			return known["number"]
	return NO_PROFILE
