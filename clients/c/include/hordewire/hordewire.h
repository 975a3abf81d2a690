/// hordewire's C library: one room, on a server or in this process, behind one handle.
///
///     hw_room* room = online ? hw_connect(options_json) : hw_open(scene_json);
///     while (hw_poll(room, seconds_since_last_frame) == HW_OK) {
///       hw_report_move(room, "hero", &move);
///       draw(transforms, hw_fill_instances(room, &format, transforms, capacity));
///     }
///     puts(hw_last_error());
///     hw_close(room);
///
/// Space. Lengths are in metres. x and y span the ground, and z is the height. Angles are in
/// degrees, from +x towards +y. Only `hw_fill_instances` converts to an engine's axes.
///
/// Errors. A function that fails returns a negative `hw_result`, or null if it returns a handle,
/// and `hw_last_error` then says where and why. It has changed nothing in the room, and has zeroed
/// what it was to fill in. A null or closed handle is such a failure. Nothing is ever thrown.
///
/// Memory. The library owns all that it returns, and keeps no pointer that it is given, except for
/// a job system's. What a `hw_get_` function returns is valid until the room's next `hw_poll` or
/// `hw_close`. Text is UTF-8 that ends in a zero, and is never null when it comes from the library.
/// Once its buffers have grown to fit the crowd, reading a frame allocates nothing.
///
/// Threads. Any thread may use a room. Calls on one room take turns, and rooms are independent.
///
/// Binary interface. Every type has a fixed width, and no struct has hidden padding on a 64-bit
/// machine. A struct that is all zeros asks for the defaults.

#ifndef HORDEWIRE_HORDEWIRE_H
#define HORDEWIRE_HORDEWIRE_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): This is C.
#include <stdint.h>

#if defined(_WIN32) && defined(HW_BUILDING)
#define HW_API __declspec(dllexport)
#elif defined(HW_BUILDING)
#define HW_API __attribute__((visibility("default")))
#else
#define HW_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// ---- Versions and errors ------------------------------------------------------------------------

/// This rises whenever a struct or a function here changes in a way that old callers would notice.
#define HW_ABI_VERSION 1

/// Returns the `HW_ABI_VERSION` that the library was built with. A binding should compare the two.
HW_API int32_t hw_abi_version(void);
/// Returns the release, such as "0.1.0".
HW_API const char* hw_version(void);

/// `HW_OK`, or one of the errors below. The first eight are the protocol's error codes, negated.
typedef int32_t hw_result;
enum {
  HW_OK = 0,
  HW_ERROR_INVALID_ARGUMENT = -1,
  HW_ERROR_NOT_FOUND = -2,
  /// The room is not in a state that allows this, or not of a kind that does.
  HW_ERROR_CONFLICT = -3,
  HW_ERROR_LIMIT_EXCEEDED = -4,
  /// The server cannot be reached, is full, or is shutting down.
  HW_ERROR_UNAVAILABLE = -5,
  HW_ERROR_UNAUTHENTICATED = -6,
  HW_ERROR_PERMISSION_DENIED = -7,
  HW_ERROR_RATE_LIMITED = -8,
  /// The handle is null, has been closed, or never was one.
  HW_ERROR_BAD_HANDLE = -9,
  /// Memory or threads ran out in the middle of the work. The room has ended, and must be closed.
  HW_ERROR_INTERNAL = -10
};

/// Returns this thread's latest failure, as "place: cause". It is valid until the next one.
HW_API const char* hw_last_error(void);
/// Returns the code of this thread's latest failure, or `HW_OK` if it has had none.
HW_API hw_result hw_last_error_code(void);

// ---- Opening and closing ------------------------------------------------------------------------

/// A handle is a checked number in the shape of a pointer. It points at nothing.
typedef struct hw_room hw_room;

