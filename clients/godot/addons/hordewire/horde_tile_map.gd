class_name HordeTileMap
extends RefCounted
## Turns the tiles of a TileMapLayer into a room's level.


## Gives a scene as the reply's data, with an obstacle for all that collides on one physics layer of
## the tile set. Neighbouring tiles that are solid squares are merged.
static func to_scene(
	layer: TileMapLayer, pixels_per_meter: float, physics_layer: int = 0
) -> HordeReply:
	var fault := _find_fault(layer, pixels_per_meter, physics_layer)
	if not fault.is_empty():
		return HordeReply.failure(HordeReply.Code.INVALID_ARGUMENT, fault)

	var outlines: Array[PackedVector2Array] = []
	var squares: Dictionary[Vector2i, bool] = {}
	for cell in layer.get_used_cells():
		var tile := layer.get_cell_tile_data(cell)
		for index in (0 if tile == null else tile.get_collision_polygons_count(physics_layer)):
			var points := _placement_of(layer, cell) * tile.get_collision_polygon_points(physics_layer, index)
			if _fills_cell(layer, cell, points):
				squares[cell] = true
			elif points.size() >= 3:
				outlines.append(points)
	for cells in _merge(squares):
		var box := _box_of(layer, cells.position).merge(_box_of(layer, cells.end - Vector2i.ONE))
		outlines.append(_corners_of(box))

	var to_meters := layer.global_transform.scaled(Vector2.ONE / pixels_per_meter)
	var obstacles: Array[Dictionary] = []
	for outline in outlines:
		obstacles.append({"polygon": {"points": to_meters * outline}, "tags": ["wall"]})
	return HordeReply.success({"obstacles": obstacles, "y_down": true})


static func _find_fault(layer: TileMapLayer, pixels_per_meter: float, physics_layer: int) -> String:
	if layer == null or layer.tile_set == null:
		return "layer: has no tile set"
	if physics_layer < 0 or physics_layer >= layer.tile_set.get_physics_layers_count():
		return "%s: its tile set has no physics layer %d" % [layer.name, physics_layer]
	return "" if pixels_per_meter > 0 else "pixels_per_meter: must be above 0"


static func _placement_of(layer: TileMapLayer, cell: Vector2i) -> Transform2D:
	var turn := Transform2D.IDENTITY
	if layer.is_cell_transposed(cell):
		turn = Transform2D(Vector2.DOWN, Vector2.RIGHT, Vector2.ZERO)
	var flip_x := -1 if layer.is_cell_flipped_h(cell) else 1
	var flip_y := -1 if layer.is_cell_flipped_v(cell) else 1
	return turn.scaled(Vector2(flip_x, flip_y)).translated(layer.map_to_local(cell))


static func _box_of(layer: TileMapLayer, cell: Vector2i) -> Rect2:
	var size := Vector2(layer.tile_set.tile_size)
	return Rect2(layer.map_to_local(cell) - size / 2, size)


static func _corners_of(box: Rect2) -> PackedVector2Array:
	return [box.position, Vector2(box.end.x, box.position.y), box.end, Vector2(box.position.x, box.end.y)]


static func _fills_cell(layer: TileMapLayer, cell: Vector2i, points: PackedVector2Array) -> bool:
	if layer.tile_set.tile_shape != TileSet.TILE_SHAPE_SQUARE or points.size() != 4:
		return false
	return Array(_corners_of(_box_of(layer, cell))).all(points.has)


## Covers the cells greedily with rectangles, and empties the dictionary.
static func _merge(cells: Dictionary[Vector2i, bool]) -> Array[Rect2i]:
	var boxes: Array[Rect2i] = []
	var starts: Array[Vector2i] = cells.keys()
	starts.sort()
	for start in starts:
		var size := Vector2i(1, 0)
		while cells.erase(start + Vector2i(0, size.y)):
			size.y += 1
		while size.y > 0 and _take_column(cells, start + Vector2i(size.x, 0), size.y):
			size.x += 1
		if size.y > 0:
			boxes.append(Rect2i(start, size))
	return boxes


static func _take_column(cells: Dictionary[Vector2i, bool], top: Vector2i, height: int) -> bool:
	for row in height:
		if not cells.has(top + Vector2i(0, row)):
			return false
	for row in height:
		cells.erase(top + Vector2i(0, row))
	return true
