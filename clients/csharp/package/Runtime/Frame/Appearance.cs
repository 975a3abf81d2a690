#nullable enable
using Hordewire.Messages;

namespace Hordewire
{
    /// <summary>One agent at one moment, with the same fields as the crowd's columns.</summary>
    public readonly struct AgentSnapshot
    {
        /// <summary>The agent's id.</summary>
        public readonly uint Id;

        /// <summary>Where its feet are.</summary>
        public readonly Vec3 Position;

        /// <summary>Where it faces, from +x towards +y.</summary>
        public readonly float FacingDeg;

        /// <summary>The share of its health that it has left.</summary>
        public readonly float Health;

        /// <summary>What it is doing.</summary>
        public readonly AgentState State;

        /// <summary>The <see cref="ProfileInfo.Number"/> of its profile.</summary>
        public readonly uint Profile;

        /// <summary>The 32 bits that the game gave it.</summary>
        public readonly uint UserData;
    }

    /// <summary>Why an agent joined the crowd.</summary>
    public enum AppearanceCause
    {
        /// <summary>It has just been made.</summary>
        Spawned = 1,
        /// <summary>It came into view, or was there before the game joined, opened or loaded the room.</summary>
        InView = 2,
    }

    /// <summary>An agent that the last poll added to the crowd.</summary>
    public readonly struct Appearance
    {
        /// <summary>The agent as it was first seen.</summary>
        public readonly AgentSnapshot Agent;

        /// <summary>Why it appeared.</summary>
        public readonly AppearanceCause Cause;
    }
}
