#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Hordewire
{
    /// <summary>
    /// Reads JSON into messages. It never throws: the first fault is kept in <see cref="Fault"/>,
    /// and every later read gives a zero and ends its loop.
    /// </summary>
    internal sealed class JsonReader
    {
        private const int MaxDepth = 100;

        private readonly string _text;
        private int _at;
        private int _depth;
        private bool _isFirst;

        public JsonReader(string text) => _text = text;

        public string? Fault { get; private set; }

        /// <summary>Refuses anything but space after the value that was read.</summary>
        public void Finish()
        {
            Peek();
            if (_at < _text.Length) Fail("the end of the text");
        }

        public bool ReadBool()
        {
            if (Take("true")) return true;
            if (!Take("false")) Fail("true or false");
            return false;
        }

        public double ReadDouble()
        {
            bool isRead = double.TryParse(NumberToken(), NumberStyles.Float, CultureInfo.InvariantCulture, out double value);
            if (isRead && double.IsFinite(value)) return value;
            Fail("a finite number");
            return 0;
        }

        public float ReadFloat() => (float)ReadDouble();

        public uint ReadUInt32() => (uint)ReadWhole(uint.MaxValue);

        public ulong ReadUInt64() => ReadWhole(ulong.MaxValue);

        /// <summary>A word that this version does not know is read as -1.</summary>
        public int ReadWord(string[] words) => Peek() == '"' ? Array.IndexOf(words, ReadString()) : (int)ReadDouble();

        public string ReadString()
        {
            if (!Expect("\"")) return "";
            StringBuilder? unescaped = null;
            for (int from = _at; _at < _text.Length && _text[_at] >= ' ';)
            {
                char letter = _text[_at++];
                if (letter != '"' && letter != '\\') continue;
                if (letter == '"' && unescaped == null) return _text.Substring(from, _at - 1 - from);
                (unescaped ??= new StringBuilder()).Append(_text, from, _at - 1 - from);
                if (letter == '"') return unescaped.ToString();
                unescaped.Append(ReadEscape());
                from = _at;
            }
            Fail("a closing quote");
            return "";
        }

        public Vec2 ReadPoint()
        {
            if (Peek() == '[')
            {
                IReadOnlyList<double> parts = ReadList(json => json.ReadDouble());
                if (parts.Count == 2) return new Vec2(parts[0], parts[1]);
                if (parts.Count == 3) return new Vec2(parts[0], parts[1], parts[2]);
                Fail("a point of 2 or 3 numbers");
                return default;
            }
            (double x, double y, double? z) = (0, 0, null);
            for (Begin("{"); NextKey() is string key;)
            {
                if (key == "x") x = ReadDouble();
                else if (key == "y") y = ReadDouble();
                else if (key == "z") z = ReadDouble();
                else Skip();
            }
            return new Vec2(x, y, z);
        }

        /// <summary>Fills a message. It skips nulls, and fields that a newer server has added.</summary>
        public T Read<T>(T message) where T : Message
        {
            for (Begin("{"); NextKey() is string key;)
            {
                if (!Take("null") && !message.ReadField(key, this)) Skip();
            }
            return message;
        }

        public IReadOnlyList<T> ReadList<T>(Func<JsonReader, T> read)
        {
            List<T>? items = null;
            for (Begin("["); Next("]");) (items ??= new List<T>()).Add(read(this));
            return items ?? (IReadOnlyList<T>)Array.Empty<T>();
        }

        public Dictionary<string, T> ReadMap<T>(Func<JsonReader, T> read)
        {
            var items = new Dictionary<string, T>();
            for (Begin("{"); NextKey() is string key;) items[key] = read(this);
            return items;
        }

        public void Skip()
        {
            switch (Peek())
            {
                case '{':
                    for (Begin("{"); NextKey() != null;) Skip();
                    break;
                case '[':
                    for (Begin("["); Next("]");) Skip();
                    break;
                case '"':
                    ReadString();
                    break;
                default:
                    if (!Take("null") && !Take("true") && !Take("false")) NumberToken();
                    break;
            }
        }

        private void Begin(string bracket)
        {
            Expect(bracket);
            if (++_depth > MaxDepth) Fail($"at most {MaxDepth} levels of nesting");
            _isFirst = true;
        }

        /// <summary>Moves to the next item, or past the closing bracket if there is none.</summary>
        private bool Next(string closing)
        {
            bool isFirst = _isFirst;
            _isFirst = false;
            if (Fault == null && !Take(closing)) return isFirst || Expect(",");
            --_depth;
            return false;
        }

        private string? NextKey()
        {
            if (!Next("}")) return null;
            string key = ReadString();
            return Expect(":") ? key : null;
        }

        private ulong ReadWhole(ulong most)
        {
            if (ulong.TryParse(NumberToken(), NumberStyles.None, CultureInfo.InvariantCulture, out ulong value) && value <= most) return value;
            Fail($"a whole number from 0 to {most}");
            return 0;
        }

        private ReadOnlySpan<char> NumberToken()
        {
            Peek();
            int from = _at;
            TakeOneOf("-");
            bool isValid = TakeOneOf("0") || TakeDigits();
            if (TakeOneOf(".")) isValid &= TakeDigits();
            if (TakeOneOf("eE"))
            {
                TakeOneOf("+-");
                isValid &= TakeDigits();
            }
            if (!isValid) Fail("a number");
            return isValid ? _text.AsSpan(from, _at - from) : default;
        }

        private char ReadEscape()
        {
            if (TakeOneOf("\"\\/bfnrt")) return "\"\\/\b\f\n\r\t"["\"\\/bfnrt".IndexOf(_text[_at - 1])];
            int code = 0;
            bool isValid = TakeOneOf("u");
            for (int i = 0; i < 4 && isValid; ++i)
            {
                isValid = TakeOneOf("0123456789abcdefABCDEF");
                if (isValid) code = 16 * code + Uri.FromHex(_text[_at - 1]);
            }
            if (!isValid) Fail("an escape such as \\n or \\u00e9");
            return (char)code;
        }

        private bool TakeDigits()
        {
            int from = _at;
            while (_at < _text.Length && _text[_at] >= '0' && _text[_at] <= '9') ++_at;
            return _at > from;
        }

        private bool TakeOneOf(string letters)
        {
            if (_at == _text.Length || letters.IndexOf(_text[_at]) < 0) return false;
            ++_at;
            return true;
        }

        private bool Take(string token)
        {
            if (Peek() != token[0] || string.CompareOrdinal(_text, _at, token, 0, token.Length) != 0) return false;
            _at += token.Length;
            return true;
        }

        private bool Expect(string token)
        {
            if (!Take(token)) Fail($"'{token}'");
            return Fault == null;
        }

        /// <summary>Skips space, and returns the next letter, or a zero at the end.</summary>
        private char Peek()
        {
            while (_at < _text.Length && _text[_at] is ' ' or '\t' or '\r' or '\n') ++_at;
            return _at < _text.Length ? _text[_at] : '\0';
        }

        private void Fail(string expected)
        {
            Fault ??= $"not valid JSON: expected {expected} at character {_at + 1}";
            _at = _text.Length;
        }
    }
}
