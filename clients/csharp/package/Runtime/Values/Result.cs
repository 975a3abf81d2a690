#nullable enable

namespace Hordewire
{
    /// <summary>Whether something that returns no value has worked.</summary>
    public readonly struct Result
    {
        internal Result(Error? error) => Error = error;

        /// <summary>Why it failed, or null.</summary>
        public Error? Error { get; }

        /// <summary>True if there is no error.</summary>
        public bool IsOk => Error == null;

        /// <inheritdoc/>
        public override string ToString() => Error?.ToString() ?? "ok";
    }

    /// <summary>A value, or the reason that there is none.</summary>
    public readonly struct Result<T>
    {
        internal Result(T value, Error? error, ulong tick = 0) => (Value, Error, Tick) = (value, error, tick);

        /// <summary>The value. After a failure it is empty rather than null, so reading it is safe.</summary>
        public T Value { get; }

        /// <summary>Why it failed, or null.</summary>
        public Error? Error { get; }

        /// <summary>For a command, how many ticks the room had run when it replied.</summary>
        public ulong Tick { get; }

        /// <summary>True if there is no error.</summary>
        public bool IsOk => Error == null;

        /// <inheritdoc/>
        public override string ToString() => Error?.ToString() ?? $"{Value}";
    }
}
