#nullable enable
using System;
using System.Collections.Generic;

namespace Hordewire.Messages
{
    /// <summary>The results of commands that were applied together.</summary>
    public sealed class BatchResult : Message
    {
        /// <summary>A reply does not name its results, so their types come from the commands.</summary>
        private readonly Queue<Message> _expected = new Queue<Message>();

        internal BatchResult(IReadOnlyList<Command?> commands)
        {
            foreach (Command? command in commands) _expected.Enqueue(command?.NewResult() ?? new Done());
        }

        /// <summary>One for each command, of the type that the command's own method returns.</summary>
        public IReadOnlyList<Message> Results { get; private set; } = Array.Empty<Message>();

        internal override void WriteFields(JsonWriter json) =>
            json.Key("results").WriteList(Results, (writer, result) => writer.Write(result));

        internal override bool ReadField(string key, JsonReader json)
        {
            if (key != "results") return false;
            Results = json.ReadList(reader => reader.Read(_expected.Count > 0 ? _expected.Dequeue() : new Done()));
            return true;
        }
    }

    internal sealed class BatchRequest : Message
    {
        private readonly IReadOnlyList<Command?> _commands;

        public BatchRequest(IReadOnlyList<Command?> commands) => _commands = commands;

        internal override void WriteFields(JsonWriter json) =>
            json.Key("commands").WriteList(_commands, (writer, command) => writer.Write(command));

        internal override bool ReadField(string key, JsonReader json) => false;
    }
}
