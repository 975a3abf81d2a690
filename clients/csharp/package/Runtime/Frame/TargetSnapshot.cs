#nullable enable

namespace Hordewire
{
    /// <summary>What agents chase, usually a player. It is interpolated as the crowd is.</summary>
    public readonly struct TargetSnapshot
    {
        private readonly NativeTarget _native;

        internal TargetSnapshot(in NativeTarget native, Utf8 names) =>
            (_native, Id, Team) = (native, names.Decode(native.Id), names.Decode(native.Team));

        /// <summary>The game's name for it.</summary>
        public string Id { get; }

        /// <summary>Only agents that are hostile to this team strike it.</summary>
        public string Team { get; }

        /// <summary>Where its feet are.</summary>
        public Vec3 Position => _native.Position;

        /// <summary>Where it faces, from +x towards +y.</summary>
        public float FacingDeg => _native.FacingDeg;

        /// <summary>The radius of its body, in metres.</summary>
        public float Radius => _native.Radius;

        /// <summary>An inactive target has no body and is not chased.</summary>
        public bool IsActive => _native.Active != 0;

        /// <summary>The 32 bits that the game gave it.</summary>
        public uint UserData => _native.UserData;

        /// <summary>This changes when it is teleported. A game must then take its player's position from here.</summary>
        public uint Jumps => _native.Jumps;
    }
}
