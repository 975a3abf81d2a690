#nullable enable

namespace Hordewire
{
    /// <summary>The kind of a failure. The first eight are the protocol's.</summary>
    public enum ErrorCode
    {
        /// <summary>Something is malformed, or a value is outside its range.</summary>
        InvalidArgument = 1,
        /// <summary>A name refers to nothing.</summary>
        NotFound = 2,
        /// <summary>The room is not in a state that allows this, or not of a kind that does.</summary>
        Conflict = 3,
        /// <summary>The room or the request would be too large.</summary>
        LimitExceeded = 4,
        /// <summary>The server cannot be reached, or the native library cannot be loaded.</summary>
        Unavailable = 5,
        /// <summary>The token is missing, wrong or expired.</summary>
        Unauthenticated = 6,
        /// <summary>The token is good, and does not allow this.</summary>
        PermissionDenied = 7,
        /// <summary>This client has sent too much.</summary>
        RateLimited = 8,
        /// <summary>The room has been disposed of.</summary>
        Closed = 9,
        /// <summary>Memory or threads ran out, or a reply could not be read.</summary>
        Internal = 10,
    }

    /// <summary>Why something failed. It is returned, and never thrown.</summary>
    public sealed class Error
    {
        internal Error(ErrorCode code, string message, string field = "") => (Code, Message, Field) = (code, message, field);

        /// <summary>The kind of the failure.</summary>
        public ErrorCode Code { get; }

        /// <summary>What went wrong. It begins with the place if <see cref="Field"/> is empty.</summary>
        public string Message { get; }

        /// <summary>Where in a command the fault is, such as <c>area.circle.radius</c>, or empty.</summary>
        public string Field { get; }

        /// <summary>Returns the place and the cause.</summary>
        public override string ToString() => Field.Length == 0 ? Message : $"{Field}: {Message}";
    }
}
