using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Hordewire.Tests
{
    /// <summary>Calls every generated command with fields that a careless game might give.</summary>
    internal static class CarelessCallerTests
    {
        private const int CallsOfEach = 200;
        private const int MaxDepth = 4;

        private static readonly string[] s_names = { "", "héro", "default", "a\0b", "\ud800", "\"" };
        private static readonly double[] s_numbers = { 0, 1, 2, -1, 1e30, double.NaN, double.NegativeInfinity };

        public static void EveryCommandGivesAResultOrARefusal()
        {
            var random = new Random(1);
            var commands = typeof(Commands).GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly)
                .Where(method => !method.Name.EndsWith("Async")).OrderBy(method => method.Name, StringComparer.Ordinal).ToList();
            var worked = new HashSet<string>();
            foreach (MethodInfo command in commands)
            {
                using Room room = Room.Open(Scenes.Brawl(5, isPaused: true));
                for (int i = 0; i < CallsOfEach; ++i)
                {
                    object?[] fields = command.GetParameters().Select(parameter => Make(parameter.ParameterType, random, 0)).ToArray();
                    object result = command.Invoke(room, fields)!;
                    var error = (Error?)command.ReturnType.GetProperty("Error")!.GetValue(result);
                    Check.That(error?.Code != ErrorCode.Internal, $"{command.Name}({fields.FirstOrDefault()}) has a reply that can be read, and not '{error}'");
                    Check.That(command.ReturnType.GetProperty("Value")!.GetValue(result) != null, $"{command.Name} has a value");
                    if (error == null) worked.Add(command.Name);
                }
                Check.Equal(room.Poll(0.1).Error, null);
            }
            Check.That(2 * worked.Count > commands.Count, $"most commands sometimes work, but only {worked.Count} of {commands.Count} did");
        }

        /// <summary>Anything that can be null sometimes is, also inside a list or a dictionary.</summary>
        private static object? Make(Type type, Random random, int depth)
        {
            type = Nullable.GetUnderlyingType(type) ?? type;
            double Number() => s_numbers[random.Next(s_numbers.Length)];
            string Name() => s_names[random.Next(s_names.Length)];
            if (!type.IsValueType && (depth > MaxDepth || random.Next(6) == 0)) return null;
            if (type == typeof(string)) return Name();
            if (type == typeof(Vec2)) return new Vec2(Number(), Number());
            if (type == typeof(double) || type == typeof(float)) return Convert.ChangeType(Number(), type);
            if (type.IsEnum) return Enum.ToObject(type, random.Next(-1, 4));
            if (type.IsValueType) return Convert.ChangeType(random.Next(3), type);

            if (!type.IsGenericType)
            {
                object message = Activator.CreateInstance(type)!;
                foreach (PropertyInfo property in type.GetProperties().Where(_ => random.Next(4) == 0))
                {
                    property.SetValue(message, Make(property.PropertyType, random, depth + 1));
                }
                return message;
            }
            Type item = type.GenericTypeArguments.Last();
            if (type.IsInterface)
            {
                var list = Array.CreateInstance(item, random.Next(3));
                for (int i = 0; i < list.Length; ++i) list.SetValue(Make(item, random, depth + 1), i);
                return list;
            }
            var map = (IDictionary)Activator.CreateInstance(type)!;
            map[Name()] = Make(item, random, depth + 1);
            return map;
        }
    }
}
