# Linux on x86-64, which is also the machine that builds.
set(CMAKE_C_COMPILER gcc)
set(CMAKE_CXX_COMPILER g++)
set(HORDEWIRE_OPENSSL_TARGET linux-x86_64)
set(HORDEWIRE_ZLIB_INCLUDE zlib1g-dev-amd64/usr/include)
set(HORDEWIRE_ZLIB_ARCHIVE zlib1g-dev-amd64/usr/lib/x86_64-linux-gnu/libz.a)
