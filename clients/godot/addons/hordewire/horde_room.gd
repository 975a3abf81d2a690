class_name HordeRoom
extends Node
## A room of agents, in this process or on a server. Set [member server] to choose.
##
## Commands are those of the HTTP API, with dictionaries for bodies. Lengths are in metres, and a
## Vector3 is in Godot's axes. The node polls the room before other nodes process each frame.

## The room has ended by itself, as when its server is lost. [method close] does not raise this.
signal ended(reason: HordeReply)
## It has id, position, facing_deg, health, state, profile, user_data, and an [enum Appearance] as cause.
signal agent_appeared(agent: Dictionary)
## It has the same keys, with a [enum Departure] as cause, and the reason that despawn was given.
signal agent_departed(agent: Dictionary)
## Any event. Its kind is an [enum Event].
signal event_raised(event: Dictionary)
## An agent has hit a target. [param from] is where the agent stands.
signal target_struck(target: String, agent: int, from: Vector3)
## The obstacles, links, profiles or floors have changed, or have come for the first time.
signal level_changed
## A command from [method send] was refused. With no listener, that is a warning.
signal command_refused(command: String, reason: HordeReply)
signal _polled

enum State { CLOSED, CONNECTING, READY, RECONNECTING, ENDED }
enum Transport { NONE, UDP, TCP, LOCAL }
enum Appearance { SPAWNED = 1, IN_VIEW }
enum Departure { KILLED = 1, DESPAWNED, LEFT_VIEW, LOST }
enum AgentState {
	IDLE, WANDERING, PATROLLING, APPROACHING, SURROUNDING, FOLLOWING, SEARCHING, STRIKING,
	RECOVERING, STUNNED, UNREACHABLE, QUEUING, MOVING, FLEEING, CROSSING,
}
enum Event {
	GAP = 1, SPAWNED = 3, DESPAWNED, STRIKE_STARTED, STRIKE_LANDED, STRIKE_CANCELLED, TARGET_SEEN,
	TARGET_LOST, PROFILE_CHANGED, CLIENT_JOINED, CLIENT_LEFT, OBSTACLE_BROKEN, ARRIVED,
	ZONE_ENTERED, ZONE_LEFT, FIRED, PROJECTILE_ENDED, SPAWNER_CLEARED, SPAWNER_BLOCKED,
}

const Json := preload("horde_json.gd")

## HOST:PORT of a server. Leave it empty to run the room in this process.
@export var server: String = ""
## The room to make or join on the server.
@export var room_name: String = "game"
## More options for a server, such as token, tls, ca_file and view.
@export var connect_options: Dictionary = {}
## How many threads share a tick of a room in this process. The results are the same for any number.
@export_range(1, 256) var threads: int = 1
## The scale of a 2D game.
@export_range(0.001, 1024, 0.001, "or_greater") var pixels_per_meter: float = 32.0

## The native room, for the functions of HordeNative. It is 0 while the room is closed.
var handle: int = 0
## As of this frame: state, transport, tick, shown_tick, agents, has_whole_view, own_target, trouble and more.
var status: Dictionary = HordeNative.get_status(0)

var _json := Json.new()
var _tickets: Dictionary[int, Ticket] = {}
var _ending: HordeReply
var _is_open := false
## This counts the closings, so that an opening can tell that it has been overtaken.
var _generation := 0


class Ticket:
	signal answered(reply: HordeReply)


func _init() -> void:
	process_priority = -100
	# A connection that is not polled times out, so polling goes on while the game is paused.
	process_mode = PROCESS_MODE_ALWAYS


func _notification(what: int) -> void:
	if what != NOTIFICATION_PREDELETE or handle == 0:
		return
	if is_inside_tree():
		close()
	else:
		# Its whole scene is going, so code that awaits a reply would wake among freed nodes.
		HordeNative.close_room(handle)


