extends Node3D
## Shows bolts, deaths and blasts. Bolts and deaths come from the room, so every player sees them.

@export var room: HordeRoom

var _bolts: Dictionary[int, MeshInstance3D] = {}
var _bolt_mesh := _glowing_box(Vector3(0.11, 0.11, 1.3), Color("5fd8ff"))
var _spark_mesh := _glowing_box(Vector3.ONE * 0.13, Color("a6ff5e"))


func _ready() -> void:
	room.event_raised.connect(_on_event)
	room.agent_departed.connect(_on_departure)


static func make_flame(place: Vector3) -> Node3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	var ember := BoxMesh.new()
	ember.size = Vector3.ONE * 0.27
	ember.material = material
	var flame := _particles(ember, 56, 0.8)
	flame.color_ramp = Gradient.new()
	flame.color_ramp.colors = [Color("fff0a0"), Color("a01408")]
	flame.color_ramp.add_point(0.35, Color("ff8a14"))
	flame.position = place
	flame.emission_shape = CPUParticles3D.EMISSION_SHAPE_SPHERE
	flame.emission_sphere_radius = 0.3
	flame.gravity = Vector3.UP * 5
	var light := OmniLight3D.new()
	light.light_color = Color("ff8a38")
	light.light_energy = 2.2
	light.omni_range = 10
	light.position.y = 1.2
	flame.add_child(light)
	return flame


func show_blast(center: Vector3, radius: float) -> void:
	var torus := TorusMesh.new()
	torus.inner_radius = 0.96
	torus.material = _bolt_mesh.material
	var ring := _add_glow(torus, center + Vector3.UP * 0.6)
	var tween := ring.create_tween().set_ease(Tween.EASE_OUT).set_trans(Tween.TRANS_QUAD)
	tween.tween_property(ring, "scale", Vector3(radius, 2, radius), 0.35)
	tween.tween_callback(ring.queue_free)


func _on_event(event: Dictionary) -> void:
	var number: int = event["number"]
	if event["kind"] == HordeRoom.Event.FIRED:
		var origin: Vector3 = event["position"]
		var velocity: Vector3 = event["velocity"]
		var seconds: float = event["seconds"]
		var bolt := _add_glow(_bolt_mesh, origin)
		bolt.quaternion = Quaternion(Vector3.FORWARD, velocity.normalized())
		var tween := bolt.create_tween()
		tween.tween_property(bolt, "position", origin + velocity * seconds, seconds)
		tween.tween_callback(_end_bolt.bind(number))
		_end_bolt(number)
		_bolts[number] = bolt
	elif event["kind"] == HordeRoom.Event.PROJECTILE_ENDED:
		_end_bolt(number)


func _on_departure(agent: Dictionary) -> void:
	if agent["cause"] != HordeRoom.Departure.KILLED:
		return
	var burst := _particles(_spark_mesh, 14, 0.7)
	burst.position = agent["position"] + Vector3.UP * 1.2
	burst.one_shot = true
	burst.explosiveness = 1
	burst.direction = Vector3.UP
	burst.initial_velocity_min = 2.5
	burst.initial_velocity_max = 6
	burst.finished.connect(burst.queue_free)
	add_child(burst)


func _end_bolt(number: int) -> void:
	if _bolts.has(number):
		_bolts[number].queue_free()
		_bolts.erase(number)


func _add_glow(mesh: Mesh, place: Vector3) -> MeshInstance3D:
	var glow := MeshInstance3D.new()
	glow.mesh = mesh
	glow.position = place
	glow.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(glow)
	return glow


static func _particles(mesh: Mesh, amount: int, seconds: float) -> CPUParticles3D:
	var shrinking := Curve.new()
	shrinking.add_point(Vector2(0, 1))
	shrinking.add_point(Vector2(1, 0))
	var particles := CPUParticles3D.new()
	particles.mesh = mesh
	particles.amount = amount
	particles.lifetime = seconds
	particles.scale_amount_curve = shrinking
	particles.particle_flag_rotate_y = true
	particles.angle_max = 90
	particles.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return particles


static func _glowing_box(size: Vector3, color: Color) -> BoxMesh:
	var material := StandardMaterial3D.new()
	material.albedo_color = Color.BLACK
	material.emission_enabled = true
	material.emission = color
	material.emission_energy_multiplier = 1.4
	var box := BoxMesh.new()
	box.size = size
	box.material = material
	return box
