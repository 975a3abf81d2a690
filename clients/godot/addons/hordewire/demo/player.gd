extends Node3D
## The player, who is a target in the room. The game keeps its health, and predicts its moves.

signal blasted(center: Vector3, radius: float)

const Figures := preload("figures.gd")

const START := Vector3(0, 0, 14)
const RADIUS := 0.45
const SPEED := 6.5
const MAX_HEALTH := 100.0
const WOUND := 4.0
const HEALING_PER_SECOND := 2.0
const SHOT_SECONDS := 0.09
const BLAST_SECONDS := 3.0
const BLAST_RADIUS := 5.0
const MUZZLE := Vector3.UP * 1.1

@export var room: HordeRoom

var id := "player-%08x" % randi()
var health := MAX_HEALTH
var is_playing := false

var _body := MeshInstance3D.new()
var _until_shot := 0.0
var _until_blast := 0.0


func _ready() -> void:
	position = START
	_body.mesh = Figures.knight(Color("2f7bff"))
	_body.scale = Vector3.ONE * 1.25
	add_child(_body)
	var lantern := OmniLight3D.new()
	lantern.light_color = Color("8fdcff")
	lantern.light_energy = 1.2
	lantern.omni_range = 8
	lantern.position = Vector3(0, 4, 0.5)
	add_child(lantern)
	room.target_struck.connect(_on_target_struck)


## Puts the player at the start, with full health.
func enter() -> HordeReply:
	is_playing = false
	var target := {"id": id, "position": START, "radius": RADIUS, "teleport": true, "idle_timeout": 10}
	var reply := await room.request("set_target", target)
	position = START
	health = MAX_HEALTH
	is_playing = reply.ok
	return reply


func _process(delta: float) -> void:
	if not is_playing:
		return
	var camera := get_viewport().get_camera_3d()
	var wish := Vector3(_axis(KEY_A, KEY_D), 0, _axis(KEY_W, KEY_S))
	wish = wish.normalized().rotated(Vector3.UP, camera.rotation.y)
	position = room.slide(position, position + wish * SPEED * delta, RADIUS)
	var is_firing := Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT)
	var ahead := _aim(camera) if is_firing else wish
	if Vector2(ahead.x, ahead.z).length() > 0.01:
		rotation.y = atan2(-ahead.x, -ahead.z)
	room.report_move(id, position, -90 - rotation_degrees.y)
	(_body.mesh.surface_get_material(0) as ShaderMaterial).set_shader_parameter("pace", wish.length())

	health = minf(health + HEALING_PER_SECOND * delta, MAX_HEALTH)
	_until_shot -= delta
	_until_blast -= delta
	if is_firing and _until_shot <= 0:
		_shoot(ahead)
	if Input.is_physical_key_pressed(KEY_SPACE) and _until_blast <= 0:
		_blast()


## Aims at whatever the mouse is over, so that a shot can go down a stair.
func _aim(camera: Camera3D) -> Vector3:
	var mouse := get_viewport().get_mouse_position()
	var eye := camera.project_ray_origin(mouse)
	var ray := PhysicsRayQueryParameters3D.create(eye, eye + camera.project_ray_normal(mouse) * 200)
	var spot: Vector3 = get_world_3d().direct_space_state.intersect_ray(ray).get("position", ray.to)
	return position.direction_to(spot)


func _shoot(direction: Vector3) -> void:
	_until_shot = SHOT_SECONDS
	var velocity := direction.rotated(Vector3.UP, randf_range(-0.2, 0.2)) * 24
	room.send("fire", {
		"origin": position + MUZZLE, "velocity": velocity, "radius": 0.2, "damage": 10, "pierce": 2,
		"seconds": 1.2,
	})


func _blast() -> void:
	_until_blast = BLAST_SECONDS
	var near := {"area": {"circle": {"center": position, "radius": BLAST_RADIUS}}}
	room.send("batch", {"commands": [
		{"impulse": {"agents": near, "origin": position, "strength": 16}},
		{"update_agents": {"agents": near, "stun_seconds": 0.8}},
		{"damage": {"agents": near, "amount": 5}},
	]})
	blasted.emit(position, BLAST_RADIUS)


func _on_target_struck(target: String, _agent: int, _from: Vector3) -> void:
	if target == id and is_playing:
		health -= WOUND
		if health <= 0:
			await enter()


static func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))