/// Starts to join a room on a server, and returns at once. Commands may be sent straight away, and
/// wait for the connection. It returns null only for bad options: `hw_poll` reports a server that
/// cannot be reached. A connection that breaks later is made again.
///
/// The options are a JSON object, and each may be left out:
///
///     server             "HOST:PORT". The default is "127.0.0.1:7700".
///     room               Needed unless the token names a room or the server has only one. "*"
///                        joins none, for a backend that creates, lists and closes rooms.
///     token              Needed unless the server has no key.
///     tls                True to use TLS, and trust the system's certificates.
///     ca_file            A PEM file to trust in place of the system's certificates. Implies tls.
///     watch              False to be streamed no crowd.
///     view               As for `hw_set_view`.
///     events             False for none, or a list of kinds such as ["strike_landed"]. The
///                        default is all of them.
///     transport          "auto", "udp" or "tcp".
///     max_kbps           Holds the stream to this many kbit/s.
///     connect_timeout    In seconds. The default is 5.
///     reconnect_timeout  For how many seconds it tries to get back in. The default is 30.
HW_API hw_room* hw_connect(const char* options_json);

/// Makes a room in this process from a scene, which is the body of an HTTP `PUT`. It runs on the
/// thread that polls it, and the files that the scene names are under the working directory.
HW_API hw_room* hw_open(const char* scene_json);

/// One share of a tick's work.
typedef void hw_task(uint32_t index, void* task_context);
/// An engine's job system. It must call `task(i, task_context)` once for each `i` below `count`,
/// and return when all those calls have. They may run on any threads and in any order, even one
/// after another. It is called only from inside a call on the room, and must not use the room.
typedef void hw_parallel_for(hw_task* task, void* task_context, uint32_t count, void* user_context);

typedef struct hw_local_options {
  /// The folder under which a scene may name files. Null is the working directory.
  const char* scene_dir;
  /// With this the room starts no thread of its own. It must work until the room is closed.
  hw_parallel_for* parallel_for;
  /// This is passed to `parallel_for`.
  void* user_context;
  /// How many threads share a tick, the caller's included, up to 256. 0 is 1. The results are the
  /// same for any number.
  uint32_t threads;
  /// This must be 0.
  uint32_t reserved;
} hw_local_options;

/// As `hw_open`, with options, which may be null.
HW_API hw_room* hw_open_with(const char* scene_json, const hw_local_options* options);

/// Ends the room, or leaves it, and frees all that it has returned. It waits for a call that
/// another thread is making on the room. A null or closed handle only sets `hw_last_error`.
/// Close every room before the library is unloaded.
HW_API void hw_close(hw_room* room);

// ---- Commands -----------------------------------------------------------------------------------

/// Runs a command such as "spawn", or "batch", and waits for the reply. `json` is the body, and the
/// reply is as over HTTP: the result with "tick" beside it, or {"error": {"code", "message",
/// "field"}}. A null or empty body is {}. The reply is never null, and is valid until the room's
/// next `hw_call` or `hw_close`. A refusal also sets `hw_last_error`.
///
/// On a remote room this waits for a round trip, so a frame should use `hw_send`.
HW_API const char* hw_call(hw_room* room, const char* command, const char* json);

/// As `hw_call`, without waiting. Returns a ticket, which counts from 1, or an error if the command
/// cannot be read. Each ticket gets exactly one reply from a later `hw_poll`, even if the room
/// ends.
HW_API int64_t hw_send(hw_room* room, const char* command, const char* json);

typedef struct hw_reply {
  /// As `hw_call` would have returned it.
  const char* json;
  int64_t ticket;
  /// `HW_OK`, or why the command was refused.
  hw_result result;
  /// The length of `json`, without its zero.
  uint32_t json_bytes;
} hw_reply;

/// Points `replies` at those that the last poll brought, and returns how many there are. The other
/// functions that get a list work in the same way.
HW_API int32_t hw_get_replies(hw_room* room, const hw_reply** replies);

// ---- A frame ------------------------------------------------------------------------------------

/// Begins a frame, and never waits. A remote room handles what has arrived, by its own clock. A
/// local room runs the ticks that are due after `elapsed_seconds` more, but at most five, so a game
/// pauses or slows it by passing less. What happened since the last poll, also during `hw_call`,
/// can then be read until the next.
///
/// Returns `HW_OK` until the room has ended for good, and from then on the reason. The last crowd
/// and the last replies can still be read.
HW_API hw_result hw_poll(hw_room* room, double elapsed_seconds);

enum {
  /// It has not been let in yet.
  HW_STATE_CONNECTING = 1,
  HW_STATE_READY = 2,
  /// The connection broke and is being made again. Meanwhile the crowd stands still.
  HW_STATE_RECONNECTING = 3,
  HW_STATE_ENDED = 4
};

