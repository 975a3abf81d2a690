#nullable enable
using System;
using System.Collections.Generic;
using Hordewire.Messages;

namespace Hordewire
{
    /// <summary>A kind of agent.</summary>
    public sealed class ProfileInfo
    {
        internal ProfileInfo(string name, uint number, Profile parameters) => (Name, Number, Parameters) = (name, number, parameters);

        /// <summary>The name that commands use.</summary>
        public string Name { get; }

        /// <summary>What <see cref="Crowd.Profile"/> holds.</summary>
        public uint Number { get; }

        /// <summary>Every parameter, as <c>SetProfile</c> takes them.</summary>
        public Profile Parameters { get; }
    }

    /// <summary>A copy of all in a room that seldom changes. It may be kept.</summary>
    public sealed unsafe class Level
    {
        private readonly List<Obstacle> _obstacles = new List<Obstacle>();
        private readonly List<Link> _links = new List<Link>();
        private readonly List<ProfileInfo> _profiles = new List<ProfileInfo>();

        /// <summary>Call this with the handle locked.</summary>
        internal Level(Handle handle, ulong revision)
        {
            Revision = revision;
            if (handle.Unusable != null) return;

            NativeObstacle* obstacles;
            for (int i = 0, count = Native.hw_get_obstacles(handle.Pointer, &obstacles); i < count; ++i)
            {
                _obstacles.Add(Parse(obstacles[i].Json, new Obstacle()));
            }
            NativeLink* links;
            for (int i = 0, count = Native.hw_get_links(handle.Pointer, &links); i < count; ++i)
            {
                NativeLink link = links[i];
                _links.Add(new Link { Id = Native.Text(link.Id), From = link.From, To = link.To, Kind = (LinkKind)link.Kind, BothWays = link.BothWays != 0 });
            }
            NativeProfile* profiles;
            for (int i = 0, count = Native.hw_get_profiles(handle.Pointer, &profiles); i < count; ++i)
            {
                _profiles.Add(new ProfileInfo(Native.Text(profiles[i].Name), profiles[i].Number, Parse(profiles[i].Json, new Profile())));
            }
            NativeSurface surface;
            Native.hw_get_surface(handle.Pointer, &surface);
            Vertices = new ReadOnlySpan<Vec3>((void*)surface.Vertices, (int)surface.VertexCount).ToArray();
            Triangles = new ReadOnlySpan<int>((void*)surface.Triangles, 3 * (int)surface.TriangleCount).ToArray();
        }

        /// <summary>The <see cref="RoomInfo.SceneRevision"/> that this is a copy of.</summary>
        public ulong Revision { get; }

        /// <summary>The obstacles, in order of id.</summary>
        public IReadOnlyList<Obstacle> Obstacles => _obstacles;

        /// <summary>The links' ids, ends and kinds, in order of id.</summary>
        public IReadOnlyList<Link> Links => _links;

        /// <summary>The profiles, in order of number.</summary>
        public IReadOnlyList<ProfileInfo> Profiles => _profiles;

        /// <summary>The corners of the ground that can be walked. A flat room has none.</summary>
        public IReadOnlyList<Vec3> Vertices { get; } = Array.Empty<Vec3>();

        /// <summary>Three indices of vertices for each triangle, in either winding.</summary>
        public IReadOnlyList<int> Triangles { get; } = Array.Empty<int>();

        /// <summary>Returns the profile of this name, or null.</summary>
        public ProfileInfo? FindProfile(string name)
        {
            foreach (ProfileInfo profile in _profiles)
            {
                if (profile.Name == name) return profile;
            }
            return null;
        }

        private static T Parse<T>(IntPtr json, T message) where T : Message => new JsonReader(Native.Text(json)).Read(message);
    }
}
