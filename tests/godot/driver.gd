extends SceneTree
## What the scripts that drive Godot share. Each overrides `run`.

const Demo := preload("res://addons/hordewire/demo/demo.gd")

var _failures := 0


func _initialize() -> void:
	await process_frame
	@warning_ignore("redundant_await")
	await run()
	print("finished with %d failures" % _failures)
	quit(1 if _failures > 0 else 0)


func run() -> void:
	check(false, "the script overrides run")


func check(holds: bool, what: String) -> void:
	print("ok: " if holds else "FAILED: ", what)
	_failures += int(not holds)


## The limit is in the game's seconds, and is only there to end a test that has failed.
func until(is_done: Callable, what: String, seconds: float = 90) -> void:
	var timer := create_timer(seconds)
	while not is_done.call() and timer.time_left > 0:
		await process_frame
	check(timer.time_left > 0, what)


func press(key: Key, is_pressed: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.pressed = is_pressed
	Input.parse_input_event(event)


## Starts the game, and runs the player to the top of the temple by the keyboard.
func climb_temple(stop_z: float) -> Demo:
	var game: Demo = (load("res://addons/hordewire/demo/demo.tscn") as PackedScene).instantiate()
	root.add_child(game)
	await until(func() -> bool: return game.player.is_playing, "the game starts", 20)
	for key: Key in [KEY_W, KEY_D]:
		press(key, true)
	await until(func() -> bool: return game.player.position.z < stop_z, "the player runs up the stairs", 20)
	for key: Key in [KEY_W, KEY_D]:
		press(key, false)
	return game


## Holds the mouse's button down over a place in the world.
func fire_at(place: Vector3) -> void:
	var event := InputEventMouseButton.new()
	event.position = root.get_camera_3d().unproject_position(place)
	event.button_index = MOUSE_BUTTON_LEFT
	event.pressed = true
	if DisplayServer.get_name() != "headless":
		root.warp_mouse(event.position)
	Input.parse_input_event(event)
