using System.Collections.Generic;

// Unity cannot be run in these tests. These declare the little of its interface that the sample uses,
// so that the sample's own logic is compiled and run. They say nothing of how Unity behaves.

namespace UnityEngine
{
    public class MonoBehaviour
    {
        public readonly Transform transform = new();
        public bool enabled = true;
    }

    public sealed class Transform
    {
        public (float x, float y, float z) position;
    }

    public sealed class Mesh { }

    public sealed class Material { }

    public sealed class TooltipAttribute : System.Attribute
    {
        public TooltipAttribute(string text) { }
    }

    public readonly struct RenderParams
    {
        public RenderParams(Material material) { }
    }

    public struct Matrix4x4
    {
        public float m00, m10, m20, m30, m01, m11, m21, m31, m02, m12, m22, m32, m03, m13, m23, m33;
    }

    public static class Time
    {
        public static float deltaTime => 1f / 30;
    }

    public static class Debug
    {
        public static List<string> Errors { get; } = new();

        public static void LogError(string message) => Errors.Add(message);
    }

    public static class Graphics
    {
        public static List<Matrix4x4[]> Batches { get; } = new();

        public static void RenderMeshInstanced(in RenderParams parameters, Mesh mesh, int submesh, Matrix4x4[] data, int count, int first) =>
            Batches.Add(data[first..(first + count)]);
    }
}
