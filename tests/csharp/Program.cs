using System;
using System.Linq;
using System.Reflection;

namespace Hordewire.Tests
{
    /// <summary>Runs each public method of each class whose name ends in Tests. No framework can be had without a package source.</summary>
    internal static class Program
    {
        private static int Main(string[] arguments) => arguments[0] switch
        {
            "bench" when arguments.Length == 4 => FrameBench.Run(arguments[1], arguments[2], double.Parse(arguments[3])),
#if NET
            "fuzz" when arguments.Length == 2 => JsonFuzzer.Run(double.Parse(arguments[1])),
#endif
            "test" => RunTests(arguments.ElementAtOrDefault(1) ?? ""),
            _ => throw new ArgumentException("The top of run.sh lists the arguments."),
        };

        private static int RunTests(string filter)
        {
            var tests = typeof(Program).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith("Tests"))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                .Select(method => (Name: $"{method.DeclaringType!.Name}.{method.Name}", Run: (Action)method.CreateDelegate(typeof(Action))))
                .Where(test => test.Name.Contains(filter))
                .ToList();
            int failures = 0;
            foreach ((string name, Action run) in tests)
            {
                try
                {
                    run();
                    Console.WriteLine($"ok: {name}");
                }
                catch (Exception fault)
                {
                    ++failures;
                    Console.WriteLine($"FAILED: {name}: {fault}");
                }
            }
            Console.WriteLine($"{tests.Count - failures} of {tests.Count} passed");
            return failures == 0 && tests.Count > 0 ? 0 : 1;
        }
    }
}
