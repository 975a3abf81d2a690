#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Hordewire
{
    /// <summary>Writes compact JSON as UTF-8, into a buffer that it reuses.</summary>
    internal sealed class JsonWriter
    {
        /// <summary>This is deeper than the room accepts, so it refuses a message that holds itself.</summary>
        private const int MaxDepth = 80;

        private byte[] _bytes = new byte[256];
        private int _length;
        private int _depth;
        private bool _needsComma;

        /// <summary>Once this is true, messages are written as null, so that the writing ends.</summary>
        public bool IsTooDeep { get; private set; }

        public void Clear()
        {
            (_length, _depth, _needsComma, IsTooDeep) = (0, 0, false, false);
        }

        /// <summary>Returns the buffer, in which a zero follows the text, as C expects.</summary>
        public byte[] Terminated()
        {
            Put(0);
            --_length;
            return _bytes;
        }

        public override string ToString() => Encoding.UTF8.GetString(_bytes, 0, _length);

        public void Begin(char bracket)
        {
            Bare(stackalloc char[] { bracket });
            _needsComma = false;
            IsTooDeep |= ++_depth > MaxDepth;
        }

        public void End(char bracket)
        {
            Put(bracket);
            _needsComma = true;
            --_depth;
        }

        public JsonWriter Key(string name)
        {
            Write(name);
            Put(':');
            _needsComma = false;
            return this;
        }

        public void Write(bool value) => Bare(value ? "true" : "false");

        public void Write(ulong value)
        {
            Span<char> digits = stackalloc char[20];
            value.TryFormat(digits, out int length, default, CultureInfo.InvariantCulture);
            Bare(digits.Slice(0, length));
        }

        /// <summary>A number that is not finite is written as text, which the room refuses by name.</summary>
        public void Write(double value)
        {
            Span<char> digits = stackalloc char[32];
            value.TryFormat(digits, out int length, "R", CultureInfo.InvariantCulture);
            if (double.IsFinite(value)) Bare(digits.Slice(0, length));
            else Write(digits.Slice(0, length).ToString());
        }

        public void Write(float value)
        {
            Span<char> digits = stackalloc char[32];
            value.TryFormat(digits, out int length, "R", CultureInfo.InvariantCulture);
            if (float.IsFinite(value)) Bare(digits.Slice(0, length));
            else Write((double)value);
        }

        public void Write(string? text)
        {
            Bare(text == null ? "null" : "\"");
            if (text == null) return;
            int plainFrom = 0;
            for (int i = 0; i < text.Length; ++i)
            {
                char letter = text[i];
                if (letter >= ' ' && letter != '"' && letter != '\\') continue;
                Put(text.AsSpan(plainFrom, i - plainFrom));
                Put(letter < ' ' ? $"\\u{(int)letter:x4}" : $"\\{letter}");
                plainFrom = i + 1;
            }
            Put(text.AsSpan(plainFrom));
            Put('"');
        }

        public void Write(Vec2 point)
        {
            Begin('[');
            Write(point.X);
            Write(point.Y);
            if (point.Z is double z) Write(z);
            End(']');
        }

        public void Write(Message? message)
        {
            if (message == null || IsTooDeep)
            {
                Bare("null");
                return;
            }
            Begin('{');
            message.WriteFields(this);
            End('}');
        }

        /// <summary>Writes an enum as its word, or as its number if it has none.</summary>
        public void WriteWord(int value, string[] words)
        {
            if ((uint)value < words.Length) Write(words[value]);
            else Write((double)value);
        }

        public void WriteList<T>(IReadOnlyList<T> items, Action<JsonWriter, T> write)
        {
            Begin('[');
            for (int i = 0; i < items.Count; ++i) write(this, items[i]);
            End(']');
        }

        public void WriteMap<T>(Dictionary<string, T> items, Action<JsonWriter, T> write)
        {
            Begin('{');
            foreach (KeyValuePair<string, T> item in items) write(Key(item.Key), item.Value);
            End('}');
        }

        private void Bare(ReadOnlySpan<char> token)
        {
            if (_needsComma) Put(',');
            Put(token);
            _needsComma = true;
        }

        private void Put(ReadOnlySpan<char> text)
        {
            if (text.IsEmpty) return;
            Reserve(Encoding.UTF8.GetMaxByteCount(text.Length));
            _length += Encoding.UTF8.GetBytes(text, _bytes.AsSpan(_length));
        }

        private void Put(int ascii)
        {
            Reserve(1);
            _bytes[_length++] = (byte)ascii;
        }

        private void Reserve(int more)
        {
            if (_bytes.Length - _length < more) Array.Resize(ref _bytes, Math.Max(2 * _bytes.Length, _length + more));
        }
    }
}
