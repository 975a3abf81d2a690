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
            const string Arguments = "serve --listen 127.0.0.1:0 --log-level error --exit-when-empty";
            _process = Process.Start(new ProcessStartInfo(program, Arguments) { RedirectStandardOutput = true, UseShellExecute = false })!;
            Address = _process.StandardOutput.ReadLine()!.Replace("listening on ", "");
            // If the tests die, the room closes by itself, and the server then exits.
            (scene.Room, scene.IdleTimeout) = ("test", 60);
            using Room lobby = Room.Connect(new ConnectOptions { Server = Address, Room = "*" });
            Error? refusal = lobby.CreateRoom(scene).Error;
            if (refusal != null) Dispose();
            Check.Equal(refusal, null);
        }

        public string Address { get; }

        public Room Join() => Room.Connect(new ConnectOptions { Server = Address, ReconnectTimeoutSeconds = 0.2 });

        public void Dispose()
        {
            if (!_process.HasExited) _process.Kill();
            _process.WaitForExit();
        }
    }
}
