#nullable enable
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Hordewire
{
    /// <summary>Sends a room's commands, and matches replies to those who wait for them.</summary>
    internal sealed unsafe class CommandChannel
    {
        private readonly Handle _handle;
        private readonly JsonWriter _writer = new JsonWriter();
        private readonly Dictionary<long, IPending> _pending = new Dictionary<long, IPending>();

        public CommandChannel(Handle handle) => _handle = handle;

        /// <summary>Turns a reply's text and the library's verdict on it into a result.</summary>
        public delegate Result<T> Reader<T>(string text, int code, T empty);

        private interface IPending
        {
            void Answer(string text, int code);
            void Fail(Error error);
        }

        /// <summary>The body is a message, JSON text or null.</summary>
        public Result<T> Call<T>(string command, object? body, T empty, Reader<T> read)
        {
            lock (_handle)
            {
                if (_handle.Unusable != null) return new Result<T>(empty, _handle.Unusable);
                fixed (byte* name = _handle.Names.Encode(command), json = Encode(body))
                {
                    IntPtr reply = Native.hw_call(_handle.Pointer, name, json);
                    // The code may be that of an older failure, so a reader uses it only for a refusal.
                    return read(Native.Text(reply), Native.hw_last_error_code(), empty);
                }
            }
        }

        public Task<Result<T>> Send<T>(string command, object? body, T empty, Reader<T> read)
        {
            var pending = new Pending<T>(empty, read);
            lock (_handle)
            {
                if (_handle.Unusable != null) return Task.FromResult(new Result<T>(empty, _handle.Unusable));
                fixed (byte* name = _handle.Names.Encode(command), json = Encode(body))
                {
                    long ticket = Native.hw_send(_handle.Pointer, name, json);
                    if (ticket < 0) pending.Fail(Native.LastError());
                    else _pending.Add(ticket, pending);
                }
            }
            return pending.Task;
        }

        /// <summary>Call this with the handle locked, after each poll.</summary>
        public void DeliverReplies()
        {
            if (_pending.Count == 0) return;
            NativeReply* replies;
            for (int i = 0, count = Native.hw_get_replies(_handle.Pointer, &replies); i < count; ++i)
            {
                if (_pending.Remove(replies[i].Ticket, out IPending pending)) pending.Answer(Native.Text(replies[i].Json), replies[i].Result);
            }
        }

        /// <summary>Call this with the handle locked, once no more replies can come.</summary>
        public void FailAll(Error error)
        {
            foreach (IPending pending in _pending.Values) pending.Fail(error);
            _pending.Clear();
        }

        private byte[]? Encode(object? body)
        {
            if (body is not Message message) return body is string text ? Utf8.Copy(text) : null;
            _writer.Clear();
            _writer.Write(message);
            return _writer.Terminated();
        }

        private sealed class Pending<T> : TaskCompletionSource<Result<T>>, IPending
        {
            private readonly T _empty;
            private readonly Reader<T> _read;

            // Code that awaits a reply must not run inside the poll, which holds the lock.
            public Pending(T empty, Reader<T> read) : base(TaskCreationOptions.RunContinuationsAsynchronously) => (_empty, _read) = (empty, read);

            public void Answer(string text, int code) => SetResult(_read(text, code, _empty));

            public void Fail(Error error) => SetResult(new Result<T>(_empty, error));
        }
    }
}