func _process(delta: float) -> void:
	if handle == 0 or _ending != null:
		return
	var generation := _generation
	if HordeNative.poll(handle, 0.0 if get_tree().paused else delta) != 0:
		_ending = HordeReply.last_failure()
	var revision: int = status["scene_revision"]
	status = HordeNative.get_status(handle)
	var replies := HordeNative.get_replies(handle)
	if status["scene_revision"] != revision:
		level_changed.emit()
	_raise_signals(generation)
	for reply: Dictionary in replies:
		if generation == _generation:
			_answer(reply)
	if generation == _generation and _is_open and _ending != null:
		ended.emit(_ending)
	_polled.emit()


## Opens the room; await it. Offline it runs [param scene]. On a server it makes [member room_name]
## from the scene and joins that. It only joins if the scene is empty, if the room is there already,
## or if the token may not make rooms.
func open(scene: Dictionary = {}) -> HordeReply:
	if server.is_empty():
		var scene_dir := ProjectSettings.globalize_path("res://")
		return _adopt(HordeNative.open_room(_json.write(scene), scene_dir, threads), true)
	if not is_inside_tree():
		return HordeReply.failure(HordeReply.Code.CONFLICT, "%s: add it to the tree first" % name)
	if not scene.is_empty():
		var made := await _join({"room": "*", "view": null})
		if made.ok:
			made = await request("create_room", scene.merged({"room": room_name}, true))
		const JOINABLE: Array[HordeReply.Code] = [
			HordeReply.Code.OK, HordeReply.Code.CONFLICT, HordeReply.Code.PERMISSION_DENIED
		]
		if made.code not in JOINABLE:
			if made.code != HordeReply.Code.CLOSED:
				close()
			return made
	var joined := await _join({"room": room_name})
	_is_open = _is_open or joined.ok
	return joined


## Opens a room in this process that goes on exactly as the one that gave [param saved]. If those
## bytes are damaged, the room that was open goes on.
func restore(saved: PackedByteArray) -> HordeReply:
	return _adopt(HordeNative.load_room(saved, threads), true)


## Gives the whole state of a room in this process as the reply's "bytes".
func save() -> HordeReply:
	var bytes := HordeNative.save(handle)
	return HordeReply.last_failure() if bytes.is_empty() else HordeReply.success({"bytes": bytes})


## Ends the room, or leaves it. Requests that still wait fail.
func close() -> void:
	if handle != 0:
		HordeNative.close_room(handle)
	handle = 0
	status = HordeNative.get_status(0)
	_generation += 1
	_is_open = false
	_ending = null
	var waiting: Array[Ticket] = _tickets.values()
	_tickets.clear()
	for ticket in waiting:
		ticket.answered.emit(_closed())
	_polled.emit()


## Sends a command such as "spawn"; await its reply.
func request(command: String, fields: Dictionary = {}) -> HordeReply:
	var ticket := Ticket.new()
	var sent := _submit(command, fields, ticket)
	if not sent.ok:
		return sent
	return await ticket.answered


## Sends a command whose reply is not needed. See [signal command_refused].
func send(command: String, fields: Dictionary = {}) -> void:
	# This awaits nothing, since Godot leaks a coroutine that still waits when its node is freed.
	var ticket := Ticket.new()
	ticket.answered.connect(_report_refusal.bind(command))
	_report_refusal(_submit(command, fields, ticket), command)


## Says where a player has got to, in each frame. An empty target is the one that the token names.
## A facing turns from +x towards +z. It returns false, for example, if there is no such target.
func report_move(target: String, position: Vector3, facing_deg: float = NAN) -> bool:
	return HordeNative.report_move(handle, target, position, true, facing_deg) == 0


## As [method report_move], with a position in pixels.
func report_move_2d(target: String, pixels: Vector2, facing_deg: float = NAN) -> bool:
	return HordeNative.report_move(handle, target, _ground(pixels), false, facing_deg) == 0


## Walks a body towards [param to], along walls and up stairs, as the room will judge it. The body
## stays at [param from] while the room has no level.
func slide(from: Vector3, to: Vector3, radius: float) -> Vector3:
	return HordeNative.slide(handle, from, to, radius)


## As [method slide], with everything in pixels.
func slide_2d(from: Vector2, to: Vector2, radius: float) -> Vector2:
	return to_pixels(slide(_ground(from), _ground(to), radius / pixels_per_meter))


