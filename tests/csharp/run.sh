#!/usr/bin/env bash
# Usage: run.sh test [PART_OF_NAME] | lint | format | fuzz SECONDS | bench HOST:PORT ROOM SECONDS
# The tests run under .NET and then under Mono. The server is taken from HORDEWIRE_BIN, and
# libhordewire.so from HORDEWIRE_LIB.
set -euo pipefail
cd "$(dirname "$0")/../.."

# ctest shows this status as a skip. CI must run the tests, so there a missing SDK is a failure.
readonly skipped=77
if [[ ${1:-} == test && -z ${CI:-} ]]; then status_without_dotnet=$skipped; fi
. clients/csharp/tools/dotnet.sh

export HORDEWIRE_BIN=${HORDEWIRE_BIN:-$PWD/build/bin}

# run RUNTIME FRAMEWORK ARGUMENT...
run() {
  LD_LIBRARY_PATH=${HORDEWIRE_LIB:-$PWD/build/lib} \
    "$1" "build/csharp/bin/Hordewire.Tests/release_$2/Hordewire.Tests.dll" "${@:3}"
}

build() {
  local report
  report=$(dotnet build tests/csharp -v quiet "$@") || { echo "$report" >&2 && exit 1; }
}

case ${1:-} in
  lint | format)
    flags=(--no-restore)
    [[ $1 == format ]] || flags+=(--verify-no-changes)
    dotnet restore tests/csharp -v quiet
    for project in clients/csharp tests/csharp; do dotnet format $project "${flags[@]}"; done
    ;;
  test)
    build
    echo "Under .NET:"
    run dotnet net8.0 "$@"
    echo "Under Mono:"
    run mono netstandard2.1 "$@"
    ;;
  fuzz | bench)
    build --framework net8.0
    run dotnet net8.0 "$@"
    ;;
  *)
    sed -n 's/^# Usage/Usage/p' tests/csharp/run.sh >&2
    exit 2
    ;;
esac
