# Windows on x86-64, with Debian's MinGW-w64.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
# This GCC spills AVX registers to a stack that it has not aligned for them (GCC bug 54412).
set(CMAKE_CXX_FLAGS_INIT "-Wa,-muse-unaligned-vector-move -Wa,-mbig-obj")
set(HORDEWIRE_OPENSSL_TARGET mingw64 --cross-compile-prefix=x86_64-w64-mingw32-)
set(HORDEWIRE_ZLIB_INCLUDE libz-mingw-w64-dev-amd64/usr/x86_64-w64-mingw32/include)
set(HORDEWIRE_ZLIB_ARCHIVE libz-mingw-w64-dev-amd64/usr/x86_64-w64-mingw32/lib/libz.a)
