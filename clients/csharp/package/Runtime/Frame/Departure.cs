#nullable enable

namespace Hordewire
{
    /// <summary>Why an agent left the crowd.</summary>
    public enum DepartureCause
    {
        /// <summary>It ran out of health.</summary>
        Killed = 1,
        /// <summary>A command removed it.</summary>
        Despawned = 2,
        /// <summary>It lives on, outside the view.</summary>
        LeftView = 3,
        /// <summary>It went while there was no connection, or with a room that was made anew.</summary>
        Lost = 4,
    }

    /// <summary>An agent that the last poll took out of the crowd.</summary>
    public readonly struct Departure
    {
        /// <summary>The agent as it was last seen.</summary>
        public readonly AgentSnapshot Agent;

        /// <summary>Why it went.</summary>
        public readonly DepartureCause Cause;

        /// <summary>The number that was given to <c>Despawn</c>, or 0.</summary>
        public readonly uint Reason;
    }
}
