using System;
using System.Diagnostics;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Threading;

namespace Hordewire.Tests
{
    /// <summary>The C# part of B18: what a frame costs, from a server's bytes to Unity's matrices.</summary>
    internal sealed class FrameBench
    {
        private const double FrameSeconds = 1.0 / 60;
        private const double WarmUpSeconds = 2;

        private readonly Room _room;
        private Matrix4x4[] _matrices = Array.Empty<Matrix4x4>();

        public FrameBench(Room room) => _room = room;

        public int Strikes { get; private set; }

        public double Checksum { get; private set; }

        /// <summary>Prints one line of JSON. Time is the polling thread's CPU time, and bytes are those of the managed heap.</summary>
        public static int Run(string server, string name, double seconds)
        {
            using Room room = Room.Connect(new ConnectOptions { Server = server, Room = name });
            var bench = new FrameBench(room);
            (long frames, long nanoseconds, long bytes) = (0, 0, 0);
            var clock = Stopwatch.StartNew();
            for (double due = 0; due < WarmUpSeconds + seconds; due += FrameSeconds)
            {
                Thread.Sleep(TimeSpan.FromSeconds(Math.Max(due - clock.Elapsed.TotalSeconds, 0)));
                (long bytesBefore, long before) = (GC.GetAllocatedBytesForCurrentThread(), ThreadNanoseconds());
                bench.Draw();
                (long after, long bytesAfter) = (ThreadNanoseconds(), GC.GetAllocatedBytesForCurrentThread());
                if (due < WarmUpSeconds) continue;
                (frames, nanoseconds, bytes) = (frames + 1, nanoseconds + after - before, bytes + bytesAfter - bytesBefore);
            }
            Check.Equal(room.Error, null);
            Console.WriteLine($"{{\"agents\":{room.Crowd.Count},\"frames\":{frames},\"us_per_frame\":{nanoseconds / 1e3 / frames:F1},\"bytes_per_frame\":{(double)bytes / frames}}}");
            return 0;
        }

        public void Draw()
        {
            _room.Poll(FrameSeconds);
            if (_matrices.Length < _room.Crowd.Count) _matrices = new Matrix4x4[2 * _room.Crowd.Count];
            _room.FillInstances(new InstanceFormat { Layout = InstanceLayout.Unity3D }, _matrices.AsSpan());
        }

        /// <summary>Reads all else that a game may read in a frame.</summary>
        public void ReadAll()
        {
            Crowd crowd = _room.Crowd;
            for (int i = 0; i < crowd.Count; ++i) Checksum += crowd.X[i] + crowd.Health[i] + (int)crowd.State[i] + crowd.ActionTick[i];
            foreach (RoomEvent happened in _room.Events) Strikes += happened.Target == _room.Targets[0].Id ? 1 + happened.Ids.Length : 0;
            Checksum += _room.Appearances.Length + _room.Departures.Length + _room.Info.Name.Length + _room.Level.Profiles.Count;
        }

        private static unsafe long ThreadNanoseconds()
        {
            const int ClockThreadCpuTimeId = 3;
            long* time = stackalloc long[2];
            clock_gettime(ClockThreadCpuTimeId, time);
            return time[0] * 1000000000 + time[1];
        }

        [DllImport("libc")]
        private static extern unsafe int clock_gettime(int clock, long* time);
    }
}
