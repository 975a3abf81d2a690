#nullable enable
using System;

namespace Hordewire
{
    /// <summary>
    /// One list of a frame, copied out of the library when it is first read. A span that a game keeps
    /// too long then shows stale values, and never freed memory.
    /// </summary>
    internal sealed class FrameList<T>
    {
        private readonly Handle _handle;
        private readonly Action<FrameList<T>> _fill;
        private T[] _items = Array.Empty<T>();
        private int _count;
        private long _frame;

        /// <summary>The filler is called with the handle locked and usable.</summary>
        public FrameList(Handle handle, Action<FrameList<T>> fill) => (_handle, _fill) = (handle, fill);

        /// <summary>It is writable only because Debian's Mono fails to index a read-only span in a .NET Standard program.</summary>
        public Span<T> Items
        {
            get
            {
                if (_frame != _handle.Frame) Refresh();
                T[] items = _items;
                return new Span<T>(items, 0, Math.Min(_count, items.Length));
            }
        }

        /// <summary>Returns room for the items. A negative count, which is an error of the library, is none.</summary>
        public Span<T> Resize(int count)
        {
            _count = Math.Max(count, 0);
            if (_items.Length < _count) _items = new T[Math.Max(_count + _count / 2, 64)];
            return new Span<T>(_items, 0, _count);
        }

        private void Refresh()
        {
            lock (_handle)
            {
                _count = 0;
                if (_handle.Unusable == null) _fill(this);
                _frame = _handle.Frame;
            }
        }
    }

    internal static class FrameList
    {
        public static unsafe void CopyFrom<T>(this FrameList<T> list, T* items, int count) where T : unmanaged
        {
            Span<T> copy = list.Resize(count);
            new ReadOnlySpan<T>(items, copy.Length).CopyTo(copy);
        }
    }
}
