class_name HordeMultiMesh3D
extends MultiMeshInstance3D
## Draws a room's agents in one call. Keep it at the origin.
##
## A shader's INSTANCE_CUSTOM is the agent's state, its share of health, the seconds since its strike
## or stun began, and its id modulo 2,048.

const Instances := preload("horde_instances.gd")

@export var room: HordeRoom
## The shape of one agent, with its front towards -z.
@export var mesh: Mesh:
	set(value):
		mesh = value
		_instances.multimesh.mesh = value
## Only the agents of this profile are drawn. Leave it empty for all.
@export var profile: String = ""
@export var mesh_scale: float = 1.0
## This is added to each facing, for a mesh whose front is elsewhere.
@export var turn_deg: float = 0.0
## This many metres are added to each height, for a mesh whose origin is above its feet.
@export var lift: float = 0.0

var _instances := Instances.new(MultiMesh.TRANSFORM_3D)


func _ready() -> void:
	multimesh = _instances.multimesh
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF


func _process(_delta: float) -> void:
	if mesh != null:
		_instances.fill(room if is_instance_valid(room) else null, profile, mesh_scale, turn_deg, lift)