enum {
  /// No frame of the stream has come yet.
  HW_TRANSPORT_NONE = 0,
  HW_TRANSPORT_UDP = 1,
  HW_TRANSPORT_TCP = 2,
  /// The room is in this process.
  HW_TRANSPORT_LOCAL = 3
};

typedef struct hw_status {
  const char* room;
  /// The target that a player's token names, or "".
  const char* own_target;
  /// Why it is reconnecting or has ended, or "".
  const char* error_message;
  /// What a local room's scene was warned of, one to a line.
  const char* warnings;
  /// The newest tick that is known here.
  uint64_t tick;
  /// This changes whenever the obstacles, links, profiles or surface have.
  uint64_t scene_revision;
  // These four are 0 for a local room.
  uint64_t bytes_received;
  uint64_t frames_received;
  uint64_t frames_lost;
  uint64_t reconnects;
  /// One of `HW_STATE_`.
  int32_t state;
  /// The code that goes with `error_message`.
  hw_result error;
  /// One of `HW_TRANSPORT_`: how the newest state came.
  int32_t transport;
  uint32_t tick_hz;
  /// This changes when a server's room is made anew or recovered.
  uint32_t epoch;
  /// 1 if the level is meant to be drawn with y growing downwards.
  uint32_t y_down;
  /// The scene's bounds, or zeros if it has none.
  float min_x, min_y, max_x, max_y;
  /// 1 once all that was in view on connecting has come, which is when a loading screen can lift.
  uint32_t has_whole_view;
  uint32_t reserved;
} hw_status;

/// Describes the room as of the last poll.
HW_API hw_result hw_get_status(hw_room* room, hw_status* status);

/// What an agent is doing. The numbers are the protocol's.
enum {
  HW_AGENT_IDLE = 0,
  HW_AGENT_WANDERING = 1,
  HW_AGENT_PATROLLING = 2,
  HW_AGENT_APPROACHING = 3,
  HW_AGENT_SURROUNDING = 4,
  HW_AGENT_FOLLOWING = 5,
  HW_AGENT_SEARCHING = 6,
  HW_AGENT_STRIKING = 7,
  HW_AGENT_RECOVERING = 8,
  HW_AGENT_STUNNED = 9,
  HW_AGENT_UNREACHABLE = 10,
  HW_AGENT_QUEUING = 11,
  HW_AGENT_MOVING = 12,
  HW_AGENT_FLEEING = 13,
  HW_AGENT_CROSSING = 14
};

/// The crowd to draw in this frame, with `count` values in each column. Places and facings are
/// interpolated: about two snapshots behind a server, or one tick behind a local room. An agent's
/// row may change from frame to frame, and its id does not.
typedef struct hw_crowd {
  const uint32_t* id;
  const float* x;
  const float* y;
  /// The height of the feet.
  const float* z;
  /// From -180 up to 180.
  const float* facing_deg;
  /// The share of its health that it has left. Only an unhurt agent has 1.
  const float* health;
  /// One of `HW_AGENT_`.
  const uint32_t* state;
  /// The `number` of a `hw_profile`.
  const uint32_t* profile;
  const uint32_t* user_data;
  /// The tick at which its present strike or stun began, or 0.
  const uint64_t* action_tick;
  /// The moment that is shown. Pass it as "at_tick" to shoot at what the player sees.
  double tick;
  uint32_t count;
  uint32_t reserved;
} hw_crowd;

HW_API hw_result hw_get_crowd(hw_room* room, hw_crowd* crowd);

/// What agents chase, usually a player. It is interpolated as the crowd is.
typedef struct hw_target {
  const char* id;
  const char* team;
  float x, y, z;
  float facing_deg;
  float radius;
  /// 0 for a target that has no body and is not chased.
  uint32_t active;
  uint32_t user_data;
  /// This changes when it is teleported. A game must then take its player's position from here.
  uint32_t jumps;
} hw_target;

HW_API int32_t hw_get_targets(hw_room* room, const hw_target** targets);

