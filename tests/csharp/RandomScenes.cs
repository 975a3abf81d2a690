using System;
using System.Linq;
using Hordewire.Messages;

namespace Hordewire.Tests
{
    /// <summary>Makes scenes with numbers of every size, and names of every kind of letter.</summary>
    internal static class RandomScenes
    {
        private static readonly string[] s_pieces = "{ } [ ] , : \" \\ \\u \\u00e9 null true false - 0 1e999 . e + \t \0 é 😀 \"tick\" \"error\"".Split(' ');

        public static Scene Make(Random random)
        {
            double Number() => (random.NextDouble() - 0.5) * Math.Pow(10, random.Next(-30, 30));
            string Name() => string.Concat(Enumerable.Range(0, random.Next(5)).Select(_ => random.Next(2) == 0 ? Piece(random) : $"{(char)random.Next(300)}"));
            ulong Bits() => ((ulong)random.Next() << 33) + (ulong)random.Next() * 3;
            Vec2 Point() => new(Number(), Number(), random.Next(2) == 0 ? Number() : null);
            return new Scene
            {
                Room = Name(),
                Seed = (uint)Bits(),
                Paused = random.Next(3) switch { 0 => null, int choice => choice == 1 },
                Profiles = new() { [Name()] = new() { Body = new() { Radius = (float)Number(), PassesTags = new[] { Name(), Name() } } } },
                Links = Enumerable.Range(0, random.Next(3)).Select(_ => new Link { From = Point(), Kind = (LinkKind)random.Next(4) }).ToList(),
                Script = new[] { new Command { Tick = Bits(), SetTarget = new() { Id = Name(), Position = Point() } } },
            };
        }

        /// <summary>Returns a little text that means something to a JSON parser.</summary>
        public static string Piece(Random random) => s_pieces[random.Next(s_pieces.Length)];
    }
}
