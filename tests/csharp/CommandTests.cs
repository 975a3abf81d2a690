using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Hordewire.Messages;

namespace Hordewire.Tests
{
    internal static class CommandTests
    {
        public static void APollCompletesATask()
        {
            using Room room = Room.Open(new Scene());
            Task<Result<SpawnResult>> reply = room.SpawnAsync(new Spawn { Positions = new Vec2[] { (1, 2), (3, 4) } });
            Check.That(!reply.IsCompleted, "it waits");
            room.Poll(0);
            Check.That(reply.IsCompleted, "it is done");
            Check.Equal(string.Join(",", Check.Ok(reply.Result).Ids), "1,2");
        }

        public static void ABatchGivesEachResultItsType()
        {
            using Room room = Room.Open(Scenes.Brawl(3));
            BatchResult batch = Check.Ok(room.Batch(new Target { Id = "other" }, new Spawn { Positions = new Vec2[] { (20, 0) } }, Scenes.KillAll));
            Check.That(batch.Results[0] is Done, "a target has no result");
            Check.Equal((((SpawnResult)batch.Results[1]).Ids[0], ((DamageResult)batch.Results[2]).KilledCount), (4u, 4u));
        }

        public static void ASceneThatWasReadBackOpensAgain()
        {
            using Room room = Room.Open(Scenes.Brawl(3));
            Scene scene = Check.Ok(room.GetScene(new GetScene { Agents = true })).Scene!;
            using Room copy = Room.Open(scene);
            Check.Equal(Check.Ok(copy.GetScene(new GetScene { Agents = true })).Scene!.ToString(), scene.ToString());
            Check.Equal(Check.Ok(copy.Explain(new Explain { Id = 1 })).Target, "héro");
        }

        public static void ASavedRoomGoesOnAsItsOriginal()
        {
            using Room room = Room.Open(Scenes.Brawl(40, isPaused: true));
            Check.Ok(room.Step(new Step { Ticks = 20 }));
            using Room copy = Room.Load(Check.Ok(room.Save()), new LocalOptions { Threads = 2 });
            foreach (Room each in new[] { room, copy }) Check.Equal(each.Step(new Step { Ticks = 50 }).Tick, 70ul);
            StatusResult status = Check.Ok(room.Status());
            Check.Equal((status.StateHash, status.Tick), ($"{Check.Ok(copy.StateHash()):x16}", 70ul));
        }

        public static void ManyThreadsAwaitCommandsWhileOnePolls()
        {
            using Room room = Room.Open(new Scene());
            using var stop = new CancellationTokenSource();
            Task<Result> running = room.RunAsync(cancellation: stop.Token);
            var replies = Enumerable.Range(0, 200).Select(i => Task.Run(async () =>
            {
                uint id = Check.Ok(await room.SpawnAsync(new Spawn { Positions = new Vec2[] { (i, 0) }, UserData = (uint)i })).Ids[0];
                return Check.Ok(room.ListAgents(new ListAgents { Agents = new() { Ids = new[] { id } } })).Agents[0].UserData == i;
            }));
            Check.Equal(Task.WhenAll(replies).Result.Count(isOwn => isOwn), 200);
            stop.Cancel();
            Check.Equal(running.Result.Error, null);
        }

        public static void AServerAndALocalRoomGiveOneHash()
        {
            using var server = new Server(Scenes.Brawl(40, isPaused: true));
            using Room remote = server.Join(), local = Room.Open(Scenes.Brawl(40, isPaused: true));
            foreach (Room room in new[] { remote, local }) Check.Ok(room.Step(new Step { Ticks = 90 }));
            Check.Equal(Check.Ok(remote.Status()).StateHash, Check.Ok(local.Status()).StateHash);
            Check.PollUntil(remote, () => remote.Crowd.Count == 40);
            Check.Refused(remote.Save().Error, ErrorCode.Conflict);

            Check.Equal(remote.SetView(new View { Center = (500, 500), Radius = 1 }).Error, null);
            Check.PollUntil(remote, () => remote.Crowd.Count == 0);
        }
    }
}