/// One agent, with the same fields as the crowd's columns.
typedef struct hw_agent {
  uint32_t id;
  float x, y, z;
  float facing_deg;
  float health;
  uint32_t state;
  uint32_t profile;
  uint32_t user_data;
} hw_agent;

enum {
  HW_APPEARED_SPAWNED = 1,
  /// It came into view, or was there before the game joined, opened or loaded the room.
  HW_APPEARED_IN_VIEW = 2
};

typedef struct hw_appearance {
  hw_agent agent;
  /// One of `HW_APPEARED_`.
  int32_t cause;
} hw_appearance;

enum {
  /// It ran out of health.
  HW_DEPARTED_KILLED = 1,
  HW_DEPARTED_DESPAWNED = 2,
  HW_DEPARTED_LEFT_VIEW = 3,
  /// It went while there was no connection, or with a room that was made anew.
  HW_DEPARTED_LOST = 4
};

typedef struct hw_departure {
  /// The agent as it was last seen.
  hw_agent agent;
  /// One of `HW_DEPARTED_`.
  int32_t cause;
  /// The number that was given to "despawn", or 0.
  uint32_t reason;
} hw_departure;

/// These two get the agents that the last poll added to the crowd, and those that it took away. An
/// agent that came and went between two polls may be in both, so handle appearances first. One that
/// left the view and came back between two polls is in neither.
HW_API int32_t hw_get_appearances(hw_room* room, const hw_appearance** appearances);
HW_API int32_t hw_get_departures(hw_room* room, const hw_departure** departures);

/// The kinds of event, with the fields of `hw_event` that each one fills in. The numbers are the
/// protocol's, but for the first.
enum {
  /// Some events before this were missed.
  HW_EVENT_GAP = 1,
  /// ids; name is the spawner, if any.
  HW_EVENT_SPAWNED = 3,
  /// ids; number is the reason; flag is 1 if they were killed.
  HW_EVENT_DESPAWNED = 4,
  /// These five have agent, its x, y, z and user_data, and one of target, victim, or an obstacle in
  /// name.
  HW_EVENT_STRIKE_STARTED = 5,
  HW_EVENT_STRIKE_LANDED = 6,
  HW_EVENT_STRIKE_CANCELLED = 7,
  HW_EVENT_TARGET_SEEN = 8,
  HW_EVENT_TARGET_LOST = 9,
  /// name is the profile; number is its version.
  HW_EVENT_PROFILE_CHANGED = 10,
  /// In these two, name is the subject of the client's token.
  HW_EVENT_CLIENT_JOINED = 11,
  HW_EVENT_CLIENT_LEFT = 12,
  /// name is the obstacle.
  HW_EVENT_OBSTACLE_BROKEN = 13,
  /// ids; flag is 1 if they could only get near.
  HW_EVENT_ARRIVED = 14,
  /// These two have ids; name is the zone.
  HW_EVENT_ZONE_ENTERED = 15,
  HW_EVENT_ZONE_LEFT = 16,
  /// number is the projectile; x, y, z; the velocity; seconds; user_data; name is its team.
  HW_EVENT_FIRED = 17,
  /// number is the projectile; x, y, z; user_data; flag is one of `HW_PROJECTILE_`; ids are those
  /// that it hit, and killed those of them that died; target, or an obstacle in name.
  HW_EVENT_PROJECTILE_ENDED = 18,
  /// In these two, name is the spawner.
  HW_EVENT_SPAWNER_CLEARED = 19,
  HW_EVENT_SPAWNER_BLOCKED = 20
};

enum {
  HW_PROJECTILE_EXPIRED = 0,
  /// It has hit as many agents as it could pierce.
  HW_PROJECTILE_SPENT = 1,
  HW_PROJECTILE_HIT_WALL = 2,
  HW_PROJECTILE_HIT_TARGET = 3
};

/// Something that happened in the room. The fields that its kind does not use are 0 or "".
typedef struct hw_event {
  const char* target;
  const char* name;
  const uint32_t* ids;
  const uint32_t* killed;
  /// This counts the room's events from 1.
  uint64_t seq;
  uint64_t tick;
  /// One of `HW_EVENT_`. Skip a kind that you do not know.
  int32_t kind;
  uint32_t id_count;
  uint32_t killed_count;
  uint32_t agent;
  uint32_t victim;
  uint32_t user_data;
  uint32_t number;
  uint32_t flag;
  float x, y, z;
  float velocity_x, velocity_y, velocity_z;
  float seconds;
  uint32_t reserved;
} hw_event;

