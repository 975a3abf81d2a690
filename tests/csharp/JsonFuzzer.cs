using System;
using System.Diagnostics;
using System.Text;
using System.Text.Json;
using Hordewire.Messages;

namespace Hordewire.Tests
{
    /// <summary>Damages JSON at random, and holds the reader's verdict against that of System.Text.Json.</summary>
    internal static class JsonFuzzer
    {
        public static int Run(double seconds)
        {
            int first = Random.Shared.Next(1 << 30), seed = first;
            for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < seconds;) Try(seed++);
            Console.WriteLine($"csharp_json: {seed - first} inputs from seed {first}, and no fault");
            return 0;
        }

        /// <summary>Returns whether the damaged text was still JSON. It throws if the reader misjudged it.</summary>
        public static bool Try(int seed)
        {
            var random = new Random(seed);
            var builder = new StringBuilder($"{{\"tick\": 3, \"scene\": {RandomScenes.Make(random)}}}");
            for (int edits = random.Next(1, 4); edits > 0; --edits)
            {
                int at = random.Next(builder.Length);
                if (random.Next(2) == 0) builder.Remove(at, Math.Min(random.Next(1, 6), builder.Length - at));
                else builder.Insert(at, RandomScenes.Piece(random));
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
