using System;
using System.Linq;
using System.Text.Json;
using Hordewire.Messages;

namespace Hordewire.Tests
{
    internal static class JsonPeerTests
    {
        public static void DamagedTextIsJudgedAsAnotherParserJudgesIt()
        {
            int valid = Enumerable.Range(0, 5000).Count(JsonFuzzer.Try);
            Check.That(valid is > 500 and < 4500, $"both verdicts are common, with {valid} valid");
        }

        public static void AnotherParserReadsWhatIsWritten()
        {
            for (int seed = 0; seed < 2000; ++seed)
            {
                Scene scene = RandomScenes.Make(new Random(seed));
                Check.Equal(JsonDocument.Parse(scene.ToString()).RootElement.GetProperty("room").GetString(), scene.Room);
            }
        }
    }
}
