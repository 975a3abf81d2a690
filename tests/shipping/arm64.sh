#!/usr/bin/env bash
# The C library for arm64 Linux, under emulation: the C tests, which compare the state hashes of its
# NEON kernels with an x86-64 server's.
. tests/shipping/platforms.sh
prepare linux-x64 linux-arm64
folder=$work/linux-arm64

expect_only_libc aarch64-linux-gnu- "$folder/libhordewire.so"
save_a_battle_on_linux
with_servers qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu "$folder/hordewire-c-tests"
