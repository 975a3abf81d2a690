extends "driver.gd"
## Plays the game up to a good moment, and saves it as godot.png. Run it with `--fixed-fps 30`.

const Camera := preload("res://addons/hordewire/demo/camera.gd")


func run() -> void:
	# A software renderer takes seconds for a frame, so only the last few are drawn.
	RenderingServer.render_loop_enabled = false
	seed(1)
	var game := await climb_temple(-16.2)
	var camera: Camera = game.get_node("Camera")
	camera.yaw_deg = 154
	camera.pitch_deg = 19
	camera.distance = 7.5
	camera.h_offset = -2.4
	camera.v_offset = 2.5
	camera.fov = 56
	await create_timer(1).timeout
	fire_at(Vector3(0, 4.8, -9))
	var has_come := func() -> bool:
		var places: PackedVector3Array = game.room.get_crowd()["position"]
		return Array(places).filter(func(place: Vector3) -> bool: return place.y > 5.2).size() >= 12
	await until(has_come, "the horde is on the last stair")
	for frame in 12:
		RenderingServer.render_loop_enabled = frame == 0 or frame > 9
		await process_frame
	await RenderingServer.frame_post_draw
	check(root.get_texture().get_image().save_png("res://godot.png") == OK, "the picture is saved")
