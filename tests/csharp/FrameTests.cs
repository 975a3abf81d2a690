using System;
using System.Linq;
using System.Numerics;
using Hordewire.Messages;

namespace Hordewire.Tests
{
    internal static class FrameTests
    {
        public static void TheColumnsAgreeWithAQuery()
        {
            using Room room = Room.Open(Scenes.Brawl(50, isPaused: true));
            Check.Ok(room.Step(new Step { Ticks = 60 }));
            Check.Ok(room.Damage(new Damage { Amount = 5, Agents = new() { All = true } }));
            room.Poll(1);
            Crowd crowd = room.Crowd;
            Check.Equal(crowd.Count, 50);
            foreach (Agent agent in Check.Ok(room.ListAgents()).Agents)
            {
                int row = crowd.Id.IndexOf(agent.Id);
                Check.Near(crowd.X[row], agent.Position.X);
                Check.Near(crowd.Y[row], agent.Position.Y);
                Check.Near(Math.IEEERemainder(crowd.FacingDeg[row] - agent.FacingDeg, 360), 0, 2);
                Check.Near(crowd.Health[row], 0.5);
                Check.Equal((crowd.Z[row], crowd.State[row], crowd.UserData[row]), (0f, agent.State, 9u));
                Check.Equal(crowd.Profile[row], room.Level.FindProfile("default")!.Number);
                Check.That(agent.State != AgentState.Striking || crowd.ActionTick[row] is > 0 and <= 60, "a strike has its tick");
            }
            Check.Near(crowd.Tick, 60, 1);
            Check.Equal((room.Info.Tick, room.Info.TickHz, room.Info.State), (60ul, 30u, RoomState.Ready));
        }

        public static void AppearancesStrikesAndDeathsAreTold()
        {
            using Room room = Room.Open(Scenes.Brawl(5));
            room.Poll(0);
            Check.Equal(room.Appearances.ToArray().Count(one => one.Cause == AppearanceCause.InView && one.Agent.UserData == 9), 5);
            Check.PollUntil(room, () => room.Events.ToArray().Any(one => one.Kind == EventKind.StrikeLanded));
            RoomEvent strike = room.Events.ToArray().First(one => one.Kind == EventKind.StrikeLanded);
            Check.Equal((strike.Target, strike.UserData, strike.Agent is >= 1 and <= 5), ("héro", 9u, true));

            Check.Ok(room.Damage(Scenes.KillAll));
            Check.PollUntil(room, () => room.Departures.Length > 0);
            Check.Equal(room.Departures.ToArray().Count(one => one.Cause == DepartureCause.Killed), 5);
            RoomEvent deaths = room.Events.ToArray().Single(one => one.Kind == EventKind.Despawned);
            Check.Equal(string.Join(",", deaths.Ids.ToArray()), "1,2,3,4,5");
        }

        public static void AProjectileListsThoseHitApartFromThoseKilled()
        {
            Scene scene = Scenes.Brawl(0);
            scene.Targets = null;
            scene.Spawns = new[] { new Spawn { Positions = new Vec2[] { (2, 0) } }, new Spawn { Positions = new Vec2[] { (4, 0) }, Health = 1 } };
            using Room room = Room.Open(scene);
            Check.Ok(room.Fire(new Fire { Origin = (0, 0), Velocity = (30, 0), Damage = 2, Pierce = 2 }));
            Check.PollUntil(room, () => room.Events.ToArray().Any(one => one.Kind == EventKind.ProjectileEnded));
            RoomEvent ended = room.Events.ToArray().Single(one => one.Kind == EventKind.ProjectileEnded);
            Check.Equal((string.Join(",", ended.Ids.ToArray()), string.Join(",", ended.Killed.ToArray())), ("1,2", "2"));
        }

