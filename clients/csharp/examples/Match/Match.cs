#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;
using Hordewire.Messages;

namespace Hordewire.Examples
{
    /// <summary>
    /// Plays a match: a wave closes in on a player, who shoots back once struck. With HOST:PORT as its
    /// argument it plays on that server, and otherwise offline.
    /// </summary>
    internal sealed class Match
    {
        private const uint WaveSize = 20;

        private readonly Room _room;
        private Task<Result<DamageResult>>? _shot;
        private Vec3 _hero;
        private int _wounds;
        private int _kills;

        private Match(Room room) => _room = room;

        private static async Task<int> Main(string[] arguments)
        {
            var scene = new Scene
            {
                Room = $"match-{Guid.NewGuid():N}",
                IdleTimeout = 10,
                Profiles = new() { ["default"] = new() { Health = new() { Max = 10 }, Strike = new() { Enabled = true } } },
                Targets = new[] { new Target { Id = "hero", Position = (0, 0) } },
            };
            string? server = arguments.Length > 0 ? arguments[0] : null;
            if (server != null)
            {
                using Room lobby = Room.Connect(new ConnectOptions { Server = server, Room = "*" });
                if (lobby.CreateRoom(scene).Error is { } refusal) return Fail(refusal);
            }
            using Room room = server == null ? Room.Open(scene) : Room.Connect(new ConnectOptions { Server = server, Room = scene.Room });
            return await new Match(room).PlayAsync();
        }

        private static int Fail(object reason)
        {
            Console.Error.WriteLine(reason);
            return 1;
        }

        private async Task<int> PlayAsync()
        {
            using var over = new CancellationTokenSource(TimeSpan.FromMinutes(1));
            Task<Result> running = _room.RunAsync(_ => PlayFrame(over), over.Token);

            var ring = new Ring { AroundTarget = "hero", InnerRadius = 5, OuterRadius = 8 };
            Result<SpawnResult> wave = await _room.SpawnAsync(new Spawn { Count = WaveSize, Area = new Area { Ring = ring } });
            if (wave.Error != null) return Fail(wave.Error);
            if ((await running).Error is { } ending) return Fail(ending);
            if (_kills < wave.Value.Ids.Count) return Fail($"Time ran out, with {_kills} kills.");
            Console.WriteLine($"won by {_room.Info.Transport}, with {_kills} kills and {_wounds} wounds");
            return 0;
        }

        private void PlayFrame(CancellationTokenSource over)
        {
            foreach (RoomEvent happened in _room.Events)
            {
                if (happened.Kind == EventKind.StrikeLanded && happened.Target == "hero") ++_wounds;
            }
            foreach (Departure departure in _room.Departures)
            {
                if (departure.Cause == DepartureCause.Killed && ++_kills == WaveSize) over.Cancel();
            }
            _hero = _room.Slide(_hero, new Vec3(_hero.X + 0.002f, _hero.Y), radius: 0.5f).Value;
            _room.ReportMove("hero", _hero);
            if (_wounds > 0 && _room.Crowd.Count > 0 && _shot?.IsCompleted != false) _shot = ShootAsync(_room.Crowd);
        }

        /// <summary>The room judges the shot as of the picture that it was aimed at.</summary>
        private Task<Result<DamageResult>> ShootAsync(Crowd crowd)
        {
            var ray = new Raycast { Origin = (_hero.X, _hero.Y), Direction = (crowd.X[0] - _hero.X, crowd.Y[0] - _hero.Y) };
            return _room.DamageAsync(new Damage { Amount = 5, Ray = ray, AtTick = crowd.Tick });
        }
    }
}
