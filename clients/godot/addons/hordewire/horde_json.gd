extends RefCounted
## Writes Godot's values as the JSON that a room takes.

## This is deeper than a room accepts, so it refuses a dictionary that holds itself.
const MAX_DEPTH := 40

var _is_too_deep := false


## A Vector3 becomes [x, z, y], since a room's third axis is the height, and a Vector2 [x, y].
func write(fields: Dictionary) -> String:
	_is_too_deep = false
	return JSON.stringify(_plain(fields, 0), "", false, true)


func _plain(value: Variant, depth: int) -> Variant:
	_is_too_deep = _is_too_deep or depth > MAX_DEPTH
	if _is_too_deep:
		return null
	match typeof(value):
		TYPE_FLOAT:
			var number: float = value
			return _plain_number(number)
		TYPE_VECTOR2, TYPE_VECTOR2I:
			var point: Vector2 = value
			return [_plain_number(point.x), _plain_number(point.y)]
		TYPE_VECTOR3, TYPE_VECTOR3I:
			var point: Vector3 = value
			return [_plain_number(point.x), _plain_number(point.z), _plain_number(point.y)]
		TYPE_DICTIONARY:
			var fields := {}
			for key: Variant in value:
				fields[key] = _plain(value[key], depth + 1)
			return fields
	if typeof(value) < TYPE_ARRAY:
		return value
	var items := []
	for item: Variant in value:
		items.append(_plain(item, depth + 1))
	return items


## Godot reads every number of a reply as a float, so an id must be made whole to be sent back.
## One that is not finite goes as text, which the room refuses by name.
static func _plain_number(number: float) -> Variant:
	if not is_finite(number):
		return str(number)
	if number == floorf(number) and absf(number) < 1e15:
		return int(number)
	return number
