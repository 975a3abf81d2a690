# shellcheck shell=bash
# What the checks of the self-contained C library share.
. tests/shipping/common.sh

# prepare PLATFORM...: builds the server, and each platform's library and C tests. The calling
# script then goes on with only loopback.
prepare() {
  if [[ -z ${HAS_OWN_NETWORK:-} ]]; then
    ./dev build
    ./dev native "$@"
    for platform in "$@"; do
      cmake --build "build/native/trees/$platform" --target hordewire-c-tests hordewire-c-reload >&2
    done
  fi
  own_network
  # The tests then run what would be shipped, and not the copy in the build's tree.
  for platform in "$@"; do
    mkdir "$work/$platform"
    cp -r "build/native/$platform"/* "build/native/trees/$platform"/tests/c/hordewire-c-* "$work/$platform"
  done
}

with_servers() { tests/c/run.sh build/bin/hordewire "$@"; }

# Plays the battle on x86-64 Linux, and has the next tests load what that saves half way through.
save_a_battle_on_linux() {
  TEST_SAVE_TO=$work/battle with_servers "$work/linux-x64/hordewire-c-tests" a_battle a_saved_room_goes_on
  export TEST_LOAD_FROM=$work/battle
}

# expect_only_libc TOOL_PREFIX LIBRARY: checks what an ELF library needs and exports.
expect_only_libc() {
  expect "what it needs beside the C library" \
    "$("$1objdump" -p "$2" | awk '$1 == "NEEDED" && $2 !~ /^(libc\.|libm\.|ld-linux)/ { print $2 }')" ""
  expect_only_the_headers_names "$("$1nm" -D --defined-only --just-symbols "$2")"
}

expect_only_the_headers_names() {
  local declared
  declared=$(sed -n 's/^HW_API .* \(hw_[a-z_]*\)(.*/\1/p' clients/c/include/hordewire/hordewire.h)
  expect "the difference between its exports and the header" "$(printf '%s\n' "$1" "$declared" | sort | uniq -u)" ""
}
