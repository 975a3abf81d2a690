using System;
using System.Threading.Tasks;
using Hordewire.Messages;

namespace Hordewire.Tests
{
    internal static class ErrorTests
    {
        public static void ARefusalNamesItsFieldAndHasAnEmptyValue()
        {
            using Room room = Room.Open(new Scene());
            var spawn = new Spawn { Count = 1, Area = new() { Circle = new() { Radius = -1 } } };
            Result<SpawnResult> waited = room.Spawn(spawn);
            Task<Result<SpawnResult>> sent = room.SpawnAsync(spawn);
            room.Poll(0);
            foreach (Result<SpawnResult> reply in new[] { waited, sent.Result })
            {
                Check.Refused(reply.Error, ErrorCode.InvalidArgument, "area.circle.radius");
                Check.Equal(reply.Value.Ids.Count, 0);
            }
            Check.Refused(room.RemoveTarget(new RemoveTarget { Id = "nobody" }).Error, ErrorCode.NotFound, "nobody");
            Check.Equal(room.Status().Error, null);
        }

        public static void BadArgumentsAreRefusedAndTheRoomGoesOn()
        {
            using Room room = Room.Open(Scenes.Brawl(1));
            var endless = new Scene();
            endless.Script = new Command[] { endless, endless };
            Error?[] errors =
            {
                room.CallJson("spawn", "{\"count\": ").Error,
                room.CallJson("status", "{}\0junk").Error,
                room.SetTarget(null!).Error,
                room.SetTarget(new Target { Id = "a", Position = (double.NaN, 0) }).Error,
                room.SetLink(new Link { Id = "a", From = (0, 0), To = (1, 1), Kind = (LinkKind)99 }).Error,
                room.Batch(null!).Error,
                room.Batch(new Command[] { null! }).Error,
                room.ReportMove("héro", (double.PositiveInfinity, 0)).Error,
                room.Slide(default, default, float.NaN).Error,
                room.SetView(new View { Radius = -1 }).Error,
                room.Poll(double.NaN).Error,
            };
            for (int i = 0; i < errors.Length; ++i) Check.That(errors[i]?.Code == ErrorCode.InvalidArgument, $"call {i} is invalid, and not '{errors[i]}'");
            Check.Refused(room.Batch(endless).Error, ErrorCode.LimitExceeded, "nests");
            Check.That(!room.CallJson(null!).IsOk && !room.ReportMove("héro\0", (0, 0)).IsOk, "bad names are refused");
            Check.Equal((room.Poll(0.1).Error, room.Error, room.Crowd.Count), (null, null, 1));
        }

        public static void ARoomThatDidNotOpenRefusesEverything()
        {
            using Room whole = Room.Open(Scenes.Brawl(5));
            byte[] damaged = Check.Ok(whole.Save());
            damaged[damaged.Length / 2] ^= 1;
            ExpectUnusable(Room.Open("{\"tick_hs\": 30}"), ErrorCode.InvalidArgument, "tick_hs");
            ExpectUnusable(Room.Load(damaged), ErrorCode.InvalidArgument, "");
            ExpectUnusable(Room.Load(null!), ErrorCode.InvalidArgument, "");
            ExpectUnusable(Room.Connect(new ConnectOptions { Transport = "pigeon" }), ErrorCode.InvalidArgument, "transport");
        }

        public static void DisposingEndsTasksAndLeavesSpansReadable()
        {
            Room room = Room.Open(Scenes.Brawl(50));
            room.Poll(0.1);
            Span<uint> kept = room.Crowd.UserData;
            Task<Result<StatusResult>> waiting = room.StatusAsync();
            room.Dispose();
            Check.Refused(waiting.Result.Error, ErrorCode.Closed);
            Check.Equal(kept[49], 9u);
            ExpectUnusable(room, ErrorCode.Closed, "disposed");
        }

        public static void ALostServerEndsTheRoomAndItsTasks()
        {
            using var server = new Server(Scenes.Brawl(5));
            using Room room = server.Join();
            Check.PollUntil(room, () => room.Crowd.Count == 5);
            server.Dispose();
            Task<Result<StatusResult>> waiting = room.StatusAsync();
            Check.Refused(room.RunAsync().Result.Error, ErrorCode.Unavailable);
            Check.Refused(room.Error, ErrorCode.Unavailable);
            Check.Refused(waiting.Result.Error, ErrorCode.Unavailable);
            Check.Equal(room.Info.State, RoomState.Ended);
        }

        private static void ExpectUnusable(Room room, ErrorCode code, string part)
        {
            Error?[] errors =
            {
                room.Error, room.Poll(1).Error, room.Status().Error, room.StatusAsync().Result.Error, room.RunAsync().Result.Error,
                room.ReportMove("héro", (0, 0)).Error, room.Slide(default, default, 1).Error, room.SetView(null).Error, room.SetToken("").Error,
                room.Save().Error, room.StateHash().Error, room.FillInstances(default, new float[12].AsSpan()).Error,
            };
            foreach (Error? error in errors) Check.Refused(error, code, part);
            Check.Equal(room.Crowd.Count + room.Crowd.X.Length + room.Events.Length + room.Targets.Length + room.Departures.Length, 0);
            Check.Equal((room.Info.State, room.Level.Obstacles.Count), (RoomState.Ended, 0));
            room.Dispose();
        }
    }
}
