extends "driver.gd"
## Tries the add-on's nodes, and bad input. It needs `-- HOST:PORT PID` of a server, which it ends.

const WAVE := {"count": 20, "area": {"circle": {"center": Vector2(8, 2), "radius": 2}}}


func run() -> void:
	await _test_commands()
	await _test_bad_input()
	await _test_saving()
	await _test_closing_in_a_signal()
	await _test_freeing()
	await _test_tile_map()
	await _test_navmesh()
	await _test_server(OS.get_cmdline_user_args()[0])
	await _test_lost_server(OS.get_cmdline_user_args()[0], int(OS.get_cmdline_user_args()[1]))


func _open(scene: Dictionary, server: String = "") -> HordeRoom:
	var room := HordeRoom.new()
	room.server = server
	room.connect_options = {"reconnect_timeout": 0.5}
	root.add_child(room)
	var reply := await room.open(scene)
	check(reply.ok, "a room opens %s" % reply.error)
	return room


func _refused(reply: HordeReply, code: HordeReply.Code, part: String) -> void:
	check(reply.code == code and part in reply.error, "refused as %s: %s" % [HordeReply.Code.find_key(code), reply])


func _test_commands() -> void:
	var room := await _open({"obstacles": [{"id": "tür", "circle": {"radius": 1}}]})
	var seen: Array[Dictionary] = []
	room.agent_appeared.connect(seen.append)
	room.agent_departed.connect(seen.append)
	var spawned := await room.request("spawn", {"positions": [Vector3(3, 0, 4)], "user_data": 4000000000})
	await until(func() -> bool: return seen.size() == 1, "an agent appears")
	check(seen[0]["position"] == Vector3(3, 0, 4) and seen[0]["user_data"] == 4000000000, "it is in Godot's axes: %s" % seen[0])
	check(room.get_crowd()["user_data"] == PackedInt64Array([4000000000]), "it is in the crowd")
	check(room.get_obstacles()[0]["id"] == "tür", "text survives")
	room.send("despawn", {"agents": {"ids": spawned.data["ids"]}, "reason": 7})
	await until(func() -> bool: return seen.size() == 2 and seen[1]["reason"] == 7, "ids from a reply can be sent back")

	paused = true
	await process_frame
	var tick: int = room.status["tick"]
	await create_timer(0.2).timeout
	check(room.status["tick"] == tick, "pausing the game pauses the room")
	paused = false


func _test_bad_input() -> void:
	var room := await _open({})
	const INVALID := HordeReply.Code.INVALID_ARGUMENT
	_refused(await room.request("spawn", {"cont": 1}), INVALID, "cont")
	_refused(await room.request("set_target", {"id": "a", "position": Vector2(NAN, 0)}), INVALID, "position")
	_refused(await room.request("remove_target", {"id": "nobody"}), HordeReply.Code.NOT_FOUND, "nobody")
	var endless := {}
	endless.merge({"area": endless, "order": endless})
	_refused(await room.request("spawn", endless), HordeReply.Code.LIMIT_EXCEEDED, "nests")
	endless.clear()
	check(not room.report_move("nobody", Vector3.ZERO), "a move of nobody fails")

	var replies: Array[HordeReply] = []
	var ask := func() -> void: replies.append(await room.request("status"))
	ask.call()
	_refused(await room.open({"tick_hz": 1}), INVALID, "tick_hz")
	room.close()
	_refused(replies[0], HordeReply.Code.CLOSED, "not open")
	_refused(await room.request("status"), HordeReply.Code.CLOSED, "not open")
	check(room.slide(Vector3.ONE, Vector3.ZERO, 1) == Vector3.ONE and room.get_targets().is_empty(), "a closed room is empty")
	check(HordeNative.poll(12345, 0) == -HordeReply.Code.CLOSED, "a made-up handle is refused")
	check(ClassDB.class_call_static("HordeNative", "poll", 12345, 1) == -HordeReply.Code.CLOSED, "so it is in an untyped call")
	_refused(HordeNavmesh.to_scene(null), INVALID, "region")
	_refused(HordeTileMap.to_scene(null, 16), INVALID, "tile set")


