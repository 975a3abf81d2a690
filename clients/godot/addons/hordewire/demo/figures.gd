extends RefCounted
## Builds the game's characters from boxes, with their fronts towards -z.

const SHADER := preload("figure.gdshader")
const HIP := 0.7
const SHOULDER := 1.25


static func ghoul(skin: Color, rags: Color, has_horns: bool = false) -> ArrayMesh:
	var tool := _begin()
	_add_box(tool, Vector3(0, 1.0, -0.08), Vector3(0.48, 0.66, 0.28), rags.lerp(skin, 0.3), -18)
	_add_box(tool, Vector3(0, 1.48, -0.26), Vector3(0.32, 0.34, 0.32), skin)
	for side: float in [-1, 1]:
		_add_box(tool, Vector3(0.13 * side, 0.36, 0), Vector3(0.17, 0.72, 0.18), rags, 0, Vector2(0.7 * side, HIP))
		_add_box(tool, Vector3(0.31 * side, 1.17, -0.42), Vector3(0.13, 0.13, 0.68), skin, -10, Vector2(-0.3 * side, SHOULDER))
		_add_box(tool, Vector3(0.09 * side, 1.52, -0.41), Vector3(0.1, 0.07, 0.06), Color("ffc23a"), 0, Vector2.ZERO, 2.5)
		if has_horns:
			_add_box(tool, Vector3(0.2 * side, 1.72, -0.3), Vector3(0.07, 0.34, 0.08), Color("efe3c8"), -20)
			_add_box(tool, Vector3(0.33 * side, 1.33, -0.12), Vector3(0.26, 0.16, 0.34), rags)
	return _finish(tool, true)


static func knight(cloak: Color) -> ArrayMesh:
	var tool := _begin()
	var steel := Color("e6edf5")
	var light := Color("6fe0ff")
	_add_box(tool, Vector3(0, 1.05, 0), Vector3(0.52, 0.7, 0.32), steel)
	_add_box(tool, Vector3(0, 1.6, 0), Vector3(0.34, 0.36, 0.34), steel)
	_add_box(tool, Vector3(0, 1.62, -0.16), Vector3(0.26, 0.07, 0.06), light, 0, Vector2.ZERO, 2)
	_add_box(tool, Vector3(0, 1.86, 0.05), Vector3(0.08, 0.2, 0.42), cloak)
	_add_box(tool, Vector3(0, 0.88, 0.34), Vector3(0.64, 1.1, 0.06), cloak, -17)
	_add_box(tool, Vector3(0.36, 1.15, -0.6), Vector3(0.07, 0.07, 1.3), Color("5a4030"), 10)
	_add_box(tool, Vector3(0.36, 1.27, -1.28), Vector3(0.2, 0.2, 0.24), light, 10, Vector2.ZERO, 3)
	for side: float in [-1, 1]:
		_add_box(tool, Vector3(0.14 * side, 0.36, 0), Vector3(0.2, 0.72, 0.22), steel.darkened(0.5), 0, Vector2(0.8 * side, HIP))
		_add_box(tool, Vector3(0.36 * side, 1.17, -0.06), Vector3(0.19, 0.5, 0.24), cloak, 25)
	return _finish(tool, false)


static func _begin() -> SurfaceTool:
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	return tool


## [param joint] is how far the box swings in a stride, and the height that it swings about.
static func _add_box(
	tool: SurfaceTool, center: Vector3, size: Vector3, color: Color, lean_deg: float = 0,
	joint: Vector2 = Vector2.ZERO, glow: float = 0
) -> void:
	var box := BoxMesh.new()
	box.size = size
	var arrays := box.get_mesh_arrays()
	var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
	var lean := Basis(Vector3.RIGHT, deg_to_rad(lean_deg))
	tool.set_color(color)
	tool.set_uv(joint)
	tool.set_uv2(Vector2(glow, 0))
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		tool.set_normal(lean * normals[index])
		tool.add_vertex(center + lean * vertices[index])


static func _finish(tool: SurfaceTool, is_agent: bool) -> ArrayMesh:
	var material := ShaderMaterial.new()
	material.shader = SHADER
	material.set_shader_parameter("is_agent", is_agent)
	tool.set_material(material)
	tool.index()
	return tool.commit()
