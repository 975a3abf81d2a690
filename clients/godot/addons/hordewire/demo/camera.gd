extends Camera3D
## Follows the player from above. Q and E turn it.

const TURN_DEG_PER_SECOND := 90.0

@export var subject: Node3D
@export var yaw_deg: float = 45.0
@export var pitch_deg: float = 33.0
@export var distance: float = 28.0

@onready var _focus := subject.position


func _process(delta: float) -> void:
	var turn := float(Input.is_physical_key_pressed(KEY_E)) - float(Input.is_physical_key_pressed(KEY_Q))
	yaw_deg += turn * TURN_DEG_PER_SECOND * delta
	_focus = _focus.lerp(subject.position, 1 - exp(-6 * delta))
	rotation_degrees = Vector3(-pitch_deg, yaw_deg, 0)
	position = _focus + basis.z * distance