        public static void TransformsFillAnEnginesMatricesAndNoMore()
        {
            using Room room = Room.Open(Scenes.Brawl(10));
            room.Poll(0.1);
            var matrices = new Matrix4x4[5];
            var format = new InstanceFormat { Layout = InstanceLayout.Unity3D, Lift = 1 };
            Check.Equal(Check.Ok(room.FillInstances(format, matrices.AsSpan(0, 4))), 4);
            Check.Equal(matrices[3].Translation, new Vector3(room.Crowd.X[3], 1, room.Crowd.Y[3]));
            Check.Equal(matrices[4], default);
            Check.Equal(Check.Ok(room.FillInstances(format, Span<float>.Empty)), 0);

            var floats = new float[47];
            Check.Equal(Check.Ok(room.FillInstances(new InstanceFormat { HasCustomData = true }, floats.AsSpan())), 2);
            Check.Equal((floats[16 + 3], floats[16 + 15]), (room.Crowd.X[1], (float)room.Crowd.Id[1]));
            Check.Refused(room.FillInstances(new InstanceFormat { StrideFloats = 3 }, floats.AsSpan()).Error, ErrorCode.InvalidArgument, "stride");
        }

        public static void APredictedMoveStopsWhereTheRoomStopsIt()
        {
            Scene scene = Scenes.Brawl(0);
            scene.Obstacles = new[] { new Obstacle { Id = "wall", Box = new() { Center = (3, 0), Size = (2, 20) } } };
            using Room room = Room.Open(scene);
            Vec3 predicted = Check.Ok(room.Slide(default, new Vec3(5, 0), 0.5f));
            Check.Near(predicted.X, 1.5);
            Check.Equal(room.ReportMove("héro", (5, 0), facingDeg: 90).Error, null);
            room.Poll(0.1);
            TargetSnapshot hero = room.Targets[0];
            Check.Near(hero.Position.X, predicted.X);
            Check.Near(hero.FacingDeg, 90, 2);
            Check.Equal((hero.Id, hero.Team, hero.Radius, hero.IsActive, hero.UserData), ("héro", "players", 0.5f, true, 7u));
        }

        public static void TheLevelIsCopiedAgainOnlyWhenItChanges()
        {
            using Room room = Room.Open(new Scene
            {
                Surface = new() { Vertices = new float[] { 0, 0, 2, 20, 0, 2, 0, 20, 2 }, Triangles = new uint[] { 0, 1, 2 } },
                Links = new[] { new Link { Id = "rope", From = (2, 2), To = (6, 6), Kind = LinkKind.Climb, BothWays = true } },
            });
            room.Poll(0.1);
            Level before = room.Level;
            Check.Equal((before.Triangles.Count, before.Vertices[0].Z), (3, 2f));
            Check.Equal((before.Links[0].Id, before.Links[0].To!.Value.X, before.Links[0].Kind, before.Links[0].BothWays), ("rope", 6, LinkKind.Climb, true));
            Check.Equal(before.Profiles[0].Parameters.Body!.Radius, 0.4f);
            room.Poll(0.1);
            Check.That(room.Level == before, "it is the same object");

            foreach (string id in new[] { "a", "b" }) Check.Ok(room.SetObstacle(new Obstacle { Id = id, Circle = new() { Center = (9, 2), Radius = 1 } }));
            room.Poll(0.1);
            Check.Equal((before.Obstacles.Count, room.Level.Obstacles[1].Id, room.Level.Obstacles[1].Circle!.Radius), (0, "b", 1));
        }

        public static void AFrameAllocatesNothing()
        {
            using Room room = Room.Open(Scenes.Brawl(200));
            var frame = new FrameBench(room);
            long Play()
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                for (int i = 0; i < 300; ++i)
                {
                    frame.Draw();
                    frame.ReadAll();
                    room.ReportMove("héro", room.Slide(default, new Vec3(0.1f, 0), 0.5f).Value);
                }
                return GC.GetAllocatedBytesForCurrentThread() - before;
            }
            Play();
            int strikes = frame.Strikes;
            Check.Equal(Play(), 0);
            Check.That(frame.Strikes > strikes, "those frames had events");
        }
    }
}
