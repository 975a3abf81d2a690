using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using System.Threading;
using Hordewire.Messages;
using Hordewire.Samples;
using UnityEngine;
using Debug = UnityEngine.Debug;

namespace Hordewire.Tests
{
    internal static class UnityPackageTests
    {
        /// <summary>Unity silently ignores a package's file that has none. Copy a neighbour's, and give it a new random guid.</summary>
        public static void EveryAssetHasAMetaFileWithItsOwnGuid()
        {
            var paths = Directory.GetFileSystemEntries("clients/csharp/package", "*", SearchOption.AllDirectories).Where(path => !path.Contains('~')).ToList();
            foreach (string asset in paths.Where(path => !path.EndsWith(".meta"))) Check.That(File.Exists(asset + ".meta"), $"{asset}.meta exists");
            var guids = paths.Where(path => path.EndsWith(".meta")).Select(path => Regex.Match(File.ReadAllText(path), "guid: [0-9a-f]{32}\n").Value).ToList();
            Check.That(guids.Count > 20 && !guids.Contains("") && guids.Distinct().Count() == guids.Count, "each has a guid of its own");
        }

        public static void TheSampleDrawsAHordeThatReachesItsPlayer()
        {
            var sample = new InstancedHorde { AgentMesh = new(), AgentMaterial = new(), Agents = 600 };
            Raise(sample, "OnEnable");
            sample.transform.position = (3, 1, -7);
            for (int frame = 0; frame < 200; ++frame)
            {
                Graphics.Batches.Clear();
                Raise(sample, "Update");
            }
            Raise(sample, "OnDisable");
            Check.Equal(string.Join(",", Graphics.Batches.Select(batch => batch.Length)), "511,89");
            Check.Near(Graphics.Batches.SelectMany(batch => batch).Min(one => new System.Numerics.Vector3(one.m03 - 3, one.m13 - 1, one.m23 + 7).Length()), 1, 0.5);
            Check.Equal(string.Join("\n", Debug.Errors), "");
        }

        public static void TheSampleDrawsAServersHorde()
        {
            using var server = new Server(new Scene());
            var sample = new InstancedHorde { AgentMesh = new(), AgentMaterial = new(), Agents = 600, Server = server.Address };
            Raise(sample, "OnEnable");
            var clock = Stopwatch.StartNew();
            do
            {
                Thread.Sleep(5);
                Graphics.Batches.Clear();
                Raise(sample, "Update");
            }
            while (Graphics.Batches.Sum(batch => batch.Length) < 600 && clock.Elapsed.TotalSeconds < 60);
            Raise(sample, "OnDisable");
            Check.Equal(string.Join(",", Graphics.Batches.Select(batch => batch.Length)), "511,89");
            Check.Equal(string.Join("\n", Debug.Errors), "");
        }

        /// <summary>In the file y is up, as it is in Unity.</summary>
        public static void ANavmeshKeepsUnitysCoordinatesAndIsWidened()
        {
            DirectoryInfo folder = Directory.CreateDirectory($"{System.IO.Path.GetTempPath()}hordewire-{System.Guid.NewGuid():N}");
            File.WriteAllText($"{folder.FullName}/navmesh.obj", "v 10 2 30\nv 10 2 40\nv 20 2 40\nv 20 2 30\nf 1 2 3\nf 1 3 4\n");
            var level = new LevelFile { File = "navmesh.obj", BakedRadius = 0.5 };
            using Room room = Room.Open(new Scene { Level = level }, new LocalOptions { SceneDir = folder.FullName });
            folder.Delete(recursive: true);
            Vec3 edge = Check.Ok(room.Slide(Vec3.FromYUp(15, 2, 35), Vec3.FromYUp(15, 2, 50), 0.5f));
            Check.Near(edge.X, 15);
            Check.Near(edge.Y, 40, 0.1);
            Check.Near(edge.Z, 2);
        }

        private static void Raise(InstancedHorde sample, string message) =>
            typeof(InstancedHorde).GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance)!.Invoke(sample, null);
    }
}
