#nullable enable
using System;

namespace Hordewire
{
    /// <summary>
    /// A point or a vector. X and Y span the ground, and Z is the height. A tuple converts to one, so
    /// <c>Center = (4, 5)</c> works.
    /// </summary>
    public readonly struct Vec2 : IEquatable<Vec2>
    {
        /// <summary>Makes a point from the room's own axes.</summary>
        public Vec2(double x, double y, double? z = null) => (X, Y, Z) = (x, y, z);

        /// <summary>The first axis of the ground. Angles turn from it towards Y.</summary>
        public double X { get; }

        /// <summary>The second axis of the ground.</summary>
        public double Y { get; }

        /// <summary>The height, which picks the nearest floor. Null means the present floor, or the lowest.</summary>
        public double? Z { get; }

        /// <summary>Makes a point from the axes of an engine in which y is up, such as Unity or Godot.</summary>
        public static Vec2 FromYUp(double x, double y, double z) => new Vec2(x, z, y);

        /// <summary>Makes a point with no height.</summary>
        public static implicit operator Vec2((double X, double Y) point) => new Vec2(point.X, point.Y);

        /// <summary>Makes a point with a height.</summary>
        public static implicit operator Vec2((double X, double Y, double Z) point) => new Vec2(point.X, point.Y, point.Z);

        /// <inheritdoc/>
        public bool Equals(Vec2 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

        /// <inheritdoc/>
        public override bool Equals(object? other) => other is Vec2 point && Equals(point);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(X, Y, Z);

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}{(Z == null ? "" : ", ")}{Z})");
    }
}
