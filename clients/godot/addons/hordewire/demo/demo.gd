extends Node3D
## A horde chases the player up a temple's stairs. It runs offline unless the Room node has a server,
## which `-- --server=HOST:PORT` also gives it.

const Effects := preload("effects.gd")
const Figures := preload("figures.gd")
const Hud := preload("hud.gd")
const Player := preload("player.gd")
const Temple := preload("temple.gd")

const PROFILES := {
	"ghoul": {
		"body": {"radius": 0.36},
		"movement": {"max_speed": 3.8, "speed_variation": 0.25},
		"personal_space": {"distance": 0.45},
		"health": {"max": 10},
		"strike": {"enabled": true, "max_attackers": 4},
	},
	"brute": {
		"body": {"radius": 0.9, "mass": 20},
		"movement": {"max_speed": 3.0, "turn_speed_deg": 160},
		"health": {"max": 200},
		"strike": {"enabled": true, "reach": 1.2, "windup": 0.8, "max_attackers": 1},
	},
}
const GRAVEYARD := {"box": {"center": Vector2(0, 37), "size": Vector2(88, 18)}}
const SPAWNERS := [
	{"id": "ghouls", "spawn": {"profile": "ghoul", "area": GRAVEYARD}, "per_second": 200, "population": 3000},
	{"id": "brutes", "spawn": {"profile": "brute", "area": GRAVEYARD}, "per_second": 1.2, "population": 20},
]

var _others: Dictionary[String, MeshInstance3D] = {}

@onready var room: HordeRoom = $Room
@onready var player: Player = $Player
@onready var _hud: Hud = $Hud


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--server="):
			room.server = argument.trim_prefix("--server=")
	get_viewport().msaa_3d = Viewport.MSAA_4X
	($Ghouls as HordeMultiMesh3D).mesh = Figures.ghoul(Color("7fa36b"), Color("3d3347"))
	($Brutes as HordeMultiMesh3D).mesh = Figures.ghoul(Color("a8473c"), Color("2b2226"), true)
	player.blasted.connect(($Effects as Effects).show_blast)
	room.ended.connect(_hud.show_failure)
	_hud.watch(room, player)

	var reply := HordeNavmesh.to_scene($Temple as Temple, Temple.STOREY + 0.5)
	if reply.ok:
		var rules := {"profiles": PROFILES, "spawners": SPAWNERS, "idle_timeout": 10}
		reply = await room.open(reply.data.merged(rules))
	if reply.ok:
		reply = await player.enter()
	if not reply.ok:
		_hud.show_failure(reply)


## On a server, other people may be playing in the same room.
func _process(_delta: float) -> void:
	var gone := _others.duplicate()
	for target: Dictionary in room.get_targets():
		var id: String = target["id"]
		if id == player.id:
			continue
		if not gone.erase(id):
			_others[id] = MeshInstance3D.new()
			_others[id].mesh = Figures.knight(Color("e0b040"))
			add_child(_others[id])
		var facing_deg: float = target["facing_deg"]
		_others[id].position = target["position"]
		_others[id].rotation_degrees.y = -90 - facing_deg
	for id: String in gone:
		_others[id].queue_free()
		_others.erase(id)
