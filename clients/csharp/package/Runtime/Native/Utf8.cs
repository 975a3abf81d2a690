#nullable enable
using System;
using System.Collections.Generic;
using System.Text;

namespace Hordewire
{
    /// <summary>Turns names into C strings and back, and allocates only for one that it has not seen.</summary>
    internal sealed class Utf8
    {
        /// <summary>A game that keeps making up names must not make the table grow for ever.</summary>
        private const int MaxNames = 16384;

        private readonly Dictionary<ulong, (byte[] Bytes, string Text)> _names = new Dictionary<ulong, (byte[], string)>();
        private byte[] _buffer = Array.Empty<byte>();

        /// <summary>Returns a new C string.</summary>
        public static byte[] Copy(string? text) => new Utf8().Encode(text);

        /// <summary>Returns a C string that is valid until the next call.</summary>
        public byte[] Encode(string? text)
        {
            text ??= "";
            int size = Encoding.UTF8.GetByteCount(text);
            if (_buffer.Length <= size) _buffer = new byte[size + 1];
            Encoding.UTF8.GetBytes(text, 0, text.Length, _buffer, 0);
            // A zero would silently cut the text short. Another control character gets it refused.
            for (int i = 0; i < size; ++i) _buffer[i] = Math.Max(_buffer[i], (byte)1);
            _buffer[size] = 0;
            return _buffer;
        }

        public unsafe string Decode(IntPtr text)
        {
            var start = (byte*)text;
            if (start == null || *start == 0) return "";
            // This is the FNV-1a hash.
            ulong hash = 14695981039346656037;
            int size = 0;
            for (; start[size] != 0; ++size) hash = unchecked((hash ^ start[size]) * 1099511628211);
            var bytes = new ReadOnlySpan<byte>(start, size);
            if (_names.TryGetValue(hash, out (byte[] Bytes, string Text) name) && bytes.SequenceEqual(name.Bytes)) return name.Text;
            if (_names.Count == MaxNames) _names.Clear();
            return (_names[hash] = (bytes.ToArray(), Encoding.UTF8.GetString(bytes))).Text;
        }
    }
}
