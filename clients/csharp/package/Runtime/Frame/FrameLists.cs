#nullable enable
using System;

namespace Hordewire
{
    /// <summary>Reads a frame's targets, events, appearances and departures out of the library.</summary>
    internal sealed unsafe class FrameLists
    {
        private readonly Handle _handle;
        private uint[] _eventIds = new uint[256];

        public FrameLists(Handle handle)
        {
            _handle = handle;
            Targets = new FrameList<TargetSnapshot>(handle, FillTargets);
            Events = new FrameList<RoomEvent>(handle, FillEvents);
            Appearances = new FrameList<Appearance>(handle, list =>
            {
                Appearance* items;
                int count = Native.hw_get_appearances(handle.Pointer, &items);
                list.CopyFrom(items, count);
            });
            Departures = new FrameList<Departure>(handle, list =>
            {
                Departure* items;
                int count = Native.hw_get_departures(handle.Pointer, &items);
                list.CopyFrom(items, count);
            });
        }

        public FrameList<TargetSnapshot> Targets { get; }
        public FrameList<RoomEvent> Events { get; }
        public FrameList<Appearance> Appearances { get; }
        public FrameList<Departure> Departures { get; }

        private void FillTargets(FrameList<TargetSnapshot> list)
        {
            NativeTarget* native;
            Span<TargetSnapshot> targets = list.Resize(Native.hw_get_targets(_handle.Pointer, &native));
            for (int i = 0; i < targets.Length; ++i) targets[i] = new TargetSnapshot(native[i], _handle.Names);
        }

        private void FillEvents(FrameList<RoomEvent> list)
        {
            NativeEvent* native;
            Span<RoomEvent> events = list.Resize(Native.hw_get_events(_handle.Pointer, &native));
            for (int i = 0, used = 0; i < events.Length; ++i)
            {
                var (idCount, killedCount) = ((int)native[i].IdCount, (int)native[i].KilledCount);
                int end = used + idCount + killedCount;
                // The events before this one keep the old array.
                if (_eventIds.Length < end) _eventIds = new uint[2 * end];
                Memory<uint> ids = _eventIds.AsMemory(used, end - used);
                new ReadOnlySpan<uint>((void*)native[i].Ids, idCount).CopyTo(ids.Span);
                new ReadOnlySpan<uint>((void*)native[i].Killed, killedCount).CopyTo(ids.Span.Slice(idCount));
                events[i] = new RoomEvent(native[i], _handle.Names, ids);
                used = end;
            }
        }
    }
}
