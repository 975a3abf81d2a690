#nullable enable
using System;
using Hordewire.Messages;

namespace Hordewire
{
    /// <summary>
    /// The agents to draw in this frame, as columns of <see cref="Count"/> values. Places and facings
    /// are interpolated. Take each span again after a poll. It is a copy, so writing to it changes no agent.
    /// </summary>
    public sealed unsafe class Crowd
    {
        private readonly Handle _handle;
        private readonly FrameList<uint> _id, _profile, _userData;
        private readonly FrameList<float> _x, _y, _z, _facingDeg, _health;
        private readonly FrameList<AgentState> _state;
        private readonly FrameList<ulong> _actionTick;
        private NativeCrowd _native;

        internal Crowd(Handle handle)
        {
            _handle = handle;
            _id = Column<uint>(() => _native.Id);
            _x = Column<float>(() => _native.X);
            _y = Column<float>(() => _native.Y);
            _z = Column<float>(() => _native.Z);
            _facingDeg = Column<float>(() => _native.FacingDeg);
            _health = Column<float>(() => _native.Health);
            _state = Column<AgentState>(() => _native.State);
            _profile = Column<uint>(() => _native.Profile);
            _userData = Column<uint>(() => _native.UserData);
            _actionTick = Column<ulong>(() => _native.ActionTick);
        }

        /// <summary>How many agents there are.</summary>
        public int Count => (int)_native.Count;

        /// <summary>The moment that is shown. Pass it as <c>AtTick</c> to shoot at what the player sees.</summary>
        public double Tick => _native.Tick;

        /// <summary>Each agent's id, which it keeps while its row may change.</summary>
        public Span<uint> Id => _id.Items;

        /// <summary>The first axis of the ground, in metres.</summary>
        public Span<float> X => _x.Items;

        /// <summary>The second axis of the ground, in metres.</summary>
        public Span<float> Y => _y.Items;

        /// <summary>The height of the feet, in metres.</summary>
        public Span<float> Z => _z.Items;

        /// <summary>From -180 up to 180, turning from +x towards +y.</summary>
        public Span<float> FacingDeg => _facingDeg.Items;

        /// <summary>The share of its health that each has left.</summary>
        public Span<float> Health => _health.Items;

        /// <summary>What each is doing.</summary>
        public Span<AgentState> State => _state.Items;

        /// <summary>The <see cref="ProfileInfo.Number"/> of each one's profile.</summary>
        public Span<uint> Profile => _profile.Items;

        /// <summary>The 32 bits that the game gave each.</summary>
        public Span<uint> UserData => _userData.Items;

        /// <summary>The tick at which its present strike or stun began, or 0.</summary>
        public Span<ulong> ActionTick => _actionTick.Items;

        /// <summary>Call this with the handle locked, whenever its frame has changed.</summary>
        internal void Refresh()
        {
            NativeCrowd native = default;
            if (_handle.Unusable == null) Native.hw_get_crowd(_handle.Pointer, &native);
            _native = native;
        }

        private FrameList<T> Column<T>(Func<IntPtr> values) where T : unmanaged =>
            new FrameList<T>(_handle, list => list.CopyFrom((T*)values(), Count));
    }
}
