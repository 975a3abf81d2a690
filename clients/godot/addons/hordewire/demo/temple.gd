extends NavigationRegion3D
## Builds a stepped temple from boxes, and has Godot bake its navmesh.

const Effects := preload("effects.gd")
const STONE := preload("stone.gdshader")

const STOREY := 2.4
const STEPS := 10
const TREAD := 0.55
## The outline of each terrace, from the lowest.
const TERRACES: Array[Rect2] = [Rect2(-22, -33, 44, 37), Rect2(-13, -30, 26, 24), Rect2(-7, -27, 14, 12)]
const STAIR_WIDTHS: Array[float] = [14, 9, 6]

var _sandstone := _stone(Color("8f8474"), Vector3(1.6, 0.6, 1.6))
var _trim := _stone(Color("8a5a48"), Vector3(0.9, 0.9, 0.9))
var _tread := _stone(Color("a09580"), Vector3(2.4, 9, 9))


func _ready() -> void:
	_add_block(Vector3(0, -1, 0), Vector3(300, 1, 300), _stone(Color("46505c"), Vector3(3, 3, 3)))
	for storey in TERRACES.size():
		_add_terrace(TERRACES[storey], storey * STOREY, STAIR_WIDTHS[storey])
	for side: float in [-1, 1]:
		_add_stair(Vector3(22 * side, 0, -5), 90 * side, 7)
		_add_stair(Vector3(13 * side, STOREY, -12), 90 * side, 5)
		for row in 4:
			_add_column(Vector3(11 * side, 0, 15 + 7 * row), 5.0 - (row * 3 + int(side) + 1) % 4)
		for x: float in [2.4, 5.6]:
			_add_column(Vector3(x * side, 3 * STOREY, -25.8), 4.5)
	_add_shrine(Vector3(0, 3 * STOREY, -23.5))
	NavigationServer3D.map_set_cell_height(get_navigation_map(), navigation_mesh.cell_height)
	bake_navigation_mesh(false)


func _add_terrace(outline: Rect2, base: float, stair_width: float) -> void:
	var foot := Vector3(outline.get_center().x, base, outline.get_center().y)
	_add_block(foot, Vector3(outline.size.x, STOREY, outline.size.y), _sandstone)
	_add_block(foot + Vector3.UP * 1.8, Vector3(outline.size.x + 0.3, 0.4, outline.size.y + 0.3), _trim, false)
	_add_stair(Vector3(0, base, outline.end.y), 0, stair_width)
	for side: float in [-1, 1]:
		var place := Vector3(side * (stair_width / 2 + 0.6), base + STOREY, outline.end.y - 0.6)
		_add_block(place, Vector3(1.1, 1.2, 1.1), _trim)
		add_child(Effects.make_flame(place + Vector3.UP * 1.3))


## The stair comes down from a wall whose foot is at [param wall].
func _add_stair(wall: Vector3, turn_deg: float, width: float) -> void:
	var turn := Basis(Vector3.UP, deg_to_rad(turn_deg))
	for step in STEPS:
		var height := STOREY * (STEPS - step) / STEPS
		var foot := wall + turn * Vector3(0, 0, (step + 0.5) * TREAD)
		_add_block(foot, (turn * Vector3(width, height, TREAD)).abs(), _tread)
		for side: float in [-1, 1] if step % 2 == 0 else []:
			var offset := Vector3(side * (width / 2 + 0.45), 0, TREAD / 2)
			_add_block(foot + turn * offset, (turn * Vector3(0.9, height + 0.65, 2 * TREAD)).abs(), _sandstone)


func _add_column(foot: Vector3, height: float) -> void:
	_add_block(foot, Vector3(1.5, 0.7, 1.5), _trim)
	_add_block(foot, Vector3(1, height, 1), _sandstone)
	_add_block(foot + Vector3.UP * height, Vector3(1.4, 0.35, 1.4), _trim, false)


func _add_shrine(foot: Vector3) -> void:
	_add_block(foot, Vector3(2.4, 0.9, 2.4), _trim)
	var gem := SphereMesh.new()
	gem.radial_segments = 5
	gem.rings = 1
	gem.radius = 0.7
	gem.height = 2.6
	var material := StandardMaterial3D.new()
	material.albedo_color = Color("48c8ff")
	material.emission_enabled = true
	material.emission = Color("1e90d8")
	gem.material = material
	var crystal := MeshInstance3D.new()
	crystal.mesh = gem
	crystal.position = foot + Vector3.UP * 2.5
	add_child(crystal)


## Godot bakes from the colliders, so an ornament has none.
func _add_block(foot: Vector3, size: Vector3, material: Material, is_solid: bool = true) -> void:
	var box := BoxMesh.new()
	box.size = size
	box.material = material
	var block := MeshInstance3D.new()
	block.mesh = box
	block.position = foot + Vector3.UP * size.y / 2
	add_child(block)
	if is_solid:
		var shape := BoxShape3D.new()
		shape.size = size
		var collider := CollisionShape3D.new()
		collider.shape = shape
		var body := StaticBody3D.new()
		body.add_child(collider)
		block.add_child(body)


static func _stone(color: Color, brick: Vector3) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = STONE
	material.set_shader_parameter("color", color)
	material.set_shader_parameter("brick", brick)
	return material
