class_name GameTest
extends "driver.gd"
## Plays the add-on's game, offline or with `-- --server=HOST:PORT`.

const SUMMIT := 7.2
## An instance is a transform, a colour and custom data.
const STRIDE := 20

var _strikes: Array[Vector3] = []
var _kills := 0


func run() -> void:
	var game := await climb_temple(-18)
	var room := game.room
	check(absf(game.player.position.y - SUMMIT) < 0.15, "the player stands on the summit, at %s" % game.player.position)
	room.target_struck.connect(func(_target: String, _agent: int, from: Vector3) -> void: _strikes.append(from))
	room.agent_departed.connect(func(agent: Dictionary) -> void: _kills += int(agent["cause"] == HordeRoom.Departure.KILLED))

	await until(func() -> bool: return _strikes.size() >= 3, "the horde reaches the player and strikes")
	check(game.player.health < game.player.MAX_HEALTH, "the player is hurt")
	check(_strikes.all(func(from: Vector3) -> bool: return absf(from.y - SUMMIT) < 0.3), "the strikers stand on the summit: %s" % [_strikes])
	var is_offline := OS.get_cmdline_user_args().is_empty()
	var transport := HordeRoom.Transport.LOCAL if is_offline else HordeRoom.Transport.UDP
	check(room.status["transport"] == transport, "the crowd comes by %s" % HordeRoom.Transport.find_key(transport))

	var drawn := (game.get_node("Ghouls") as HordeMultiMesh3D).multimesh
	var buffer := drawn.buffer
	var near := 0
	for first in range(0, STRIDE * drawn.visible_instance_count, STRIDE):
		near += int(game.player.position.distance_to(Vector3(buffer[first + 3], buffer[first + 7], buffer[first + 11])) < 3)
	check(drawn.visible_instance_count > 1000 and near >= 3, "%d ghouls are drawn, %d at the player" % [drawn.visible_instance_count, near])
	check(buffer.slice(12, 16) == PackedFloat32Array([1, 1, 1, 1]), "their colours are not tinted")

	press(KEY_SPACE, true)
	await until(func() -> bool: return _kills > 0, "blasts kill")
	press(KEY_SPACE, false)
	var kinds: Dictionary[int, bool] = {}
	room.event_raised.connect(func(event: Dictionary) -> void: kinds[event["kind"]] = true)
	fire_at(Vector3(0, SUMMIT, -15))
	await until(func() -> bool: return HordeRoom.Event.PROJECTILE_ENDED in kinds, "the mouse fires bolts")
