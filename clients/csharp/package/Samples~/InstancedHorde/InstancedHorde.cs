#nullable disable
using System;
using Hordewire.Messages;
using UnityEngine;

namespace Hordewire.Samples
{
    /// <summary>Put this on a player. A horde chases it, and is drawn with GPU instancing.</summary>
    public sealed class InstancedHorde : MonoBehaviour
    {
        /// <summary>Unity draws at most this many instances at once with its default shaders.</summary>
        private const int BatchSize = 511;
        private const string Player = "player";

        [Tooltip("HOST:PORT of a server that has one room. Leave it empty to play offline.")]
        public string Server = "";

        [Tooltip("The model of one agent, with its front towards +z.")]
        public Mesh AgentMesh;

        [Tooltip("It must have Enable GPU Instancing ticked.")]
        public Material AgentMaterial;

        [Tooltip("How far the model's origin is above its feet. It is 1 for Unity's capsule.")]
        public float Lift = 1;

        public int Agents = 2000;

        private Room _room;
        private Matrix4x4[] _matrices = Array.Empty<Matrix4x4>();

        private Vec2 Place => new Vec2(transform.position.x, transform.position.z);

        private async void OnEnable()
        {
            _room = string.IsNullOrEmpty(Server) ? Room.Open(new Scene()) : Room.Connect(new ConnectOptions { Server = Server });
            var ring = new Ring { AroundTarget = Player, InnerRadius = 15, OuterRadius = 40 };
            Result<BatchResult> reply = await _room.BatchAsync(
                new Target { Id = Player, Position = Place },
                new Spawn { Count = (uint)Math.Max(Agents, 0), Area = new Area { Ring = ring }, Target = Player });
            if (!reply.IsOk && reply.Error.Code != ErrorCode.Closed) Debug.LogError($"The horde did not start: {reply.Error}");
        }

        private void Update()
        {
            if (!_room.Poll(Time.deltaTime).IsOk)
            {
                Debug.LogError($"The room has ended: {_room.Error}");
                enabled = false;
                return;
            }
            _room.ReportMove(Player, Place);
            if (AgentMesh != null && AgentMaterial != null) Draw();
        }

        private void OnDisable() => _room?.Dispose();

        private void Draw()
        {
            if (_matrices.Length < _room.Crowd.Count) _matrices = new Matrix4x4[2 * _room.Crowd.Count];
            var format = new InstanceFormat { Layout = InstanceLayout.Unity3D, Lift = Lift };
            int count = _room.FillInstances(format, _matrices.AsSpan()).Value;
            var parameters = new RenderParams(AgentMaterial);
            for (int first = 0; first < count; first += BatchSize)
            {
                Graphics.RenderMeshInstanced(parameters, AgentMesh, 0, _matrices, Math.Min(BatchSize, count - first), first);
            }
        }
    }
}