/// Gets the events that the last poll brought, in order.
HW_API int32_t hw_get_events(hw_room* room, const hw_event** events);

// ---- Drawing ------------------------------------------------------------------------------------

/// How one instance's transform is laid out, and where the room's axes go.
enum {
  /// 12 floats, as in a `MultiMesh` buffer with `TRANSFORM_3D`: three rows of four. The room's
  /// (x, y, z) is Godot's (x, z, y), and a model's front is -z.
  HW_LAYOUT_GODOT_3D = 0,
  /// 8 floats, as in a `MultiMesh` buffer with `TRANSFORM_2D`: two rows of four. The room's (x, y)
  /// is Godot's, and a sprite's front is +x.
  HW_LAYOUT_GODOT_2D = 1,
  /// 16 floats, as in a `Matrix4x4`: four columns. The room's (x, y, z) is Unity's (x, z, y), and a
  /// model's front is +z.
  HW_LAYOUT_UNITY_3D = 2,
  /// As the last, but the room's (x, y) is Unity's, z is 0, and a sprite's front is +x.
  HW_LAYOUT_UNITY_2D = 3,
  /// 16 floats, as in an `FMatrix44f`: four rows, of which the last is the place. The room's axes
  /// are Unreal's, and a model's front is +x.
  HW_LAYOUT_UNREAL = 4
};

enum {
  /// Only the agents of `profile` are written, so that each profile can have its own mesh.
  HW_INSTANCES_ONE_PROFILE = 1,
  /// The last four floats of each stride are for a shader: the agent's state, its health, the
  /// seconds since its strike or stun began (or 0), and the low 24 bits of its id.
  HW_INSTANCES_CUSTOM_DATA = 2
};

typedef struct hw_instance_format {
  /// One of `HW_LAYOUT_`.
  int32_t layout;
  /// A sum of `HW_INSTANCES_`.
  uint32_t flags;
  /// The floats from one instance to the next. 0 leaves no gap. A gap, such as that for a
  /// `MultiMesh`'s colours, is not written to.
  uint32_t stride_floats;
  /// The `number` of a `hw_profile`, for `HW_INSTANCES_ONE_PROFILE`.
  uint32_t profile;
  /// Places are multiplied by this, such as the pixels in a metre. 0 is 100 for Unreal, and else 1.
  float units_per_meter;
  /// The model is scaled by this. 0 is 1.
  float scale;
  /// This is added to each facing, for a model whose front is elsewhere.
  float turn_deg;
  /// This many metres are added to each height, for a model whose origin is above its feet.
  float lift;
} hw_instance_format;

/// Writes a transform for each agent of this frame's crowd, in the crowd's order, and returns how
/// many it wrote. It stops at `capacity` instances. With a null `buffer` it returns how many there
/// are to write.
HW_API int32_t hw_fill_instances(hw_room* room, const hw_instance_format* format, float* buffer,
                                 uint32_t capacity);

// ---- Players ------------------------------------------------------------------------------------

typedef struct hw_vec3 {
  float x, y, z;
} hw_vec3;

enum {
  /// `position.z` is the player's height, as in a jump. Without this it walks on its floor.
  HW_MOVE_HEIGHT = 1,
  HW_MOVE_FACING = 2,
  /// Without this the velocity is estimated from the positions.
  HW_MOVE_VELOCITY = 4
};

typedef struct hw_move {
  hw_vec3 position;
  float facing_deg;
  float velocity_x, velocity_y;
  /// A sum of `HW_MOVE_`, which says what is given beside x and y.
  uint32_t flags;
} hw_move;

/// Says where a player has got to: a "move_target" with no reply, for every frame. Walls stop it.
/// A null `target` is the one that the player's token names. A local room refuses a target that
/// does not exist. A server drops such a move in silence, as the network may drop any.
HW_API hw_result hw_report_move(hw_room* room, const char* target, const hw_move* move);

