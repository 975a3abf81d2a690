using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using Hordewire.Samples;
using UnityEngine;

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
            void Raise(string message) => typeof(InstancedHorde).GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance)!.Invoke(sample, null);
            Raise("OnEnable");
            sample.transform.position = (3, 1, -7);
            for (int frame = 0; frame < 200; ++frame)
            {
                Graphics.Batches.Clear();
                Raise("Update");
            }
            Raise("OnDisable");
            Check.Equal(string.Join(",", Graphics.Batches.Select(batch => batch.Length)), "511,89");
            Check.Near(Graphics.Batches.SelectMany(batch => batch).Min(one => new System.Numerics.Vector3(one.m03 - 3, one.m13 - 1, one.m23 + 7).Length()), 1, 0.5);
            Check.Equal(string.Join("\n", Debug.Errors), "");
        }
    }
}
