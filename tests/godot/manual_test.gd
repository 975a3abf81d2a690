extends "driver.gd"
## Builds the scene that the manual describes, with its script, offline or with `-- HOST:PORT`.

const HERO := Vector3(3, 0, -2)

var _strikes: Array[Vector3] = []


func run() -> void:
	var room := HordeRoom.new()
	room.server = "".join(OS.get_cmdline_user_args())
	room.room_name = "manual"
	room.target_struck.connect(func(_target: String, _agent: int, from: Vector3) -> void: _strikes.append(from))
	var horde := HordeMultiMesh3D.new()
	horde.room = room
	horde.mesh = CapsuleMesh.new()
	var player := Node3D.new()
	var nodes := {"HordeRoom": room, "HordeMultiMesh3D": horde, "Player": player, "NavigationRegion3D": _bake_floor()}

	var scene := Node3D.new()
	scene.set_script(load("res://manual.gd"))
	for node_name: String in nodes:
		var node: Node = nodes[node_name]
		node.name = node_name
		scene.add_child(node)
	root.add_child(scene)
	await until(func() -> bool: return horde.multimesh.visible_instance_count == 500, "the manual's horde is drawn", 20)
	player.position = HERO
	var is_near := func(from: Vector3) -> bool: return from.distance_to(HERO) < 2
	await until(func() -> bool: return _strikes.any(is_near), "it strikes the player, who has moved", 30)


func _bake_floor() -> NavigationRegion3D:
	var plane := PlaneMesh.new()
	plane.size = Vector2(50, 50)
	var geometry := NavigationMeshSourceGeometryData3D.new()
	geometry.add_faces(plane.get_faces(), Transform3D.IDENTITY)
	var region := NavigationRegion3D.new()
	region.navigation_mesh = NavigationMesh.new()
	NavigationServer3D.bake_from_source_geometry_data(region.navigation_mesh, geometry)
	return region
