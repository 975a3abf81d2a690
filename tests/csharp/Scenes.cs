using Hordewire.Messages;

namespace Hordewire.Tests
{
    /// <summary>The rooms that several tests share.</summary>
    internal static class Scenes
    {
        /// <summary>Agents that can be killed close in on a hero at the origin, and strike.</summary>
        public static Scene Brawl(uint agents, bool isPaused = false) => new()
        {
            Paused = isPaused,
            Profiles = new() { ["default"] = new() { Health = new() { Max = 10 }, Strike = new() { Enabled = true } } },
            Targets = new[] { new Target { Id = "héro", Position = (0, 0), UserData = 7 } },
            Spawns = new[] { new Spawn { Count = agents, UserData = 9, Area = new() { Ring = new() { InnerRadius = 3, OuterRadius = 10 } } } },
        };

        public static Damage KillAll => new() { Amount = 10, Agents = new() { All = true } };
    }
}
