#nullable enable

namespace Hordewire.Messages
{
    /// <summary>The result of a command that has nothing to say.</summary>
    public sealed class Done : Message
    {
        internal override void WriteFields(JsonWriter json) { }

        internal override bool ReadField(string key, JsonReader json) => false;
    }
}
