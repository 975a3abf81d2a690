using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

namespace Hordewire.Tests
{
    /// <summary>Assertions, which throw when they fail.</summary>
    internal static class Check
    {
        public static void That(bool holds, string what)
        {
            if (!holds) throw new Exception($"expected that {what}");
        }

        public static void Equal<T>(T actual, T wanted) => That(EqualityComparer<T>.Default.Equals(actual, wanted), $"{actual} is {wanted}");

        public static void Near(double actual, double wanted, double leeway = 0.02) =>
            That(Math.Abs(actual - wanted) <= leeway, $"{actual} is within {leeway} of {wanted}");

        public static T Ok<T>(Result<T> result)
        {
            That(result.IsOk, $"there is no error, but: {result.Error}");
            return result.Value;
        }

        public static void Refused(Error? error, ErrorCode code, string part = "") =>
            That(error?.Code == code && error.ToString().Contains(part), $"{error?.Code} '{error}' is {code} with '{part}'");

        /// <summary>Polls a tick at a time. The deadline is only there to end a test that has failed.</summary>
        public static void PollUntil(Room room, Func<bool> isDone)
        {
            for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < 60;)
            {
                room.Poll(1.0 / 30);
                if (isDone()) return;
                if (room.Info.Transport != Transport.Local) Thread.Sleep(5);
            }
            throw new Exception($"the wait did not end; the room's error is '{room.Error}'");
        }
    }
}
