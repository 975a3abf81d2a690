#nullable enable
using System.Collections.Generic;
using Hordewire.Messages;

namespace Hordewire
{
    /// <summary>Says which room on which server to join.</summary>
    public sealed class ConnectOptions
    {
        /// <summary>"HOST:PORT". Left out, 127.0.0.1:7700.</summary>
        public string? Server { get; set; }

        /// <summary>Needed unless the token names a room or the server has only one. "*" joins none, for a backend that creates rooms.</summary>
        public string? Room { get; set; }

        /// <summary>Needed unless the server has no key.</summary>
        public string? Token { get; set; }

        /// <summary>True to use TLS, and trust the system's certificates.</summary>
        public bool? Tls { get; set; }

        /// <summary>A PEM file to trust in place of the system's certificates. It implies TLS.</summary>
        public string? CaFile { get; set; }

        /// <summary>False to be streamed no crowd.</summary>
        public bool? Watch { get; set; }

        /// <summary>The part of the room to be streamed. Left out, all.</summary>
        public View? View { get; set; }

        /// <summary>The kinds of event to be sent, such as "strike_landed". Left out, all, and empty, none.</summary>
        public IReadOnlyList<string>? Events { get; set; }

        /// <summary>"auto", "udp" or "tcp".</summary>
        public string? Transport { get; set; }

        /// <summary>Holds the stream to this many kbit/s.</summary>
        public uint? MaxKbps { get; set; }

        /// <summary>How long a first connection may take. Left out, 5.</summary>
        public double? ConnectTimeoutSeconds { get; set; }

        /// <summary>For how long it tries to get back in. Left out, 30.</summary>
        public double? ReconnectTimeoutSeconds { get; set; }

        internal byte[] ToJson()
        {
            var json = new JsonWriter();
            json.Begin('{');
            if (Server is { } server) json.Key("server").Write(server);
            if (Room is { } room) json.Key("room").Write(room);
            if (Token is { } token) json.Key("token").Write(token);
            if (Tls is { } tls) json.Key("tls").Write(tls);
            if (CaFile is { } caFile) json.Key("ca_file").Write(caFile);
            if (Watch is { } watch) json.Key("watch").Write(watch);
            if (View is { } view) json.Key("view").Write(view);
            if (Transport is { } transport) json.Key("transport").Write(transport);
            if (MaxKbps is { } maxKbps) json.Key("max_kbps").Write(maxKbps);
            if (ConnectTimeoutSeconds is { } connectTimeoutSeconds) json.Key("connect_timeout").Write(connectTimeoutSeconds);
            if (ReconnectTimeoutSeconds is { } reconnectTimeoutSeconds) json.Key("reconnect_timeout").Write(reconnectTimeoutSeconds);
            if (Events?.Count == 0) json.Key("events").Write(false);
            else if (Events != null) json.Key("events").WriteList(Events, (writer, kind) => writer.Write(kind));
            json.End('}');
            return json.Terminated();
        }
    }

    /// <summary>Says how a room in this process runs.</summary>
    public sealed class LocalOptions
    {
        /// <summary>The folder under which a scene may name files. Left out, the working directory.</summary>
        public string? SceneDir { get; set; }

        /// <summary>How many threads share a tick, the caller's included. 0 is 1. The results are the same for any number.</summary>
        public uint Threads { get; set; }
    }
}
