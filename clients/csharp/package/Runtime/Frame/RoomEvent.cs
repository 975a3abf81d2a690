#nullable enable
using System;

namespace Hordewire
{
    /// <summary>The kinds of event. Each says which properties it fills in. Skip a kind that is not listed.</summary>
    public enum EventKind
    {
        /// <summary>Some events before this one were missed.</summary>
        Gap = 1,
        /// <summary>Ids. Name is the spawner, if any.</summary>
        Spawned = 3,
        /// <summary>Ids. Number is the reason, and Flag is 1 if they were killed.</summary>
        Despawned = 4,
        /// <summary>Agent, its Position and UserData, and one of Target, Victim, or an obstacle in Name.</summary>
        StrikeStarted = 5,
        /// <summary>As for StrikeStarted.</summary>
        StrikeLanded = 6,
        /// <summary>As for StrikeStarted.</summary>
        StrikeCancelled = 7,
        /// <summary>As for StrikeStarted.</summary>
        TargetSeen = 8,
        /// <summary>As for StrikeStarted.</summary>
        TargetLost = 9,
        /// <summary>Name is the profile, and Number its version.</summary>
        ProfileChanged = 10,
        /// <summary>Name is the subject of the client's token.</summary>
        ClientJoined = 11,
        /// <summary>As for ClientJoined.</summary>
        ClientLeft = 12,
        /// <summary>Name is the obstacle.</summary>
        ObstacleBroken = 13,
        /// <summary>Ids. Flag is 1 if they could only get near.</summary>
        Arrived = 14,
        /// <summary>Ids. Name is the zone.</summary>
        ZoneEntered = 15,
        /// <summary>As for ZoneEntered.</summary>
        ZoneLeft = 16,
        /// <summary>Number is the projectile, and Name its team. Position, Velocity, Seconds and UserData.</summary>
        Fired = 17,
        /// <summary>Number, Position, UserData, Ids, Killed, and Target or an obstacle in Name. Flag is 0 if it expired, 1 if it was spent, 2 at a wall and 3 at a target.</summary>
        ProjectileEnded = 18,
        /// <summary>Name is the spawner.</summary>
        SpawnerCleared = 19,
        /// <summary>As for SpawnerCleared.</summary>
        SpawnerBlocked = 20,
    }

    /// <summary>Something that happened in the room. What its kind does not use is 0 or empty.</summary>
    public readonly struct RoomEvent
    {
        private readonly NativeEvent _native;
        private readonly Memory<uint> _ids;

        /// <summary>The ids are those of the event, followed by those that it killed.</summary>
        internal RoomEvent(in NativeEvent native, Utf8 names, Memory<uint> ids) =>
            (_native, _ids, Target, Name) = (native, ids, names.Decode(native.Target), names.Decode(native.Name));

        /// <summary>The id of the target that it concerns.</summary>
        public string Target { get; }

        /// <summary>An obstacle, a zone, a spawner, a profile, a team or a subject, by its kind.</summary>
        public string Name { get; }

        /// <summary>What happened.</summary>
        public EventKind Kind => (EventKind)_native.Kind;

        /// <summary>This counts the room's events from 1.</summary>
        public ulong Seq => _native.Seq;

        /// <summary>When it happened.</summary>
        public ulong Tick => _native.Tick;

        /// <summary>The agents that it concerns. Copy them to keep them past the next poll.</summary>
        public Span<uint> Ids => _ids.Span.Slice(0, (int)_native.IdCount);

        /// <summary>Those whom a projectile killed. Copy them to keep them past the next poll.</summary>
        public Span<uint> Killed => _ids.Span.Slice((int)_native.IdCount);

        /// <summary>The agent that struck or saw.</summary>
        public uint Agent => _native.Agent;

        /// <summary>The agent that was struck.</summary>
        public uint Victim => _native.Victim;

        /// <summary>That of the agent or the projectile.</summary>
        public uint UserData => _native.UserData;

        /// <summary>A projectile, a version or a reason, by its kind.</summary>
        public uint Number => _native.Number;

        /// <summary>Its kind says what this means.</summary>
        public uint Flag => _native.Flag;

        /// <summary>Where the agent or the projectile was.</summary>
        public Vec3 Position => _native.Position;

        /// <summary>That of a projectile, in m/s.</summary>
        public Vec3 Velocity => _native.Velocity;

        /// <summary>The longest that a projectile flies.</summary>
        public float Seconds => _native.Seconds;
    }
}
