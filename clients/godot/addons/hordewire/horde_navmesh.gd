class_name HordeNavmesh
extends RefCounted
## Turns the navmesh that Godot has baked into a room's level.

const Json := preload("horde_json.gd")


## Gives a scene as the reply's data, with the region's floors and the NavigationLink3D nodes under
## it. The scene names no file, so a server takes it too. Agents jump off ledges of up to
## [param max_drop] metres.
static func to_scene(region: NavigationRegion3D, max_drop: float = 0.0) -> HordeReply:
	if region == null or not region.is_inside_tree():
		return HordeReply.failure(HordeReply.Code.INVALID_ARGUMENT, "region: is not in the tree")
	var mesh := region.navigation_mesh
	if mesh == null or mesh.get_polygon_count() == 0:
		var text := "%s: has no navmesh; bake it first" % region.name
		return HordeReply.failure(HordeReply.Code.INVALID_ARGUMENT, text)

	# Only the importer of level files can widen a navmesh again, so the mesh goes through a file.
	var file := FileAccess.create_temp(FileAccess.WRITE, "navmesh", "obj")
	if file == null:
		var text := "%s: no temporary file: %s" % [region.name, error_string(FileAccess.get_open_error())]
		return HordeReply.failure(HordeReply.Code.UNAVAILABLE, text)
	file.store_string(_to_obj(mesh, region.global_transform))
	file.flush()
	var path := file.get_path_absolute()
	# Godot shrinks a navmesh by a whole number of cells.
	var shrunk_by := ceilf(mesh.agent_radius / mesh.cell_size - 0.001) * mesh.cell_size
	var level := {"file": path.get_file(), "baked_radius": shrunk_by, "max_drop": max_drop}
	return _import({"level": level, "links": _links_under(region)}, path.get_base_dir())


static func _to_obj(mesh: NavigationMesh, transform: Transform3D) -> String:
	# A baked navmesh floats about two cells above the ground, and agents should not.
	var sink := Vector3.DOWN * 2 * mesh.cell_height
	var lines := PackedStringArray()
	for vertex in mesh.vertices:
		var place := transform * vertex + sink
		lines.append("v %.4f %.4f %.4f" % [place.x, place.y, place.z])
	for polygon in mesh.get_polygon_count():
		var line := "f"
		for corner in mesh.get_polygon(polygon):
			line += " %d" % (corner + 1)
		lines.append(line)
	return "\n".join(lines) + "\n"


static func _links_under(region: NavigationRegion3D) -> Array[Dictionary]:
	var links: Array[Dictionary] = []
	for link: NavigationLink3D in region.find_children("*", "NavigationLink3D", true, false):
		if link.enabled:
			links.append({
				"id": str(region.get_path_to(link)),
				"from": link.get_global_start_position(),
				"to": link.get_global_end_position(),
				"both_ways": link.bidirectional,
			})
	return links


static func _import(scene: Dictionary, folder: String) -> HordeReply:
	var room := HordeNative.open_room(Json.new().write(scene), folder, 1)
	if room == 0:
		return HordeReply.last_failure()
	var json := HordeNative.call_command(room, "get_scene", "")
	var reply := HordeReply.from_json(json, HordeNative.last_error_code())
	HordeNative.close_room(room)
	if not reply.ok:
		return reply
	var imported: Dictionary = reply.data["scene"]
	var level := {}
	for key: String in ["surface", "obstacles", "links", "bounds", "y_down"]:
		if imported.has(key):
			level[key] = imported[key]
	return HordeReply.success(level)
