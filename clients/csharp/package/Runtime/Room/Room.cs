#nullable enable
using System;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;
using Hordewire.Messages;

namespace Hordewire
{
    /// <summary>
    /// A room on a server or in this process. Nothing here throws: a room that could not be opened
    /// has an <see cref="Error"/>, shows an empty crowd, and refuses every command with that error.
    /// Any thread may send commands. Read a frame on the thread that polls.
    /// </summary>
    public sealed class Room : Commands, IDisposable
    {
        private readonly Handle _handle;
        private readonly CommandChannel _channel;
        private readonly FrameLists _lists;
        private Error? _ending;
        private Level? _level;

        private Room(Func<IntPtr> open)
        {
            _handle = new Handle(open);
            _channel = new CommandChannel(_handle);
            _lists = new FrameLists(_handle);
            Crowd = new Crowd(_handle);
            Crowd.Refresh();
        }

        /// <summary>Why the room could not be opened or has ended, or null while it runs.</summary>
        public Error? Error => _ending ?? _handle.Unusable;

        /// <summary>The agents to draw in this frame.</summary>
        public Crowd Crowd { get; }

        /// <summary>The players, and whatever else agents chase.</summary>
        public Span<TargetSnapshot> Targets => _lists.Targets.Items;

        /// <summary>The events that the last poll brought, in order.</summary>
        public Span<RoomEvent> Events => _lists.Events.Items;

        /// <summary>The agents that the last poll added. Handle these before the departures.</summary>
        public Span<Appearance> Appearances => _lists.Appearances.Items;

        /// <summary>The agents that the last poll took away.</summary>
        public Span<Departure> Departures => _lists.Departures.Items;

        /// <summary>The room's name, clock and connection, as of the last poll.</summary>
        public unsafe RoomInfo Info
        {
            get
            {
                lock (_handle)
                {
                    var status = new NativeStatus { State = (int)RoomState.Ended };
                    if (_handle.Unusable == null) Native.hw_get_status(_handle.Pointer, &status);
                    return new RoomInfo(status, _handle.Names);
                }
            }
        }

        /// <summary>The obstacles, links, profiles and floors. It is the same object until one of them changes.</summary>
        public Level Level
        {
            get
            {
                lock (_handle)
                {
                    ulong revision = Info.SceneRevision;
                    return _level?.Revision == revision ? _level : _level = new Level(_handle, revision);
                }
            }
        }

        /// <summary>Starts to join a room on a server, and returns at once. Commands wait for the connection.</summary>
        public static Room Connect(ConnectOptions? options = null) =>
            new Room(() => Native.hw_connect((options ?? new ConnectOptions()).ToJson()));

        /// <summary>Makes a room in this process, which runs on the thread that polls it.</summary>
        public static Room Open(Scene scene, LocalOptions? options = null) => Open(scene?.ToString() ?? "", options);

        /// <summary>Makes a room in this process from a scene in JSON.</summary>
        public static unsafe Room Open(string sceneJson, LocalOptions? options = null) => new Room(() =>
        {
            fixed (byte* sceneDir = options?.SceneDir == null ? null : Utf8.Copy(options.SceneDir))
            {
                var native = new NativeLocalOptions { SceneDir = sceneDir, Threads = options?.Threads ?? 0 };
                return Native.hw_open_with(Utf8.Copy(sceneJson), &native);
            }
        });

        /// <summary>Makes a room that goes on exactly as the one that gave these bytes to <see cref="Save"/>.</summary>
        public static unsafe Room Load(byte[] saved, LocalOptions? options = null) => new Room(() =>
        {
            var native = new NativeLocalOptions { Threads = options?.Threads ?? 0 };
            fixed (byte* bytes = saved) return Native.hw_load(bytes, (ulong)(saved?.Length ?? 0), &native);
        });

        /// <summary>
        /// Begins a frame, completes the tasks whose replies have come, and never waits. A local room
        /// runs the ticks that are due after so many more seconds, and at most five. It fails once the
        /// room has ended.
        /// </summary>
        public Result Poll(double elapsedSeconds)
        {
            lock (_handle)
            {
                if (_handle.Unusable != null) return new Result(Error);
                int result = Native.hw_poll(_handle.Pointer, elapsedSeconds);
                Error? error = _ending ?? Handle.ErrorOf(result);
                ++_handle.Frame;
                Crowd.Refresh();
                _channel.DeliverReplies();
                if (error != null && Info.State == RoomState.Ended) _ending = error;
                return new Result(error);
            }
        }

        /// <summary>
        /// Polls for a program that has no frames, such as a backend, and calls <paramref name="onFrame"/>
        /// after each poll. It ends with the room's error, or with none when it is cancelled.
        /// </summary>
        public async Task<Result> RunAsync(Action<Room>? onFrame = null, CancellationToken cancellation = default)
        {
            const int PeriodMs = 5;
            var clock = Stopwatch.StartNew();
            for (double before = 0; !cancellation.IsCancellationRequested;)
            {
                double now = clock.Elapsed.TotalSeconds;
                Result polled = Poll(now - before);
                if (!polled.IsOk) return polled;
                before = now;
                onFrame?.Invoke(this);
                await Task.Delay(PeriodMs, CancellationToken.None);
            }
            return default;
        }

