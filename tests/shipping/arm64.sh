#!/usr/bin/env bash
# The C library for arm64 Linux, under emulation: the C tests, which compare the state hashes of its
# NEON kernels with an x86-64 server's.
. tests/shipping/platforms.sh
prepare linux-x64 linux-arm64
folder=$work/linux-arm64

expect_only_libc aarch64-linux-gnu- "$folder/libhordewire.so"
save_a_battle_on_linux
emulator=(qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu)
with_servers "${emulator[@]}" "$folder/hordewire-c-tests"

# The emulator lists each instruction that it meets. In a room with no walls, only the kernels take
# four square roots at once.
with_servers "${emulator[@]}" -d in_asm -D "$work/instructions" "$folder/hordewire-c-tests" glides
grep -qE 'fsqrt +v[0-9]+\.4s' "$work/instructions" || fail "the NEON kernels have not run"
echo "ok: the NEON kernels have run"
