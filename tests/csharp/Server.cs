using System;
using System.Diagnostics;
using Hordewire.Messages;

namespace Hordewire.Tests
{
    /// <summary>A real server on loopback, with one room.</summary>
    internal sealed class Server : IDisposable
    {
        private readonly Process _process;

        public Server(Scene scene)
        {
            string program = Environment.GetEnvironmentVariable("HORDEWIRE_BIN") + "/hordewire";
            _process = Process.Start(new ProcessStartInfo(program, "serve --listen 127.0.0.1:0 --log-level error --exit-when-empty") { RedirectStandardOutput = true })!;
            Address = _process.StandardOutput.ReadLine()!.Replace("listening on ", "");
            // If the tests die, the room closes by itself, and the server then exits.
            (scene.Room, scene.IdleTimeout) = ("test", 60);
            using Room lobby = Room.Connect(new ConnectOptions { Server = Address, Room = "*" });
            Check.Equal(Check.Ok(lobby.CreateRoom(scene)).Name, "test");
        }

        public string Address { get; }

        public Room Join() => Room.Connect(new ConnectOptions { Server = Address, ReconnectTimeoutSeconds = 0.2 });

        public void Dispose()
        {
            _process.Kill();
            _process.WaitForExit();
        }
    }
}
