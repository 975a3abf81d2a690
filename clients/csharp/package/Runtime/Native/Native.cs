#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Hordewire
{
    /// <summary>The functions of hordewire.h, which gives their contracts.</summary>
    internal static unsafe class Native
    {
        public const int AbiVersion = 1;
        private const string Library = "hordewire";

        public static ErrorCode CodeOf(int result) => result < 0 ? (ErrorCode)(-result) : ErrorCode.Internal;

        public static string Text(IntPtr text) => Marshal.PtrToStringUTF8(text) ?? "";

        /// <summary>Call this on the thread that failed, before any other function of the library.</summary>
        public static Error LastError() => new Error(CodeOf(hw_last_error_code()), Text(hw_last_error()));

        [DllImport(Library)] public static extern int hw_abi_version();
        [DllImport(Library)] public static extern IntPtr hw_last_error();
        [DllImport(Library)] public static extern int hw_last_error_code();
        [DllImport(Library)] public static extern IntPtr hw_connect(byte[] optionsJson);
        [DllImport(Library)] public static extern IntPtr hw_open_with(byte[] sceneJson, NativeLocalOptions* options);
        [DllImport(Library)] public static extern IntPtr hw_load(byte* bytes, ulong size, NativeLocalOptions* options);
        [DllImport(Library)] public static extern void hw_close(IntPtr room);
        [DllImport(Library)] public static extern IntPtr hw_call(IntPtr room, byte* command, byte* json);
        [DllImport(Library)] public static extern long hw_send(IntPtr room, byte* command, byte* json);
        [DllImport(Library)] public static extern int hw_get_replies(IntPtr room, NativeReply** replies);
        [DllImport(Library)] public static extern int hw_poll(IntPtr room, double elapsedSeconds);
        [DllImport(Library)] public static extern int hw_get_status(IntPtr room, NativeStatus* status);
        [DllImport(Library)] public static extern int hw_get_crowd(IntPtr room, NativeCrowd* crowd);
        [DllImport(Library)] public static extern int hw_get_targets(IntPtr room, NativeTarget** targets);
        [DllImport(Library)] public static extern int hw_get_appearances(IntPtr room, Appearance** appearances);
        [DllImport(Library)] public static extern int hw_get_departures(IntPtr room, Departure** departures);
        [DllImport(Library)] public static extern int hw_get_events(IntPtr room, NativeEvent** events);
        [DllImport(Library)] public static extern int hw_fill_instances(IntPtr room, NativeInstanceFormat* format, void* buffer, uint capacity);
        [DllImport(Library)] public static extern int hw_report_move(IntPtr room, byte* target, NativeMove* move);
        [DllImport(Library)] public static extern int hw_slide(IntPtr room, Vec3* from, Vec3* to, float radius, Vec3* reached);
        [DllImport(Library)] public static extern int hw_set_view(IntPtr room, byte[] viewJson);
        [DllImport(Library)] public static extern int hw_set_token(IntPtr room, byte[] token);
        [DllImport(Library)] public static extern int hw_get_obstacles(IntPtr room, NativeObstacle** obstacles);
        [DllImport(Library)] public static extern int hw_get_links(IntPtr room, NativeLink** links);
        [DllImport(Library)] public static extern int hw_get_profiles(IntPtr room, NativeProfile** profiles);
        [DllImport(Library)] public static extern int hw_get_surface(IntPtr room, NativeSurface* surface);
        [DllImport(Library)] public static extern int hw_state_hash(IntPtr room, ulong* hash);
        [DllImport(Library)] public static extern long hw_save(IntPtr room, byte** bytes);
    }
}
