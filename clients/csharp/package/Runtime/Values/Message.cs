#nullable enable

namespace Hordewire
{
    /// <summary>A command, a reply, an event or a part of one. A property that is null is not sent.</summary>
    public abstract class Message
    {
        private protected Message() { }

        /// <summary>Returns the message as JSON, in the form that the HTTP API takes.</summary>
        public override string ToString()
        {
            var json = new JsonWriter();
            json.Write(this);
            return json.ToString();
        }

        internal abstract void WriteFields(JsonWriter json);

        /// <summary>Returns false, having read nothing, for a key that the message does not have.</summary>
        internal abstract bool ReadField(string key, JsonReader json);
    }
}
