#nullable enable
using System;
using System.Collections.Generic;

namespace Hordewire
{
    /// <summary>
    /// Owns a native room. Lock it for each call, and until what the call returned has been copied,
    /// since another thread's poll would free that.
    /// </summary>
    internal sealed class Handle
    {
        private static readonly HashSet<Handle> s_open = new HashSet<Handle>();

        // Unity unloads the scripts' domain but never a native library, whose rooms would run on.
        static Handle() => AppDomain.CurrentDomain.DomainUnload += (_, _) => CloseAll();

        /// <summary>If the library or the room cannot be had, the handle is born closed, with the reason.</summary>
        public Handle(Func<IntPtr> open)
        {
            Unusable = CheckLibrary();
            if (Unusable != null) return;
            Pointer = open();
            if (Pointer == IntPtr.Zero) Unusable = Native.LastError();
            else lock (s_open) s_open.Add(this);
        }

        public IntPtr Pointer { get; private set; }

        /// <summary>While this is set, the library must not be called, for it may be missing.</summary>
        public Error? Unusable { get; private set; }

        /// <summary>This changes whenever all that the library has returned for a frame becomes invalid.</summary>
        public long Frame { get; set; } = 1;

        public Utf8 Names { get; } = new Utf8();

        public static Error? ErrorOf(long result) => result < 0 ? Native.LastError() : null;

        public void Close()
        {
            lock (this)
            {
                if (Unusable != null) return;
                Native.hw_close(Pointer);
                (Pointer, Unusable) = (IntPtr.Zero, new Error(ErrorCode.Closed, "room: has been disposed of"));
                ++Frame;
            }
            lock (s_open) s_open.Remove(this);
        }

        private static void CloseAll()
        {
            List<Handle> handles;
            lock (s_open) handles = new List<Handle>(s_open);
            foreach (Handle handle in handles) handle.Close();
        }

        private static Error? CheckLibrary()
        {
            try
            {
                int version = Native.hw_abi_version();
                if (version == Native.AbiVersion && IntPtr.Size == 8) return null;
                return new Error(ErrorCode.Unavailable, $"libhordewire: has interface {version}, and this package needs {Native.AbiVersion} in a 64-bit process");
            }
            catch (Exception fault) when (fault is DllNotFoundException or EntryPointNotFoundException or BadImageFormatException)
            {
                return new Error(ErrorCode.Unavailable, $"libhordewire: cannot be loaded; put libhordewire.so or hordewire.dll beside the program ({fault.Message})");
            }
        }
    }
}