## Converts the position of an agent, a target or an event for a 2D game.
func to_pixels(position: Vector3) -> Vector2:
	return Vector2(position.x, position.z) * pixels_per_meter


## Chooses what a server streams, such as {"follow": "hero", "radius": 40}. {} is all.
func set_view(view: Dictionary) -> HordeReply:
	return _verdict(HordeNative.set_view(handle, _json.write(view)))


## Replaces a token before it expires.
func set_token(token: String) -> HordeReply:
	return _verdict(HordeNative.set_token(handle, token))


## Returns a packed array for each of id, position, facing_deg, health, state, profile, user_data
## and action_tick. An agent's row may change from frame to frame.
func get_crowd() -> Dictionary:
	return HordeNative.get_crowd(handle)


## Each has id, team, position, facing_deg, radius, active, user_data and jumps.
func get_targets() -> Array:
	return HordeNative.get_targets(handle)


## Each has name, team, number, radius, max_speed and max_health.
func get_profiles() -> Array:
	return HordeNative.get_profiles(handle)


## Each is as set_obstacle takes it.
func get_obstacles() -> Array:
	return HordeNative.get_obstacles(handle).map(JSON.parse_string)


func _adopt(room: int, is_open: bool) -> HordeReply:
	if room == 0:
		return HordeReply.last_failure()
	close()
	handle = room
	_is_open = is_open
	status["state"] = HordeNative.get_status(handle)["state"]
	return HordeReply.success()


func _join(options: Dictionary) -> HordeReply:
	var json := _json.write(options.merged({"server": server}).merged(connect_options))
	var reply := _adopt(HordeNative.connect_room(json), false)
	var generation := _generation
	while reply.ok and status["state"] != State.READY:
		await _polled
		if generation != _generation:
			return _closed()
		if _ending != null:
			return _ending
	return reply


func _submit(command: String, fields: Dictionary, ticket: Ticket) -> HordeReply:
	if handle == 0 or _ending != null:
		return _closed() if _ending == null else _ending
	var number := HordeNative.send_command(handle, command, _json.write(fields))
	if number < 0:
		return HordeReply.last_failure()
	_tickets[number] = ticket
	return HordeReply.success()


func _report_refusal(reply: HordeReply, command: String) -> void:
	if reply.ok or reply.code == HordeReply.Code.CLOSED:
		return
	if command_refused.has_connections():
		command_refused.emit(command, reply)
	else:
		push_warning("hordewire refused %s: %s" % [command, reply.error])


# A handler may close or restore the room, and the rest of the old room's signals are then dropped.
func _raise_signals(generation: int) -> void:
	if agent_appeared.has_connections():
		for agent: Dictionary in HordeNative.get_appearances(handle):
			if generation == _generation:
				agent_appeared.emit(agent)
	if event_raised.has_connections() or target_struck.has_connections():
		for event: Dictionary in HordeNative.get_events(handle):
			if generation == _generation:
				event_raised.emit(event)
			if generation == _generation and event["kind"] == Event.STRIKE_LANDED and event["target"] != "":
				target_struck.emit(event["target"], event["agent"], event["position"])
	if agent_departed.has_connections():
		for agent: Dictionary in HordeNative.get_departures(handle):
			if generation == _generation:
				agent_departed.emit(agent)


func _answer(reply: Dictionary) -> void:
	var ticket: Ticket = _tickets.get(reply["ticket"])
	if ticket == null:
		return
	_tickets.erase(reply["ticket"])
	var json: String = reply["json"]
	var result: int = reply["result"]
	ticket.answered.emit(HordeReply.from_json(json, result))


func _ground(pixels: Vector2) -> Vector3:
	return Vector3(pixels.x, 0, pixels.y) / pixels_per_meter


func _closed() -> HordeReply:
	return HordeReply.failure(HordeReply.Code.CLOSED, "%s: the room is not open" % name)


static func _verdict(result: int) -> HordeReply:
	return HordeReply.success() if result == 0 else HordeReply.last_failure()
