using System;
using System.Linq;
using System.Text;
using System.Text.Json;
using Hordewire.Messages;

namespace Hordewire.Tests
{
    /// <summary>Damages JSON at random, and holds the reader's verdict against that of System.Text.Json.</summary>
    internal static class JsonFuzzer
    {
        private static readonly string[] s_pieces = "{ } [ ] , : \" \\ \\u \\u00e9 null true false - 0 1e999 . e + \t \0 é 😀 \"tick\" \"error\"".Split(' ');

        /// <summary>Returns a scene with numbers of every size, and names of every kind of letter.</summary>
        public static Scene RandomScene(Random random)
        {
            double Number() => (random.NextDouble() - 0.5) * Math.Pow(10, random.Next(-30, 30));
            string Name() => string.Concat(Enumerable.Range(0, random.Next(5)).Select(_ => random.Next(2) == 0 ? Piece(random) : $"{(char)random.Next(300)}"));
            Vec2 Point() => new(Number(), Number(), random.Next(2) == 0 ? Number() : null);
            return new Scene
            {
                Room = Name(),
                Seed = (uint)random.NextInt64(1L << 32),
                Paused = random.Next(3) switch { 0 => null, int choice => choice == 1 },
                Profiles = new() { [Name()] = new() { Body = new() { Radius = (float)Number(), PassesTags = new[] { Name(), Name() } } } },
                Links = Enumerable.Range(0, random.Next(3)).Select(_ => new Link { From = Point(), Kind = (LinkKind)random.Next(4) }).ToList(),
                Script = new[] { new Command { Tick = (ulong)random.NextInt64() * 2, SetTarget = new() { Id = Name(), Position = Point() } } },
            };
        }

        /// <summary>Returns whether the damaged text was still JSON. It throws if the reader misjudged it.</summary>
        public static bool Try(int seed)
        {
            var random = new Random(seed);
            var builder = new StringBuilder($"{{\"tick\": 3, \"scene\": {RandomScene(random)}}}");
            for (int edits = random.Next(1, 4); edits > 0; --edits)
            {
                int at = random.Next(builder.Length);
                if (random.Next(2) == 0) builder.Remove(at, Math.Min(random.Next(1, 6), builder.Length - at));
                else builder.Insert(at, Piece(random));
            }
            // The round trip mends a pair of surrogates that was cut, which no reply can hold.
            string text = Encoding.UTF8.GetString(Encoding.UTF8.GetBytes(builder.ToString()));
            var json = new JsonReader(text);
            json.Skip();
            json.Finish();
            bool isJson = IsJson(text);
            Check.That((json.Fault == null) == isJson, $"seed {seed} is judged rightly: {json.Fault}: {text}");
            bool isReply = ReplyReader.Read(text, 0, new GetSceneResult()).IsOk;
            Check.That(isJson || !isReply, $"seed {seed} is refused as a reply: {text}");
            return isJson;
        }

        private static string Piece(Random random) => s_pieces[random.Next(s_pieces.Length)];

        private static bool IsJson(string text)
        {
            try
            {
                JsonDocument.Parse(text).Dispose();
                return true;
            }
            catch (JsonException)
            {
                return false;
            }
        }
    }
}