/// Predicts a move: walks a body of `radius` from `from` towards `to`, along walls and up stairs,
/// by the code with which the room will judge it. `from->z` picks the floor, `to->z` is ignored,
/// and `reached->z` is the height of the ground there. Agents do not stop it. Until a remote room's
/// level has come, it is refused as unavailable.
HW_API hw_result hw_slide(hw_room* room, const hw_vec3* from, const hw_vec3* to, float radius,
                          hw_vec3* reached);

/// Chooses what a server streams: {"center": [x, y], "radius": r}, {"follow": "TARGET", "radius":
/// r}, or {} for all. A local room checks the view, and goes on showing all.
HW_API hw_result hw_set_view(hw_room* room, const char* view_json);

/// Replaces a token before it expires, with one for the same subject, role, room and target. A
/// local room ignores it.
HW_API hw_result hw_set_token(hw_room* room, const char* token);

// ---- The scene ----------------------------------------------------------------------------------
// Read these again when `hw_status.scene_revision` has changed. The first reading after a change
// allocates.

enum { HW_SHAPE_BOX = 1, HW_SHAPE_CIRCLE = 2, HW_SHAPE_POLYGON = 3, HW_SHAPE_WALL = 4 };

enum { HW_OBSTACLE_BLOCKS_MOVEMENT = 1, HW_OBSTACLE_BLOCKS_SIGHT = 2, HW_OBSTACLE_IS_ZONE = 4 };

typedef struct hw_obstacle {
  const char* id;
  /// All of it, as "set_obstacle" takes it. Its tags, zone and holes are only here.
  const char* json;
  /// The x and y of each point: a box's four corners, a circle's centre, a polygon's outline, or a
  /// wall's centre line.
  const float* points;
  uint32_t point_count;
  /// One of `HW_SHAPE_`.
  int32_t shape;
  /// A sum of `HW_OBSTACLE_`.
  uint32_t flags;
  /// A circle's radius, or half a wall's thickness.
  float radius;
  /// Its bottom and top, which are infinite if it has none.
  float min_z, max_z;
  /// Both are 0 if it cannot be broken.
  float health, max_health;
} hw_obstacle;

/// Gets the obstacles, in order of id.
HW_API int32_t hw_get_obstacles(hw_room* room, const hw_obstacle** obstacles);

enum { HW_LINK_JUMP = 0, HW_LINK_DROP = 1, HW_LINK_CLIMB = 2, HW_LINK_TELEPORT = 3 };

/// A way between two points that is not walked.
typedef struct hw_link {
  const char* id;
  hw_vec3 from, to;
  /// One of `HW_LINK_`.
  int32_t kind;
  uint32_t both_ways;
} hw_link;

/// Gets the links, in order of id.
HW_API int32_t hw_get_links(hw_room* room, const hw_link** links);

typedef struct hw_profile {
  const char* name;
  const char* team;
  /// Every parameter, as "set_profile" takes them.
  const char* json;
  /// What the crowd's `profile` column holds.
  uint32_t number;
  float radius;
  float max_speed;
  float max_health;
} hw_profile;

/// Gets the profiles, in order of number.
HW_API int32_t hw_get_profiles(hw_room* room, const hw_profile** profiles);

/// The triangles that can be walked. A flat room has none.
typedef struct hw_surface {
  const hw_vec3* vertices;
  /// Three indices of vertices for each triangle, in either winding.
  const uint32_t* triangles;
  uint32_t vertex_count;
  uint32_t triangle_count;
} hw_surface;

HW_API hw_result hw_get_surface(hw_room* room, hw_surface* surface);

// ---- Local rooms only ---------------------------------------------------------------------------
// A remote room refuses these as a conflict.

/// Gives the digest that "status" prints in hexadecimal as "state_hash". The same scene and
/// commands give the same one on a server, and on every platform.
HW_API hw_result hw_state_hash(hw_room* room, uint64_t* hash);

/// Points `bytes` at the whole state of the room, and returns their number. They are valid until
/// the room's next `hw_save` or `hw_close`.
HW_API int64_t hw_save(hw_room* room, const void** bytes);

/// Makes a room that goes on exactly as the saved one would have, on any platform. It returns null
/// for bytes that are damaged. `options` may be null.
HW_API hw_room* hw_load(const void* bytes, uint64_t size, const hw_local_options* options);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)

#endif
