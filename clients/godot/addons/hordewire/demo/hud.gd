extends CanvasLayer
## Shows the player's health, the size of the horde, the keys, and why the game has stopped.

const Player := preload("player.gd")

var _room: HordeRoom
var _player: Player
var _slain := 0
var _health := ProgressBar.new()
var _score := _add_label(Control.PRESET_TOP_LEFT, 22)
var _failure := _add_label(Control.PRESET_CENTER, 22)


func watch(room: HordeRoom, player: Player) -> void:
	_room = room
	_player = player
	room.agent_departed.connect(func(_agent: Dictionary) -> void: _slain += 1)
	_add_label(Control.PRESET_CENTER_BOTTOM, 16).text = "WASD  run      Mouse  shoot      Space  blast      Q/E  turn"
	_health.show_percentage = false
	_health.max_value = Player.MAX_HEALTH
	for part: String in ["fill", "background"]:
		var style := StyleBoxFlat.new()
		style.bg_color = Color("5fd8ff") if part == "fill" else Color(0, 0, 0, 0.5)
		style.set_corner_radius_all(4)
		_health.add_theme_stylebox_override(part, style)
	add_child(_health)
	_health.position = Vector2(24, 62)
	_health.size = Vector2(280, 8)


func show_failure(reason: HordeReply) -> void:
	_failure.text = reason.error
	printerr(reason.error)


func _process(_delta: float) -> void:
	var place := "offline" if _room.server.is_empty() else _room.server
	_score.text = "%d in the horde  ·  %d slain  ·  %s" % [_room.status["agents"], _slain, place]
	_health.value = _player.health


func _add_label(corner: Control.LayoutPreset, font_size: int) -> Label:
	var label := Label.new()
	label.label_settings = LabelSettings.new()
	label.label_settings.font_size = font_size
	label.label_settings.outline_size = 6
	label.label_settings.outline_color = Color(0, 0, 0, 0.6)
	add_child(label)
	label.set_anchors_and_offsets_preset(corner, Control.PRESET_MODE_MINSIZE, 24)
	if corner != Control.PRESET_TOP_LEFT:
		label.grow_horizontal = Control.GROW_DIRECTION_BOTH
	return label
