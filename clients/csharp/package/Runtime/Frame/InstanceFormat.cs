#nullable enable

namespace Hordewire
{
    /// <summary>How a transform is laid out. In the 3D layouts the room's (x, y, z) is the engine's (x, z, y).</summary>
    public enum InstanceLayout
    {
        /// <summary>12 floats, as in a MultiMesh's buffer. A model's front is -z.</summary>
        Godot3D = 0,
        /// <summary>8 floats, as in a MultiMesh's buffer. A sprite's front is +x.</summary>
        Godot2D = 1,
        /// <summary>A Matrix4x4. A model's front is +z.</summary>
        Unity3D = 2,
        /// <summary>A Matrix4x4 in the plane of x and y. A sprite's front is +x.</summary>
        Unity2D = 3,
    }

    /// <summary>Says how <see cref="Room.FillInstances"/> writes transforms.</summary>
    public struct InstanceFormat
    {
        /// <summary>The engine's layout.</summary>
        public InstanceLayout Layout { get; set; }

        /// <summary>Only the agents of this profile are written, so that each can have its own mesh. Null is all.</summary>
        public uint? Profile { get; set; }

        /// <summary>Ends each instance with four floats: its state, its health, the seconds since its strike or stun began, and the low 24 bits of its id.</summary>
        public bool HasCustomData { get; set; }

        /// <summary>The floats from one instance to the next. 0 leaves no gap. A gap is not written to.</summary>
        public uint StrideFloats { get; set; }

        /// <summary>Places are multiplied by this, such as the pixels in a metre. 0 is 1.</summary>
        public float UnitsPerMeter { get; set; }

        /// <summary>The model is scaled by this. 0 is 1.</summary>
        public float Scale { get; set; }

        /// <summary>This is added to each facing, for a model whose front is elsewhere.</summary>
        public float TurnDeg { get; set; }

        /// <summary>This many metres are added to each height, for a model whose origin is above its feet.</summary>
        public float Lift { get; set; }

        /// <summary>The stride is always spelt out, so that the library and the check of the buffer's size agree on it.</summary>
        internal readonly NativeInstanceFormat ToNative()
        {
            uint floats = Layout switch { InstanceLayout.Godot3D => 12, InstanceLayout.Godot2D => 8, _ => 16 };
            return new NativeInstanceFormat
            {
                Layout = (int)Layout,
                Flags = (Profile != null ? NativeInstanceFormat.OneProfile : 0) | (HasCustomData ? NativeInstanceFormat.CustomData : 0),
                StrideFloats = StrideFloats != 0 ? StrideFloats : floats + (HasCustomData ? 4u : 0u),
                Profile = Profile ?? 0,
                UnitsPerMeter = UnitsPerMeter,
                Scale = Scale,
                TurnDeg = TurnDeg,
                Lift = Lift,
            };
        }
    }
}
