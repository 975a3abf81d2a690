#nullable enable

namespace Hordewire
{
    /// <summary>How a room's connection stands. A local room is ready at once.</summary>
    public enum RoomState
    {
        /// <summary>It has not been let in yet. Commands wait.</summary>
        Connecting = 1,
        /// <summary>It is running.</summary>
        Ready = 2,
        /// <summary>The connection broke and is being made again. Meanwhile the crowd stands still.</summary>
        Reconnecting = 3,
        /// <summary>It has ended for good, or never opened.</summary>
        Ended = 4,
    }

    /// <summary>How the newest state came.</summary>
    public enum Transport
    {
        /// <summary>No frame of the stream has come yet.</summary>
        None = 0,
        /// <summary>In datagrams.</summary>
        Udp = 1,
        /// <summary>On the connection.</summary>
        Tcp = 2,
        /// <summary>The room is in this process.</summary>
        Local = 3,
    }

    /// <summary>Describes a room as of its last poll.</summary>
    public readonly struct RoomInfo
    {
        private readonly NativeStatus _native;

        internal RoomInfo(in NativeStatus native, Utf8 names)
        {
            _native = native;
            Name = names.Decode(native.Room);
            OwnTarget = names.Decode(native.OwnTarget);
            Trouble = names.Decode(native.ErrorMessage);
            Warnings = names.Decode(native.Warnings);
        }

        /// <summary>The room's name.</summary>
        public string Name { get; }

        /// <summary>The target that a player's token names, or empty.</summary>
        public string OwnTarget { get; }

        /// <summary>Why it is reconnecting or has ended, or empty.</summary>
        public string Trouble { get; }

        /// <summary>What a local room's scene was warned of, one to a line.</summary>
        public string Warnings { get; }

        /// <summary>How its connection stands.</summary>
        public RoomState State => (RoomState)_native.State;

        /// <summary>How the newest state came.</summary>
        public Transport Transport => (Transport)_native.Transport;

        /// <summary>The newest tick that is known here.</summary>
        public ulong Tick => _native.Tick;

        /// <summary>The ticks in a second.</summary>
        public uint TickHz => _native.TickHz;

        /// <summary>This changes when a server's room is made anew or recovered.</summary>
        public uint Epoch => _native.Epoch;

        /// <summary>This changes whenever <see cref="Room.Level"/> has.</summary>
        public ulong SceneRevision => _native.SceneRevision;

        /// <summary>True once all that was in view on connecting has come, which is when a loading screen can lift.</summary>
        public bool HasWholeView => _native.HasWholeView != 0;

        /// <summary>True if the level is meant to be drawn with y growing downwards.</summary>
        public bool IsYDown => _native.YDown != 0;

        /// <summary>The lowest x and y of the scene's bounds, or zeros if it has none.</summary>
        public Vec3 Min => new Vec3(_native.MinX, _native.MinY);

        /// <summary>The highest x and y of the scene's bounds, or zeros if it has none.</summary>
        public Vec3 Max => new Vec3(_native.MaxX, _native.MaxY);

        /// <summary>The bytes that have come from the server.</summary>
        public ulong BytesReceived => _native.BytesReceived;

        /// <summary>The frames of the stream that have come.</summary>
        public ulong FramesReceived => _native.FramesReceived;

        /// <summary>The frames of the stream that never came.</summary>
        public ulong FramesLost => _native.FramesLost;

        /// <summary>How often the connection has been made again.</summary>
        public ulong Reconnects => _native.Reconnects;
    }
}
