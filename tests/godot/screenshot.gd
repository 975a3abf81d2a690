extends "driver.gd"
## Plays the game up to a good moment, and saves it as godot.png. Run it with `--fixed-fps 30`.

const Camera := preload("res://addons/hordewire/demo/camera.gd")


func run() -> void:
	# A software renderer takes seconds for a frame, so only the last few are drawn.
	RenderingServer.render_loop_enabled = false
	seed(1)
	var game := await climb_temple(-16.2)
	var camera: Camera = game.get_node("Camera")
	camera.yaw_deg = 139
	camera.pitch_deg = 18
	camera.distance = 11
	camera.h_offset = -4.0
	camera.v_offset = 2.4
	camera.fov = 47
	await create_timer(1).timeout
	fire_at(Vector3(0, 4.8, -9))
	var has_come := func() -> bool:
		var places: PackedVector3Array = game.room.get_crowd()["position"]
		return Array(places).filter(func(place: Vector3) -> bool: return place.y > 5.2).size() >= 12
	await until(has_come, "the horde is on the last stair")
	# A blast throws back those who would hide the knight.
	press(KEY_SPACE, true)
	for frame in 16:
		RenderingServer.render_loop_enabled = frame == 0 or frame > 13
		await process_frame
	await RenderingServer.frame_post_draw
	check(root.get_texture().get_image().save_png("res://godot.png") == OK, "the picture is saved")
