using System;
using System.Globalization;
using Hordewire.Messages;

namespace Hordewire.Tests
{
    internal static class JsonTests
    {
        public static void WhatIsWrittenIsReadBackExactly()
        {
            for (int seed = 0; seed < 2000; ++seed)
            {
                Scene scene = RandomScenes.Make(new Random(seed));
                var json = new JsonReader(scene.ToString());
                Scene copy = json.Read(new Scene());
                Check.Equal(json.Fault, null);
                Check.Equal(copy.ToString(), scene.ToString());
                Check.Equal(copy.Script![0].SetTarget!.Position, scene.Script![0].SetTarget!.Position);
            }
        }

        public static void AFaultNamesItsPlaceAndNestingIsBounded()
        {
            Check.Refused(ReplyReader.Read("{\"ids\": [1, -2]}", 0, new SpawnResult()).Error, ErrorCode.Internal, "a whole number from 0 to 4294967295 at character 15");
            Check.Refused(ReplyReader.Read("{\"new\":" + new string('[', 1000000), 0, new Done()).Error, ErrorCode.Internal, "levels of nesting");
        }

        public static void FieldsOfANewerServerAreSkipped() =>
            Check.Equal(Check.Ok(ReplyReader.Read("{\"new\": {\"a\": [null, 1.5]}, \"shortfall\": 4}", 0, new SpawnResult())).Shortfall, 4u);

        public static void ThePlayersLanguageDoesNotChangeNumbers()
        {
            var german = (CultureInfo)CultureInfo.InvariantCulture.Clone();
            german.NumberFormat.NumberDecimalSeparator = ",";
            CultureInfo.CurrentCulture = german;
            string text = new Target { Position = (1.5, 2), Radius = 0.1f }.ToString();
            float? radius = new JsonReader(text).Read(new Target()).Radius;
            CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            Check.Equal(text, "{\"position\":[1.5,2],\"radius\":0.1}");
            Check.Equal(radius, 0.1f);
        }
    }
}