        /// <summary>
        /// Writes a transform for each agent, in the crowd's order, until the buffer is full, and returns
        /// how many it wrote. The buffer may be of floats, or of an engine's own matrices.
        /// </summary>
        public unsafe Result<int> FillInstances<T>(in InstanceFormat format, Span<T> buffer) where T : unmanaged
        {
            NativeInstanceFormat native = format.ToNative();
            long capacity = (long)buffer.Length * sizeof(T) / (sizeof(float) * (long)native.StrideFloats);
            lock (_handle)
            {
                if (_handle.Unusable != null || buffer.IsEmpty) return new Result<int>(0, _handle.Unusable);
                fixed (T* start = buffer)
                {
                    int count = Native.hw_fill_instances(_handle.Pointer, &native, start, (uint)Math.Min(capacity, int.MaxValue));
                    return new Result<int>(Math.Max(count, 0), Handle.ErrorOf(count));
                }
            }
        }

        /// <summary>
        /// Says where a player has got to, with no reply, for every frame. A position with no Z walks on
        /// its floor. A null target is the one that the player's token names.
        /// </summary>
        public unsafe Result ReportMove(string? target, Vec2 position, float? facingDeg = null, Vec2? velocity = null)
        {
            var move = new NativeMove
            {
                Position = new Vec3((float)position.X, (float)position.Y, (float)(position.Z ?? 0)),
                FacingDeg = facingDeg ?? 0,
                VelocityX = (float)(velocity?.X ?? 0),
                VelocityY = (float)(velocity?.Y ?? 0),
                Flags = (position.Z != null ? NativeMove.HasHeight : 0) | (facingDeg != null ? NativeMove.HasFacing : 0)
                    | (velocity != null ? NativeMove.HasVelocity : 0),
            };
            lock (_handle)
            {
                fixed (byte* id = target == null ? null : _handle.Names.Encode(target))
                {
                    return new Result(_handle.Unusable ?? Handle.ErrorOf(Native.hw_report_move(_handle.Pointer, id, &move)));
                }
            }
        }

        /// <summary>
        /// Predicts a move along walls and up stairs, by the code with which the room will judge it. After
        /// a failure, such as before a server's level has come, the value is <paramref name="from"/>.
        /// </summary>
        public unsafe Result<Vec3> Slide(Vec3 from, Vec3 to, float radius)
        {
            Vec3 reached = default;
            lock (_handle)
            {
                Error? error = _handle.Unusable ?? Handle.ErrorOf(Native.hw_slide(_handle.Pointer, &from, &to, radius, &reached));
                return new Result<Vec3>(error == null ? reached : from, error);
            }
        }

        /// <summary>Chooses what a server streams. Null is all. A local room goes on showing all.</summary>
        public Result SetView(View? view) => Change(room => Native.hw_set_view(room, Utf8.Copy(view?.ToString() ?? "{}")));

        /// <summary>Replaces a token before it expires. A local room ignores it.</summary>
        public Result SetToken(string token) => Change(room => Native.hw_set_token(room, Utf8.Copy(token)));

        /// <summary>Gives a local room's digest, which is a server's for the same scene and commands.</summary>
        public unsafe Result<ulong> StateHash()
        {
            ulong hash = 0;
            lock (_handle)
            {
                Error? error = _handle.Unusable ?? Handle.ErrorOf(Native.hw_state_hash(_handle.Pointer, &hash));
                return new Result<ulong>(hash, error);
            }
        }

        /// <summary>Gives the whole state of a local room, for <see cref="Load"/>.</summary>
        public unsafe Result<byte[]> Save()
        {
            byte* bytes = null;
            lock (_handle)
            {
                long size = _handle.Unusable == null ? Native.hw_save(_handle.Pointer, &bytes) : 0;
                Error? error = _handle.Unusable ?? Handle.ErrorOf(size);
                if (size > int.MaxValue) error = new Error(ErrorCode.LimitExceeded, $"save: {size} bytes do not fit in an array");
                return new Result<byte[]>(new ReadOnlySpan<byte>(bytes, error == null ? (int)size : 0).ToArray(), error);
            }
        }

        /// <summary>Applies commands together between two ticks, or none of them. This waits for the reply.</summary>
        public Result<BatchResult> Batch(params Command[] commands) =>
            Call("batch", new BatchRequest(commands ??= Array.Empty<Command>()), new BatchResult(commands));

        /// <summary>Applies commands together between two ticks, or none of them. A later poll brings the reply.</summary>
        public Task<Result<BatchResult>> BatchAsync(params Command[] commands) =>
            Send("batch", new BatchRequest(commands ??= Array.Empty<Command>()), new BatchResult(commands));

        /// <summary>Runs a command by its name in the HTTP API, and gives the reply as JSON. This waits for it.</summary>
        public Result<string> CallJson(string command, string? json = null) => _channel.Call(command, json, "", ReadText);

        /// <summary>Runs a command by its name in the HTTP API. A later poll brings the reply, as JSON.</summary>
        public Task<Result<string>> CallJsonAsync(string command, string? json = null) => _channel.Send(command, json, "", ReadText);

        /// <summary>Ends a local room, or leaves a remote one. Tasks that still wait get an error.</summary>
        public void Dispose()
        {
            lock (_handle)
            {
                _handle.Close();
                Crowd.Refresh();
                _channel.FailAll(_handle.Unusable!);
            }
        }

        private protected override Result<T> Call<T>(string command, Message? fields, T reply) =>
            _channel.Call(command, fields, reply, ReplyReader.Read);

        private protected override Task<Result<T>> Send<T>(string command, Message? fields, T reply) =>
            _channel.Send(command, fields, reply, ReplyReader.Read);

        private static Result<string> ReadText(string text, int code, string empty)
        {
            Result<Done> reply = ReplyReader.Read(text, code, new Done());
            return new Result<string>(reply.IsOk ? text : empty, reply.Error, reply.Tick);
        }

        private Result Change(Func<IntPtr, int> call)
        {
            lock (_handle) return new Result(_handle.Unusable ?? Handle.ErrorOf(call(_handle.Pointer)));
        }
    }
}
