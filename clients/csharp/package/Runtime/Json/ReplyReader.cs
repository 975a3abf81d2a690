#nullable enable
using System.Globalization;

namespace Hordewire
{
    /// <summary>Reads a command's reply, in which the tick or an error stands beside the result's fields.</summary>
    internal sealed class ReplyReader : Message
    {
        private readonly Message _result;
        private ulong _tick;
        private Refusal? _refusal;

        private ReplyReader(Message result) => _result = result;

        /// <summary>Fills <paramref name="result"/>. The code is the library's verdict on the reply.</summary>
        public static Result<T> Read<T>(string text, int code, T result) where T : Message
        {
            var json = new JsonReader(text);
            ReplyReader reply = json.Read(new ReplyReader(result));
            json.Finish();
            Error? error = null;
            if (json.Fault != null) error = new Error(ErrorCode.Internal, $"reply: {json.Fault}");
            else if (reply._refusal is { } refusal) error = new Error(Native.CodeOf(code), refusal.Text, refusal.Field);
            return new Result<T>(result, error, reply._tick);
        }

        internal override void WriteFields(JsonWriter json) => _result.WriteFields(json);

        internal override bool ReadField(string key, JsonReader json)
        {
            if (key == "error")
            {
                _refusal = json.Read(new Refusal());
                return true;
            }
            if (key != "tick") return _result.ReadField(key, json);
            _tick = json.ReadUInt64();
            // Some results, such as that of status, have the tick as a field of their own.
            _result.ReadField(key, new JsonReader(_tick.ToString(CultureInfo.InvariantCulture)));
            return true;
        }

        private sealed class Refusal : Message
        {
            public string Text { get; private set; } = "";
            public string Field { get; private set; } = "";

            internal override void WriteFields(JsonWriter json) { }

            internal override bool ReadField(string key, JsonReader json)
            {
                if (key == "message") Text = json.ReadString();
                else if (key == "field") Field = json.ReadString();
                else return false;
                return true;
            }
        }
    }
}
