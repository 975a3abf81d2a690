#nullable enable
using System;

// These mirror hordewire.h field for field. The library fills most of them, which the compiler cannot see.
#pragma warning disable CS0649

namespace Hordewire
{
    internal unsafe struct NativeLocalOptions
    {
        public byte* SceneDir;
        public IntPtr ParallelFor, UserContext;
        public uint Threads, Reserved;
    }

    internal struct NativeReply
    {
        public IntPtr Json;
        public long Ticket;
        public int Result;
        public uint JsonBytes;
    }

    internal struct NativeStatus
    {
        public IntPtr Room, OwnTarget, ErrorMessage, Warnings;
        public ulong Tick, SceneRevision, BytesReceived, FramesReceived, FramesLost, Reconnects;
        public int State, Error, Transport;
        public uint TickHz, Epoch, YDown;
        public float MinX, MinY, MaxX, MaxY;
        public uint HasWholeView, Reserved;
    }

    internal struct NativeCrowd
    {
        public IntPtr Id, X, Y, Z, FacingDeg, Health, State, Profile, UserData, ActionTick;
        public double Tick;
        public uint Count, Reserved;
    }

    internal struct NativeTarget
    {
        public IntPtr Id, Team;
        public Vec3 Position;
        public float FacingDeg, Radius;
        public uint Active, UserData, Jumps;
    }

    internal struct NativeEvent
    {
        public IntPtr Target, Name, Ids, Killed;
        public ulong Seq, Tick;
        public int Kind;
        public uint IdCount, KilledCount, Agent, Victim, UserData, Number, Flag;
        public Vec3 Position, Velocity;
        public float Seconds;
        public uint Reserved;
    }

    internal struct NativeInstanceFormat
    {
        public const uint OneProfile = 1, CustomData = 2;

        public int Layout;
        public uint Flags, StrideFloats, Profile;
        public float UnitsPerMeter, Scale, TurnDeg, Lift;
    }

    internal struct NativeMove
    {
        public const uint HasHeight = 1, HasFacing = 2, HasVelocity = 4;

        public Vec3 Position;
        public float FacingDeg, VelocityX, VelocityY;
        public uint Flags;
    }

    internal struct NativeObstacle
    {
        public IntPtr Id, Json, Points;
        public uint PointCount;
        public int Shape;
        public uint Flags;
        public float Radius, MinZ, MaxZ, Health, MaxHealth;
    }

    internal struct NativeLink
    {
        public IntPtr Id;
        public Vec3 From, To;
        public int Kind;
        public uint BothWays;
    }

    internal struct NativeProfile
    {
        public IntPtr Name, Team, Json;
        public uint Number;
        public float Radius, MaxSpeed, MaxHealth;
    }

    internal struct NativeSurface
    {
        public IntPtr Vertices, Triangles;
        public uint VertexCount, TriangleCount;
    }
}
