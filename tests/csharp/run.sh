#!/usr/bin/env bash
# Usage: run.sh test [PART_OF_NAME] | lint | format | fuzz SECONDS | bench HOST:PORT ROOM SECONDS
# The server is taken from HORDEWIRE_BIN, and libhordewire.so from HORDEWIRE_LIB.
set -euo pipefail
cd "$(dirname "$0")/../.."
. clients/csharp/tools/dotnet.sh

case ${1:-} in
  lint | format)
    flags=(--no-restore)
    [[ $1 == format ]] || flags+=(--verify-no-changes)
    dotnet restore tests/csharp -v quiet
    for project in clients/csharp tests/csharp; do dotnet format $project "${flags[@]}"; done
    ;;
  test | fuzz | bench)
    report=$(dotnet build tests/csharp -v quiet) || { echo "$report" >&2 && exit 1; }
    export HORDEWIRE_BIN=${HORDEWIRE_BIN:-$PWD/build/bin}
    export LD_LIBRARY_PATH=${HORDEWIRE_LIB:-$PWD/build/lib}
    exec dotnet build/csharp/bin/Hordewire.Tests/release/Hordewire.Tests.dll "$@"
    ;;
  *)
    sed -n 's/^# Usage/Usage/p' tests/csharp/run.sh >&2
    exit 2
    ;;
esac