func _test_saving() -> void:
	var room := await _open({"paused": true, "targets": [{"id": "hero"}], "spawns": [WAVE]})
	var saved: PackedByteArray = room.save().data["bytes"]
	var hashes: Array[String] = []
	for attempt in 2:
		await room.request("step", {"ticks": 30})
		hashes.append((await room.request("status")).data["state_hash"])
		check(room.restore(saved).ok, "a saved room is restored")
	check(hashes[0] == hashes[1], "it goes on as before")
	_refused(room.restore(saved.slice(0, -1)), HordeReply.Code.INVALID_ARGUMENT, "saved room")
	_refused(room.restore([]), HordeReply.Code.INVALID_ARGUMENT, "bytes")
	check((await room.request("status")).ok, "the room outlives a damaged save")


func _test_closing_in_a_signal() -> void:
	var room := await _open({"targets": [{"id": "hero"}]})
	var seen: Array[Dictionary] = []
	room.agent_appeared.connect(func(agent: Dictionary) -> void:
		seen.append(agent)
		room.close())
	room.send("spawn", WAVE)
	while seen.is_empty():
		await process_frame
	check(seen.size() == 1, "a closed room raises no more signals")
	room.free()


## Whatever is left waiting here would also be reported as a leak when Godot quits.
func _test_freeing() -> void:
	var room := await _open({})
	var refused: Array[String] = []
	room.command_refused.connect(func(command: String, _reason: HordeReply) -> void: refused.append(command))
	room.send("spwan")
	room.send("remove_target", {"id": "nobody"})
	await until(func() -> bool: return refused == ["spwan", "remove_target"], "refusals of send are told", 5)
	var replies: Array[HordeReply] = []
	var ask := func() -> void: replies.append(await room.request("status"))
	await create_timer(0).timeout
	ask.call()
	room.free()
	check(replies.size() == 1 and replies[0].code == HordeReply.Code.CLOSED, "freeing a room fails its requests")

	var level := Node.new()
	root.add_child(level)
	var nested := await _open({})
	nested.reparent(level)
	nested.send("status")
	var handle := nested.handle
	level.free()
	check(HordeNative.poll(handle, 0) == -HordeReply.Code.CLOSED, "freeing its scene closes a room")


func _make_tile_map() -> TileMapLayer:
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create_empty(32, 16, false, Image.FORMAT_L8))
	var layer := TileMapLayer.new()
	layer.tile_set = TileSet.new()
	layer.tile_set.add_physics_layer()
	layer.tile_set.add_source(atlas, 0)
	var square: PackedVector2Array = [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)]
	for x in 2:
		atlas.create_tile(Vector2i(x, 0))
		var tile := atlas.get_tile_data(Vector2i(x, 0), 0)
		tile.add_collision_polygon(0)
		tile.set_collision_polygon_points(0, 0, square.slice(x))
	for y in range(-4, 8):
		for x: int in [3, 4]:
			layer.set_cell(Vector2i(x, y), 0, Vector2i.ZERO)
	layer.set_cell(Vector2i(20, 0), 0, Vector2i(1, 0), TileSetAtlasSource.TRANSFORM_FLIP_H)
	layer.position = Vector2(16, 0)
	root.add_child(layer)
	return layer


