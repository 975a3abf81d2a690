# Linux on arm64, with Debian's cross compiler.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(HORDEWIRE_OPENSSL_TARGET linux-aarch64 --cross-compile-prefix=aarch64-linux-gnu-)
set(HORDEWIRE_ZLIB_INCLUDE zlib1g-dev-arm64/usr/include)
set(HORDEWIRE_ZLIB_ARCHIVE zlib1g-dev-arm64/usr/lib/aarch64-linux-gnu/libz.a)
