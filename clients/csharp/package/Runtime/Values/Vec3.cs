#nullable enable
using System;

namespace Hordewire
{
    /// <summary>A place in a frame, in metres. X and Y span the ground, and Z is the height.</summary>
    public readonly struct Vec3
    {
        /// <summary>The first axis of the ground.</summary>
        public readonly float X;

        /// <summary>The second axis of the ground, which is z in Unity and Godot.</summary>
        public readonly float Y;

        /// <summary>The height, which is y in Unity and Godot.</summary>
        public readonly float Z;

        /// <summary>Makes a place from the room's own axes.</summary>
        public Vec3(float x, float y, float z = 0) => (X, Y, Z) = (x, y, z);

        /// <summary>Makes a place from the axes of an engine in which y is up, such as Unity or Godot.</summary>
        public static Vec3 FromYUp(float x, float y, float z) => new Vec3(x, z, y);

        /// <summary>Makes a command's point, on the same floor.</summary>
        public static implicit operator Vec2(Vec3 place) => new Vec2(place.X, place.Y, place.Z);

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }
}