func _test_tile_map() -> void:
	var scene := HordeTileMap.to_scene(_make_tile_map(), 16).data
	var obstacles: Array = scene["obstacles"]
	check(obstacles.size() == 2, "24 square tiles are one obstacle, and a slope another")
	var slope: PackedVector2Array = [Vector2(21, 0), Vector2(21, 1), Vector2(22, 1)]
	check(obstacles[0]["polygon"]["points"] == slope, "a flipped tile is flipped")
	var room := await _open(scene.merged({"targets": [{"id": "hero"}], "spawns": [WAVE]}))
	room.pixels_per_meter = 16
	check(room.slide_2d(Vector2.ZERO, Vector2(200, 0), 8).distance_to(Vector2(56, 0)) < 1, "the wall stops a player")

	var sprites := HordeMultiMesh2D.new()
	sprites.room = room
	sprites.mesh = QuadMesh.new()
	root.add_child(sprites)
	var hero := Vector2(16, 32)
	check(room.report_move_2d("hero", hero), "a 2D move is taken")
	var is_reached := func() -> bool:
		var buffer := sprites.multimesh.buffer
		return sprites.multimesh.visible_instance_count == 20 and Vector2(buffer[3], buffer[7]).distance_to(hero) < 40
	await until(is_reached, "a sprite goes round the wall to the player")


func _test_navmesh() -> void:
	var region := NavigationRegion3D.new()
	region.navigation_mesh = NavigationMesh.new()
	region.position = Vector3(100, 3, 0)
	root.add_child(region)
	_refused(HordeNavmesh.to_scene(region), HordeReply.Code.INVALID_ARGUMENT, "bake it")
	var floors := NavigationMeshSourceGeometryData3D.new()
	var plane := PlaneMesh.new()
	plane.size = Vector2(10, 10)
	for x: float in [0, 15]:
		floors.add_faces(plane.get_faces(), Transform3D(Basis(), Vector3(x, 0, 0)))
	NavigationServer3D.bake_from_source_geometry_data(region.navigation_mesh, floors)
	var link := NavigationLink3D.new()
	link.start_position = Vector3(3, 0, 0)
	link.end_position = Vector3(12, 0, 0)
	region.add_child(link)

	var cast := {"targets": [{"id": "hero", "position": Vector2(117, 0)}], "spawns": [{"positions": [Vector2(100, 0)]}]}
	var room := await _open(HordeNavmesh.to_scene(region).data.merged(cast))
	var edge := room.slide(Vector3(100, 3, 0), Vector3(90, 3, 0), 0.5)
	check(edge.distance_to(Vector3(95.5, 3, 0)) < 0.3, "the floor has its true size and height: %s" % edge)
	await until(func() -> bool: return room.status["agents"] == 1 and room.get_crowd()["position"][0].x > 114, "an agent crosses a link")


func _test_server(server: String) -> void:
	var first := await _open({"spawns": [WAVE]}, server)
	var second := await _open({"seed": 2}, server)
	await until(func() -> bool: return second.status["agents"] == 20, "a second game joins the first one's room")
	var endings: Array[HordeReply] = []
	second.ended.connect(endings.append)
	first.room_name = "*"
	await first.open()
	await first.request("close_room", {"room": "game"})
	await until(func() -> bool: return endings.size() == 1, "it hears that the room has closed")
	check(not (await second.request("status")).ok, "it then refuses requests")
	_refused(await second.open(), HordeReply.Code.NOT_FOUND, "game")
	_refused(await second.open({"tick_hz": 1}), HordeReply.Code.INVALID_ARGUMENT, "tick_hz")
	second.server = "127.0.0.1:1"
	_refused(await second.open({"seed": 2}), HordeReply.Code.UNAVAILABLE, "127.0.0.1:1")


func _test_lost_server(server: String, pid: int) -> void:
	var room := await _open({"spawns": [WAVE]}, server)
	await until(func() -> bool: return room.status["agents"] == 20, "the crowd comes")
	var endings: Array[HordeReply] = []
	room.ended.connect(endings.append)
	OS.kill(pid)
	_refused(await room.request("status"), HordeReply.Code.UNAVAILABLE, server)
	await until(func() -> bool: return endings.size() == 1, "the game hears that its server is lost")
	_refused(endings[0], HordeReply.Code.UNAVAILABLE, server)
	check(not room.report_move("hero", Vector3.ZERO), "a move then fails")
	check(len(room.get_crowd()["id"]) == 20, "the last crowd can still be read")
